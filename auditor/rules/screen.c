#include "rules/screen.h"

#include "rules/sampling.h"

enum {
    SLACK_S = 2,          /* the ends of a job and of a step closed with it are stamped apart */
    LAUNCH_S = 10,        /* a step that fails sooner than this may have run nothing */
    MAX_NODE_CPUS = 1024, /* hardware threads, where slurm.conf does not say */
    PAGE_BYTES = 4096,
};
#define MAX_NODE_MEMORY (32ULL << 40)

/* One step, with what the rules work out about it more than once. */
typedef struct {
    const Job *job;
    const Step *step;
    const Site *site;
    const NodeSet *nodes;
    uint32_t node_count;
    int64_t elapsed;
    bool blank;
    bool flushed; /* slurmctld's cold start closed the job */
} Subject;

static bool ends_with_job(const Subject *s)
{
    return s->job->end && s->step->end >= s->job->end - SLACK_S;
}

/* `sacctmgr show runawayjobs` ends a job when it began, and leaves its steps alone. */
static bool job_was_fixed_as_runaway(const Subject *s)
{
    return !s->job->undated && s->job->end == s->job->start && !s->job->ended_suspended &&
           s->job->state != STATE_RESIZING && s->job->state != STATE_REQUEUED;
}

/* The average is the total over the planned tasks; the least is over those that were counted. */
static bool lacks_tasks(const Step *step)
{
    return metric_has_value(step->ave_rss) && step->min_rss != ABSENT &&
           step->ave_rss < step->min_rss - step->min_rss / 1000;
}

/* The total could not be so high if even one task were missing from it. */
static bool has_every_task(const Step *step)
{
    return metric_has_value(step->ave_rss) && metric_has_value(step->max_rss) && step->tasks &&
           (double)step->ave_rss > (double)step->max_rss * (1.001 - 1.0 / step->tasks);
}

/* slurmctld closes a step that lacks a report only when it cleans up the job. */
static bool every_node_reported(const Subject *s)
{
    if (!s->step->end || s->blank || lacks_tasks(s->step))
        return false;
    return s->node_count == 1 || has_every_task(s->step) || (!s->job->undated && !ends_with_job(s));
}

/* sacct gives an open step of an ended job that job's end and state. */
static bool looks_open(const Subject *s)
{
    return !(s->site->fields & FIELD_RAW_ROWS) && s->blank && !s->job->undated &&
           s->step->end == s->job->end && s->step->state == s->job->state &&
           s->step->exit_code == 0;
}

static Cause excuse_short(const Subject *s)
{
    if (s->elapsed >= site_long_step(s->site))
        return CAUSE_NONE;
    return s->step->end - s->step->start >= site_long_step(s->site) ? SUSPENDED : SHORT_STEP;
}

static Cause excuse_unsampled(const Subject *s)
{
    if (s->step->id == STEP_EXTERN)
        return EXTERN_STEP;
    int64_t requested = sampling_requested(s->step->submit_line);
    if (requested < 0)
        requested = sampling_requested(s->job->submit_line);
    if (requested == 0 || (requested < 0 && s->site->sampling_off))
        return SAMPLING_DISABLED;
    Cause cause = excuse_short(s);
    return !cause && s->elapsed < 2 * requested ? SAMPLING_DISABLED : cause;
}

/* A row with nothing in it, for a reason that sampling has no part in, gets no other excuse. */
static Cause excuse_zero(const Subject *s, Cause otherwise)
{
    if (!s->blank)
        return otherwise;
    if (s->job->state == STATE_RESIZING)
        return RESIZED;
    if (s->elapsed < LAUNCH_S)
        return s->step->exit_code ? NEVER_RAN : otherwise;
    bool lost_cpu = s->step->cpu_us == 0 && s->step->id != STEP_EXTERN && !s->site->sampling_off;
    return s->step->exit_code == EXIT_NO_REPORT || lost_cpu ? CAUSE_NONE : otherwise;
}

