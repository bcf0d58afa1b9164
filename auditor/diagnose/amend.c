#include "diagnose/amend.h"

#include <math.h>

enum {
    KILL_TO_END_S = 60, /* from the kernel's kill to the end of the step that it ended */
    FEW_NODES = 10, /* with more, one node's share is lost among the differences between tasks */
};

static bool step_failed(const Step *step)
{
    return step->exit_code != 0;
}

static bool step_ran_out_of_memory(const Step *step)
{
    return step_was_killed(step) || step->state == STATE_OUT_OF_MEMORY;
}

/* A job's output speaks of the steps that show the harm; if none does, of the script. */
static bool output_is_about(const Case *c, bool (*shows_harm)(const Step *step))
{
    if (c->step->id != STEP_BATCH)
        return shows_harm(c->step);
    for (size_t i = 0; i < c->job->step_count; i++) {
        if (c->job->steps[i].id >= 0 && shows_harm(&c->job->steps[i]))
            return false;
    }
    return true;
}

static bool was_stopped_by_slurm(const Case *c, const Reading *reading)
{
    const unsigned by_itself = 1U << STATE_COMPLETED | 1U << STATE_FAILED;
    return !(by_itself & 1U << c->job->state) || reading->of_step[NOTE_CANCELLED];
}

const Note *find_oom(const Case *c, const Reading *reading)
{
    if (reading->of_step[NOTE_OOM])
        return reading->of_step[NOTE_OOM];
    if (reading->of_job[NOTE_OOM] && output_is_about(c, step_ran_out_of_memory))
        return reading->of_job[NOTE_OOM];
    if (was_stopped_by_slurm(c, reading))
        return NULL;
    const Note *kernel = reading->of_nodes[NOTE_OOM];
    if (kernel && step_was_killed(c->step) && kernel->last + KILL_TO_END_S >= c->step->end)
        return kernel;
    const Note *killed = reading->of_job[NOTE_KILLED];
    return killed && output_is_about(c, step_ran_out_of_memory) ? killed : NULL;
}

const Note *find_thread_limit(const Case *c, const Reading *reading)
{
    if (reading->of_step[NOTE_THREAD_LIMIT])
        return reading->of_step[NOTE_THREAD_LIMIT];
    const Note *output = reading->of_job[NOTE_THREAD_LIMIT];
    return output && output_is_about(c, step_failed) ? output : NULL;
}

/* The average over the planned tasks is what it would be without that many nodes. */
static bool average_lacks(const Step *step, unsigned lost, unsigned nodes)
{
    if (nodes > FEW_NODES || !has_value(step->ave_rss))
        return false;
    double share = (double)step->ave_rss / (double)step->max_rss;
    return fabs(share - (double)(nodes - lost) / nodes) < 0.25 / nodes;
}

/* A silent node may only have lost a line. It lost its usage too if slurmctld had to close the
 * step by force, which the row or the other nodes show. */
static bool was_closed_by_force(const Case *c, const Reading *reading)
{
    const unsigned ended_by_slurm = 1U << STATE_TIMEOUT | 1U << STATE_NODE_FAIL;
    bool outlasted_peers = reading->last_done && reading->last_done + PEER_WAIT_S <= c->step->end;
    bool hung = (ended_by_slurm & 1U << c->job->state) && c->step->state == STATE_COMPLETED;
    return (c->facts->faults & BIT(ENDS_AFTER_JOB)) || outlasted_peers || hung ||
           average_lacks(c->step, reading->count[FATE_SILENT], reading->nodes);
}

static bool lost_a_node(const Case *c, const Reading *reading)
{
    if (c->facts->flags & (ROW_COMPLETE | ROW_BLANK))
        return false;
    bool is_late = c->facts->faults & BIT(ENDS_AFTER_JOB);
    /* slurmstepd also complains of processes that die at its next try. */
    if (reading->of_step[NOTE_UNKILLABLE])
        return is_late || !reading->all_finished;
    if (reading->of_step[NOTE_RANK_TIMEOUT] && !reading->all_finished)
        return is_late || reading->count[FATE_SILENT];
    return reading->count[FATE_SILENT] && was_closed_by_force(c, reading);
}

/* If every node reported in time, the tasks that are missing ended before their first sample. */
static bool all_reported_in_time(const Case *c, const Reading *reading)
{
    return reading->all_finished && !reading->missed_the_close &&
           !(c->facts->faults & BIT(ENDS_AFTER_JOB)) && !reading->of_step[NOTE_UNKILLABLE] &&
           !reading->of_job[NOTE_REPORT_DISCARDED];
}

static void amend_ended_step(const Case *c, const Reading *reading)
{
    if (lost_a_node(c, reading)) {
        row_accuse(c->facts, BIT(PARTIAL_USAGE));
        /* The energy that it lacks is that node's. */
        c->facts->faults &= ~BIT(LOW_ENERGY);
    } else if (all_reported_in_time(c, reading)) {
        row_excuse(c->facts, BIT(PARTIAL_USAGE), SHORT_STEP);
    }
    if (reading->of_step[NOTE_SAMPLING_OFF] && !(c->facts->flags & ROW_BLANK))
        row_excuse(c->facts, BIT(ZERO_RSS) | BIT(ZERO_DISK), SAMPLING_DISABLED);
    const unsigned says_nothing_wrong = 1U << STATE_OUT_OF_MEMORY | 1U << STATE_UNKNOWN;
    if (!(says_nothing_wrong & 1U << c->step->state) && find_oom(c, reading))
        row_accuse(c->facts, BIT(UNRECORDED_OOM));
    if (step_failed(c->step) && find_thread_limit(c, reading))
        row_accuse(c->facts, BIT(HIT_THREAD_LIMIT));
}

void amend_findings(const Case *c, const Reading *reading)
{
    if (c->facts->faults & BIT(MISSING_STEP))
        return;
    if (!c->step->end && c->log_facts->job_over)
        row_accuse(c->facts, BIT(RUNAWAY_JOB));
    if (c->step->end && c->step->id != STEP_EXTERN)
        amend_ended_step(c, reading);
}
