/* A step's energy against what its nodes usually draw. */
#pragma once
#include "rules/baseline.h"

/* Learns that nodes which never ran a step alone have a sensor, if a step that they shared drew
 * more than its other nodes can account for. */
void energy_find_sensors(Baseline *baseline, const NodeSet *set, const IndexedStep *step);
/* Accuses a step whose energy is next to nothing, or many times the usual. */
void energy_weigh_draw(const Baseline *baseline, const NodeSet *set, IndexedStep *step);
/* Marks the node of a weighed one-node step if its sensor failed that step. */
void energy_note_fault(Baseline *baseline, const NodeSet *set, const IndexedStep *step);
/* Works out when the sensors of the marked nodes were out of order. */
void energy_find_outages(GPtrArray *baselines, const StepIndex *step_index);
/* Accuses a step on several nodes that lacks the share of one. */
void energy_weigh_shortfall(const Baseline *baseline, const NodeSet *set, IndexedStep *step);
/* Whether the node's sensor was out of order for half of the step or more. */
bool energy_was_out(const Baseline *baseline, uint32_t node, const IndexedStep *step);
