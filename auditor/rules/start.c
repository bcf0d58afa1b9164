#include "rules/start.h"

bool start_is_by_launcher(const StepView *view)
{
    /* The daemons of Open MPI, MPICH and Intel MPI, which name their steps. */
    static const char *const daemons[] = {
        "orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy", "pmi_proxy", NULL};
    const Step *step = view->step;
    if (step->id < 0 || step->start != view->job->start)
        return false;
    if (!view->is_whole || (step->name && g_strv_contains(daemons, step->name)))
        return true;
    /* srun's line is stored wherever sbatch's is, but not for such a step. */
    return step->submit_line ? strstr(step->submit_line, "--external-launcher") != NULL
                             : view->job->submit_line && (view->fields & FIELD_RAW_ROWS);
}

int64_t start_logged_delay(const StepView *view)
{
    int64_t delay = MIN(view->logs->first_launch, view->step->end) - view->step->start;
    return delay > STAMP_S ? delay : 0;
}

static bool has_script(const Job *job, const Site *site G_GNUC_UNUSED)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id == STEP_BATCH)
            return true;
    }
    return false;
}

/* slurmd logs a script's launch after the prolog, and that of srun's tasks before it. */
static bool may_hold_prolog(const StepView *view)
{
    const Step *step = view->step;
    if (view->site->prolog == PLUGIN_OFF || step->start > view->job->start + STAMP_S)
        return false;
    if (step->id == STEP_BATCH)
        return !view->logs->first_launch;
    return step->id == STEP_EXTERN || !ask_of_job(view, has_script);
}

/* The script was running when it started its first step. */
static int64_t longest_prolog(const StepView *view)
{
    const Job *job = view->job;
    for (size_t i = 0; view->step->id < 0 && i < job->step_count; i++) {
        const Step *step = &job->steps[i];
        if (step->id >= 0 && step->start > job->start && ask_of_job(view, has_script))
            return MIN(step->start - job->start, PROLOG_S);
    }
    return PROLOG_S;
}

/* Where the number of CPUs is not known, one is taken. */
static int64_t seconds_of_work(const StepView *view)
{
    const Job *job = view->job;
    Amount used = view->step->usage[METRIC_CPU];
    uint64_t cpus = (uint64_t)job->cpus * MAX(view->node_count, 1) / MAX(job->node_count, 1);
    return has_value(used) ? (int64_t)(used / G_USEC_PER_SEC / MAX(cpus, 1)) : 0;
}

int64_t start_sure_seconds(const StepView *view)
{
    const Step *step = view->step;
    int64_t latest = view->elapsed;
    if (!view->logs->first_launch && start_is_by_launcher(view)) {
        /* A script mostly runs one mpirun after another. */
        if (step > view->job->steps && step[-1].id >= 0 && step[-1].end <= step->end)
            latest = MIN(latest, step->end - step[-1].end);
        return MIN(latest, seconds_of_work(view));
    }
    if (!may_hold_prolog(view))
        return latest;
    return MAX(latest - longest_prolog(view), MIN(latest, seconds_of_work(view)));
}

static bool ended_in_prolog(const Job *job, const Site *site)
{
    const unsigned ends = BIT(STATE_CANCELLED) | BIT(STATE_REQUEUED) | BIT(STATE_PREEMPTED);
    return site->prolog != PLUGIN_OFF && (ends & BIT(job->state)) &&
           job->end - job->start <= PROLOG_S && !job_measured(job);
}

Judgement start_never_came(const StepView *view)
{
    const Step *step = view->step;
    if (!view->blank || !step->exit_code || step->start > view->job->start + MESSAGE_S)
        return nothing_found();
    bool was_launched = logged_ends(view)->first_launch != 0;
    if (logged_note(view, ABOUT_JOB, NOTE_NOT_LAUNCHED) && (!was_launched || step->id >= 0))
        return expected(NEVER_RAN);
    return !was_launched && ask_of_job(view, ended_in_prolog) ? inferred(NEVER_RAN)
                                                              : nothing_found();
}
