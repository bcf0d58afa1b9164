/* At first look, rules get their answers from the rows read so far. Each step keeps the number of
 * its list of questions and answers, and needs a second look if one of them changes. */
#pragma once
#include "rules/baseline.h"

typedef GArray Assumptions;

Assumptions *assumptions_new(void);
/* The number of the list `before`, which is 0 for none, with one more answer. */
uint32_t assumptions_add(Assumptions *all, uint32_t before, Question *question, Metric metric,
                         bool answer);
/* Whether each question that was asked about this step still has the same answer. */
bool assumptions_hold(const Assumptions *all, const StepInCluster *at);
