/* The second pass, over the few jobs that the rules or the logs have doubts about. */
#include "cli/missing.h"
#include "rules/energy.h"
#include "rules/screen.h"
#include "rules/weigh.h"
#include "util/compare.h"
#include "util/progress.h"
#include "util/sort.h"
#include "util/wallclock.h"
#include "verdict/verdict.h"

typedef struct {
    Run *run;
    Missing *missing;
    GArray *by_id; /* of id << 32 | index, for the suspects */
    GArray *facts;
} Review;

static void mark_suspects(const Run *run, bool *suspect)
{
    const Ledger *ledger = run->ledger;
    evidence_mark_suspects(run->evidence, suspect);
    for (guint i = 0; i < ledger->steps->len; i++) {
        const StepFacts *step = ledger_step(ledger, i);
        if (run->wanted == ROWS_OF_FAULTS ? step->faults : step->findings)
            suspect[step->job] = true;
    }
    for (guint i = 0; i < ledger->jobs->len; i++) {
        const JobFacts *job = ledger_job(ledger, i);
        suspect[i] = job->role == JOB_AUDITED &&
                     (suspect[i] || job->overdue || run->wanted == ROWS_OF_ALL_STEPS);
    }
}

/* When the logs show an open job to have ended, long enough ago for its record to have arrived. */
static int64_t job_over(const Run *run, const Job *job, uint32_t index)
{
    int64_t over = job->end || job->undated ? 0 : evidence_job_over(run->evidence, index);
    int64_t seen_open =
        run->source->as_of ? run->source->as_of - MINUTE : run->plan->window.settled;
    return over < MIN(seen_open, run->plan->window.until) ? over : 0;
}

static GPtrArray *find_sensor_nodes(const Run *run, const Profile *profile, const StepFacts *facts)
{
    GPtrArray *names = g_ptr_array_new();
    const NodeSet *set = ledger_nodes(run->ledger, facts);
    for (uint32_t i = 0; facts->faults && i < set->count; i++) {
        if (energy_was_out(profile, set->nodes[i], facts))
            g_ptr_array_add(names, run->ledger->node_names->pdata[set->nodes[i]]);
    }
    return names;
}

/* How long the step's tasks ran: not while it was only waiting to be closed. */
static int64_t working_seconds(const Job *job, const Step *step, const Testimony *testimony)
{
    int64_t end = step->end && job->end ? MIN(step->end, job->end) : MAX(step->end, job->end);
    int64_t last_done = 0;
    for (guint i = 0; i < testimony->traces->len; i++)
        last_done = MAX(last_done, g_array_index(testimony->traces, Trace, i).done);
    if (last_done > step->start && !step->end)
        end = end ? MIN(end, last_done) : last_done;
    return MAX(end - step->start, 0);
}

static bool is_wanted(const Run *run, Severity severity)
{
    static const Severity least[] = {[ROWS_OF_FAULTS] = SEVERITY_WARNING,
                                     [ROWS_OF_FINDINGS] = SEVERITY_INFO,
                                     [ROWS_OF_ALL_STEPS] = SEVERITY_NONE};
    return severity >= least[run->wanted];
}

/* kept is the audit's copy of job, once a row needs one. */
static void add_row(Run *run, const Job *job, const Job **kept, Row row)
{
    if (!is_wanted(run, row.verdict.severity) ||
        !selection_has_step(&run->plan->selection, job, row.step.id))
        return;
    row.job = *kept = *kept ? *kept : audit_keep_job(run->audit, job);
    row.cluster = run->clusters->pdata[job->cluster];
    row.step = audit_keep_step(run->audit, &row.step);
    g_array_append_val(run->audit->rows, row);
}

static Row judge_step(Run *run, const Job *job, const Step *step, StepFacts *facts, uint32_t index,
                      int64_t over)
{
    Profile *profile = run_profile(run, job->cluster);
    weigh_step(profile, run->ledger, facts);
    g_auto(Testimony) testimony = evidence_testify(run->evidence, job, index);
    g_autoptr(GPtrArray) sensor_nodes = find_sensor_nodes(run, profile, facts);
    testimony.job_over = over;
    Row row = {
        .step = *step,
        .verdict = verdict_reach(
            &(Case){job, step, facts, &profile->site, &testimony, sensor_nodes}, run->audit)};
    double watts = facts->faults ? profile_draw(profile, ledger_nodes(run->ledger, facts)) : 0;
    row.missing_joules = cost_missing_joules(&row, watts, working_seconds(job, step, &testimony));
    row.shared_nodes = facts->faults && evidence_is_shared(run->evidence, index);
    facts->job = ledger_step(run->ledger, index)->job;
    *ledger_step(run->ledger, index) = *facts;
    return row;
}

