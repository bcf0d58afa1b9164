/* A step whose figures are plausible, and lack some nodes or tasks. */
#include "rules/sampling.h"

#include <math.h>

static bool saw_node_fail(const StepView *view)
{
    return view->job->state == STATE_NODE_FAIL && step_lasted_to_job_end(view->step, view->job);
}

static double share_counted(const Step *step)
{
    return (double)step->usage[METRIC_MEAN_MEMORY] / (double)step->usage[METRIC_LEAST_MEMORY];
}

/* The average over the planned tasks is what it would be without that many nodes. */
static bool average_lacks(const Step *step, unsigned lost, unsigned nodes)
{
    if (nodes > FEW_NODES || !has_value(step->usage[METRIC_MEAN_MEMORY]))
        return false;
    double share = (double)step->usage[METRIC_MEAN_MEMORY] / (double)step->usage[METRIC_MEMORY];
    return fabs(share - (double)(nodes - lost) / nodes) < 0.25 / nodes;
}

/* A silent node may only have lost a line. It lost its usage too if slurmctld had to close the
 * step by force, which the row or the other nodes show. */
static bool logs_show_a_lost_node(const StepView *view)
{
    const LogFacts *logs = logged_ends(view);
    bool is_late = has_fault(view, &ends_after_job);
    /* slurmstepd also complains of processes that die at its next try. */
    if (logged_note(view, ABOUT_STEP, NOTE_UNKILLABLE))
        return is_late || !logs->all_finished;
    if (logged_note(view, ABOUT_STEP, NOTE_RANK_TIMEOUT) && !logs->all_finished)
        return is_late || logs->count[FATE_SILENT];
    bool outlasted_peers = logs->last_done && logs->last_done + MESSAGE_S <= view->step->end;
    bool hung = (view->job->state == STATE_TIMEOUT || view->job->state == STATE_NODE_FAIL) &&
                view->step->state == STATE_COMPLETED;
    return logs->count[FATE_SILENT] &&
           (is_late || outlasted_peers || hung ||
            average_lacks(view->step, logs->count[FATE_SILENT], logs->nodes));
}

/* A task that ends before its first sample counts as missing too. */
static Cause excuse_in_rows(const StepView *view)
{
    if (saw_node_fail(view))
        return CAUSE_NONE;
    if (sampling_excuse(view))
        return sampling_excuse(view);
    /* A node reports all its tasks or none. */
    bool lacks_a_node = view->node_count && share_counted(view->step) <= 1 - 0.5 / view->node_count;
    return view->node_count != 1 && (lacks_a_node || step_lasted_to_job_end(view->step, view->job))
               ? CAUSE_NONE
               : SHORT_STEP;
}

static bool all_reported_in_time(const StepView *view)
{
    const LogFacts *logs = logged_ends(view);
    return logs->all_finished && !logs->missed_the_close && !has_fault(view, &ends_after_job) &&
           !logged_note(view, ABOUT_STEP, NOTE_UNKILLABLE) &&
           !logged_note(view, ABOUT_JOB, NOTE_REPORT_DISCARDED);
}

static Judgement judge(const StepView *view)
{
    const Step *step = view->step;
    if (!step->end || step->id == STEP_EXTERN || view->blank)
        return nothing_found();
    if (view->at.step->complete || !logs_show_a_lost_node(view)) {
        bool was_on_failed_node = saw_node_fail(view) && view->node_count > 1 &&
                                  view->node_count == view->job->node_count;
        if (!step_lacks_tasks(step) && (!was_on_failed_node || step_has_every_task(step)))
            return nothing_found();
        if (excuse_in_rows(view))
            return expected(excuse_in_rows(view));
        if (all_reported_in_time(view))
            return inferred(SHORT_STEP);
    }
    if (step_lacks_tasks(step))
        return fault(view, LIKELY, "its memory total covers at most %.0f%% of its tasks",
                     100 * share_counted(step));
    return fault(view, LIKELY, "it has usage from only some of its tasks");
}

const Rule partial_usage = {
    .needs = FIELD_DURATION, .spoils = EVERY_METRIC, .causes = NO_REPORT_CAUSES, .judge = judge};
