#include "cli/missing.h"

#include "util/compare.h"
#include "util/hostlist.h"
#include "util/sort.h"
#include "util/wallclock.h"
#include "verdict/verdict.h"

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
    const Stray *stray;
    bool has_row;
    const Job *job; /* the run that it belongs to; NULL if there is none */
    JobRole role;
} Lead;

struct missing {
    Run *run;
    GArray *leads;
    int64_t first_start, first_end; /* of the ended steps that the cluster still has */
};

Missing *missing_new(Run *run)
{
    Missing *missing = g_new(Missing, 1);
    *missing = (Missing){.run = run, .leads = g_array_new(FALSE, FALSE, sizeof(Lead))};
    const GPtrArray *strays = evidence_strays(run->evidence);
    /* A listing may be filtered, so absence from it proves nothing. */
    for (guint i = 0; (run->source->fields & FIELD_RAW_ROWS) && i < strays->len; i++) {
        const Stray *stray = strays->pdata[i];
        if (stray->job < FIRST_UNALLOCATED_JOB && (stray->trusted || run->job_ids))
            g_array_append_val(missing->leads, ((Lead){.job_id = stray->job, .stray = stray}));
    }
    return missing;
}

void missing_add_ids(const Missing *missing, GArray *ids)
{
    for (guint i = 0; i < missing->leads->len; i++)
        g_array_append_val(ids, g_array_index(missing->leads, Lead, i).job_id);
}

static int64_t stray_time(const Stray *stray)
{
    return stray->launch ? stray->launch : stray->done;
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
    for (guint i = array_lower_bound(missing->leads, &job->id, compare_uint32);
         i < missing->leads->len && g_array_index(missing->leads, Lead, i).job_id == job->id; i++) {
        Lead *lead = &g_array_index(missing->leads, Lead, i);
        int64_t time = stray_time(lead->stray);
        if (time != TIME_UNDATED &&
            (time + SAME_JOB_S < job->submit || (job->end && time > job->end + SAME_JOB_S)))
            continue;
        lead->has_row |= has_step(job, lead->stray->step);
        bool had_begun =
            job->start <= time + SLACK_S && (!lead->job || job->start > lead->job->start);
        if (lead->has_row || (lead->job && !had_begun))
            continue;
        lead->job = kept = kept ? kept : audit_keep_job(missing->run->audit, job);
        lead->role = run_role(missing->run, job);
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
static bool was_purged(const Missing *missing, const Stray *stray)
{
    bool purged_by_end = missing->first_end - missing->first_start > SLACK_S;
    return stray_time(stray) + MINUTE < missing->first_start ||
           (purged_by_end && stray->done && stray->done < missing->first_end);
}

static bool is_due(const Missing *missing, const Lead *lead)
{
    const Window *window = &missing->run->plan->window;
    const Stray *stray = lead->stray;
    if (stray_time(stray) == TIME_UNDATED)
        return lead->job && lead->job->end && lead->role == JOB_AUDITED;
    if (was_purged(missing, stray))
        return false;
    if (lead->job && lead->job->end)
        return lead->role == JOB_AUDITED;
    /* Records can be minutes late, and up to 18.08 a batch step has none until it ends. */
    bool is_over = stray->done && stray->done < MIN(window->until, window->settled);
    return is_over && (lead->role == JOB_AUDITED || stray->done >= window->since);
}

static bool is_stored(const Site *site, int32_t step)
{
    return !site->steps_unstored && (!site->max_step_records || step < site->max_step_records);
}

static void report(Missing *missing, const Lead *lead, uint32_t cluster)
{
    Run *run = missing->run;
    const Stray *stray = lead->stray;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < stray->traces->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(stray->traces, Trace, i).node);
    g_autofree char *nodes = hostlist_compress(names);
    Job absent = {.id = stray->job, .cluster = cluster, .state = STATE_UNKNOWN, .nodes = nodes};
    const Job *job = lead->job ? lead->job : &absent;
    const Selection *selection = &run->plan->selection;
    Profile *profile = run_profile(run, cluster);
    if (!is_stored(&profile->site, stray->step) ||
        !selection_has_step(selection, job, stray->step) ||
        !selection_has_job(selection, run->clusters->pdata[cluster], job))
        return;

    Row row = {.cluster = run->clusters->pdata[cluster],
               .step = step_blank(stray->step),
               .job = lead->job ? lead->job : audit_keep_job(run->audit, job)};
    row.step.start = stray->launch > TIME_UNDATED ? stray->launch : 0;
    row.step.end = stray->done > TIME_UNDATED ? stray->done : 0;
    row.step.start = row.step.start || stray->step >= 0 ? row.step.start : job->start;
    row.step.nodes = audit_keep(run->audit, nodes);
    row.step.node_count = names->len;
    StepFacts facts = {.id = stray->step,
                       .findings = BIT(MISSING_STEP),
                       .faults = BIT(MISSING_STEP),
                       .flags = ROW_BLANK,
                       .nodes = ledger_intern_nodes(run->ledger, nodes)};
    g_auto(Testimony) testimony = evidence_testify_stray(run->evidence, job, stray);
    row.verdict = verdict_reach(&(Case){job, &row.step, &facts, &profile->site, &testimony, NULL},
                                run->audit);
    row.missing_joules =
        row.step.start && row.step.end
            ? cost_missing_joules(&row, profile_draw(profile, ledger_nodes(run->ledger, &facts)),
                                  step_elapsed(&row.step))
            : ABSENT;
    g_array_append_val(run->audit->rows, row);
}

static uint32_t cluster_of(const Lead *lead)
{
    return lead->job ? lead->job->cluster : lead->stray->cluster;
}

static bool report_cluster(Missing *missing, uint32_t cluster, GError **error)
{
    Source *source = missing->run->source;
    bool asked = false;
    for (guint i = 0; i < missing->leads->len; i++) {
        const Lead *lead = &g_array_index(missing->leads, Lead, i);
        if (lead->has_row || cluster_of(lead) != cluster)
            continue;
        if (!asked) {
            missing->first_start = missing->first_end = NO_LIMIT;
            Scope oldest = {.kind = SCOPE_OLDEST, .cluster = cluster, .count = OLDEST_STEPS};
            if (!source->scan(source, &oldest, note_oldest, missing, error))
                return false;
            asked = true;
        }
        if (is_due(missing, lead))
            report(missing, lead, cluster);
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
    g_array_unref(missing->leads);
    g_free(missing);
}
