#include "logs/match/hosts.h"

#include "slurm/hostlist.h"

enum { MAX_VOTES = 2000 };

static uint32_t find_in_cluster(const StepIndex *index, uint32_t cluster, const char *name)
{
    uint32_t node = name ? step_index_find_node(index, name) : NO_NODE;
    while (node != NO_NODE && node_cluster(index, node) != cluster)
        node = indexed_node(index, node)->namesake;
    return node;
}

uint32_t host_find_in_cluster(const Logs *logs, uint32_t cluster, Slice name)
{
    char text[HOSTLIST_MAX_NAME + 1];
    if (!name.len || name.len > HOSTLIST_MAX_NAME)
        return NO_NODE;
    *(char *)mempcpy(text, name.at, name.len) = '\0';
    GHashTable *aliases = g_array_index(logs->request.clusters, LogCluster, cluster).conf->aliases;
    uint32_t node = NO_NODE;
    do {
        node = find_in_cluster(logs->index, cluster, text);
        if (node == NO_NODE)
            node = find_in_cluster(logs->index, cluster, g_hash_table_lookup(aliases, text));
    } while (node == NO_NODE && hostlist_drop_domain(text));
    return node;
}

uint32_t host_find(const Logs *logs, Slice name)
{
    uint32_t found = NO_NODE;
    for (uint32_t cluster = 0; cluster < logs->request.clusters->len; cluster++) {
        uint32_t node = host_find_in_cluster(logs, cluster, name);
        if (node != NO_NODE && found != NO_NODE)
            return NO_NODE;
        found = MIN(found, node);
    }
    return found;
}

static bool is_node(const Logs *logs, Slice name)
{
    g_autofree char *text = slice_dup(name);
    for (uint32_t i = 0; i < logs->request.clusters->len; i++) {
        if (host_find_in_cluster(logs, i, name) != NO_NODE ||
            slurm_conf_node(g_array_index(logs->request.clusters, LogCluster, i).conf, text))
            return true;
    }
    return g_hash_table_contains(logs->request.job_nodes, text);
}

static Slice take_last_part(Slice *path)
{
    const char *slash = path->len ? memrchr(path->at, '/', path->len) : NULL;
    size_t start = slash ? (size_t)(slash - path->at) + 1 : 0;
    Slice part = {path->at + start, path->len - start};
    path->len = start - (slash != NULL);
    return part;
}

/* `n01` of `slurmd.n01.log`, `slurmd-n01.log`, `slurmd.log.n01` and `n01_slurmd.log`. */
static Slice strip_log_words(Slice name)
{
    static const char *const words[] = {"slurmd",   "slurm",  "log",     "txt",  "json",
                                        "messages", "syslog", "journal", "kern", "dmesg"};
    for (size_t i = 0; i < G_N_ELEMENTS(words) && name.len; i++) {
        size_t len = strlen(words[i]);
        if (slice_is(name, words[i]))
            return (Slice){name.at, 0};
        if (name.len <= len)
            continue;
        bool at_start = slice_starts(name, words[i]) && strchr(".-_", name.at[len]);
        bool at_end = memcmp(name.at + name.len - len, words[i], len) == 0 &&
                      strchr(".-_", name.at[name.len - len - 1]);
        if (at_start || at_end) {
            name = (Slice){name.at + (at_start ? len + 1 : 0), name.len - len - 1};
            i = SIZE_MAX; /* and start again */
        }
    }
    return name;
}

Slice host_name_in_path(const Logs *logs, Slice path)
{
    if (is_node(logs, path) && !memchr(path.at, '/', path.len))
        return is_node(logs, strip_log_words(path)) ? strip_log_words(path) : path;
    for (path = log_path_stem(path); path.len;) {
        Slice part = take_last_part(&path);
        if (is_node(logs, strip_log_words(part)))
            return strip_log_words(part);
        if (is_node(logs, part))
            return part;
    }
    return path;
}

Slice host_guess_in_path(const Logs *logs, Slice path)
{
    Slice known = host_name_in_path(logs, path);
    if (known.len)
        return known;
    Slice rest = log_path_stem(path);
    Slice name = strip_log_words(take_last_part(&rest));
    name = name.len ? name : strip_log_words(take_last_part(&rest));
    return name.len && name.at[0] != '.' ? name : path;
}

static bool has_daemon_word(Slice name)
{
    static const char *const words[] = {"slurmd",   "slurmstepd", "slurmctld", "slurmdbd",
                                        "messages", "syslog",     "journal",   "daemon",
                                        "kern",     "kernel",     "dmesg",     NULL};
    g_autofree char *text = slice_dup(name);
    g_auto(GStrv) parts = g_strsplit_set(text, ".-_", -1);
    for (char **part = parts; *part; part++) {
        if (g_strv_contains(words, *part))
            return true;
    }
    return false;
}

bool path_is_of_daemon(const Logs *logs, const char *path)
{
    Slice rest = slice_of(path);
    Slice name = take_last_part(&rest);
    Slice host = strip_log_words(name);
    return !g_str_has_suffix(path, ".out") && !g_str_has_suffix(path, ".err") &&
           (has_daemon_word(name) || !host.len || is_node(logs, host) ||
            slice_is(take_last_part(&rest), "slurmd"));
}

static unsigned cast_votes(const Logs *logs, const HostLog *host_log, unsigned *votes)
{
    unsigned cast = 0;
    guint stride = host_log->events->len / MAX_VOTES + 1;
    for (guint i = 0; i < host_log->events->len; i += stride) {
        const Event *event = &g_array_index(host_log->events, Event, i);
        const IndexedStep *step =
            event->job ? logs_find_step(logs, event->job, event->step, event->time) : NULL;
        if (!step)
            continue;
        bool is_dated =
            event->time != TIME_UNDATED && !indexed_job(logs->index, step->job)->undated;
        if (is_dated && (event->time + (int64_t)ZONE_SLACK_S < step->start ||
                         event->time > indexed_step_end(logs->index, step) + ZONE_SLACK_S))
            continue;
        const NodeSet *set = indexed_nodes(logs->index, step);
        cast += set->count > 0;
        for (uint32_t rank = 0; rank < set->count; rank++)
            votes[set->nodes[rank]]++;
    }
    return cast;
}

uint32_t host_infer(const Logs *logs, const HostLog *host_log, bool *has_known_steps)
{
    g_autofree unsigned *votes = g_new0(unsigned, logs->node_count + 1);
    unsigned cast = cast_votes(logs, host_log, votes);
    uint32_t winner = 0;
    bool tied = false;
    for (uint32_t node = 1; node < logs->node_count; node++) {
        tied = votes[node] == votes[winner] || (tied && votes[node] < votes[winner]);
        winner = votes[node] > votes[winner] ? node : winner;
    }
    *has_known_steps = cast > 0;
    return cast && !tied && votes[winner] >= cast - cast / 10 ? winner : NO_NODE;
}