static bool has_zero_rss(const Subject *s)
{
    return s->step->end && !metric_has_value(s->step->max_rss);
}

static Cause excuse_zero_rss(const Subject *s)
{
    return excuse_zero(s, excuse_unsampled(s));
}

static bool has_zero_energy(const Subject *s)
{
    return s->step->end && !metric_has_value(s->step->energy);
}

static Cause excuse_zero_energy(const Subject *s)
{
    return excuse_zero(s, excuse_short(s));
}

/* Loading a program counts as reading; many programs never write. */
static bool has_zero_disk(const Subject *s)
{
    return s->step->end && !metric_has_value(s->step->disk_read);
}

static Cause excuse_zero_disk(const Subject *s)
{
    return metric_has_value(s->step->disk_write) ? NOT_GATHERED : excuse_zero_rss(s);
}

static bool ends_after_job(const Subject *s)
{
    return s->job->end && s->step->end > s->job->end;
}

static Cause excuse_late_end(const Subject *s)
{
    if (s->job->state == STATE_RESIZING)
        return RESIZED;
    if (s->step->end - s->job->end <= s->site->late_grace_s)
        return NORMAL_SHUTDOWN;
    if (s->job->ended_suspended)
        return SUSPENDED;
    /* It waits for the other steps, whose own rows tell the story. */
    return s->step->id == STEP_EXTERN ? EXTERN_STEP : CAUSE_NONE;
}

static bool never_ended(const Subject *s)
{
    return s->job->end && !s->step->end;
}

/* Up to 25.11 the completion of a step that spans a resize goes to the wrong row. */
static Cause excuse_resize(const Subject *s)
{
    return s->job->state == STATE_RESIZING ? RESIZED : CAUSE_NONE;
}

static bool has_partial_usage(const Subject *s)
{
    const Step *step = s->step;
    if (!step->end || step->id == STEP_EXTERN)
        return false;
    bool was_on_failed_node = s->job->state == STATE_NODE_FAIL && s->node_count > 1 &&
                              s->node_count == s->job->node_count && ends_with_job(s);
    return lacks_tasks(step) || (was_on_failed_node && !s->blank && !has_every_task(step));
}

/* A task that ends before its first sample counts as missing too. */
static Cause excuse_partial_usage(const Subject *s)
{
    if (s->job->state == STATE_NODE_FAIL && ends_with_job(s))
        return CAUSE_NONE;
    Cause cause = excuse_unsampled(s);
    if (cause || s->node_count == 1)
        return cause ? cause : SHORT_STEP;
    double counted = (double)s->step->ave_rss / (double)s->step->min_rss;
    bool lacks_a_node = counted <= 1 - 0.5 / MAX(s->node_count, 1);
    return lacks_a_node || ends_with_job(s) ? CAUSE_NONE : SHORT_STEP;
}

bool job_is_overdue(const Job *job, const Site *site)
{
    /* While a job is suspended, suspended_s is an epoch time, which also spares it. */
    return !job->end && job->start && job->limit_s && job->state != STATE_SUSPENDED &&
           job->as_of > job->start + job->limit_s + job->suspended_s + site->overtime_s;
}

static bool is_in_runaway_job(const Subject *s)
{
    return !s->step->end && job_is_overdue(s->job, s->site);
}

static bool has_zero_cpu(const Subject *s)
{
    const Step *step = s->step;
    if (!step->end || step->cpu_us != 0 || step->id == STEP_EXTERN)
        return false;
    bool sampled_some = step->sampled_cpu_ms != ABSENT && step->sampled_cpu_ms > 2000;
    return sampled_some || (!s->blank && s->elapsed >= s->site->sample_s);
}

