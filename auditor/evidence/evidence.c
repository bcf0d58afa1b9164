#include "evidence/coverage.h"
#include "evidence/harvest.h"
#include "evidence/logcommand.h"
#include "evidence/nodereport.h"
#include "evidence/strays.h"
#include "util/compare.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/text.h"

enum {
    MAX_THREADS = 8,
    NAMED_FILES = 3
};

static bool find_files(LogFiles *files, const LogRequest *request, GError **error)
{
    for (char **path = request->paths; path && *path; path++) {
        if (!log_files_add(files, *path, error))
            return false;
    }
    if (!request->paths && !request->command && request->default_path)
        log_files_add_readable(files, request->default_path);
    return !request->paths || request->command || files->groups->len || files->failures->len ||
           fail(error, "found no file in %s; give --logs the folder that holds the slurmd logs",
                request->paths[0]);
}

static Evidence *evidence_new(const LogRequest *request, const Ledger *ledger, Audit *audit)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){
        .request = *request,
        .audit = audit,
        .ledger = ledger,
        .files = log_files_new(audit->failures),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_notes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .node_notes =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .strays = g_ptr_array_new_with_free_func((GDestroyNotify)stray_free),
        .strange_files = g_ptr_array_new(),
        .unplaced = g_ptr_array_new(),
        .timeline = g_array_new(FALSE, FALSE, sizeof(TimelineLine)),
    };
    return evidence;
}

static bool run_command(Evidence *evidence, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (uint32_t i = 0; i < evidence->node_count; i++) {
        if (evidence->nodes[i].audited)
            g_ptr_array_add(nodes, evidence->ledger->node_names->pdata[i]);
    }
    progress_begin("running --log-command");
    return (!nodes->len && !evidence->ledger->steps->len) ||
           log_command_run(evidence->files, evidence->request.command, nodes,
                           MAX(evidence->from - CLOCK_SLACK_S, 0),
                           MIN(evidence->to, evidence->audit->now) + CLOCK_SLACK_S,
                           evidence->request.timeout_s, error);
}

static bool read_group(void *context, size_t piece, unsigned worker G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    Evidence *evidence = context;
    harvest_group(evidence, evidence->groups->pdata[piece]);
    return true;
}

static int note_compare(const void *left, const void *right)
{
    const Note *a = *(const Note *const *)left;
    const Note *b = *(const Note *const *)right;
    if (a->job)
        RETURN_UNLESS_EQUAL(a->step, b->step);
    RETURN_UNLESS_EQUAL(a->time, b->time);
    RETURN_UNLESS_EQUAL(g_strcmp0(a->node, b->node), 0);
    return strcmp(a->file, b->file);
}

static void sort_notes(void *key G_GNUC_UNUSED, void *notes, void *unused G_GNUC_UNUSED)
{
    g_ptr_array_sort(notes, note_compare);
}

static int timeline_compare(const void *left, const void *right)
{
    const TimelineLine *a = left;
    const TimelineLine *b = right;
    RETURN_UNLESS_EQUAL(a->time, b->time);
    return strverscmp(a->node, b->node);
}

static int name_compare(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void name_files(Audit *audit, GPtrArray *paths, const char *problem)
{
    g_ptr_array_sort(paths, name_compare);
    for (guint i = 0; i < MIN(paths->len, NAMED_FILES); i++)
        audit_notice(audit, "%s %s", problem, (char *)paths->pdata[i]);
    if (paths->len > NAMED_FILES)
        audit_notice(audit, "%s %s", problem, COUNT_TEXT(paths->len - NAMED_FILES, "other file"));
}

Evidence *evidence_gather(const LogRequest *request, const Ledger *ledger, Audit *audit,
                          GError **error)
{
    g_autoptr(Evidence) evidence = evidence_new(request, ledger, audit);
    store_index(evidence);
    if (!find_files(evidence->files, request, error) ||
        (request->command && !run_command(evidence, error)))
        return NULL;
    audit->logs_read = evidence->files->groups->len > 0;
    progress_begin("reading logs");
    evidence->groups = harvest_choose_groups(evidence);
    parallel_run(evidence->groups->len, MIN(g_get_num_processors(), MAX_THREADS), read_group,
                 evidence, NULL);

    g_hash_table_foreach(evidence->job_notes, sort_notes, NULL);
    g_hash_table_foreach(evidence->node_notes, sort_notes, NULL);
    g_array_sort(evidence->timeline, timeline_compare);
    g_ptr_array_sort(audit->failures, name_compare);
    strays_settle(evidence);
    if (audit->logs_read)
        coverage_settle(evidence);
    node_report(evidence);
    name_files(audit, evidence->strange_files, "no log line was recognised in");
    name_files(audit, evidence->unplaced, "could not tell which node wrote");
    return g_steal_pointer(&evidence);
}

const GPtrArray *evidence_strays(const Evidence *evidence)
{
    return evidence->strays;
}

const GArray *evidence_timeline(const Evidence *evidence)
{
    return evidence->timeline;
}

void evidence_free(Evidence *evidence)
{
    if (!evidence)
        return;
    for (uint32_t i = 0; i < evidence->node_count; i++) {
        g_free(evidence->nodes[i].visits);
        g_array_unref(evidence->nodes[i].gaps);
        g_array_unref(evidence->nodes[i].unclaimed);
    }
    g_free(evidence->nodes);
    g_free(evidence->audited_ids);
    g_clear_pointer(&evidence->jobs_by_id, g_array_unref);
    g_hash_table_unref(evidence->job_notes);
    g_hash_table_unref(evidence->node_notes);
    g_ptr_array_unref(evidence->notes);
    g_ptr_array_unref(evidence->strays);
    g_ptr_array_unref(evidence->strange_files);
    g_ptr_array_unref(evidence->unplaced);
    g_array_unref(evidence->timeline);
    g_clear_pointer(&evidence->groups, g_ptr_array_unref);
    log_files_free(evidence->files);
    g_free(evidence);
}
