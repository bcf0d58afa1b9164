/* Such a node writes no further line, so no later window would show that it is still down. */
#include "state/untold.h"

#include "state/reported.h"

static void remember(json_t *entry, const Incident *incident)
{
    if (incident->last < entry_time(entry, "last"))
        return;
    entry_set_text(entry, "cluster", incident->cluster);
    entry_set_text(entry, "node", incident->nodes);
    entry_set_text(entry, "text", incident->text);
    entry_set_time(entry, "first", incident->first);
    entry_set_time(entry, "last", incident->last);
}

static Incident incident_of(Audit *audit, const json_t *entry)
{
    return (Incident){.severity = SEVERITY_ERROR,
                      .cause = SLURMD_FATAL,
                      .finding = FINDING_COUNT,
                      .cluster = audit_keep(audit, entry_text(entry, "cluster")),
                      .nodes = audit_keep(audit, entry_text(entry, "node")),
                      .text = audit_keep(audit, entry_text(entry, "text")),
                      .first = entry_time(entry, "first"),
                      .last = entry_time(entry, "last")};
}

static void forget_recovered(StateFile *state, const NodeStatus *node)
{
    /* A node that had no job in the window was of no known cluster. */
    const char *const clusters[] = {node->cluster, ""};
    for (size_t i = 0; i < G_N_ELEMENTS(clusters); i++) {
        g_autofree char *key = reported_incident_key(
            &(Incident){.cause = SLURMD_FATAL, .cluster = clusters[i], .nodes = node->name});
        if (node->last_launch > entry_time(state_find(state, "untold", key), "last"))
            json_object_del(state_table(state, "untold"), key);
    }
}

void untold_recall(StateFile *state, const IgnoreList *ignore, Audit *audit, int64_t seen)
{
    json_t *table = state_table(state, "untold");
    for (guint i = 0; i < audit->incidents->len; i++) {
        const Incident *incident = audit_incident(audit, i);
        if (incident->cause != SLURMD_FATAL || !incident->first)
            continue;
        g_autofree char *key = reported_incident_key(incident);
        if (ignore_covers(ignore, incident))
            remember(state_see(state, "untold", key, seen), incident);
        else
            json_object_del(table, key);
    }
    for (guint i = 0; json_object_size(table) && i < audit->nodes->len; i++)
        forget_recovered(state, audit_node(audit, i));
    const char *key = NULL;
    json_t *entry = NULL;
    FOR_EACH_MEMBER (table, key, entry) {
        Incident incident = incident_of(audit, entry);
        if (!audit->narrowed && !ignore_covers(ignore, &incident)) {
            g_array_append_val(audit->incidents, incident);
            json_object_del(table, key);
        }
    }
}
