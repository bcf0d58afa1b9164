/* Whether a step was sure to be sampled. */
#pragma once
#include "rules/rule.h"

/* The task interval in an `--acctg-freq` option of a command line (which may be NULL): 0 if it
 * turns sampling off, -1 if there is none. */
int64_t sampling_requested(const char *submit_line);
/* SHORT_STEP or SUSPENDED if it did not run for long enough; else CAUSE_NONE. */
Cause sampling_too_short(const StepView *view);
/* Any reason in the job's rows for its tasks not to have been sampled. */
Cause sampling_excuse(const StepView *view);