static bool has_impossible_energy(const Subject *s)
{
    double seconds = (double)(s->step->end - s->step->start + s->site->sample_s);
    /* Where the count of nodes is not listed, allow for the largest machines. */
    double nodes = s->node_count ? s->node_count : 1e5;
    return s->step->energy != ABSENT &&
           (double)s->step->energy > (double)s->site->max_watts * nodes * seconds;
}

static bool has_impossible_cpu(const Subject *s)
{
    /* Twice what slurm.conf says, which may leave out hardware threads. */
    double cpus = s->nodes->capacity.cpus ? 2.0 * (double)s->nodes->capacity.cpus
                                          : (double)MAX_NODE_CPUS * s->node_count;
    double seconds = (double)(s->step->end - s->step->start + s->site->sample_s);
    return s->step->cpu_us != ABSENT && cpus > 0 &&
           (double)s->step->cpu_us / 1e6 > MAX(cpus, s->step->cpus) * seconds;
}

static bool has_impossible_memory(const Subject *s)
{
    const Step *step = s->step;
    if (!metric_has_value(step->max_rss))
        return false;
    /* Pages that a task's processes share are counted once for each. */
    uint64_t most = s->nodes->capacity.memory ? 2 * s->nodes->capacity.memory : MAX_NODE_MEMORY;
    bool too_little = step->max_rss < PAGE_BYTES && step->id != STEP_EXTERN && !excuse_short(s);
    bool counted_twice = step->ave_rss != ABSENT && step->id != STEP_EXTERN &&
                         (double)step->ave_rss > 1.01 * (double)step->max_rss + PAGE_BYTES;
    return step->max_rss > most || too_little || counted_twice;
}

static bool has_impossible_value(const Subject *s)
{
    return s->step->end && s->step->end >= s->step->start &&
           (has_impossible_energy(s) || has_impossible_cpu(s) || has_impossible_memory(s));
}

static bool starts_before_job(const Subject *s)
{
    /* 17.11 clears the start of a requeued run, and sacct then shows its end instead. */
    bool start_is_known = s->job->state != STATE_REQUEUED || s->job->start != s->job->end;
    return start_is_known && s->step->start && s->step->start + LAUNCH_S < s->job->start;
}

static bool has_bad_times(const Subject *s)
{
    const Step *step = s->step;
    bool outlives_job = !step->end || step->end - s->job->end > s->site->late_grace_s;
    return (step->end && step->end < step->start) || starts_before_job(s) || s->flushed ||
           (s->job->end && job_was_fixed_as_runaway(s) && outlives_job && step->id != STEP_EXTERN);
}

/* 2.6 and 14.03 move the steps of a resized job to its new row. */
static Cause excuse_bad_times(const Subject *s)
{
    return s->job->resized && starts_before_job(s) ? RESIZED : CAUSE_NONE;
}

typedef struct {
    Finding finding;
    Fields needs;
    bool (*fires)(const Subject *subject);
    Cause (*excuse)(const Subject *subject); /* NULL where nothing excuses it */
} Rule;

static const Rule rules[] = {
    {ZERO_RSS, FIELD_RSS | FIELD_DURATION, has_zero_rss, excuse_zero_rss},
    {ZERO_ENERGY, FIELD_ENERGY | FIELD_DURATION, has_zero_energy, excuse_zero_energy},
    {ZERO_DISK, FIELD_DISK | FIELD_DURATION, has_zero_disk, excuse_zero_disk},
    {ENDS_AFTER_JOB, FIELD_DURATION, ends_after_job, excuse_late_end},
    {NEVER_ENDED, 0, never_ended, excuse_resize},
    {PARTIAL_USAGE, FIELD_DURATION, has_partial_usage, excuse_partial_usage},
    {RUNAWAY_JOB, FIELD_LIMIT | FIELD_DURATION, is_in_runaway_job, NULL},
    {ZERO_CPU, FIELD_CPU | FIELD_DURATION, has_zero_cpu, NULL},
    {IMPOSSIBLE_VALUE, FIELD_DURATION, has_impossible_value, NULL},
    {BAD_TIMES, FIELD_TIMES, has_bad_times, excuse_bad_times},
};

