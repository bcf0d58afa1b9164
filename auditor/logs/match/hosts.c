#include "logs/match/hosts.h"

#include "slurm/hostlist.h"

enum { MAX_VOTES = 2000 };

static uint32_t find_by_name(const Logs *logs, Slice name)
{
    char text[HOSTLIST_MAX_NAME + 1];
    if (!name.len || name.len > HOSTLIST_MAX_NAME)
        return NO_NODE;
    *(char *)mempcpy(text, name.at, name.len) = '\0';
    for (;;) {
        const char *alias = g_hash_table_lookup(logs->request.aliases, text);
        uint32_t node = step_index_find_node(logs->index, text);
        node = node == NO_NODE && alias ? step_index_find_node(logs->index, alias) : node;
        char *domain = strrchr(text, '.');
        if (node != NO_NODE || !domain)
            return node;
        *domain = '\0';
    }
}

uint32_t host_find(const Logs *logs, Slice name)
{
    uint32_t node = find_by_name(logs, name);
    return node == NO_NODE || indexed_node(logs->index, node)->namesake != NO_NODE ? NO_NODE : node;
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

uint32_t host_find_in_path(const Logs *logs, Slice path)
{
    uint32_t node = host_find(logs, path);
    for (path = log_path_stem(path); node == NO_NODE && path.len;) {
        Slice part = take_last_part(&path);
        node = host_find(logs, part);
        node = node == NO_NODE ? host_find(logs, strip_log_words(part)) : node;
    }
    return node;
}

Slice host_guess_in_path(Slice path)
{
    Slice rest = log_path_stem(path);
    Slice name = strip_log_words(take_last_part(&rest));
    name = name.len ? name : strip_log_words(take_last_part(&rest));
    return name.len && name.at[0] != '.' ? name : path;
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
    /* A name that several clusters have leaves only those nodes to choose from. */
    uint32_t named = find_by_name(logs, slice_of(host_log->name));
    for (uint32_t node = named; node != NO_NODE; node = indexed_node(logs->index, node)->namesake)
        votes[node] += votes[node] ? cast : 0;
    uint32_t winner = 0;
    bool tied = false;
    for (uint32_t node = 1; node < logs->node_count; node++) {
        tied = votes[node] == votes[winner] || (tied && votes[node] < votes[winner]);
        winner = votes[node] > votes[winner] ? node : winner;
    }
    *has_known_steps = cast > 0;
    return cast && !tied && votes[winner] >= cast - cast / 10 ? winner : NO_NODE;
}
