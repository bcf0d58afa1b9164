#include "logs/match/coverage.h"
#include "logs/match/node_report.h"
#include "logs/match/read_node.h"
#include "logs/match/unmatched.h"
#include "logs/read/command.h"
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

static Logs *logs_new(const LogRequest *request, const StepIndex *step_index, Audit *audit)
{
    Logs *logs = g_new(Logs, 1);
    *logs = (Logs){
        .request = *request,
        .audit = audit,
        .step_index = step_index,
        .files = log_files_new(audit->failures),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_notes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .node_notes =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .unmatched_steps = g_ptr_array_new_with_free_func((GDestroyNotify)unmatched_free),
        .strange_files = g_ptr_array_new(),
        .unplaced = g_ptr_array_new(),
        .timeline = g_array_new(FALSE, FALSE, sizeof(TimelineLine)),
    };
    return logs;
}

static bool run_command(Logs *logs, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (uint32_t i = 0; i < logs->node_count; i++) {
        if (logs->nodes[i].audited)
            g_ptr_array_add(nodes, logs->step_index->node_names->pdata[i]);
    }
    progress_begin("running --log-command");
    return (!nodes->len && !logs->step_index->steps->len) ||
           log_command_run(
               logs->files, logs->request.command, nodes, MAX(logs->from - CLOCK_SLACK_S, 0),
               MIN(logs->to, logs->audit->now) + CLOCK_SLACK_S, logs->request.timeout_s, error);
}

static bool read_group(void *context, size_t piece, unsigned worker G_GNUC_UNUSED,
                       GError **error G_GNUC_UNUSED)
{
    Logs *logs = context;
    read_node_group(logs, logs->groups->pdata[piece]);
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

Logs *logs_read(const LogRequest *request, const StepIndex *step_index, Audit *audit,
                GError **error)
{
    g_autoptr(Logs) logs = logs_new(request, step_index, audit);
    store_index(logs);
    if (!find_files(logs->files, request, error) || (request->command && !run_command(logs, error)))
        return NULL;
    audit->logs_read = logs->files->groups->len > 0;
    progress_begin("reading logs");
    logs->groups = choose_node_groups(logs);
    parallel_run(logs->groups->len, MIN(g_get_num_processors(), MAX_THREADS), read_group, logs,
                 NULL);

    g_hash_table_foreach(logs->job_notes, sort_notes, NULL);
    g_hash_table_foreach(logs->node_notes, sort_notes, NULL);
    g_array_sort(logs->timeline, timeline_compare);
    g_ptr_array_sort(audit->failures, name_compare);
    unmatched_settle(logs);
    if (audit->logs_read)
        coverage_settle(logs);
    node_report(logs);
    name_files(audit, logs->strange_files, "no log line was recognised in");
    name_files(audit, logs->unplaced, "could not tell which node wrote");
    return g_steal_pointer(&logs);
}

const GPtrArray *logs_unmatched(const Logs *logs)
{
    return logs->unmatched_steps;
}

const GArray *logs_timeline(const Logs *logs)
{
    return logs->timeline;
}

void logs_free(Logs *logs)
{
    if (!logs)
        return;
    for (uint32_t i = 0; i < logs->node_count; i++) {
        g_free(logs->nodes[i].steps);
        g_array_unref(logs->nodes[i].gaps);
        g_array_unref(logs->nodes[i].unclaimed);
    }
    g_free(logs->nodes);
    g_free(logs->audited_ids);
    g_clear_pointer(&logs->jobs_by_id, g_array_unref);
    g_hash_table_unref(logs->job_notes);
    g_hash_table_unref(logs->node_notes);
    g_ptr_array_unref(logs->notes);
    g_ptr_array_unref(logs->unmatched_steps);
    g_ptr_array_unref(logs->strange_files);
    g_ptr_array_unref(logs->unplaced);
    g_array_unref(logs->timeline);
    g_clear_pointer(&logs->groups, g_ptr_array_unref);
    log_files_free(logs->files);
    g_free(logs);
}
