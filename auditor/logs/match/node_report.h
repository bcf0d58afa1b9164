/* What the logs show about the nodes themselves, whether or not a step was hurt. */
#pragma once
#include "logs/match/store.h"

/* Adds to the audit each node's status, and incidents for fatal errors and wrong clocks. */
void node_report(Logs *logs);
