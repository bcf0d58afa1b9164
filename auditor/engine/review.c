/* The second pass, over the few jobs that the rules or the logs have doubts about. */
#include "diagnose/verdict.h"
#include "engine/missing.h"
#include "rules/energy.h"
#include "rules/screen.h"
#include "rules/weigh.h"
#include "util/compare.h"
#include "util/progress.h"
#include "util/sort.h"
#include "util/wallclock.h"

typedef struct {
    Run *run;
    Missing *missing;
    GArray *by_id; /* of id << 32 | index, for the suspects */
    GArray *facts;
} Review;

static void mark_suspects(const Run *run, bool *suspect)
{
    const StepIndex *step_index = run->step_index;
    logs_mark_suspects(run->logs, suspect);
    for (guint i = 0; i < step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        if (run->wanted == ROWS_OF_FAULTS ? step->faults : step->findings)
            suspect[step->job] = true;
    }
    for (guint i = 0; i < step_index->jobs->len; i++) {
        const IndexedJob *job = indexed_job(step_index, i);
        suspect[i] = job->role == JOB_AUDITED &&
                     (suspect[i] || job->overdue || run->wanted == ROWS_OF_ALL_STEPS);
    }
}

/* When the logs show an open job to have ended, long enough ago for its record to have arrived. */
static int64_t job_over(const Run *run, const Job *job, uint32_t index)
{
    int64_t over = job->end || job->undated ? 0 : logs_job_over(run->logs, index);
    int64_t seen_open =
        run->source->as_of ? run->source->as_of - MINUTE : run->plan->window.settled;
    return over < MIN(seen_open, run->plan->window.until) ? over : 0;
}

static GPtrArray *find_sensor_nodes(const Run *run, const Baseline *baseline,
                                    const IndexedStep *facts)
{
    GPtrArray *names = g_ptr_array_new();
    const NodeSet *set = indexed_nodes(run->step_index, facts);
    for (uint32_t i = 0; facts->faults && i < set->count; i++) {
        if (energy_was_out(baseline, set->nodes[i], facts))
            g_ptr_array_add(names, run->step_index->node_names->pdata[set->nodes[i]]);
    }
    return names;
}

/* How long the step's tasks ran: not while it was only waiting to be closed. */
static int64_t working_seconds(const Job *job, const Step *step, const LogFacts *log_facts)
{
    int64_t end = step->end && job->end ? MIN(step->end, job->end) : MAX(step->end, job->end);
    int64_t last_done = 0;
    for (guint i = 0; i < log_facts->on_nodes->len; i++)
        last_done = MAX(last_done, g_array_index(log_facts->on_nodes, StepOnNode, i).done);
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

static Row judge_step(Run *run, const Job *job, const Step *step, IndexedStep *facts,
                      uint32_t index, int64_t over)
{
    Baseline *baseline = run_baseline(run, job->cluster);
    weigh_step(baseline, run->step_index, facts);
    g_auto(LogFacts) log_facts = logs_facts_of_step(run->logs, job, index);
    g_autoptr(GPtrArray) sensor_nodes = find_sensor_nodes(run, baseline, facts);
    log_facts.job_over = over;
    Row row = {
        .step = *step,
        .verdict = verdict_reach(
            &(Case){job, step, facts, &baseline->site, &log_facts, sensor_nodes}, run->audit)};
    double watts =
        facts->faults ? baseline_draw(baseline, indexed_nodes(run->step_index, facts)) : 0;
    row.missing_joules = cost_missing_joules(&row, watts, working_seconds(job, step, &log_facts));
    row.shared_nodes = facts->faults && logs_is_shared(run->logs, index);
    facts->job = indexed_step(run->step_index, index)->job;
    *indexed_step(run->step_index, index) = *facts;
    return row;
}

/* A runaway job whose steps are all closed, or that has none, is reported by itself. */
static Row judge_open_job(Run *run, const Job *job, int64_t over)
{
    const Site *site = &run_baseline(run, job->cluster)->site;
    Row row = {.step = step_blank(STEP_NONE), .missing_joules = ABSENT};
    IndexedStep facts = {.id = STEP_NONE, .flags = ROW_BLANK};
    if (job_is_overdue(job, site))
        row_accuse(&facts, BIT(RUNAWAY_JOB));
    g_auto(LogFacts) log_facts =
        logs_facts_of_unmatched(run->logs, job, &(Unmatched){.job = job->id, .step = STEP_NONE});
    log_facts.job_over = over;
    row.verdict =
        verdict_reach(&(Case){job, &row.step, &facts, site, &log_facts, NULL}, run->audit);
    return row;
}

/* Searches round from *last, because steps mostly come in the same order both times. The parts of
 * a heterogeneous step share their id and differ in their nodes. */
static bool find_in_step_index(const StepIndex *step_index, uint32_t job, const IndexedStep *step,
                               uint32_t *last)
{
    uint32_t first = indexed_job(step_index, job)->first_step;
    uint32_t count = step_index_steps_end(step_index, job) - first;
    for (uint32_t ahead = 1; ahead <= count; ahead++) {
        uint32_t index = first + (*last - first + ahead) % count;
        const IndexedStep *known = indexed_step(step_index, index);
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
    IndexedStep *facts = (IndexedStep *)(void *)review->facts->data;
    screen_job(job, &run_baseline(run, job->cluster)->site, run->step_index, facts);
    int64_t over = job_over(run, job, index);
    const Job *kept = NULL;
    bool has_open_step = false;
    uint32_t last = step_index_steps_end(run->step_index, index) - 1;
    for (size_t i = 0; i < job->step_count; i++) {
        has_open_step |= !job->steps[i].end;
        /* Steps that began after the survey are left for the next audit. */
        if (find_in_step_index(run->step_index, index, &facts[i], &last))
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
        const IndexedJob *facts = indexed_job(review->run->step_index, index);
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
    g_autoptr(GArray) parents = logs_noted_arrays(run->logs);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!parents->len)
        return true;
    if (!run->source->scan(run->source, &(Scope){.kind = SCOPE_FAMILY, .ids = parents},
                           mark_noted_task, ids, error))
        return false;
    g_array_sort(ids, compare_uint32);
    for (guint i = 0; ids->len && i < run->step_index->jobs->len; i++)
        suspect[i] |= bsearch(&indexed_job(run->step_index, i)->fetch_id, ids->data, ids->len,
                              sizeof(uint32_t), compare_uint32) != NULL;
    return true;
}

bool review(Run *run, GError **error)
{
    g_autofree bool *suspect = g_new0(bool, run->step_index->jobs->len + 1);
    g_autoptr(Missing) missing = missing_new(run);
    g_autoptr(GArray) by_id = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) facts = g_array_new(FALSE, FALSE, sizeof(IndexedStep));
    if (!mark_noted_tasks(run, suspect, error))
        return false;
    mark_suspects(run, suspect);
    for (uint32_t i = 0; i < run->step_index->jobs->len; i++) {
        if (suspect[i])
            g_array_append_val(
                by_id, (uint64_t){(uint64_t)indexed_job(run->step_index, i)->fetch_id << 32 | i});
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
