/* A slurmd that failed under an ignore rule, and has run nothing since. */
#pragma once
#include "state/ignore.h"
#include "state/state_file.h"

/* Remembers tonight's acknowledged failures, and adds those of earlier nights whose rule has
 * ended. ignore may be NULL. */
void untold_recall(StateFile *state, const IgnoreList *ignore, Audit *audit, int64_t seen);