/* A runaway job whose steps are all closed, or that has none, is reported by itself. */
static Row judge_open_job(Run *run, const Job *job, int64_t over)
{
    const Site *site = &run_profile(run, job->cluster)->site;
    Row row = {.step = step_blank(STEP_NONE), .missing_joules = ABSENT};
    StepFacts facts = {.id = STEP_NONE, .flags = ROW_BLANK};
    if (job_is_overdue(job, site))
        row_accuse(&facts, BIT(RUNAWAY_JOB));
    g_auto(Testimony) testimony =
        evidence_testify_stray(run->evidence, job, &(Stray){.job = job->id, .step = STEP_NONE});
    testimony.job_over = over;
    row.verdict =
        verdict_reach(&(Case){job, &row.step, &facts, site, &testimony, NULL}, run->audit);
    return row;
}

/* Searches round from *last, because steps mostly come in the same order both times. The parts of
 * a heterogeneous step share their id and differ in their nodes. */
static bool find_in_ledger(const Ledger *ledger, uint32_t job, const StepFacts *step,
                           uint32_t *last)
{
    uint32_t first = ledger_job(ledger, job)->first_step;
    uint32_t count = ledger_steps_end(ledger, job) - first;
    for (uint32_t ahead = 1; ahead <= count; ahead++) {
        uint32_t index = first + (*last - first + ahead) % count;
        const StepFacts *known = ledger_step(ledger, index);
        if (known->id == step->id && known->nodes == step->nodes) {
            *last = index;
            return true;
        }
    }
    return false;
}

static void judge_job(Review *review, const Job *job, uint32_t index)
{
    Run *run = review->run;
    g_array_set_size(review->facts, (guint)job->step_count);
    StepFacts *facts = (StepFacts *)(void *)review->facts->data;
    screen_job(job, &run_profile(run, job->cluster)->site, run->ledger, facts);
    int64_t over = job_over(run, job, index);
    const Job *kept = NULL;
    bool has_open_step = false;
    uint32_t last = ledger_steps_end(run->ledger, index) - 1;
    for (size_t i = 0; i < job->step_count; i++) {
        has_open_step |= !job->steps[i].end;
        /* Steps that began after the survey are left for the next audit. */
        if (find_in_ledger(run->ledger, index, &facts[i], &last))
            add_row(run, job, &kept, judge_step(run, job, &job->steps[i], &facts[i], last, over));
    }
    if (!job->end && !has_open_step)
        add_row(run, job, &kept, judge_open_job(run, job, over));
}

static void take_job(void *context, const Job *job)
{
    Review *review = context;
    missing_check_job(review->missing, job);
    uint64_t first = (uint64_t)job->id << 32;
    for (guint i = array_lower_bound(review->by_id, &first, compare_uint64);
         i < review->by_id->len && g_array_index(review->by_id, uint64_t, i) >> 32 == job->id;
         i++) {
        uint32_t index = (uint32_t)g_array_index(review->by_id, uint64_t, i);
        const JobFacts *facts = ledger_job(review->run->ledger, index);
        /* A job that has ended since the survey is too fresh to judge. */
        if (facts->key == job->key && facts->cluster == job->cluster && facts->end == job->end) {
            judge_job(review, job, index);
            return;
        }
    }
}

static void mark_noted_task(void *context, const Job *job)
{
    g_array_append_vals(context, &job->id, 1);
}

/* Job output names an array task by its parent, whose members only the source knows. */
static bool mark_noted_tasks(const Run *run, bool *suspect, GError **error)
{
    g_autoptr(GArray) parents = evidence_noted_arrays(run->evidence);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!parents->len)
        return true;
    if (!run->source->scan(run->source, &(Scope){.kind = SCOPE_FAMILY, .ids = parents},
                           mark_noted_task, ids, error))
        return false;
    g_array_sort(ids, compare_uint32);
    for (guint i = 0; ids->len && i < run->ledger->jobs->len; i++)
        suspect[i] |= bsearch(&ledger_job(run->ledger, i)->fetch_id, ids->data, ids->len,
                              sizeof(uint32_t), compare_uint32) != NULL;
    return true;
}

bool review(Run *run, GError **error)
{
    g_autofree bool *suspect = g_new0(bool, run->ledger->jobs->len + 1);
    g_autoptr(Missing) missing = missing_new(run);
    g_autoptr(GArray) by_id = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) facts = g_array_new(FALSE, FALSE, sizeof(StepFacts));
    if (!mark_noted_tasks(run, suspect, error))
        return false;
    mark_suspects(run, suspect);
    for (uint32_t i = 0; i < run->ledger->jobs->len; i++) {
        if (suspect[i])
            g_array_append_val(
                by_id, (uint64_t){(uint64_t)ledger_job(run->ledger, i)->fetch_id << 32 | i});
    }
    sort_distinct(by_id);
    for (guint i = 0; i < by_id->len; i++)
        g_array_append_val(ids, (uint32_t){g_array_index(by_id, uint64_t, i) >> 32});
    missing_add_ids(missing, ids);

    progress_begin("checking suspects");
    Review review = {run, missing, by_id, facts};
    Scope scope = {.kind = SCOPE_IDS, .ids = ids, .every_cluster = true};
    return run->source->scan(run->source, &scope, take_job, &review, error) &&
           missing_report(missing, error);
}
