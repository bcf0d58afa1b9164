#include "engine/rowless.h"

#include "model/thresholds.h"
#include "slurm/hostlist.h"
#include "util/text.h"

enum { OLDEST_STEPS = 200 };
/* `srun --no-allocate` takes the ids from here on, and has no row. */
#define FIRST_UNALLOCATED_JOB 0xffff0000U

typedef struct {
    uint32_t job_id; /* first, to search by */
    const Unmatched *unmatched;
    bool has_row;
    const Job *job; /* the run that it belongs to; NULL if there is none */
    JobRole role;
} Candidate;

GArray *rowless_find(const Run *run, GArray *ids)
{
    GArray *candidates = ARRAY_OF(Candidate);
    const GPtrArray *all = logs_unmatched(run->logs);
    for (guint i = 0; !(rules_ruled_out(run->source->fields) & BIT(MISSING_STEP)) && i < all->len;
         i++) {
        const Unmatched *one = all->pdata[i];
        if (one->job >= FIRST_UNALLOCATED_JOB || (!one->trusted && !run->job_ids))
            continue;
        g_array_append_val(candidates, ((Candidate){.job_id = one->job, .unmatched = one}));
        g_array_append_val(ids, one->job);
    }
    return candidates;
}

static int64_t unmatched_time(const Unmatched *unmatched)
{
    return unmatched->launch ? unmatched->launch : unmatched->done;
}

static int step_compare(const void *id, const void *step)
{
    return COMPARE(*(const int32_t *)id, ((const Step *)step)->id);
}

/* The database gives a job's steps in order of id. */
static bool has_step(const Job *job, int32_t id)
{
    return job->step_count && bsearch(&id, job->steps, job->step_count, sizeof(Step), step_compare);
}

void rowless_check_job(Run *run, GArray *candidates, const Job *job)
{
    const Job *kept = NULL;
    for (guint i = array_lower_bound(candidates, &job->id, compare_uint32);
         i < candidates->len && g_array_index(candidates, Candidate, i).job_id == job->id; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        int64_t time = unmatched_time(candidate->unmatched);
        if (time != TIME_UNDATED &&
            (time + SAME_JOB_S < job->submit || (job->end && time > job->end + SAME_JOB_S)))
            continue;
        candidate->has_row |= has_step(job, candidate->unmatched->step);
        bool had_begun = job->start <= time + CLOCK_SLACK_S &&
                         (!candidate->job || job->start > candidate->job->start);
        if (candidate->has_row || (candidate->job && !had_begun))
            continue;
        candidate->job = kept = kept ? kept : audit_keep_job(run->audit, job);
        candidate->role = run_role(run, job);
    }
}

static void note_oldest(void *context, const Job *job)
{
    Absence *oldest = context;
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].end) {
            oldest->first_start = MIN(oldest->first_start, job->steps[i].start);
            oldest->first_end = MIN(oldest->first_end, job->steps[i].end);
        }
    }
}

static bool is_due(const Window *window, const Candidate *candidate)
{
    const Unmatched *unmatched = candidate->unmatched;
    if (unmatched_time(unmatched) == TIME_UNDATED)
        return candidate->job && candidate->job->end && candidate->role == JOB_AUDITED;
    if (candidate->job && candidate->job->end)
        return candidate->role == JOB_AUDITED;
    /* Records can be minutes late, and up to 18.08 a batch step has none until it ends. */
    bool is_over = unmatched->done && unmatched->done < MIN(window->until, window->settled);
    return is_over && (candidate->role == JOB_AUDITED || unmatched->done >= window->since);
}

static void report(Run *run, const Candidate *candidate, uint32_t cluster, Absence absence)
{
    const Unmatched *unmatched = candidate->unmatched;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < unmatched->on_nodes->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(unmatched->on_nodes, StepOnNode, i).node);
    g_autofree char *nodes = hostlist_compress(names);
    Job absent = {.id = unmatched->job, .cluster = cluster, .state = STATE_UNKNOWN, .nodes = nodes};
    const Job *job = candidate->job ? candidate->job : &absent;
    const Selection *selection = &run->plan->selection;
    if (!selection_has_step(selection, job, unmatched->step) ||
        !selection_has_job(selection, run->clusters->pdata[cluster], job))
        return;

    Step step = step_blank(unmatched->step);
    step.start = unmatched->launch > TIME_UNDATED ? unmatched->launch
                 : step.id < 0                    ? job->start
                                                  : 0;
    step.end = unmatched->done > TIME_UNDATED ? unmatched->done : 0;
    step.nodes = audit_keep(run->audit, nodes);
    step.node_count = names->len;
    g_autoptr(GStringChunk) reasons = g_string_chunk_new(SHORT_TEXT_SIZE);
    JobLook look = {.job = job, .baseline = run_baseline(run, cluster), .reasons = reasons};
    IndexedStep indexed = step_index_describe(run->index, job, &step);
    g_auto(LogFacts) logs = logs_facts_of_unmatched(run->logs, job, &step, unmatched);
    absence.logged = unmatched_time(unmatched);
    absence.done = unmatched->done;
    Row row = run_judge(run, &look, &step, &indexed, &logs, &absence);
    if (row.verdict.severity == SEVERITY_NONE)
        return;
    row.job = candidate->job ? candidate->job : audit_keep_job(run->audit, job);
    g_array_append_val(run->audit->rows, row);
}

bool rowless_report(Run *run, const GArray *candidates, GError **error)
{
    g_autofree Absence *oldest = g_new0(Absence, run->clusters->len + 1);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        uint32_t cluster = candidate->job ? candidate->job->cluster : candidate->unmatched->cluster;
        if (candidate->has_row || !is_due(&run->audit->window, candidate))
            continue;
        if (!oldest[cluster].first_end) {
            oldest[cluster].first_start = oldest[cluster].first_end = NO_LIMIT;
            Scope scope = {.kind = SCOPE_OLDEST, .cluster = cluster, .count = OLDEST_STEPS};
            if (!run->source->scan(run->source, &scope, note_oldest, &oldest[cluster], error))
                return false;
        }
        report(run, candidate, cluster, oldest[cluster]);
    }
    return true;
}
