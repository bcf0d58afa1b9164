/* The first pass, over every job of the window. */
#include "engine/run.h"
#include "rules/screen.h"
#include "rules/weigh.h"
#include "util/progress.h"
#include "util/wallclock.h"

enum {
    CONTEXT_JOBS = 300, /* on each side of a job that is asked for by id, to learn from */
    FEW_JOBS = 20,      /* past this many, the whole period between them is read instead */
    PROBE_JOBS = 500,   /* at each moment of the past, or three for each node */
    LAST_PROBE_DAYS = 64,
};

typedef struct {
    Run *run;
    GHashTable *seen; /* the rows already taken, where scopes overlap; else NULL */
    GArray *scratch;
} Survey;

static void add_job(void *context, const Job *job)
{
    Survey *survey = context;
    Run *run = survey->run;
    if (survey->seen && !g_hash_table_add(survey->seen, g_strdup_printf("%u %" G_GUINT64_FORMAT,
                                                                        job->cluster, job->key)))
        return;
    Baseline *baseline = run_baseline(run, job->cluster);
    JobRole role = run_role(run, job);
    uint32_t index = step_index_add_job(run->step_index, job, role);
    guint first = run->step_index->steps->len;
    g_array_set_size(run->step_index->steps, first + (guint)job->step_count);
    IndexedStep *facts = job->step_count ? indexed_step(run->step_index, first) : NULL;
    screen_job(job, &baseline->site, run->step_index, facts);
    for (size_t i = 0; i < job->step_count; i++) {
        facts[i].job = index;
        baseline_observe(baseline, run->step_index, &job->steps[i], &facts[i], false);
    }
    Tally *tally = &run->audit->tally;
    tally->deferred_jobs += role == JOB_DEFERRED;
    if (role != JOB_AUDITED)
        return;
    indexed_job(run->step_index, index)->overdue = job_is_overdue(job, &baseline->site);
    tally->jobs++;
    tally->last_end = MAX(tally->last_end, job->undated ? 0 : job->end);
    if (job->end)
        cost_add_job(&run->costs, run->clusters->pdata[job->cluster], job);
    if (run->job_ids)
        g_array_append_val(run->job_ids, job->id);
}

static void learn_from_job(void *context, const Job *job)
{
    Survey *survey = context;
    Baseline *baseline = run_baseline(survey->run, job->cluster);
    g_array_set_size(survey->scratch, (guint)job->step_count);
    IndexedStep *facts = (IndexedStep *)(void *)survey->scratch->data;
    screen_job(job, &baseline->site, survey->run->step_index, facts);
    for (size_t i = 0; i < job->step_count; i++)
        baseline_observe(baseline, survey->run->step_index, &job->steps[i], &facts[i], true);
}

static bool scan(Survey *survey, Scope scope, JobSink *sink, GError **error)
{
    scope.labelled = sink == add_job && selection_needs_labels(&survey->run->plan->selection);
    return survey->run->source->scan(survey->run->source, &scope, sink, survey, error);
}

static int64_t job_time(const Run *run, uint32_t index)
{
    const IndexedJob *job = indexed_job(run->step_index, index);
    return job->end ? job->end : run->plan->now;
}

/* The earliest time at which a job of the step index ended. */
static int64_t first_end(const Run *run)
{
    int64_t first = run->plan->now;
    for (uint32_t i = 0; i < run->step_index->jobs->len; i++)
        first = MIN(first, job_time(run, i));
    return first;
}

/* A selection must not change a verdict, so the jobs around those asked for are read too. */
static bool add_context(Survey *survey, GError **error)
{
    const Run *run = survey->run;
    uint32_t found = run->step_index->jobs->len;
    int64_t last = 0;
    for (uint32_t i = 0; i < found; i++)
        last = MAX(last, job_time(run, i));
    if (found > FEW_JOBS &&
        !scan(survey, (Scope){.kind = SCOPE_WINDOW, .from = first_end(run), .to = last + 1},
              add_job, error))
        return false;
    for (uint32_t i = 0; i < MIN(found, FEW_JOBS); i++) {
        Scope scope = {.kind = SCOPE_BEFORE,
                       .from = job_time(run, i),
                       .to = job_time(run, i),
                       .cluster = indexed_job(run->step_index, i)->cluster,
                       .count = CONTEXT_JOBS};
        Scope after = scope;
        after.kind = SCOPE_AFTER;
        if (!scan(survey, scope, add_job, error) || !scan(survey, after, add_job, error))
            return false;
    }
    return true;
}

