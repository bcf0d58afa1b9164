/* Where a log can be trusted to be whole, so that its silence means something. */
#pragma once
#include "logs/match/node_log.h"

/* Finds each node's gaps, and counts the steps that the logs account for. */
void coverage_settle(Logs *logs);
/* Fills in trace->fate and trace->covered for a step that ran over [start, end]. Its nodes should
 * have finished by horizon. */
void coverage_judge(const NodeLog *node, StepOnNode *on_node, int64_t start, int64_t end,
                    int64_t horizon);
