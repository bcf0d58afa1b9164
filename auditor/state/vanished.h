/* Metrics and logs that a node had on earlier nights and now lacks. */
#pragma once
#include "state/ignore.h"
#include "state/state_file.h"

/* Adds an incident for each thing that vanished, and remembers what each node has now.
 * ignore may be NULL. */
void vanished_find(StateFile *state, const IgnoreList *ignore, Audit *audit, int64_t seen);
