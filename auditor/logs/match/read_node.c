#include "logs/match/read_node.h"

#include "logs/match/hosts.h"
#include "logs/match/join.h"
#include "slurm/hostlist.h"
#include "util/error.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Logs *logs;
    const LogGroup *group;
    uint32_t node; /* that the group's path names, or NO_NODE */
    JobOutput output;
    LogScan scan;
    const char *file;
    GPtrArray *host_logs; /* of PlacedLog */
    PlacedLog *own;       /* for lines that name no host */
    GHashTable *by_name;  /* the host or label of a line -> its PlacedLog */
    GPtrArray *failures, *strange_files;
    unsigned files_read;
    bool trimmed, rereadable;
} GroupReading;

static void placed_log_free(void *placed)
{
    host_log_free(((PlacedLog *)placed)->log);
    g_free(placed);
}

static PlacedLog *add_host_log(GroupReading *reading, Slice name, uint32_t node)
{
    const char *known = node == NO_NODE ? NULL : node_name(reading->logs->index, node);
    g_autofree char *key = known ? g_strdup(known) : slice_dup(name);
    PlacedLog *host_log = g_hash_table_lookup(reading->by_name, key);
    if (!host_log) {
        host_log = g_new(PlacedLog, 1);
        *host_log = (PlacedLog){.log = host_log_new(slice_of(key)), .node = node};
        g_ptr_array_add(reading->host_logs, host_log);
        g_hash_table_insert(reading->by_name, g_steal_pointer(&key), host_log);
    }
    return host_log;
}

static PlacedLog *host_log_of_line(GroupReading *reading, const LogLine *line)
{
    Slice name = line->host.len ? line->host : line->label;
    if (!name.len)
        return reading->own;
    char key[2 * HOSTLIST_MAX_NAME + 2];
    char *end = mempcpy(key, name.at, MIN(name.len, HOSTLIST_MAX_NAME));
    if (line->host.len && line->label.len)
        end = mempcpy(stpcpy(end, " "), line->label.at, MIN(line->label.len, HOSTLIST_MAX_NAME));
    *end = '\0';
    PlacedLog *host_log = g_hash_table_lookup(reading->by_name, key);
    if (host_log)
        return host_log;
    uint32_t node = host_find(reading->logs, line->host);
    if (node == NO_NODE && line->label.len)
        node = host_find_in_path(reading->logs, line->label);
    host_log = add_host_log(reading, line->host.len ? line->host : host_guess_in_path(line->label),
                            node == NO_NODE ? reading->node : node);
    g_hash_table_insert(reading->by_name, g_strdup(key), host_log);
    return host_log;
}

static void take_line(LogScan *scan, const LogLine *line, int64_t time, Slice text)
{
    GroupReading *reading = scan->context;
    if (line->writer == BY_OTHER)
        return;
    HostLog *host_log = host_log_of_line(reading, line)->log;
    host_log->file = reading->file;
    host_log_add_line(host_log, &reading->logs->request, scan, reading->output, line, time, text);
}

static bool was_replaced(const LogFile *file)
{
    struct stat status;
    return file->modified && (stat(file->path, &status) != 0 || status.st_ino != file->inode ||
                              status.st_size < file->size);
}

static bool read_file(GroupReading *reading, const LogFile *file, GError **error)
{
    g_autoptr(Reader) reader = log_file_open(file, error);
    reading->file = file->path;
    reading->rereadable &= file->modified != 0;
    if (!reader || !log_scan(&reading->scan, reader, error))
        return false;
    if (reading->scan.has_text && !reading->scan.has_lines)
        g_ptr_array_add(reading->strange_files, file->path);
    reading->files_read += reading->scan.has_lines;
    reading->trimmed |= reading->scan.trimmed;
    return reading->output.job || !was_replaced(file) ||
           fail(error, "%s was rotated while the logs were read; run audit again", file->path);
}

static void read_or_note_failure(GroupReading *reading, const LogFile *file)
{
    g_autoptr(GError) error = NULL;
    if (!read_file(reading, file, &error))
        g_ptr_array_add(reading->failures, g_strdup(error->message));
}

