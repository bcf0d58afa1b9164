/* A step whose figures are plausible, and lack some nodes or tasks. */
#include "rules/sampling.h"
#include "rules/totals.h"

static bool saw_node_fail(const StepView *view)
{
    State state = view->job->state;
    return (state == STATE_NODE_FAIL || (state == STATE_RESIZING && !was_resized_at_will(view))) &&
           step_lasted_to_job_end(view->step, view->job);
}

static double share_counted(const Step *step)
{
    return (double)step->usage[METRIC_MEAN_MEMORY] / (double)step->usage[METRIC_LEAST_MEMORY];
}

/* The nodes that left before a sample was sure, and so add nothing to the totals either. */
static unsigned count_early_nodes(const StepView *view, const LogFacts *logs)
{
    unsigned count = 0;
    for (unsigned rank = 0; rank < logs->nodes; rank++) {
        const StepOnNode *on_node = step_on_node(logs, rank);
        count += on_node->done > TIME_UNDATED && on_node->launch > TIME_UNDATED &&
                 on_node->done - on_node->launch < long_step_s(view->site) &&
                 on_node->done + MESSAGE_S < view->step->end;
    }
    return count;
}

static bool was_closed_by_force(const StepView *view, const LogFacts *logs)
{
    bool outlasted_peers = logs->count[FATE_FINISHED] > count_early_nodes(view, logs) &&
                           logs->last_done && logs->last_done + MESSAGE_S <= view->step->end;
    bool hung = (view->job->state == STATE_TIMEOUT || view->job->state == STATE_NODE_FAIL) &&
                view->step->state == STATE_COMPLETED;
    return outlasted_peers || hung || has_fault(view, &ends_after_job);
}

