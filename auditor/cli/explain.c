/* `audit explain`: audits one job, finds it a healthy sibling, and tells the story. */
#include "report/explain/explain.h"
#include "cli/commands.h"
#include "cli/ticker.h"

enum { MAX_SIBLINGS = 100 };

typedef struct {
    Audit *audit;
    const Job *job;
    GArray *candidates; /* their keys */
    JobStory *story;
    int likeness;
} Search;

static bool is_healthy(const Run *run, const IndexedJob *job)
{
    for (uint32_t i = job->first_step; i < job->steps_end; i++) {
        if (!run_first_look_stands(run, indexed_step(run->index, i)))
            return false;
    }
    return job->role == JOB_CONTEXT && job->end && job->steps_end > job->first_step;
}

static void consider(void *context, const Job *job)
{
    Search *search = context;
    const Job *subject = search->job;
    int likeness = 1 + 16 * (job->state == STATE_COMPLETED) +
                   8 * (job->name && !g_strcmp0(job->name, subject->name)) +
                   4 * (job->node_count == subject->node_count) +
                   2 * (job->step_count == search->audit->rows->len) +
                   (job->user && !g_strcmp0(job->user, subject->user));
    if (likeness <= search->likeness ||
        !bsearch(&job->key, search->candidates->data, search->candidates->len, sizeof(uint64_t),
                 compare_uint64))
        return;
    search->likeness = likeness;
    search->story->sibling = audit_keep_job(search->audit, job);
    g_array_set_size(search->story->sibling_steps, 0);
    for (size_t i = 0; i < job->step_count; i++) {
        Step step = audit_keep_step(search->audit, &job->steps[i]);
        g_array_append_val(search->story->sibling_steps, step);
    }
}

static int nearness_compare(const void *a, const void *b, void *id)
{
    RETURN_UNLESS_EQUAL(llabs((long long)*(const uint32_t *)a - *(uint32_t *)id),
                        llabs((long long)*(const uint32_t *)b - *(uint32_t *)id));
    return compare_uint32(a, b);
}

static bool find_sibling(Run *run, JobStory *story, GError **error)
{
    g_autoptr(GArray) ids = ARRAY_OF(uint32_t);
    g_autoptr(GArray) keys = ARRAY_OF(uint64_t);
    Search search = {run->audit, audit_row(run->audit, 0)->job, keys, story, 0};
    for (uint32_t i = 0; i < run->index->jobs->len; i++) {
        const IndexedJob *job = indexed_job(run->index, i);
        if (job->cluster == search.job->cluster && is_healthy(run, job)) {
            g_array_append_val(ids, job->id);
            g_array_append_val(keys, job->key);
        }
    }
    g_array_sort(keys, compare_uint64);
    g_array_sort_with_data(ids, nearness_compare, (void *)&search.job->id);
    g_array_set_size(ids, MIN(ids->len, MAX_SIBLINGS));
    return run->source->scan(run->source, &(Scope){.kind = SCOPE_IDS, .ids = ids}, consider,
                             &search, error);
}

Status command_explain(const Options *options, Plan *plan, GError **error)
{
    g_auto(Run) run = {0};
    if (!run_audit(&run, plan, ROWS_OF_ALL_STEPS, error))
        return STATUS_FAILED;
    g_autoptr(GArray) sibling_steps = ARRAY_OF(Step);
    JobStory story = {.audit = run.audit,
                      .timeline = logs_timeline(run.logs),
                      .sibling_steps = sibling_steps,
                      .anonymize = options->anonymize};
    if (run.audit->rows->len && !find_sibling(&run, &story, error))
        return STATUS_FAILED;
    ticker_stop();
    return print_text(explain(&story), status_of(run.audit), error);
}