static bool scan_jobs(Survey *survey, GError **error)
{
    Run *run = survey->run;
    Scope window = {
        .kind = SCOPE_WINDOW, .from = run->plan->window.since, .to = run->plan->window.until};
    if (!run->plan->selection.jobs)
        return scan(survey, window, add_job, error);
    g_autoptr(GArray) asked = selection_job_ids(&run->plan->selection, true);
    run->job_ids = selection_job_ids(&run->plan->selection, false);
    if (run->plan->options->sacct)
        return scan(survey, window, add_job, error);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    survey->seen = seen;
    return scan(survey, (Scope){.kind = SCOPE_FAMILY, .ids = asked}, add_job, error) &&
           add_context(survey, error);
}

/* The names of the nodes on which an audited step lacks a figure; "" if its nodes are unknown. */
static GHashTable *find_nodes_in_question(const StepIndex *step_index)
{
    const Findings zeros = BIT(ZERO_RSS) | BIT(ZERO_ENERGY) | BIT(ZERO_DISK) | BIT(ZERO_CPU);
    g_autofree bool *in_question = g_new0(bool, step_index->sets->len);
    for (guint i = 0; i < step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        if ((step->faults & zeros) && indexed_job(step_index, step->job)->role == JOB_AUDITED)
            in_question[step->nodes] = true;
    }
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < step_index->sets->len; i++) {
        const NodeSet *set = step_index->sets->pdata[i];
        for (uint32_t rank = 0; in_question[i] && rank < MAX(set->count, 1); rank++)
            g_hash_table_add(names,
                             set->count ? step_index->node_names->pdata[set->nodes[rank]] : "");
    }
    return names;
}

/* Learns from samples of the past: of these nodes, or of the whole cluster if there are none. */
static bool sample_past(Survey *survey, uint32_t cluster, const GPtrArray *nodes, GError **error)
{
    const Run *run = survey->run;
    Scope scope = {.kind = SCOPE_BEFORE,
                   .to = first_end(run),
                   .days_back = LAST_PROBE_DAYS,
                   .cluster = cluster,
                   .count = nodes->len ? MAX(PROBE_JOBS, 3 * run->step_index->node_names->len)
                                       : CONTEXT_JOBS,
                   .nodes = nodes};
    return scan(survey, scope, learn_from_job, error);
}

/* A sensor that is dead for the whole window looks like none at all, until the past shows it. */
static bool look_back(Survey *survey, uint32_t cluster, GHashTable *in_question, GError **error)
{
    Run *run = survey->run;
    const Baseline *baseline = run_baseline(run, cluster);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    if (baseline_has_doubts(baseline, run->step_index, nodes) && !nodes->len) {
        if (!sample_past(survey, cluster, nodes, error))
            return false;
        /* Once the past shows that the cluster has a figure, the doubt moves on to its nodes. */
        baseline_has_doubts(baseline, run->step_index, nodes);
    }
    for (guint i = nodes->len; i-- > 0;) {
        if (!g_hash_table_contains(in_question, nodes->pdata[i]))
            g_ptr_array_remove_index_fast(nodes, i);
    }
    return !nodes->len || sample_past(survey, cluster, nodes, error);
}

bool survey(Run *run, GError **error)
{
    g_autoptr(GArray) scratch = g_array_new(FALSE, FALSE, sizeof(IndexedStep));
    Survey survey = {.run = run, .scratch = scratch};
    progress_begin("reading jobs");
    if (!scan_jobs(&survey, error))
        return false;
    g_autoptr(GHashTable) in_question = find_nodes_in_question(run->step_index);
    for (uint32_t cluster = 0;
         g_hash_table_size(in_question) && cluster < run->source->clusters->len; cluster++) {
        if (!look_back(&survey, cluster, in_question, error))
            return false;
    }
    for (uint32_t cluster = 0; cluster < run->source->clusters->len; cluster++)
        baseline_settle(run_baseline(run, cluster), run->step_index);
    weigh_step_index(run->baselines, run->step_index);
    return true;
}