Findings screen_ruled_out(Fields fields)
{
    Findings findings = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].needs & ~fields)
            findings |= BIT(rules[i].finding);
    }
    return findings;
}

static unsigned usage_flags(const Step *step)
{
    unsigned flags = step_measured(step);
    return flags ? flags : ROW_BLANK;
}

/* A cold start cancels every open job and all its steps, finished ones too, at one moment. */
static bool job_was_flushed(const Job *job)
{
    bool has_blank = false;
    for (size_t i = 0; i < job->step_count; i++) {
        const Step *step = &job->steps[i];
        if (step->state != STATE_CANCELLED || step->end != job->end)
            return false;
        has_blank |= usage_flags(step) == ROW_BLANK && step->exit_code == 0;
    }
    return job->state == STATE_CANCELLED && job->step_count > 1 && has_blank;
}

/* An `#SBATCH --acctg-freq=0` line leaves no other trace. */
static bool job_is_unsampled(const Job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id != STEP_EXTERN && metric_has_value(job->steps[i].max_rss))
            return false;
    }
    return job->node_count > 1;
}

static void screen_step(const Subject *s, StepFacts *facts)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const Rule *rule = &rules[i];
        if ((rule->needs & ~s->site->fields) || !rule->fires(s))
            continue;
        row_accuse(facts, BIT(rule->finding));
        Cause excuse = rule->excuse ? rule->excuse(s) : CAUSE_NONE;
        if (excuse)
            row_excuse(facts, BIT(rule->finding), excuse);
    }
}

static uint16_t watts_per_node(const Subject *s)
{
    if (!metric_has_value(s->step->energy) || !s->node_count)
        return 0;
    double watts =
        (double)s->step->energy / (double)MAX(s->step->end - s->step->start, 1) / s->node_count;
    return (uint16_t)MIN(watts + 0.5, UINT16_MAX);
}

static unsigned row_flags(const Subject *s, const StepFacts *facts)
{
    bool impossible = (facts->faults & BIT(IMPOSSIBLE_VALUE)) && has_impossible_energy(s);
    return (every_node_reported(s) ? ROW_COMPLETE : 0) | (looks_open(s) ? ROW_LOOKS_OPEN : 0) |
           (s->step->energy == ABSENT ? ROW_ENERGY_ABSENT : 0) |
           (s->step->exit_code ? ROW_FAILED : 0) | (step_was_killed(s->step) ? ROW_KILLED : 0) |
           (impossible ? ROW_ENERGY_IMPOSSIBLE : 0);
}

void screen_job(const Job *job, const Site *site, Ledger *ledger, StepFacts *facts)
{
    Subject s = {.job = job, .site = site, .flushed = job_was_flushed(job)};
    unsigned job_flags = job_is_unsampled(job) ? ROW_JOB_UNSAMPLED : 0;
    for (size_t i = 0; i < job->step_count; i++) {
        const Step *step = s.step = &job->steps[i];
        StepFacts *row = &facts[i];
        *row = (StepFacts){.id = step->id,
                           .start = (uint32_t)step->start,
                           .end = (uint32_t)step->end,
                           .nodes = ledger_intern_nodes(ledger, step->nodes)};
        unsigned usage = usage_flags(step);
        s.nodes = ledger_nodes(ledger, row);
        s.node_count = s.nodes->count ? s.nodes->count : step->node_count;
        s.blank = usage == ROW_BLANK;
        s.elapsed = step_elapsed(step);
        if (job->ended_suspended)
            s.elapsed = CLAMP(job->end - step->start, 0, s.elapsed);
        screen_step(&s, row);
        row->watts = watts_per_node(&s);
        row->flags = (usage | job_flags | row_flags(&s, row)) & 0xfff;
    }
}
