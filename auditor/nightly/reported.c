#include "nightly/reported.h"

#include "nightly/sieve.h"

#include <inttypes.h>

typedef struct {
    Table table;
    char *key;
    Memory memory;
} Sighting;

typedef struct {
    const StateFile *state;
    GArray *sightings; /* stored afterwards, so that one row of a run never hides another */
} Sifting;

/* The start tells apart the runs of a requeued job, and jobs whose id was used again. */
static char *row_key(const Row *row)
{
    const Job *job = row->job;
    return g_strdup_printf("%s %u%s%s.%s %" PRId64, row->cluster, job->id,
                           job->id_is_parent ? " " : "",
                           job->id_is_parent && job->ref ? job->ref : "", STEP_LABEL(row->step.id),
                           row->step.start ? row->step.start : job->start);
}

static Memory sight(const Sifting *sifting, Table table, char *key, Memory memory)
{
    g_array_append_vals(sifting->sightings, &(Sighting){table, key, memory}, 1);
    return state_get(sifting->state, table, key);
}

static bool row_is_old(const void *sifting, const Row *row)
{
    Memory now = {.step = {row->verdict.severity, row->verdict.findings}};
    Memory before = sight(sifting, TABLE_STEPS, row_key(row), now);
    return now.step.severity <= before.step.severity &&
           !(now.step.findings & ~before.step.findings);
}

static bool incident_is_old(const void *sifting, const Incident *incident)
{
    /* What vanished has no time, and is raised only on the night that it does. */
    if (!incident->first)
        return false;
    char *key =
        g_strdup_printf("%s %s %s", incident->cluster ? incident->cluster : "",
                        incident->nodes ? incident->nodes : "", cause_info[incident->cause].name);
    Memory now = {.incident = {incident->first, MAX(incident->first, incident->last)}};
    Memory before = sight(sifting, TABLE_INCIDENTS, key, now);
    /* A clock that is still off is the same incident; another fatal error is a new one. */
    int64_t latest = incident->cause == CLOCK_SKEW ? now.incident.first : now.incident.last;
    return before.seen && latest <= before.incident.last &&
           now.incident.last >= before.incident.first;
}

static void remember(StateFile *state, const Sighting *sighting, int64_t seen)
{
    Memory before = state_get(state, sighting->table, sighting->key);
    Memory now = sighting->memory;
    now.seen = MAX(seen, before.seen);
    if (sighting->table == TABLE_STEPS) {
        now.step.severity = MAX(now.step.severity, before.step.severity);
        now.step.findings |= before.step.findings;
    } else if (before.seen) {
        now.incident.first = MIN(now.incident.first, before.incident.first);
        now.incident.last = MAX(now.incident.last, before.incident.last);
    }
    state_put(state, sighting->table, sighting->key, now);
}

void reported_sift(StateFile *state, Audit *audit, int64_t seen)
{
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    Sifting sifting = {state, sightings};
    audit->tally.repeated += sieve_apply(&(Sieve){row_is_old, incident_is_old, &sifting}, audit);
    for (guint i = 0; i < sightings->len; i++) {
        remember(state, &g_array_index(sightings, Sighting, i), seen);
        g_free(g_array_index(sightings, Sighting, i).key);
    }
}
