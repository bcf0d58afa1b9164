#include "evidence/harvest.h"

#include "evidence/hosts.h"
#include "evidence/join.h"
#include "util/error.h"
#include "util/hostlist.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Evidence *evidence;
    const LogGroup *group;
    uint32_t node; /* that the group's path names, or NO_NODE */
    JobOutput output;
    LogScan scan;
    const char *file;
    GPtrArray *streams;
    Stream *own;         /* for lines that name no host */
    GHashTable *by_name; /* the host or label of a line -> its stream */
    GPtrArray *failures, *strange_files;
    unsigned files_read;
    bool trimmed, rereadable;
} Harvest;

static Stream *add_stream(Harvest *harvest, Slice name, uint32_t node)
{
    const char *known = node == NO_NODE ? NULL : harvest->evidence->ledger->node_names->pdata[node];
    g_autofree char *key = known ? g_strdup(known) : slice_dup(name);
    Stream *stream = g_hash_table_lookup(harvest->by_name, key);
    if (!stream) {
        stream = stream_new(slice_of(key), node);
        g_ptr_array_add(harvest->streams, stream);
        g_hash_table_insert(harvest->by_name, g_steal_pointer(&key), stream);
    }
    return stream;
}

static Stream *stream_of_line(Harvest *harvest, const LogLine *line)
{
    Slice name = line->host.len ? line->host : line->label;
    if (!name.len)
        return harvest->own;
    char key[2 * HOSTLIST_MAX_NAME + 2];
    char *end = mempcpy(key, name.at, MIN(name.len, HOSTLIST_MAX_NAME));
    if (line->host.len && line->label.len)
        end = mempcpy(stpcpy(end, " "), line->label.at, MIN(line->label.len, HOSTLIST_MAX_NAME));
    *end = '\0';
    Stream *stream = g_hash_table_lookup(harvest->by_name, key);
    if (stream)
        return stream;
    uint32_t node = host_find(harvest->evidence, line->host);
    if (node == NO_NODE && line->label.len)
        node = host_find_in_path(harvest->evidence, line->label);
    stream = add_stream(harvest, line->host.len ? line->host : host_guess_in_path(line->label),
                        node == NO_NODE ? harvest->node : node);
    g_hash_table_insert(harvest->by_name, g_strdup(key), stream);
    return stream;
}

static void take_line(LogScan *scan, const LogLine *line, int64_t time, Slice text)
{
    Harvest *harvest = scan->context;
    if (line->writer == BY_OTHER)
        return;
    Stream *stream = stream_of_line(harvest, line);
    stream->file = harvest->file;
    stream_add_line(stream, &harvest->evidence->request, scan, harvest->output, line, time, text);
}

static bool was_replaced(const LogFile *file)
{
    struct stat status;
    return file->modified && (stat(file->path, &status) != 0 || status.st_ino != file->inode ||
                              status.st_size < file->size);
}

static bool read_file(Harvest *harvest, const LogFile *file, GError **error)
{
    g_autoptr(Reader) reader = log_file_open(file, error);
    harvest->file = file->path;
    harvest->rereadable &= file->modified != 0;
    if (!reader || !log_scan(&harvest->scan, reader, error))
        return false;
    if (harvest->scan.has_text && !harvest->scan.has_lines)
        g_ptr_array_add(harvest->strange_files, file->path);
    harvest->files_read += harvest->scan.has_lines;
    harvest->trimmed |= harvest->scan.trimmed;
    return harvest->output.job || !was_replaced(file) ||
           fail(error, "%s was rotated while the logs were read; run audit again", file->path);
}

static void read_or_note_failure(Harvest *harvest, const LogFile *file)
{
    g_autoptr(GError) error = NULL;
    if (!read_file(harvest, file, &error))
        g_ptr_array_add(harvest->failures, g_strdup(error->message));
}

static bool is_older(const Harvest *harvest, const LogFile *file)
{
    return file->modified && file->modified < harvest->scan.from;
}

/* A file that was last changed before the period holds none of it. Copying and unpacking can set
 * that time wrong, so where it would rule out every file, the newest is read to check. */
static void read_files(Harvest *harvest, const GArray *files)
{
    const LogFile *newest = &g_array_index(files, LogFile, files->len - 1);
    bool in_doubt = is_older(harvest, newest);
    if (in_doubt &&
        (!harvest->output.job || store_is_audited(harvest->evidence, harvest->output.job)))
        read_or_note_failure(harvest, newest);
    bool times_are_wrong = false;
    for (guint i = 0; i < harvest->streams->len; i++)
        times_are_wrong |= ((Stream *)harvest->streams->pdata[i])->last >= harvest->scan.from;
    for (guint i = 0; i < files->len - in_doubt; i++) {
        const LogFile *file = &g_array_index(files, LogFile, i);
        if (times_are_wrong || !is_older(harvest, file))
            read_or_note_failure(harvest, file);
    }
}

