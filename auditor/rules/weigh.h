/* The rules that need what was learned from the other rows. */
#pragma once
#include "rules/baseline.h"

/* Weighs every step of the step index. profiles holds a settled Baseline for each cluster. */
void weigh_step_index(GPtrArray *baselines, StepIndex *step_index);
/* Weighs a step that was screened again after weigh_step_index. */
void weigh_step(Baseline *baseline, const StepIndex *step_index, IndexedStep *step);
