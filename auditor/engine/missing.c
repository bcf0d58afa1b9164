#include "engine/missing.h"

#include "diagnose/verdict.h"
#include "slurm/hostlist.h"
#include "util/compare.h"
#include "util/sort.h"
#include "util/wallclock.h"

enum {
    SLACK_S = 15 * MINUTE,
    SAME_JOB_S = 30 * DAY, /* rows of one id that are further apart are other jobs */
    OLDEST_STEPS = 200,
};
#define FIRST_UNALLOCATED_JOB                                                                      \
    0xffff0000U /* `srun --no-allocate` takes these ids and has no row                             \
                 */

typedef struct {
    uint32_t job_id; /* first, to search by */
    const Unmatched *unmatched;
    bool has_row;
    const Job *job; /* the run that it belongs to; NULL if there is none */
    JobRole role;
} Candidate;

struct missing {
    Run *run;
    GArray *candidates;
    int64_t first_start, first_end; /* of the ended steps that the cluster still has */
};

Missing *missing_new(Run *run)
{
    Missing *missing = g_new(Missing, 1);
    *missing = (Missing){.run = run, .candidates = g_array_new(FALSE, FALSE, sizeof(Candidate))};
    const GPtrArray *unmatched_steps = logs_unmatched(run->logs);
    /* A listing may be filtered, so absence from it proves nothing. */
    for (guint i = 0; (run->source->fields & FIELD_RAW_ROWS) && i < unmatched_steps->len; i++) {
        const Unmatched *unmatched = unmatched_steps->pdata[i];
        if (unmatched->job < FIRST_UNALLOCATED_JOB && (unmatched->trusted || run->job_ids))
            g_array_append_val(missing->candidates,
                               ((Candidate){.job_id = unmatched->job, .unmatched = unmatched}));
    }
    return missing;
}

void missing_add_ids(const Missing *missing, GArray *ids)
{
    for (guint i = 0; i < missing->candidates->len; i++)
        g_array_append_val(ids, g_array_index(missing->candidates, Candidate, i).job_id);
}

static int64_t unmatched_time(const Unmatched *unmatched)
{
    return unmatched->launch ? unmatched->launch : unmatched->done;
}

static int step_compare(const void *id, const void *step)
{
    RETURN_UNLESS_EQUAL(*(const int32_t *)id, ((const Step *)step)->id);
    return 0;
}

/* The database gives a job's steps in order of id. */
static bool has_step(const Job *job, int32_t id)
{
    return job->step_count && bsearch(&id, job->steps, job->step_count, sizeof(Step), step_compare);
}

void missing_check_job(Missing *missing, const Job *job)
{
    const Job *kept = NULL;
    for (guint i = array_lower_bound(missing->candidates, &job->id, compare_uint32);
         i < missing->candidates->len &&
         g_array_index(missing->candidates, Candidate, i).job_id == job->id;
         i++) {
        Candidate *candidate = &g_array_index(missing->candidates, Candidate, i);
        int64_t time = unmatched_time(candidate->unmatched);
        if (time != TIME_UNDATED &&
            (time + SAME_JOB_S < job->submit || (job->end && time > job->end + SAME_JOB_S)))
            continue;
        candidate->has_row |= has_step(job, candidate->unmatched->step);
        bool had_begun =
            job->start <= time + SLACK_S && (!candidate->job || job->start > candidate->job->start);
        if (candidate->has_row || (candidate->job && !had_begun))
            continue;
        candidate->job = kept = kept ? kept : audit_keep_job(missing->run->audit, job);
        candidate->role = run_role(missing->run, job);
    }
}

static void note_oldest(void *context, const Job *job)
{
    Missing *missing = context;
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].end) {
            missing->first_start = MIN(missing->first_start, job->steps[i].start);
            missing->first_end = MIN(missing->first_end, job->steps[i].end);
        }
    }
}

/* Purging goes by a step's start up to 22.05 and by its end after; the second leaves long steps
 * that began well before any that is left ended. */
static bool was_purged(const Missing *missing, const Unmatched *unmatched)
{
    bool purged_by_end = missing->first_end - missing->first_start > SLACK_S;
    return unmatched_time(unmatched) + MINUTE < missing->first_start ||
           (purged_by_end && unmatched->done && unmatched->done < missing->first_end);
}

