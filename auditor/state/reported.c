#include "state/reported.h"

#include <inttypes.h>

typedef struct {
    Table table;
    char *key;
    StateEntry entry;
} SeenEntry;

typedef struct {
    const StateFile *state;
    GArray *seen_now; /* stored afterwards, so that one row of a run never hides another */
} Comparison;

/* The start tells apart the runs of a requeued job, and jobs whose id was used again. */
static char *row_key(const Row *row)
{
    const Job *job = row->job;
    return g_strdup_printf("%s %u%s%s.%s %" PRId64, row->cluster, job->id,
                           job->id_is_parent ? " " : "",
                           job->id_is_parent && job->ref ? job->ref : "", STEP_LABEL(row->step.id),
                           row->step.start ? row->step.start : job->start);
}

static StateEntry see(const Comparison *comparison, Table table, char *key, StateEntry entry)
{
    g_array_append_vals(comparison->seen_now, &(SeenEntry){table, key, entry}, 1);
    return state_get(comparison->state, table, key);
}

static bool row_is_old(const void *comparison, const Row *row)
{
    StateEntry now = {.step = {row->verdict.severity, row->verdict.findings}};
    StateEntry before = see(comparison, TABLE_STEPS, row_key(row), now);
    return now.step.severity <= before.step.severity &&
           !(now.step.findings & ~before.step.findings);
}

static bool incident_is_old(const void *comparison, const Incident *incident)
{
    /* What vanished has no time, and is raised only on the night that it does. */
    if (!incident->first)
        return false;
    char *key =
        g_strdup_printf("%s %s %s", incident->cluster ? incident->cluster : "",
                        incident->nodes ? incident->nodes : "", cause_info[incident->cause].name);
    StateEntry now = {.incident = {incident->first, MAX(incident->first, incident->last)}};
    StateEntry before = see(comparison, TABLE_INCIDENTS, key, now);
    /* A clock that is still off is the same incident; another fatal error is a new one. */
    int64_t latest = incident->cause == CLOCK_SKEW ? now.incident.first : now.incident.last;
    return before.seen && latest <= before.incident.last &&
           now.incident.last >= before.incident.first;
}

static void remember(StateFile *state, const SeenEntry *one, int64_t seen)
{
    StateEntry before = state_get(state, one->table, one->key);
    StateEntry now = one->entry;
    now.seen = MAX(seen, before.seen);
    if (one->table == TABLE_STEPS) {
        now.step.severity = MAX(now.step.severity, before.step.severity);
        now.step.findings |= before.step.findings;
    } else if (before.seen) {
        now.incident.first = MIN(now.incident.first, before.incident.first);
        now.incident.last = MAX(now.incident.last, before.incident.last);
    }
    state_put(state, one->table, one->key, now);
}

void reported_filter(StateFile *state, Audit *audit, int64_t seen)
{
    g_autoptr(GArray) seen_now = ARRAY_OF(SeenEntry);
    Comparison comparison = {state, seen_now};
    audit->tally.repeated +=
        audit_filter(audit, &(Filter){row_is_old, incident_is_old, &comparison});
    for (guint i = 0; i < seen_now->len; i++) {
        remember(state, &g_array_index(seen_now, SeenEntry, i), seen);
        g_free(g_array_index(seen_now, SeenEntry, i).key);
    }
}
