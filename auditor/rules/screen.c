#include "rules/screen.h"

#include "rules/subject.h"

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
    {NEVER_ENDED, 0, never_ended, excuse_never_ended},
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

/* sacct gives an open step of an ended job that job's end and state. */
static bool looks_open(const Subject *s)
{
    return !(s->site->fields & FIELD_RAW_ROWS) && s->blank && !s->job->undated &&
           s->step->end == s->job->end && s->step->state == s->job->state &&
           s->step->exit_code == 0;
}

/* An `#SBATCH --acctg-freq=0` line leaves no other trace. */
static bool job_is_unsampled(const Job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].id != STEP_EXTERN && has_value(job->steps[i].max_rss))
            return false;
    }
    return job->node_count > 1;
}

static void screen_step(const Subject *s, IndexedStep *facts)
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
    if (!has_value(s->step->energy) || !s->node_count)
        return 0;
    double watts =
        (double)s->step->energy / (double)MAX(s->step->end - s->step->start, 1) / s->node_count;
    return (uint16_t)MIN(watts + 0.5, UINT16_MAX);
}

static unsigned row_flags(const Subject *s, const IndexedStep *facts)
{
    bool impossible = (facts->faults & BIT(IMPOSSIBLE_VALUE)) && has_impossible_energy(s);
    return (every_node_reported(s) ? ROW_COMPLETE : 0) | (looks_open(s) ? ROW_LOOKS_OPEN : 0) |
           (s->step->energy == ABSENT ? ROW_ENERGY_ABSENT : 0) |
           (s->step->exit_code ? ROW_FAILED : 0) | (step_was_killed(s->step) ? ROW_KILLED : 0) |
           (impossible ? ROW_ENERGY_IMPOSSIBLE : 0);
}

void screen_job(const Job *job, const Site *site, StepIndex *step_index, IndexedStep *facts)
{
    Subject s = {.job = job,
                 .site = site,
                 .flushed = job_was_flushed(job, site),
                 .overdue = job_is_overdue(job, site)};
    unsigned job_flags = job_is_unsampled(job) ? ROW_JOB_UNSAMPLED : 0;
    for (size_t i = 0; i < job->step_count; i++) {
        const Step *step = s.step = &job->steps[i];
        IndexedStep *row = &facts[i];
        *row = (IndexedStep){.id = step->id,
                             .start = (uint32_t)step->start,
                             .end = (uint32_t)step->end,
                             .nodes = step_index_intern_nodes(step_index, step->nodes)};
        unsigned usage = usage_flags(step);
        s.nodes = indexed_nodes(step_index, row);
        s.node_count = s.nodes->count ? s.nodes->count : step->node_count;
        s.blank = usage == ROW_BLANK;
        s.elapsed = step_elapsed(step);
        if (job->ended_suspended)
            s.elapsed = MIN(job->end - step->start, s.elapsed);
        screen_step(&s, row);
        row->watts = watts_per_node(&s);
        row->flags = (usage | job_flags | row_flags(&s, row)) & 0xfff;
    }
}
