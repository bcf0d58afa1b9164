#include "sacct/truncated.h"

#include "model/thresholds.h"
#include "sacct/step.h"
#include "slurm/hostlist.h"
#include "util/text.h"

enum {
    READING_AGE_S = 30, /* the default interval between energy readings */
};

Truncation truncation_begin(const Bindings *bindings)
{
    return (Truncation){.fields = bindings_fields(bindings),
                        .starts_listed = bindings_have(bindings, SLOT_START)};
}

/* From 17.02.7 such a step loses both its times, and sacct shows its job's end for it; from 20.02.6
 * it is not listed. Without -T every step has a start. */
bool truncation_is_outside(const ListedRow *row, const Bindings *bindings)
{
    return bindings_have(bindings, SLOT_START) && !listed_has(row, SLOT_START) &&
           !listed_count(row, SLOT_ELAPSED);
}

/* All that shows of the same where Start is not listed. */
static bool may_be_outside(const Truncation *truncation, const Job *job, const Step *step)
{
    return !truncation->starts_listed && step->end == step->start &&
           (step->end == job->end || !(truncation->fields & FIELD_TIMES));
}

static bool usage_exceeds(const Step *step, double nodes)
{
    Amount cpu_us = step->usage[METRIC_CPU];
    Amount joules = step->usage[METRIC_ENERGY];
    double seconds = (double)(step->end - step->start + 1);
    double cpus = step->cpus ? (double)step->cpus * THREADS_PER_CPU : MAX_NODE_CPUS * nodes;
    return (has_value(cpu_us) && (double)cpu_us / 1e6 > cpus * seconds) ||
           (has_value(joules) && (double)joules > AMPLE_WATTS * nodes * (seconds + READING_AGE_S));
}

static bool is_too_short(const Step *step)
{
    /* Before 17.02.7 a step outside the window keeps one of its times. */
    if (step->end < step->start)
        return step->end != 0;
    if (!usage_exceeds(step, MAX(step->node_count, 1)))
        return false;
    if (step->node_count)
        return true;
    g_autoptr(GPtrArray) nodes = step->nodes ? hostlist_expand(step->nodes, NULL) : NULL;
    return usage_exceeds(step, nodes ? nodes->len : MAX_NODES);
}

static bool is_unfinished(State state)
{
    return state <= STATE_SUSPENDED;
}

/* Usage arrives when a step ends. One that is closed without it has a blank exit code. */
static bool may_be_running(const Step *step, Fields fields)
{
    return !(fields & FIELD_STATE) && fields & EVERY_METRIC && !step_measured(step) &&
           step->exit_code == 0;
}

static void count_job(JobCount *count, const Job *job)
{
    uint32_t id = job->parent ? job->parent : job->id;
    count->several |= count->first && count->first != id;
    count->first = id;
}

/* Moves the edge out to time, if that lies beyond it. Returns whether time is on the edge. */
static bool reach(Edge *edge, int64_t time, bool is_beyond, const Job *job, size_t outside)
{
    if (time && (is_beyond || !edge->time))
        *edge = (Edge){.time = time};
    if (!time || time != edge->time)
        return false;
    count_job(&edge->jobs, job);
    edge->lacks_steps |= outside > 0;
    return true;
}

static bool observe_step(Truncation *truncation, const Job *job, const Step *step, size_t outside)
{
    Edge *first = &truncation->first;
    Edge *last = &truncation->last;
    bool is_first = reach(first, step->start, step->start < first->time, job, outside);
    bool is_last = reach(last, step->end, step->end > last->time, job, outside);
    if (is_first && is_too_short(step))
        count_job(&first->too_short, job);
    if (is_last && is_too_short(step))
        count_job(&last->too_short, job);
    if (is_last && may_be_running(step, truncation->fields))
        count_job(&last->unreported, job);
    last->unfinished |= is_last && step->state == STATE_RUNNING;
    return is_first || is_last;
}

/* A job that began after the window keeps its start. From 18.08 one that is still pending starts
 * and ends at the window's end. Without -T slurmdbd lets no job start after its end. */
static bool ends_too_soon(const Job *job)
{
    if (!job->end)
        return false;
    if (job->state == STATE_PENDING)
        return job->start == job->end;
    return job->start > job->end || is_unfinished(job->state);
}

static bool observe_job_line(Truncation *truncation, const Job *job, size_t outside)
{
    Edge *first = &truncation->first;
    Edge *last = &truncation->last;
    int64_t end = job->end ? job->end : job->as_of;
    /* Where End is not listed, a job that began after the window seems to end there too. */
    if (end == job->start && !ends_too_soon(job))
        return false;
    bool is_first =
        job->start < end && reach(first, job->start, job->start < first->time, job, outside);
    bool is_last = reach(last, end, end > last->time, job, outside);
    last->unfinished |= is_last && ends_too_soon(job);
    return is_first || is_last;
}