static bool is_older(const GroupReading *reading, const LogFile *file)
{
    return file->modified && file->modified < reading->scan.from;
}

/* A file that was last changed before the period holds none of it. Copying and unpacking can set
 * that time wrong, so where it would rule out every file, the newest is read to check. */
static void read_files(GroupReading *reading, const GArray *files)
{
    const LogFile *newest = &g_array_index(files, LogFile, files->len - 1);
    bool in_doubt = is_older(reading, newest);
    if (in_doubt && (!reading->output.job || logs_is_audited(reading->logs, reading->output.job)))
        read_or_note_failure(reading, newest);
    bool times_are_wrong = false;
    for (guint i = 0; i < reading->host_logs->len; i++)
        times_are_wrong |=
            ((PlacedLog *)reading->host_logs->pdata[i])->log->last >= reading->scan.from;
    for (guint i = 0; i < files->len - in_doubt; i++) {
        const LogFile *file = &g_array_index(files, LogFile, i);
        if (times_are_wrong || !is_older(reading, file))
            read_or_note_failure(reading, file);
    }
}

static void read_group(GroupReading *reading)
{
    const LogGroup *group = reading->group;
    reading->own = add_host_log(
        reading, group->node ? slice_of(group->node) : host_guess_in_path(slice_of(group->stem)),
        reading->node);
    read_files(reading, group->files);
    bool cut_short = g_array_index(group->files, LogFile, 0).cut_short;
    for (guint i = 0; i < reading->host_logs->len; i++) {
        HostLog *host_log = ((PlacedLog *)reading->host_logs->pdata[i])->log;
        host_log->damaged = reading->failures->len || host_log->open_extracts ||
                            (cut_short && !host_log->extracted);
    }
}

static JobOutput job_output_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    Slice name = slice_of(slash ? slash + 1 : path);
    uint64_t job = 0;
    uint64_t task = UINT64_MAX;
    bool matches = slice_take(&name, "slurm-") && slice_take_number(&name, &job) &&
                   (!slice_take(&name, "_") || slice_take_number(&name, &task)) &&
                   (slice_is(name, ".out") || slice_is(name, ".err"));
    return matches ? (JobOutput){(uint32_t)job, (uint32_t)(task + 1)} : (JobOutput){0};
}

