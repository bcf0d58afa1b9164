#include "engine/run.h"

#include "rules/screen.h"
#include "sacct/listing.h"
#include "util/text.h"

enum {
    CLOCK_ERROR_S = 600
};

Baseline *run_baseline(Run *run, uint32_t cluster)
{
    const GPtrArray *names = run->source->clusters;
    while (run->baselines->len <= cluster) {
        const char *name = audit_keep(run->audit, names->pdata[run->baselines->len]);
        Site site = *plan_site(run->plan, name, names->len == 1);
        site.fields = run->source->fields;
        g_ptr_array_add(run->baselines, baseline_new(&site));
        g_ptr_array_add(run->clusters, (char *)name);
    }
    return run->baselines->pdata[cluster];
}

JobRole run_role(const Run *run, const Job *job)
{
    const Window *window = &run->plan->window;
    bool in_window = job->end ? job->end >= window->since && job->end < window->until
                              : job->start && job->start < window->until;
    if ((!in_window && !job->undated) ||
        !selection_has_job(&run->plan->selection, run->source->clusters->pdata[job->cluster], job))
        return JOB_CONTEXT;
    /* An end well ahead of this clock, as in a listing from another zone, is not a fresh one. */
    bool is_fresh = job->end > window->settled && job->end <= run->plan->now + CLOCK_ERROR_S;
    return is_fresh ? JOB_DEFERRED : JOB_AUDITED;
}

static void count_steps(Run *run)
{
    Tally *tally = &run->audit->tally;
    for (guint i = 0; i < run->step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(run->step_index, i);
        const IndexedJob *job = indexed_job(run->step_index, step->job);
        if (job->role != JOB_AUDITED)
            continue;
        tally->steps++;
        tally->open_steps += !step->end && !job->end;
        tally->fresh_steps += job->end || job->undated || job->start >= run->plan->window.since;
        tally->expected[step->excuse] += step->findings && !step->faults;
    }
}

static void describe_nodes(Run *run)
{
    for (guint i = 0; i < run->audit->nodes->len; i++) {
        NodeStatus *status = audit_node(run->audit, i);
        guint cluster = 0;
        g_ptr_array_find(run->clusters, status->cluster, &cluster);
        const NodeBaseline *node = baseline_node(
            run_baseline(run, cluster), step_index_find_node(run->step_index, status->name));
        status->measured = node->had_now;
        for (Metric usage = 0; usage < METRIC_COUNT; usage++)
            status->unmeasured |= node->lacked[usage] ? 1U << usage & ~node->had_now : 0;
    }
}

static void give_notices(Run *run)
{
    Audit *audit = run->audit;
    for (guint i = 0; i < run->source->notices->len; i++)
        audit_notice(audit, "%s", (char *)run->source->notices->pdata[i]);
    const char *selection = run->plan->selection.text;
    if (*selection && !audit->tally.jobs && !audit->tally.deferred_jobs)
        audit_notice(audit, "no job matches %s", selection);
    if (!run->plan->options->sacct)
        return;
    Fields lacking = FIELD_ALL & ~FIELD_RAW_ROWS & ~run->source->fields;
    g_autofree char *ruled_out =
        findings_text(screen_ruled_out(run->source->fields) | BIT(MISSING_STEP));
    g_autofree char *columns = listing_columns_for(lacking);
    audit_notice(audit, "this listing cannot show: %s%s%s%s", ruled_out,
                 lacking ? "; it lacks " : "", columns, lacking ? " (see --print-sacct)" : "");
}

static void keep_selected_clusters(Run *run)
{
    char **wanted = run->plan->selection.clusters;
    for (guint i = run->clusters->len; wanted && i-- > 0;) {
        if (!g_strv_contains((const char *const *)wanted, run->clusters->pdata[i]))
            g_ptr_array_remove_index(run->audit->clusters, i);
    }
}

static bool read_logs(Run *run, GError **error)
{
    for (guint i = 0; i < run->clusters->len; i++)
        g_ptr_array_add(run->audit->clusters, run->clusters->pdata[i]);
    LogRequest request = run->plan->logs;
    request.job_ids = run->job_ids;
    request.wants_timeline = run->wanted == ROWS_OF_ALL_STEPS;
    run->logs = logs_read(&request, run->step_index, run->audit, error);
    keep_selected_clusters(run);
    return run->logs != NULL;
}

bool run_audit(Run *run, const Plan *plan, RowsWanted wanted, GError **error)
{
    Audit *audit = audit_new();
    *run = (Run){.plan = plan,
                 .wanted = wanted,
                 .audit = audit,
                 .step_index = step_index_new(plan->conf->capacities),
                 .baselines = g_ptr_array_new_with_free_func((GDestroyNotify)baseline_free),
                 .clusters = g_ptr_array_new(),
                 .costs = cost_book_new(audit),
                 .source = plan_open_source(plan, error)};
    if (!run->source)
        return false;
    audit->source = audit_keep(audit, run->source->name);
    audit->window = plan->window;
    audit->now = plan->now;
    audit->narrowed = *plan->selection.text;
    if (!survey(run, error) || !read_logs(run, error) || !review(run, error))
        return false;
    audit_sort(audit);
    cost_add_faults(&run->costs);
    count_steps(run);
    describe_nodes(run);
    give_notices(run);
    return true;
}

void run_clear(Run *run)
{
    logs_free(run->logs);
    cost_book_clear(&run->costs);
    g_clear_pointer(&run->job_ids, g_array_unref);
    g_clear_pointer(&run->clusters, g_ptr_array_unref);
    g_clear_pointer(&run->baselines, g_ptr_array_unref);
    step_index_free(run->step_index);
    source_free(run->source);
    audit_free(run->audit);
}
