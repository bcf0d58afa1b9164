#include "rules/start.h"

/* The daemons of Open MPI, MPICH and Intel MPI name their steps. sacct may cut a name short. */
static bool is_daemon(const char *name)
{
    static const char *const daemons[] = {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy",
                                          "pmi_proxy"};
    size_t len = g_str_has_suffix(name, "+") && name[1] ? strlen(name) - 1 : SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(daemons); i++) {
        if (strncmp(name, daemons[i], len) == 0)
            return true;
    }
    return false;
}

bool start_is_by_launcher(const StepView *view)
{
    const Step *step = view->step;
    if (step->id < 0 || step->start != view->job->start)
        return false;
    if (!view->is_whole || (step->name && is_daemon(step->name)))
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
    if (step->id == STEP_BATCH || step->id == STEP_EXTERN)
        return !view->logs->first_launch;
    return !ask_of_job(view, has_script);
}

/* How soon its script started a step, which shows that the prolog was over; 0 if it did not. */
static int64_t first_srun_s(const Job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id >= 0 && job->steps[i].start > job->start)
            return has_script(job, NULL) ? job->steps[i].start - job->start : 0;
    }
    return 0;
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
    int64_t prolog_s = step->id < 0 ? first_srun_s(view->job) : 0;
    return MAX(latest - (prolog_s ? prolog_s : PROLOG_S), MIN(latest, seconds_of_work(view)));
}

static bool may_have_ended_in_prolog(const Job *job, const Site *site)
{
    const unsigned ends =
        BIT(STATE_CANCELLED) | BIT(STATE_REQUEUED) | BIT(STATE_PREEMPTED) | BIT(STATE_FAILED);
    return site->prolog != PLUGIN_OFF && (ends & BIT(job->state)) && !job_measured(job) &&
           !first_srun_s(job);
}

bool start_is_in_doubt(const StepView *view)
{
    const Step *step = view->step;
    if (view->logs->first_launch || (view->at.step->measured & BIT(METRIC_DISK)))
        return false;
    /* CPU time is no proof of length, as a task may use more CPUs than it was given. */
    if (start_is_by_launcher(view) && !view->blank)
        return true;
    if (seconds_of_work(view) >= long_step_s(view->site))
        return false;
    if (step->id >= 0 && !step->name && !step->submit_line && !view->blank)
        return step->start == view->job->start && !view->job->undated;
    if (!may_hold_prolog(view) || first_srun_s(view->job))
        return false;
    return view->blank && step->exit_code ? ask_of_job(view, may_have_ended_in_prolog)
                                          : view->site->prolog == PLUGIN_ON;
}

Judgement start_never_came(const StepView *view)
{
    const Step *step = view->step;
    if (!view->blank || !step->exit_code || step->start > view->job->start + MESSAGE_S)
        return nothing_found();
    bool was_launched = logged_ends(view)->first_launch != 0;
    if (logged_note(view, ABOUT_JOB, NOTE_NOT_LAUNCHED) && (!was_launched || step->id >= 0))
        return expected(NEVER_RAN);
    return !was_launched && view->job->end - view->job->start <= PROLOG_S &&
                   ask_of_job(view, may_have_ended_in_prolog)
               ? inferred(NEVER_RAN)
               : nothing_found();
}
