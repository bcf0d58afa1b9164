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
    GPtrArray *host_logs;
    HostLog *own;        /* for lines that name no host */
    GHashTable *by_name; /* the host or label of a line -> its stream */
    GPtrArray *failures, *strange_files;
    unsigned files_read;
    bool trimmed, rereadable;
} GroupReader;

static HostLog *add_host_log(GroupReader *group_reader, Slice name, uint32_t node)
{
    const char *known =
        node == NO_NODE ? NULL : group_reader->logs->step_index->node_names->pdata[node];
    g_autofree char *key = known ? g_strdup(known) : slice_dup(name);
    HostLog *host_log = g_hash_table_lookup(group_reader->by_name, key);
    if (!host_log) {
        host_log = host_log_new(slice_of(key), node);
        g_ptr_array_add(group_reader->host_logs, host_log);
        g_hash_table_insert(group_reader->by_name, g_steal_pointer(&key), host_log);
    }
    return host_log;
}

static HostLog *host_log_of_line(GroupReader *group_reader, const LogLine *line)
{
    Slice name = line->host.len ? line->host : line->label;
    if (!name.len)
        return group_reader->own;
    char key[2 * HOSTLIST_MAX_NAME + 2];
    char *end = mempcpy(key, name.at, MIN(name.len, HOSTLIST_MAX_NAME));
    if (line->host.len && line->label.len)
        end = mempcpy(stpcpy(end, " "), line->label.at, MIN(line->label.len, HOSTLIST_MAX_NAME));
    *end = '\0';
    HostLog *host_log = g_hash_table_lookup(group_reader->by_name, key);
    if (host_log)
        return host_log;
    uint32_t node = host_find(group_reader->logs, line->host);
    if (node == NO_NODE && line->label.len)
        node = host_find_in_path(group_reader->logs, line->label);
    host_log =
        add_host_log(group_reader, line->host.len ? line->host : host_guess_in_path(line->label),
                     node == NO_NODE ? group_reader->node : node);
    g_hash_table_insert(group_reader->by_name, g_strdup(key), host_log);
    return host_log;
}

static void take_line(LogScan *scan, const LogLine *line, int64_t time, Slice text)
{
    GroupReader *group_reader = scan->context;
    if (line->writer == BY_OTHER)
        return;
    HostLog *host_log = host_log_of_line(group_reader, line);
    host_log->file = group_reader->file;
    host_log_add_line(host_log, &group_reader->logs->request, scan, group_reader->output, line,
                      time, text);
}

static bool was_replaced(const LogFile *file)
{
    struct stat status;
    return file->modified && (stat(file->path, &status) != 0 || status.st_ino != file->inode ||
                              status.st_size < file->size);
}

static bool read_file(GroupReader *group_reader, const LogFile *file, GError **error)
{
    g_autoptr(Reader) reader = log_file_open(file, error);
    group_reader->file = file->path;
    group_reader->rereadable &= file->modified != 0;
    if (!reader || !log_scan(&group_reader->scan, reader, error))
        return false;
    if (group_reader->scan.has_text && !group_reader->scan.has_lines)
        g_ptr_array_add(group_reader->strange_files, file->path);
    group_reader->files_read += group_reader->scan.has_lines;
    group_reader->trimmed |= group_reader->scan.trimmed;
    return group_reader->output.job || !was_replaced(file) ||
           fail(error, "%s was rotated while the logs were read; run audit again", file->path);
}

static void read_or_note_failure(GroupReader *group_reader, const LogFile *file)
{
    g_autoptr(GError) error = NULL;
    if (!read_file(group_reader, file, &error))
        g_ptr_array_add(group_reader->failures, g_strdup(error->message));
}

static bool is_older(const GroupReader *group_reader, const LogFile *file)
{
    return file->modified && file->modified < group_reader->scan.from;
}

/* A file that was last changed before the period holds none of it. Copying and unpacking can set
 * that time wrong, so where it would rule out every file, the newest is read to check. */
static void read_files(GroupReader *group_reader, const GArray *files)
{
    const LogFile *newest = &g_array_index(files, LogFile, files->len - 1);
    bool in_doubt = is_older(group_reader, newest);
    if (in_doubt && (!group_reader->output.job ||
                     store_is_audited(group_reader->logs, group_reader->output.job)))
        read_or_note_failure(group_reader, newest);
    bool times_are_wrong = false;
    for (guint i = 0; i < group_reader->host_logs->len; i++)
        times_are_wrong |=
            ((HostLog *)group_reader->host_logs->pdata[i])->last >= group_reader->scan.from;
    for (guint i = 0; i < files->len - in_doubt; i++) {
        const LogFile *file = &g_array_index(files, LogFile, i);
        if (times_are_wrong || !is_older(group_reader, file))
            read_or_note_failure(group_reader, file);
    }
}

