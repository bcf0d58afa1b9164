#include "db/events.h"

#include "model/thresholds.h"
#include "util/embedded.h"
#include "util/template.h"

EMBED(sql_nodes_down, "sql/nodes_down.sql");

typedef struct {
    GArray *times;
    GPtrArray *names;
} Downs;

static bool lacks_the_name(const Job *job)
{
    return (job->state == STATE_NODE_FAIL || job->state == STATE_RESIZING) && job->end > STAMP_S &&
           !job->failed_nodes;
}

static void take_down(void *context, const Cell *cells)
{
    Downs *downs = context;
    g_array_append_val(downs->times, (uint64_t){cells[0].number});
    g_ptr_array_add(downs->names, slice_dup(cells[1].text));
}

static void name_nodes(Job *job, const Downs *downs, GStringChunk *strings)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = array_lower_bound(downs->times, &(uint64_t){(uint64_t)job->end - STAMP_S},
                                     compare_uint64);
         i < downs->times->len &&
         g_array_index(downs->times, uint64_t, i) <= (uint64_t)job->end + STAMP_S;
         i++)
        g_string_append_printf(list, "%s%s", list->len ? "," : "", (char *)downs->names->pdata[i]);
    job->failed_nodes = list->len ? g_string_chunk_insert_const(strings, list->str) : NULL;
}

bool events_name_failed_nodes(const Schema *schema, Connection *connection, GArray *jobs,
                              GStringChunk *strings, GError **error)
{
    int64_t first = NO_LIMIT;
    int64_t last = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        first = lacks_the_name(job) ? MIN(first, job->end) : first;
        last = lacks_the_name(job) ? MAX(last, job->end) : last;
    }
    if (!last)
        return true;
    g_autofree char *from = g_strdup_printf("%" G_GINT64_FORMAT, first - STAMP_S);
    g_autofree char *to = g_strdup_printf("%" G_GINT64_FORMAT, last + STAMP_S);
    g_autofree char *sql =
        template_fill(sql_nodes_down, "events", schema->events, "from", from, "to", to, NULL);
    g_autoptr(GArray) times = ARRAY_OF(uint64_t);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Downs downs = {times, names};
    if (!connection_query_optional(connection, sql, take_down, &downs, error))
        return false;
    for (guint i = 0; i < jobs->len; i++) {
        if (lacks_the_name(&g_array_index(jobs, Job, i)))
            name_nodes(&g_array_index(jobs, Job, i), &downs, strings);
    }
    return true;
}