static void read_group(Harvest *harvest)
{
    const LogGroup *group = harvest->group;
    harvest->own = add_stream(
        harvest, group->node ? slice_of(group->node) : host_guess_in_path(slice_of(group->stem)),
        harvest->node);
    read_files(harvest, group->files);
    bool cut_short = g_array_index(group->files, LogFile, 0).cut_short;
    for (guint i = 0; i < harvest->streams->len; i++) {
        Stream *stream = harvest->streams->pdata[i];
        stream->damaged =
            harvest->failures->len || stream->open_extracts || (cut_short && !stream->extracted);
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

static void harvest_clear(Harvest *harvest)
{
    g_hash_table_unref(harvest->by_name);
    g_ptr_array_unref(harvest->streams);
    g_ptr_array_unref(harvest->failures);
    g_ptr_array_unref(harvest->strange_files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harvest, harvest_clear)

static uint32_t node_of_group(const Evidence *evidence, const LogGroup *group)
{
    return group->node ? host_find(evidence, slice_of(group->node))
                       : host_find_in_path(evidence, slice_of(group->stem));
}

static Harvest harvest_new(Evidence *evidence, const LogGroup *group, int64_t slack)
{
    uint32_t node = node_of_group(evidence, group);
    /* A node's own log is needed only from the start of its own steps, or of the window. */
    int64_t from = evidence->from;
    int64_t since = evidence->request.window.since;
    if (node != NO_NODE && since)
        from = evidence->nodes[node].audited ? MIN(evidence->nodes[node].from, since) : since;
    JobOutput output = job_output_of(group->stem);
    int64_t to = MIN(evidence->to, evidence->audit->now);
    return (Harvest){
        .evidence = evidence,
        .group = group,
        .node = node,
        .output = output,
        .rereadable = true,
        .scan = {.zone = evidence->request.zone,
                 .from = from - slack,
                 .to = evidence->to + slack,
                 .pivot = MAX(from + (to - from) / 2, to - 150L * DAY),
                 .sink = take_line,
                 .writer = output.job ? BY_JOB : writer_of_path(slice_of(group->stem))},
        .streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .failures = g_ptr_array_new_with_free_func(g_free),
        .strange_files = g_ptr_array_new(),
    };
}

static void report_files(const Harvest *harvest)
{
    Audit *audit = harvest->evidence->audit;
    pthread_mutex_lock(&harvest->evidence->lock);
    audit->tally.log_files += harvest->files_read;
    for (guint i = 0; i < harvest->failures->len; i++)
        g_ptr_array_add(audit->failures, g_strdup(harvest->failures->pdata[i]));
    for (guint i = 0; i < harvest->strange_files->len; i++)
        g_ptr_array_add(harvest->evidence->strange_files, harvest->strange_files->pdata[i]);
    pthread_mutex_unlock(&harvest->evidence->lock);
}

/* Returns false, having kept nothing, if the lines must be read again with more slack. */
static bool try_harvest(Evidence *evidence, const LogGroup *group, int64_t slack)
{
    g_auto(Harvest) harvest = harvest_new(evidence, group, slack);
    harvest.scan.context = &harvest;
    read_group(&harvest);
    bool is_last_try = slack == ZONE_SLACK_S;
    for (guint i = 0; i < harvest.streams->len; i++) {
        Stream *stream = harvest.streams->pdata[i];
        bool in_this_zone = join_place(evidence, stream);
        bool saw_all = !harvest.trimmed && stream->first >= harvest.scan.from &&
                       stream->last <= harvest.scan.to;
        if (!in_this_zone && !saw_all && !is_last_try && harvest.rereadable)
            return false;
    }
    for (guint i = 0; i < harvest.streams->len; i++)
        join_stream(evidence, harvest.streams->pdata[i]);
    report_files(&harvest);
    return true;
}

/* Only a log that turns out to be in another zone is read twice. A pipe cannot be. */
void harvest_group(Evidence *evidence, const LogGroup *group)
{
    bool is_pipe = !g_array_index(group->files, LogFile, 0).modified;
    if (is_pipe || !try_harvest(evidence, group, CLOCK_SLACK_S))
        try_harvest(evidence, group, ZONE_SLACK_S);
}

/* With a selection, the logs of other nodes have nothing to add. A slurmd log of an unknown host
 * is another node's too, once each selected node has one under its own name. */
GPtrArray *harvest_choose_groups(const Evidence *evidence)
{
    const GPtrArray *groups = evidence->files->groups;
    bool is_narrow = evidence->audit->narrowed && evidence->audit->tally.jobs;
    g_autofree uint32_t *nodes = g_new0(uint32_t, groups->len + 1);
    g_autofree bool *has_log = g_new0(bool, evidence->node_count + 1);
    for (guint i = 0; is_narrow && i < groups->len; i++) {
        nodes[i] = MIN(node_of_group(evidence, groups->pdata[i]), evidence->node_count);
        has_log[nodes[i]] = true;
    }
    bool all_have_logs = true;
    bool any_audited = false;
    for (uint32_t node = 0; node < evidence->node_count; node++) {
        all_have_logs &= has_log[node] || !evidence->nodes[node].audited;
        any_audited |= evidence->nodes[node].audited;
    }
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        LogGroup *group = groups->pdata[i];
        g_autofree char *name = is_narrow ? g_path_get_basename(group->stem) : NULL;
        bool is_other =
            is_narrow && any_audited && !evidence->nodes[nodes[i]].audited &&
            (nodes[i] < evidence->node_count || (all_have_logs && strstr(name, "slurmd") &&
                                                 writer_of_path(slice_of(name)) == BY_NODE));
        if (!is_other)
            g_ptr_array_add(chosen, group);
    }
    return chosen;
}