/* A silent node may only have lost a line, so the row must bear it out. */
static Certainty lost_node_in_logs(const StepView *view)
{
    const LogFacts *logs = logged_ends(view);
    bool is_late = has_fault(view, &ends_after_job);
    /* slurmstepd also complains of processes that die at its next try. */
    if (logged_note(view, ABOUT_STEP, NOTE_UNKILLABLE))
        return is_late || !logs->all_finished ? LIKELY : NOT_FOUND;
    if (logged_note(view, ABOUT_STEP, NOTE_RANK_TIMEOUT) && !logs->all_finished)
        return is_late || logs->count[FATE_SILENT] ? LIKELY : NOT_FOUND;
    if (!logs->count[FATE_SILENT])
        return NOT_FOUND;
    double others = logs->nodes - logs->count[FATE_SILENT] - count_early_nodes(view, logs);
    if (was_closed_by_force(view, logs) || (others > 0 && totals_fit(view, others)))
        return LIKELY;
    return totals_leave_room(view, others) ? SUSPECTED : NOT_FOUND;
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

/* Of a row that lacks tasks: whether every node reported, and some tasks were only not sampled. */
static Judgement ranks_left_early(const StepView *view)
{
    const LogFacts *logs = logged_ends(view);
    if (logs->missed_the_close || has_fault(view, &ends_after_job) ||
        logged_note(view, ABOUT_STEP, NOTE_UNKILLABLE) ||
        logged_note(view, ABOUT_JOB, NOTE_REPORT_DISCARDED))
        return nothing_found();
    if ((logs->all_finished && !saw_node_fail(view)) || step_has_every_task(view->step) ||
        totals_show_every_node(view))
        return expected(SHORT_STEP);
    /* slurmctld closes a step that lacks a report only when it cleans up the job. The first look
     * cannot ask whether a node reported later. */
    if (view->is_whole && !view->job->undated && !step_lasted_to_job_end(view->step, view->job) &&
        !logs->count[FATE_SILENT])
        return inferred(SHORT_STEP);
    /* Under --pty only the first task runs the program. */
    unsigned early = count_early_nodes(view, logs);
    bool has_short_tasks =
        early || (view->step->submit_line && strstr(view->step->submit_line, " --pty"));
    bool none_is_lost = !(logs->count[FATE_SILENT] + logs->count[FATE_UNFINISHED]) ||
                        totals_fit(view, logs->nodes - early);
    return has_short_tasks && none_is_lost && !saw_node_fail(view) &&
                   !was_closed_by_force(view, logs)
               ? inferred(SHORT_STEP)
               : nothing_found();
}

static Judgement judge_tasks(const StepView *view)
{
    const Step *step = view->step;
    bool is_complete = view->at.step->complete || totals_show_every_node(view);
    /* A stepmgr closes a step only when it has every report. The first look cannot tell whether the
     * job has one. */
    if (!saw_node_fail(view) && view->is_whole &&
        (view->logs->by_stepmgr || job_has_stepmgr(view->job, view->site)))
        return step_lacks_tasks(step) ? expected(SHORT_STEP) : nothing_found();
    /* A node whose prolog failed has logged the launch, and ran nothing. */
    if (!is_complete && step->exit_code && logged_note(view, ABOUT_JOB, NOTE_NOT_LAUNCHED))
        return expected(NEVER_RAN);
    Certainty certainty = is_complete ? NOT_FOUND : lost_node_in_logs(view);
    if (!certainty) {
        bool was_on_failed_node = saw_node_fail(view) && view->node_count > 1 &&
                                  view->node_count == view->job->node_count;
        if (!step_lacks_tasks(step) && (!was_on_failed_node || is_complete))
            return nothing_found();
        Judgement excuse =
            excuse_in_rows(view) ? expected(excuse_in_rows(view)) : ranks_left_early(view);
        if (excuse.certainty)
            return excuse;
    }
    if (step_lacks_tasks(step))
        return fault(view, LIKELY, "its memory total covers at most %.0f%% of its tasks",
                     100 * share_counted(step));
    return fault(view, certainty ? certainty : LIKELY, "it has usage from only some of its tasks");
}

/* Nothing in its own row shows a lost node, so only a log that loses no lines can. Its energy is
 * the job's, so no other step can have more. */
static Judgement judge_extern(const StepView *view)
{
    Amount joules = view->step->usage[METRIC_ENERGY];
    if (!has_value(joules) || view->node_count < 2)
        return nothing_found();
    const LogFacts *logs = logged_ends(view);
    bool is_silent = log_facts_lossless_has(logs, FATE_SILENT);
    if ((!is_silent && !log_facts_lossless_has(logs, FATE_UNFINISHED)) ||
        !logs->count[FATE_FINISHED] || logged_note(view, ABOUT_JOB, NOTE_NOT_LAUNCHED) ||
        view->job->resized)
        return nothing_found();
    double nearly_all = 1 - 0.5 / view->node_count;
    for (size_t i = 0; i < view->job->step_count; i++) {
        const Step *other = &view->job->steps[i];
        Amount its = other->usage[METRIC_ENERGY];
        if (other == view->step || !has_value(its))
            continue;
        if ((double)its * nearly_all > (double)joules)
            return fault(view, LIKELY, "it has less energy than one of its job's steps");
        /* With a node less, it could not match a step that had them all for nearly as long. */
        if (its <= joules && g_strcmp0(other->nodes, view->step->nodes) == 0 &&
            (double)(other->end - other->start) > (double)view->span * nearly_all)
            return nothing_found();
    }
    return is_silent ? fault(view, SUSPECTED, "it has energy from only some of its nodes")
                     : nothing_found();
}

static Judgement judge(const StepView *view)
{
    if (!view->step->end || view->blank)
        return nothing_found();
    Judgement judgement = view->step->id == STEP_EXTERN ? judge_extern(view) : judge_tasks(view);
    judgement.spoils = view->step->id == STEP_EXTERN ? BIT(METRIC_ENERGY) : EVERY_METRIC;
    return judgement;
}

const Rule partial_usage = {.needs = FIELD_DURATION, .causes = NO_REPORT_CAUSES, .judge = judge};
