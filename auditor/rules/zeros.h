/* What zero_rss, zero_disk and zero_energy have in common. */
#pragma once
#include "rules/rule.h"

static inline bool lacks(const StepView *view, Metric metric)
{
    return view->step->end && !has_value(view->step->usage[metric]) && (view->fields & BIT(metric));
}

/* For a step that lacks the figure: the excuse, if there is one. is_gathered says whether the
 * step's nodes measure it. */
Judgement zeros_excuse(const StepView *view, Metric metric, Question *is_gathered);
/* The fault of a step that lacks what this finding is about. */
Judgement zeros_fault(const StepView *view, Finding finding, Certainty certainty);
/* The figures that the step lacks with no excuse in its job's rows. */
Metrics zeros_unexcused(const StepView *view);
