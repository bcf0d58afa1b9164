/* A step that has other figures and no CPU time, or next to none, which needs no sample. */
#include "rules/zeros.h"

/* The kernel gives no exit record for a process that nobody waited for, as when a job is killed. */
static bool is_next_to_nothing(const Step *step)
{
    Amount sampled = step->usage[has_value(step->usage[METRIC_SAMPLED_CPU]) ? METRIC_SAMPLED_CPU
                                                                            : METRIC_MEAN_CPU];
    Amount read = step->usage[METRIC_DISK];
    double used_us = (double)step->usage[METRIC_CPU];
    /* A listing may have whole seconds only. */
    double most_s = (used_us + (step->usage[METRIC_CPU] % G_USEC_PER_SEC ? 1e3 : 1e6)) / 1e6;
    return (has_value(sampled) && sampled > SURE_CPU_US &&
            most_s * 1e6 < NEXT_TO_NOTHING * (double)sampled) ||
           (has_value(read) && (double)read > MAX_READ_RATE * most_s);
}

static Judgement judge(const StepView *view)
{
    const Step *step = view->step;
    if (!step->end || step->usage[METRIC_CPU] == ABSENT || step->id == STEP_EXTERN)
        return nothing_found();
    if (step->usage[METRIC_CPU])
        return is_next_to_nothing(step)
                   ? fault(view, LIKELY,
                           "%.3g s of CPU time is far too little for its other figures",
                           (double)step->usage[METRIC_CPU] / 1e6)
                   : nothing_found();
    Amount sampled = step->usage[METRIC_SAMPLED_CPU];
    if ((sampled == ABSENT || sampled <= SURE_CPU_US) &&
        (view->blank || view->sure_s < view->site->sample_s))
        return nothing_found();
    if (!has_value(step->usage[METRIC_MEMORY]) && !ask(view, cluster_gathers, METRIC_CPU))
        return inferred(NOT_GATHERED);
    return zeros_fault(view, ZERO_CPU, PROVEN);
}

const Rule zero_cpu = {.needs = BIT(METRIC_CPU) | FIELD_DURATION,
                       .spoils = BIT(METRIC_CPU),
                       .causes = NO_REPORT_CAUSES | BIT(GATHERER_FAULT),
                       .judge = judge};