static bool has_emptied_step(const Truncation *truncation, const Job *job)
{
    for (const Step *step = job->steps; step < job->steps + job->step_count; step++) {
        if (may_be_outside(truncation, job, step) && is_too_short(step))
            return true;
    }
    return false;
}

/* On the hour in some zone. People also end a window at 23:59:59. */
static bool is_round(int64_t time)
{
    return (time + 1) % ZONE_STEP_S <= 1;
}

/* It may be that no job crossed this edge of the window, and the row there is whole. */
static int64_t time_if_cut(const Edge *edge)
{
    bool is_cut = edge->unfinished || edge->lacks_steps || edge->too_short.first ||
                  edge->unreported.first || edge->jobs.several || is_round(edge->time);
    return is_cut ? edge->time : 0;
}

bool truncation_observe(Truncation *truncation, const Job *job, size_t outside)
{
    truncation->outside += outside;
    if (!(truncation->fields & FIELD_DURATION))
        return false;
    if (has_emptied_step(truncation, job)) {
        count_job(&truncation->emptied, job);
        outside++;
    }
    if (!(truncation->fields & FIELD_TIMES))
        return true;
    if (job->undated)
        return false;
    bool on_edge = observe_job_line(truncation, job, outside);
    for (size_t i = 0; i < job->step_count; i++)
        on_edge |= observe_step(truncation, job, &job->steps[i], outside);
    /* In a listing that is in order, nearly every job is the last so far. */
    return on_edge && (job->start <= truncation->first.time || time_if_cut(&truncation->last));
}

/* Jobs do start and end together at round times, as at a reservation, and figures can be wrong or
 * lost. It takes a window to explain both at once, in jobs that have nothing else in common. */
static bool edges_show_window(const Edge *first, const Edge *last)
{
    bool round_start = first->jobs.several && is_round(first->time);
    bool round_end = last->jobs.several && is_round(last->time);
    /* Without -E the window ends at the moment of listing, which is not round. */
    return (round_start && first->too_short.several) || (round_end && last->too_short.several) ||
           ((round_start || round_end) && last->unreported.several);
}

static void add_notice(const Truncation *truncation, Source *source)
{
    GString *text = g_string_new(source->name);
    g_string_append(text, ": times were cut to a window, as by sacct -T; ");
    if (truncation->outside)
        g_string_append_printf(text, "%s outside it not judged; ",
                               COUNT_TEXT(truncation->outside, "step"));
    if (truncation->to)
        g_string_append_printf(text, "steps that end at %s not judged; ",
                               TIME_TEXT(truncation->to));
    if (truncation->from)
        g_string_append_printf(text, "CPU time and energy of steps that start at %s not checked; ",
                               TIME_TEXT(truncation->from));
    if (truncation->lengths_cut)
        g_string_append(text, "CPU time and energy not checked against any length; ");
    g_string_append(text, "list without -T for every check");
    g_ptr_array_add(source->notices, g_string_free(text, FALSE));
}

void truncation_settle(Truncation *truncation, Source *source)
{
    if (!truncation->outside && !truncation->emptied.several && !truncation->last.unfinished &&
        !edges_show_window(&truncation->first, &truncation->last))
        return;
    truncation->lengths_cut = truncation->emptied.several && !(truncation->fields & FIELD_TIMES);
    truncation->from = time_if_cut(&truncation->first);
    truncation->to = time_if_cut(&truncation->last);
    if (truncation->to)
        source->as_of = truncation->to;
    add_notice(truncation, source);
}

/* Makes the job what it was at the window's end: open, or not yet begun. */
static void reopen_job(Job *job, int64_t to)
{
    job->start = job->start < to ? job->start : 0;
    job->end = 0;
    job->as_of = to;
    /* It has ended since, so it is no runaway. */
    if (!is_unfinished(job->state))
        job->limit_s = 0;
}

/* Returns whether anything is left to judge. A step that ended after the window has the state and
 * usage of a moment that is not listed. */
static bool apply_to_step(const Truncation *truncation, Step *step)
{
    step->start_cut =
        truncation->lengths_cut || (truncation->from && step->start == truncation->from);
    if (!truncation->to || step->end != truncation->to)
        return !step->start_cut || !step->end || step->end >= step->start;
    step->end = 0;
    return is_unfinished(step->state) && step->start <= truncation->to;
}

void truncation_apply(const Truncation *truncation, Job *job)
{
    size_t kept = 0;
    bool began_earlier = truncation->from && job->start == truncation->from;
    for (size_t i = 0; i < job->step_count; i++) {
        if ((began_earlier && may_be_outside(truncation, job, &job->steps[i])) ||
            !apply_to_step(truncation, &job->steps[i]))
            continue;
        /* Its launch was logged before its listed start, which would pass for another zone. */
        job->undated |= job->steps[i].start_cut;
        job->steps[kept++] = job->steps[i];
    }
    job->step_count = kept;
    if (truncation->to && job->end >= truncation->to)
        reopen_job(job, truncation->to);
}