static bool is_due(const Missing *missing, const Candidate *candidate)
{
    const Window *window = &missing->run->plan->window;
    const Unmatched *unmatched = candidate->unmatched;
    if (unmatched_time(unmatched) == TIME_UNDATED)
        return candidate->job && candidate->job->end && candidate->role == JOB_AUDITED;
    if (was_purged(missing, unmatched))
        return false;
    if (candidate->job && candidate->job->end)
        return candidate->role == JOB_AUDITED;
    /* Records can be minutes late, and up to 18.08 a batch step has none until it ends. */
    bool is_over = unmatched->done && unmatched->done < MIN(window->until, window->settled);
    return is_over && (candidate->role == JOB_AUDITED || unmatched->done >= window->since);
}

static bool is_stored(const Site *site, int32_t step)
{
    return !site->steps_unstored && (!site->max_step_records || step < site->max_step_records);
}

static void report(Missing *missing, const Candidate *candidate, uint32_t cluster)
{
    Run *run = missing->run;
    const Unmatched *unmatched = candidate->unmatched;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < unmatched->on_nodes->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(unmatched->on_nodes, StepOnNode, i).node);
    g_autofree char *nodes = hostlist_compress(names);
    Job absent = {.id = unmatched->job, .cluster = cluster, .state = STATE_UNKNOWN, .nodes = nodes};
    const Job *job = candidate->job ? candidate->job : &absent;
    const Selection *selection = &run->plan->selection;
    Baseline *baseline = run_baseline(run, cluster);
    if (!is_stored(&baseline->site, unmatched->step) ||
        !selection_has_step(selection, job, unmatched->step) ||
        !selection_has_job(selection, run->clusters->pdata[cluster], job))
        return;

    Row row = {.cluster = run->clusters->pdata[cluster],
               .step = step_blank(unmatched->step),
               .job = candidate->job ? candidate->job : audit_keep_job(run->audit, job)};
    row.step.start = unmatched->launch > TIME_UNDATED ? unmatched->launch : 0;
    row.step.end = unmatched->done > TIME_UNDATED ? unmatched->done : 0;
    row.step.start = row.step.start || unmatched->step >= 0 ? row.step.start : job->start;
    row.step.nodes = audit_keep(run->audit, nodes);
    row.step.node_count = names->len;
    IndexedStep facts = {.id = unmatched->step,
                         .findings = BIT(MISSING_STEP),
                         .faults = BIT(MISSING_STEP),
                         .flags = ROW_BLANK,
                         .nodes = step_index_intern_nodes(run->step_index, nodes)};
    g_auto(LogFacts) log_facts = logs_facts_of_unmatched(run->logs, job, unmatched);
    row.verdict = verdict_reach(&(Case){job, &row.step, &facts, &baseline->site, &log_facts, NULL},
                                run->audit);
    row.missing_joules =
        row.step.start && row.step.end
            ? cost_missing_joules(&row,
                                  baseline_draw(baseline, indexed_nodes(run->step_index, &facts)),
                                  step_elapsed(&row.step))
            : ABSENT;
    g_array_append_val(run->audit->rows, row);
}

static uint32_t cluster_of(const Candidate *candidate)
{
    return candidate->job ? candidate->job->cluster : candidate->unmatched->cluster;
}

static bool report_cluster(Missing *missing, uint32_t cluster, GError **error)
{
    Source *source = missing->run->source;
    bool asked = false;
    for (guint i = 0; i < missing->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(missing->candidates, Candidate, i);
        if (candidate->has_row || cluster_of(candidate) != cluster)
            continue;
        if (!asked) {
            missing->first_start = missing->first_end = NO_LIMIT;
            Scope oldest = {.kind = SCOPE_OLDEST, .cluster = cluster, .count = OLDEST_STEPS};
            if (!source->scan(source, &oldest, note_oldest, missing, error))
                return false;
            asked = true;
        }
        if (is_due(missing, candidate))
            report(missing, candidate, cluster);
    }
    return true;
}

bool missing_report(Missing *missing, GError **error)
{
    for (uint32_t cluster = 0; cluster < missing->run->source->clusters->len; cluster++) {
        if (!report_cluster(missing, cluster, error))
            return false;
    }
    return true;
}

void missing_free(Missing *missing)
{
    if (!missing)
        return;
    g_array_unref(missing->candidates);
    g_free(missing);
}
