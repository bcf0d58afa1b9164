/* A row's start is not always when its step began. Batch and extern rows start before the prolog,
 * and from 23.11 each step that mpirun launches starts with its job. */
#pragma once
#include "rules/rule.h"

/* Whether mpirun, or another launcher than srun, made the step. At first look, whether it may have.
 */
bool start_is_by_launcher(const StepView *view);
/* How long after the row's start the logs show the launch; 0 where they do not. */
int64_t start_logged_delay(const StepView *view);
/* How much of view->elapsed the step surely ran. */
int64_t start_sure_seconds(const StepView *view);
/* Whether it may have run for far less than even that, so that nothing is proved by its length. */
bool start_is_in_doubt(const StepView *view);
/* An excuse if the job was over before its prolog was, so that the step never ran. */
Judgement start_never_came(const StepView *view);
