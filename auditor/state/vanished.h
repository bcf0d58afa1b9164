/* Metrics and logs that a node had on earlier nights and now lacks. */
#pragma once
#include "model/audit.h"
#include "state/state_file.h"

/* Adds an incident for each thing that vanished, and remembers what each node has now. */
void vanished_find(StateFile *state, Audit *audit, int64_t seen);
