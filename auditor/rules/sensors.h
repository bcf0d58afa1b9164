/* Which nodes have a power sensor, and when it was out of order. */
#pragma once
#include "rules/baseline.h"

/* Learns that from every step of the index. baselines holds a settled Baseline for each cluster. */
void sensors_settle(GPtrArray *baselines, const StepIndex *index);
/* Whether the sensor of the step's node of that rank was out for half of the step or more. */
bool sensor_was_out(const StepInCluster *at, uint32_t rank);

/* Whether this is a batch step without energy whose job's GPU steps have it. */
bool sensors_spare_script(const Job *job, const Step *step);

Question nodes_are_metered, step_kind_is_metered;
/* None of the step's nodes is known to have no sensor. */
Question nodes_may_be_metered;
/* Each of them runs acct_gather_energy/gpu, which leaves out the rest of the node. */
Question only_gpus_are_metered;
/* Many times what the nodes usually draw, less than they draw at rest, and less one node's share.
 */
Question sensors_read_too_much, sensors_read_too_little, sensors_lack_a_share;