static void reading_clear(GroupReading *reading)
{
    g_hash_table_unref(reading->by_name);
    g_ptr_array_unref(reading->host_logs);
    g_ptr_array_unref(reading->failures);
    g_ptr_array_unref(reading->strange_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupReading, reading_clear)

static uint32_t node_of_group(const Logs *logs, const LogGroup *group)
{
    return group->node ? host_find(logs, slice_of(group->node))
                       : host_find_in_path(logs, slice_of(group->stem));
}

static GroupReading reading_new(Logs *logs, const LogGroup *group, int64_t slack)
{
    uint32_t node = node_of_group(logs, group);
    /* A node's own log is needed only from the start of its own steps, or of the window. */
    int64_t from = logs->from;
    int64_t since = logs->request.window.since;
    if (node != NO_NODE && since)
        from = logs->nodes[node].audited ? MIN(logs->nodes[node].from, since) : since;
    JobOutput output = job_output_of(group->stem);
    int64_t to = MIN(logs->to, logs->request.now);
    return (GroupReading){
        .logs = logs,
        .group = group,
        .node = node,
        .output = output,
        .rereadable = true,
        .scan = {.zone = logs->request.zone,
                 .from = from - slack,
                 .to = logs->to + slack,
                 .pivot = calendar_pivot(from, to),
                 .sink = take_line,
                 .writer = output.job ? BY_JOB : writer_of_path(slice_of(group->stem))},
        .host_logs = g_ptr_array_new_with_free_func(placed_log_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .failures = g_ptr_array_new_with_free_func(g_free),
        .strange_files = g_ptr_array_new(),
    };
}

static void report_files(const GroupReading *reading)
{
    pthread_mutex_lock(&reading->logs->lock);
    reading->logs->files_read += reading->files_read;
    for (guint i = 0; i < reading->failures->len; i++)
        g_ptr_array_add(reading->logs->failures, g_strdup(reading->failures->pdata[i]));
    for (guint i = 0; i < reading->strange_files->len; i++)
        g_ptr_array_add(reading->logs->strange_files, reading->strange_files->pdata[i]);
    pthread_mutex_unlock(&reading->logs->lock);
}

static GroupYield yield_of(const GroupReading *reading)
{
    GroupYield gave = {.was_read = true,
                       .failed = reading->failures->len > 0,
                       .has_text = reading->strange_files->len > 0,
                       .node = reading->node};
    for (guint i = 0; i < reading->host_logs->len; i++) {
        const PlacedLog *placed = reading->host_logs->pdata[i];
        int64_t last = placed->log->last;
        gave.has_lines |= placed->log->file != NULL;
        gave.last = MAX(gave.last, last > TIME_UNDATED ? last - placed->offset : last);
    }
    return gave;
}

/* Returns false, having kept nothing, if the lines must be read again with more slack. */
static bool try_reading(Logs *logs, LogGroup *group, int64_t slack)
{
    g_auto(GroupReading) reading = reading_new(logs, group, slack);
    reading.scan.context = &reading;
    read_group(&reading);
    bool is_last_try = slack == ZONE_SLACK_S;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)node_steps_free);
    g_ptr_array_set_size(steps, (gint)reading.host_logs->len);
    for (guint i = 0; i < reading.host_logs->len; i++) {
        PlacedLog *placed = reading.host_logs->pdata[i];
        const HostLog *host_log = placed->log;
        bool in_this_zone = join_place(logs, placed, (NodeSteps **)&steps->pdata[i]);
        bool saw_all = !reading.trimmed && host_log->first >= reading.scan.from &&
                       host_log->last <= reading.scan.to;
        if (!in_this_zone && !saw_all && !is_last_try && reading.rereadable)
            return false;
    }
    for (guint i = 0; i < reading.host_logs->len; i++)
        join_host_log(logs, reading.host_logs->pdata[i], steps->pdata[i]);
    report_files(&reading);
    group->gave = yield_of(&reading);
    return true;
}

/* Only a log that turns out to be in another zone is read twice. A pipe cannot be. */
void read_node_group(Logs *logs, LogGroup *group)
{
    bool is_pipe = !g_array_index(group->files, LogFile, 0).modified;
    if (is_pipe || !try_reading(logs, group, CLOCK_SLACK_S))
        try_reading(logs, group, ZONE_SLACK_S);
}

/* With a selection, the logs of other nodes have nothing to add. A slurmd log of an unknown host
 * is another node's too, once each selected node has one under its own name. */
GPtrArray *choose_node_groups(const Logs *logs)
{
    const GPtrArray *groups = logs->files->groups;
    bool is_narrow = logs->request.narrowed;
    g_autofree uint32_t *nodes = g_new0(uint32_t, groups->len + 1);
    g_autofree bool *has_log = g_new0(bool, logs->node_count + 1);
    for (guint i = 0; is_narrow && i < groups->len; i++) {
        nodes[i] = MIN(node_of_group(logs, groups->pdata[i]), logs->node_count);
        has_log[nodes[i]] = true;
    }
    bool all_have_logs = true;
    bool any_audited = false;
    for (uint32_t node = 0; node < logs->node_count; node++) {
        all_have_logs &= has_log[node] || !logs->nodes[node].audited;
        any_audited |= logs->nodes[node].audited;
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        LogGroup *group = groups->pdata[i];
        g_autofree char *name = is_narrow ? g_path_get_basename(group->stem) : NULL;
        bool is_other =
            is_narrow && any_audited && !logs->nodes[nodes[i]].audited &&
            (nodes[i] < logs->node_count || (all_have_logs && strstr(name, "slurmd") &&
                                             writer_of_path(slice_of(name)) == BY_NODE));
        if (!is_other)
            g_ptr_array_add(chosen, group);
    }
    return chosen;
}
