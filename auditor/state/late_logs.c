/* A log is waited for a week. After that the window moves on, so that a node which never has one
 * costs nothing, and goes back once if the log does come. */
#include "state/late_logs.h"

#include "util/wallclock.h"

enum {
    LOG_WAIT_S = WEEK,
    LOG_MEMORY_S = 4 * WEEK /* less than findings are remembered, or they would repeat */
};

static int64_t earlier(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

int64_t late_logs_hold(json_t *entry, const Audit *audit, const Arrival *arrival, int64_t began,
                       int64_t until)
{
    json_t *unlogged = entry_part(entry, "unlogged", json_object);
    int64_t oldest = MAX(began, until - LOG_MEMORY_S);
    const char *name = NULL;
    json_t *time = NULL;
    /* What this window held is judged anew. */
    FOR_EACH_MEMBER (unlogged, name, time) {
        if (time_of_json(time) >= arrival->since || time_of_json(time) < oldest - LOG_MEMORY_S)
            json_object_del(unlogged, name);
    }
    int64_t hold = 0;
    for (guint i = 0; i < audit->nodes->len; i++) {
        const NodeStatus *node = audit_node(audit, i);
        int64_t before = entry_time(unlogged, node->name);
        int64_t first = earlier(before, node->unlogged);
        if (!first || !g_str_equal(node->cluster, arrival->cluster))
            continue;
        first = MAX(first, oldest);
        entry_set_time(unlogged, node->name, first);
        if (until - first < LOG_WAIT_S || (before && node->log_last > first))
            hold = earlier(hold, first);
    }
    return hold;
}