static void read_group(GroupReader *group_reader)
{
    const LogGroup *group = group_reader->group;
    group_reader->own = add_host_log(group_reader,
                                     group->node ? slice_of(group->node)
                                                 : host_guess_in_path(slice_of(group->stem)),
                                     group_reader->node);
    read_files(group_reader, group->files);
    bool cut_short = g_array_index(group->files, LogFile, 0).cut_short;
    for (guint i = 0; i < group_reader->host_logs->len; i++) {
        HostLog *host_log = group_reader->host_logs->pdata[i];
        host_log->damaged = group_reader->failures->len || host_log->open_extracts ||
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

static void group_reader_clear(GroupReader *group_reader)
{
    g_hash_table_unref(group_reader->by_name);
    g_ptr_array_unref(group_reader->host_logs);
    g_ptr_array_unref(group_reader->failures);
    g_ptr_array_unref(group_reader->strange_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupReader, group_reader_clear)

static uint32_t node_of_group(const Logs *logs, const LogGroup *group)
{
    return group->node ? host_find(logs, slice_of(group->node))
                       : host_find_in_path(logs, slice_of(group->stem));
}

static GroupReader group_reader_new(Logs *logs, const LogGroup *group, int64_t slack)
{
    uint32_t node = node_of_group(logs, group);
    /* A node's own log is needed only from the start of its own steps, or of the window. */
    int64_t from = logs->from;
    int64_t since = logs->request.window.since;
    if (node != NO_NODE && since)
        from = logs->nodes[node].audited ? MIN(logs->nodes[node].from, since) : since;
    JobOutput output = job_output_of(group->stem);
    int64_t to = MIN(logs->to, logs->audit->now);
    return (GroupReader){
        .logs = logs,
        .group = group,
        .node = node,
        .output = output,
        .rereadable = true,
        .scan = {.zone = logs->request.zone,
                 .from = from - slack,
                 .to = logs->to + slack,
                 .pivot = MAX(from + (to - from) / 2, to - 150L * DAY),
                 .sink = take_line,
                 .writer = output.job ? BY_JOB : writer_of_path(slice_of(group->stem))},
        .host_logs = g_ptr_array_new_with_free_func((GDestroyNotify)host_log_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .failures = g_ptr_array_new_with_free_func(g_free),
        .strange_files = g_ptr_array_new(),
    };
}

static void report_files(const GroupReader *group_reader)
{
    Audit *audit = group_reader->logs->audit;
    pthread_mutex_lock(&group_reader->logs->lock);
    audit->tally.log_files += group_reader->files_read;
    for (guint i = 0; i < group_reader->failures->len; i++)
        g_ptr_array_add(audit->failures, g_strdup(group_reader->failures->pdata[i]));
    for (guint i = 0; i < group_reader->strange_files->len; i++)
        g_ptr_array_add(group_reader->logs->strange_files, group_reader->strange_files->pdata[i]);
    pthread_mutex_unlock(&group_reader->logs->lock);
}

/* Returns false, having kept nothing, if the lines must be read again with more slack. */
static bool try_reading(Logs *logs, const LogGroup *group, int64_t slack)
{
    g_auto(GroupReader) group_reader = group_reader_new(logs, group, slack);
    group_reader.scan.context = &group_reader;
    read_group(&group_reader);
    bool is_last_try = slack == ZONE_SLACK_S;
    for (guint i = 0; i < group_reader.host_logs->len; i++) {
        HostLog *host_log = group_reader.host_logs->pdata[i];
        bool in_this_zone = join_place(logs, host_log);
        bool saw_all = !group_reader.trimmed && host_log->first >= group_reader.scan.from &&
                       host_log->last <= group_reader.scan.to;
        if (!in_this_zone && !saw_all && !is_last_try && group_reader.rereadable)
            return false;
    }
    for (guint i = 0; i < group_reader.host_logs->len; i++)
        join_host_log(logs, group_reader.host_logs->pdata[i]);
    report_files(&group_reader);
    return true;
}

/* Only a log that turns out to be in another zone is read twice. A pipe cannot be. */
void read_node_group(Logs *logs, const LogGroup *group)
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
    bool is_narrow = logs->audit->narrowed && logs->audit->tally.jobs;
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
