/* A step that has other figures and no CPU time, which needs no sample. */
#include "rules/zeros.h"

static Judgement judge(const StepView *view)
{
    const Step *step = view->step;
    if (!step->end || step->usage[METRIC_CPU] != 0 || step->id == STEP_EXTERN)
        return nothing_found();
    Amount sampled = step->usage[METRIC_SAMPLED_CPU];
    if ((sampled == ABSENT || sampled <= SURE_CPU_US) &&
        (view->blank || view->elapsed < view->site->sample_s))
        return nothing_found();
    if (!has_value(step->usage[METRIC_MEMORY]) && !ask(view, cluster_gathers, METRIC_CPU))
        return inferred(NOT_GATHERED);
    return zeros_fault(view, ZERO_CPU, PROVEN);
}

const Rule zero_cpu = {.needs = BIT(METRIC_CPU) | FIELD_DURATION,
                       .spoils = BIT(METRIC_CPU),
                       .causes = NO_REPORT_CAUSES | BIT(GATHERER_FAULT),
                       .judge = judge};
