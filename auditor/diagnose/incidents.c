#include "diagnose/incidents.h"

/* An incident and where it came from: a row, or a place in the list before that was sorted. */
typedef struct {
    Incident incident;
    guint index;
} Entry;

static Incident incident_of_row(const Row *row)
{
    Finding chief = findings_chief(row->verdict.findings);
    Incident incident = {.severity = row->verdict.severity,
                         .cause = row->verdict.cause,
                         .finding = chief,
                         .chiefs = BIT(chief),
                         .cluster = row->cluster,
                         .action = row->verdict.action,
                         .steps = 1};
    /* Records are lost at the controller, and a job that outgrows its limits does so anywhere. */
    if ((chief == UNRECORDED_OOM || chief == HIT_THREAD_LIMIT) && row->job->user &&
        !incident.action)
        incident.user = row->job->user;
    else if (incident.cause != RECORD_LOST && slice_of(row->verdict.suspect_nodes).len)
        incident.nodes = row->verdict.suspect_nodes;

    int64_t start = 0;
    int64_t end = 0;
    row_period(row, &start, &end);
    incident.cpu_s = (double)(end - start) * (row->step.cpus ? row->step.cpus : row->job->cpus);
    if (!row->job->undated) {
        /* A step that ran for a week did not go wrong a week ago: its record did, at its end. */
        incident.first = incident.last = end;
    }
    return incident;
}

static int place_compare(const Incident *a, const Incident *b)
{
    int order = incident_compare_kinds(a, b);
    order = order ? order : g_strcmp0(a->cluster, b->cluster);
    order = order ? order : g_strcmp0(a->nodes, b->nodes);
    return order ? order : g_strcmp0(a->user, b->user);
}

static int by_place_and_time(const void *left, const void *right)
{
    const Incident *a = &((const Entry *)left)->incident;
    const Incident *b = &((const Entry *)right)->incident;
    int order = place_compare(a, b);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

static int worst_first(const void *left, const void *right)
{
    const Incident *a = &((const Entry *)left)->incident;
    const Incident *b = &((const Entry *)right)->incident;
    RETURN_UNLESS_EQUAL(b->severity, a->severity);
    RETURN_UNLESS_EQUAL(b->cpu_s, a->cpu_s);
    RETURN_UNLESS_EQUAL(b->steps, a->steps);
    return by_place_and_time(left, right);
}

/* The steps of one job run side by side, so the job counts with its largest only. */
static double cost_of_step(GHashTable *largest, const Job *job, const Incident *step)
{
    const Incident *before = g_hash_table_lookup(largest, job);
    double added = step->cpu_s - (before ? before->cpu_s : 0);
    if (added <= 0)
        return 0;
    g_hash_table_insert(largest, (void *)job, (void *)step);
    return added;
}

static GArray *faulty_steps(const Audit *audit)
{
    GArray *steps = ARRAY_OF(Entry);
    for (guint i = 0; i < audit->rows->len; i++) {
        if (audit_row(audit, i)->verdict.severity >= SEVERITY_WARNING)
            g_array_append_vals(steps, &(Entry){incident_of_row(audit_row(audit, i)), i}, 1);
    }
    g_array_sort(steps, by_place_and_time);
    return steps;
}

/* Leaves in each row the number that its incident has before sorting. */
static void merge_steps(Audit *audit)
{
    g_autoptr(GArray) steps = faulty_steps(audit);
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL);
    Incident *open = NULL;
    for (guint i = 0; i < steps->len; i++) {
        const Entry *step = &g_array_index(steps, Entry, i);
        if (open && place_compare(open, &step->incident) == 0 &&
            step->incident.first - open->last <= INCIDENT_GAP_S) {
            incident_merge(open, &step->incident);
        } else {
            g_array_append_val(audit->incidents, step->incident);
            open = audit_incident(audit, audit->incidents->len - 1);
            open->cpu_s = 0;
            g_hash_table_remove_all(largest);
        }
        Row *row = audit_row(audit, step->index);
        open->cpu_s += cost_of_step(largest, row->job, &step->incident);
        row->incident = audit->incidents->len;
    }
}

void incidents_group(Audit *audit)
{
    merge_steps(audit);
    g_autoptr(GArray) order = ARRAY_OF(Entry);
    for (guint i = 0; i < audit->incidents->len; i++)
        g_array_append_vals(order, &(Entry){*audit_incident(audit, i), i}, 1);
    g_array_sort(order, worst_first);

    g_autofree unsigned *numbers = g_new0(unsigned, order->len + 1);
    for (guint i = 0; i < order->len; i++) {
        const Entry *entry = &g_array_index(order, Entry, i);
        *audit_incident(audit, i) = entry->incident;
        numbers[entry->index + 1] = i + 1;
    }
    for (guint i = 0; i < audit->rows->len; i++)
        audit_row(audit, i)->incident = numbers[audit_row(audit, i)->incident];
}
