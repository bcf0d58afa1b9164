#include "logs/match/node_report.h"

#include "util/text.h"

static const char *cluster_of(const Logs *logs, const NodeLog *node)
{
    const GPtrArray *clusters = logs->audit->clusters;
    return node->audited || clusters->len == 1 ? clusters->pdata[node->cluster] : "";
}

static Incident *add_incident(Logs *logs, const char *name, Cause cause, const char *text,
                              int64_t first, int64_t last)
{
    Audit *audit = logs->audit;
    const Window *window = &logs->request.window;
    /* Logs are read from before the window; trouble then was an earlier audit's to report. */
    if (first != TIME_UNDATED && (last < window->since || first >= window->until))
        return NULL;
    uint32_t index = MIN(step_index_find_node(logs->step_index, name), logs->node_count);
    if (audit->narrowed && !logs->nodes[index].audited)
        return NULL;
    Incident incident = {.severity = cause == CLOCK_SKEW ? SEVERITY_WARNING : SEVERITY_ERROR,
                         .cause = cause,
                         .finding = FINDING_COUNT,
                         .cluster = cluster_of(logs, &logs->nodes[index]),
                         .nodes = audit_keep(audit, name),
                         .text = audit_keep(audit, text),
                         .first = first == TIME_UNDATED ? 0 : first,
                         .last = last == TIME_UNDATED ? 0 : last};
    g_array_append_val(audit->incidents, incident);
    return audit_incident(audit, audit->incidents->len - 1);
}

/* systemd restarts a slurmd that dies at once again and again: that is one incident. */
static void report_notes(Logs *logs, const char *name, const GPtrArray *notes, NoteKind kind,
                         Cause cause)
{
    Incident *incident = NULL;
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        const char *fatal = strstr(note->text, "fatal: ");
        const char *message = fatal ? fatal : strstr(note->text, "error: ");
        if (note->kind != kind)
            continue;
        if (incident && note->time <= incident->last + HOUR)
            incident->last = MAX(incident->last, note->last);
        else
            incident = add_incident(logs, name, cause, message ? message : note->text, note->time,
                                    note->last);
    }
}

static void report_node(Logs *logs, uint32_t index)
{
    NodeLog *node = &logs->nodes[index];
    const char *name = logs->step_index->node_names->pdata[index];
    const GPtrArray *notes = g_hash_table_lookup(logs->node_notes, name);
    for (guint i = 0; notes && i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        node->started = note->kind == NOTE_SLURMD_STARTED ? note : node->started;
    }
    if (node->skew) {
        g_autofree char *text = g_strdup_printf("the clock is %s %s", SPAN_TEXT(ABS(node->skew)),
                                                node->skew > 0 ? "ahead" : "behind");
        add_incident(logs, name, CLOCK_SKEW, text, node->skew_first, node->skew_last);
    }
    if (!node->audited)
        return;
    NodeStatus status = {.cluster = cluster_of(logs, node),
                         .name = audit_keep(logs->audit, name),
                         .log_first = node->first == TIME_UNDATED ? node->from : node->first,
                         .log_last = node->last,
                         .last_launch = node->last_launch,
                         .zone_offset = node->zone_offset,
                         .gaps = g_array_ref(node->gaps)};
    g_array_append_val(logs->audit->nodes, status);
}

void node_report(Logs *logs)
{
    for (uint32_t i = 0; i < logs->node_count; i++)
        report_node(logs, i);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(logs->node_notes), (GCompareFunc)strverscmp);
    for (const GList *name = names; name; name = name->next) {
        const GPtrArray *notes = g_hash_table_lookup(logs->node_notes, name->data);
        report_notes(logs, name->data, notes, NOTE_SLURMD_FATAL, SLURMD_FATAL);
        report_notes(logs, name->data, notes, NOTE_CLOCK_REJECTED, CLOCK_SKEW);
    }
}
