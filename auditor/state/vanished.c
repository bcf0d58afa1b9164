#include "state/vanished.h"

#include "slurm/hostlist.h"
#include "util/wallclock.h"

/* The signs of life of a node are a bit for each main Metric, and one for its log. */
enum { SIGN_LOG = METRIC_CPU + 1 };

static const struct {
    unsigned sign;
    Cause cause;
    const char *text;
} losses[] = {
    {METRIC_MEMORY, GATHERER_FAULT, "memory is no longer measured"},
    {METRIC_DISK, GATHERER_FAULT, "disk use is no longer measured"},
    {METRIC_ENERGY, ENERGY_SENSOR, "energy is no longer measured"},
    {SIGN_LOG, CAUSE_NONE, "the slurmd log has vanished or stopped; check how it gets here"},
};

static char *node_key(const char *cluster, const char *name)
{
    return g_strdup_printf("%s %s", cluster, name);
}

/* Node -> the figures for which rows already blame it, and so make an incident of their own. */
static GHashTable *blamed_nodes(const Audit *audit)
{
    GHashTable *blamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < audit->rows->len; i++) {
        const Verdict *verdict = &audit_row(audit, i)->verdict;
        if (verdict->severity < SEVERITY_WARNING || !verdict->suspect_nodes)
            continue;
        g_autoptr(GPtrArray) nodes = hostlist_expand(verdict->suspect_nodes, NULL);
        for (guint n = 0; nodes && n < nodes->len; n++) {
            char *key = node_key(audit_row(audit, i)->cluster, nodes->pdata[n]);
            unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(blamed, key));
            g_hash_table_insert(blamed, key, GUINT_TO_POINTER(before | verdict->spoiled));
        }
    }
    return blamed;
}

/* Returns the signs that it lost. One that tonight's steps say nothing about is kept. */
static unsigned update_node(StateFile *state, const char *key, const NodeStatus *node, int64_t seen)
{
    bool logged = node->log_last && node->log_last + HOUR >= node->last_launch;
    unsigned present = node->measured | (logged ? BIT(SIGN_LOG) : 0);
    unsigned lacking = (node->unmeasured | BIT(SIGN_LOG)) & ~present;
    unsigned before = (unsigned)state_get(state, TABLE_NODES, key).node.signs;
    state_put(state, TABLE_NODES, key, (StateEntry){seen, .node = {(before & ~lacking) | present}});
    return before & lacking;
}

static void add_incidents(Audit *audit, const char *cluster, const unsigned *lost)
{
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint n = 0; n < audit->nodes->len; n++) {
            const NodeStatus *node = audit_node(audit, n);
            if (lost[n] & BIT(losses[i].sign) && g_strcmp0(node->cluster, cluster) == 0)
                g_ptr_array_add(names, (void *)node->name);
        }
        if (!names->len)
            continue;
        g_autofree char *nodes = hostlist_compress(names);
        Incident incident = {.severity = SEVERITY_WARNING,
                             .cause = losses[i].cause,
                             .finding = FINDING_COUNT,
                             .cluster = cluster,
                             .nodes = audit_keep(audit, nodes),
                             .text = losses[i].text};
        g_array_append_val(audit->incidents, incident);
    }
}

void vanished_find(StateFile *state, Audit *audit, int64_t seen)
{
    g_autoptr(GHashTable) blamed = blamed_nodes(audit);
    g_autofree unsigned *lost = g_new0(unsigned, audit->nodes->len);
    for (guint i = 0; i < audit->nodes->len; i++) {
        const NodeStatus *node = audit_node(audit, i);
        g_autofree char *key = node_key(node->cluster, node->name);
        lost[i] = update_node(state, key, node, seen) &
                  ~GPOINTER_TO_UINT(g_hash_table_lookup(blamed, key));
    }
    for (guint i = 0; i < audit->clusters->len; i++)
        add_incidents(audit, audit->clusters->pdata[i], lost);
}
