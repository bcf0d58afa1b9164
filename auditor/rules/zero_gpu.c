/* A step whose GPU usage was not measured. Zeros alone are a GPU that it never used. */
#include "rules/rule.h"

/* A script that leaves the work to srun holds no GPU, so it has lost nothing. */
static bool has_steps(const Job *job, const Site *site G_GNUC_UNUSED)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id >= 0)
            return true;
    }
    return false;
}

/* Each task keeps its peak, so one that was read before the failure has a figure. */
static bool lacks_a_reading(const StepView *view)
{
    const Amount *usage = view->step->usage;
    bool had_gpus = !(view->fields & BIT(METRIC_GPUS)) || has_value(usage[METRIC_GPUS]);
    return had_gpus && (view->step->id >= 0 || !ask_of_job(view, has_steps)) &&
           (!has_value(usage[METRIC_GPU_MEMORY]) ||
            (view->node_count > 1 && usage[METRIC_LEAST_GPU] == 0));
}

static Judgement judge(const StepView *view)
{
    const Step *step = view->step;
    if (!step->end || step->id == STEP_EXTERN || view->blank)
        return nothing_found();
    const Note *failure = logged_note(view, ABOUT_STEP, NOTE_GPU_FAILED);
    Judgement judgement = nothing_found();
    if (step->usage[METRIC_GPU_MEMORY] == 0 && has_value(step->usage[METRIC_GPU_LOAD]))
        judgement = fault(view, LIKELY, "its GPUs were busy, and it has no GPU memory");
    else if (failure && lacks_a_reading(view))
        judgement = fault(view, LIKELY, "its GPUs could not be read");
    judgement.cited = failure;
    return judgement;
}

const Rule zero_gpu = {.spoils = BIT(METRIC_GPU_MEMORY) | BIT(METRIC_GPU_LOAD),
                       .causes = BIT(GATHERER_FAULT),
                       .judge = judge};
