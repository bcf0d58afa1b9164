/* Figures that lack some tasks, or that the nodes could not give. */
#include "rules/subject.h"

enum {
    MAX_NODE_CPUS = 1024, /* hardware threads, where slurm.conf does not say */
    MAX_NODES = 100000,   /* where a listing does not say */
    PAGE_BYTES = 4096,
};
#define MAX_NODE_MEMORY (32ULL << 40)

/* The average is the total over the planned tasks; the least is over those that were counted. */
static bool lacks_tasks(const Step *step)
{
    return has_value(step->ave_rss) && step->min_rss != ABSENT &&
           step->ave_rss < step->min_rss - step->min_rss / 1000;
}

/* The total could not be so high if even one task were missing from it. */
static bool has_every_task(const Step *step)
{
    return has_value(step->ave_rss) && has_value(step->max_rss) && step->tasks &&
           (double)step->ave_rss > (double)step->max_rss * (1.001 - 1.0 / step->tasks);
}

/* slurmctld closes a step that lacks a report only when it cleans up the job. */
bool every_node_reported(const Subject *s)
{
    if (!s->step->end || s->blank || lacks_tasks(s->step))
        return false;
    return s->node_count == 1 || has_every_task(s->step) ||
           (!s->job->undated && !step_lasted_to_job_end(s->step, s->job));
}

static bool saw_node_fail(const Subject *s)
{
    return s->job->state == STATE_NODE_FAIL && step_lasted_to_job_end(s->step, s->job);
}

bool has_partial_usage(const Subject *s)
{
    if (!s->step->end || s->step->id == STEP_EXTERN)
        return false;
    bool was_on_failed_node =
        saw_node_fail(s) && s->node_count > 1 && s->node_count == s->job->node_count;
    return lacks_tasks(s->step) || (was_on_failed_node && !s->blank && !has_every_task(s->step));
}

/* A task that ends before its first sample counts as missing too. */
Cause excuse_partial_usage(const Subject *s)
{
    if (saw_node_fail(s))
        return CAUSE_NONE;
    Cause cause = excuse_unsampled(s);
    if (cause)
        return cause;
    /* A node reports all its tasks or none. */
    if (s->node_count == 1)
        return SHORT_STEP;
    double counted = (double)s->step->ave_rss / (double)s->step->min_rss;
    bool lacks_a_node = s->node_count && counted <= 1 - 0.5 / s->node_count;
    return lacks_a_node || step_lasted_to_job_end(s->step, s->job) ? CAUSE_NONE : SHORT_STEP;
}

/* A reading can be one interval old. */
static double measured_seconds(const Subject *s)
{
    return (double)(s->step->end - s->step->start + s->site->sample_s);
}

bool has_impossible_energy(const Subject *s)
{
    double nodes = s->node_count ? s->node_count : MAX_NODES;
    return s->step->energy != ABSENT &&
           (double)s->step->energy > (double)s->site->max_watts * nodes * measured_seconds(s);
}

static bool has_impossible_cpu(const Subject *s)
{
    /* Twice what slurm.conf says, which may leave out hardware threads. */
    double cpus = s->nodes->capacity.cpus ? 2.0 * (double)s->nodes->capacity.cpus
                                          : (double)MAX_NODE_CPUS * s->node_count;
    return s->step->cpu_us != ABSENT && cpus > 0 &&
           (double)s->step->cpu_us / 1e6 > MAX(cpus, s->step->cpus) * measured_seconds(s);
}

static bool has_impossible_memory(const Subject *s)
{
    const Step *step = s->step;
    if (!has_value(step->max_rss))
        return false;
    /* Pages that a task's processes share are counted once for each. */
    uint64_t most = s->nodes->capacity.memory ? 2 * s->nodes->capacity.memory : MAX_NODE_MEMORY;
    bool too_little = step->max_rss < PAGE_BYTES && !excuse_unsampled(s);
    bool counted_twice = step->ave_rss != ABSENT && step->id != STEP_EXTERN &&
                         (double)step->ave_rss > 1.01 * (double)step->max_rss + PAGE_BYTES;
    return step->max_rss > most || too_little || counted_twice;
}

bool has_impossible_value(const Subject *s)
{
    return s->step->end && s->step->end >= s->step->start &&
           (has_impossible_energy(s) || has_impossible_cpu(s) || has_impossible_memory(s));
}
