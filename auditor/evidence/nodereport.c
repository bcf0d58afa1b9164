#include "evidence/nodereport.h"

#include "util/text.h"

static const char *cluster_of(const Evidence *evidence, const NodeLog *node)
{
    const GPtrArray *clusters = evidence->audit->clusters;
    return node->audited || clusters->len == 1 ? clusters->pdata[node->cluster] : "";
}

static Incident *add_incident(Evidence *evidence, const char *name, Cause cause, const char *text,
                              int64_t first, int64_t last)
{
    Audit *audit = evidence->audit;
    const Window *window = &evidence->request.window;
    /* Logs are read from before the window; trouble then was an earlier audit's to report. */
    if (first != TIME_UNDATED && (last < window->since || first >= window->until))
        return NULL;
    uint32_t index = MIN(ledger_find_node(evidence->ledger, name), evidence->node_count);
    if (audit->narrowed && !evidence->nodes[index].audited)
        return NULL;
    Incident incident = {.severity = cause == CLOCK_SKEW ? SEVERITY_WARNING : SEVERITY_ERROR,
                         .cause = cause,
                         .finding = FINDING_COUNT,
                         .cluster = cluster_of(evidence, &evidence->nodes[index]),
                         .nodes = audit_keep(audit, name),
                         .text = audit_keep(audit, text),
                         .first = first == TIME_UNDATED ? 0 : first,
                         .last = last == TIME_UNDATED ? 0 : last};
    g_array_append_val(audit->incidents, incident);
    return audit_incident(audit, audit->incidents->len - 1);
}

/* systemd restarts a slurmd that dies at once again and again: that is one incident. */
static void report_notes(Evidence *evidence, const char *name, const GPtrArray *notes,
                         NoteKind kind, Cause cause)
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
            incident = add_incident(evidence, name, cause, message ? message : note->text,
                                    note->time, note->last);
    }
}

static void report_node(Evidence *evidence, uint32_t index)
{
    NodeLog *node = &evidence->nodes[index];
    const char *name = evidence->ledger->node_names->pdata[index];
    const GPtrArray *notes = g_hash_table_lookup(evidence->node_notes, name);
    for (guint i = 0; notes && i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        node->started = note->kind == NOTE_SLURMD_STARTED ? note : node->started;
    }
    if (node->skew) {
        g_autofree char *text = g_strdup_printf("the clock is %s %s", SPAN_TEXT(ABS(node->skew)),
                                                node->skew > 0 ? "ahead" : "behind");
        add_incident(evidence, name, CLOCK_SKEW, text, node->skew_first, node->skew_last);
    }
    if (!node->audited)
        return;
    NodeStatus status = {.cluster = cluster_of(evidence, node),
                         .name = audit_keep(evidence->audit, name),
                         .log_first = node->first == TIME_UNDATED ? node->from : node->first,
                         .log_last = node->last,
                         .last_launch = node->last_launch,
                         .zone_offset = node->zone_offset,
                         .gaps = g_array_ref(node->gaps)};
    g_array_append_val(evidence->audit->nodes, status);
}

void node_report(Evidence *evidence)
{
    for (uint32_t i = 0; i < evidence->node_count; i++)
        report_node(evidence, i);
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(evidence->node_notes), (GCompareFunc)strverscmp);
    for (const GList *name = names; name; name = name->next) {
        const GPtrArray *notes = g_hash_table_lookup(evidence->node_notes, name->data);
        report_notes(evidence, name->data, notes, NOTE_SLURMD_FATAL, SLURMD_FATAL);
        report_notes(evidence, name->data, notes, NOTE_CLOCK_REJECTED, CLOCK_SKEW);
    }
}
