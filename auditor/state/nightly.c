#include "state/nightly.h"

#include "state/ignore.h"
#include "state/reported.h"
#include "state/state_file.h"
#include "state/vanished.h"
#include "util/wallclock.h"

#define WHOLE_SITE "all"

enum {
    OVERLAP_S = DAY,
    STANDSTILL_S = 20 * HOUR,
    RERUN_S = 30 * MINUTE,
    FINDING_MEMORY_S = 35 * DAY,
    NODE_MEMORY_S = 400 * DAY,
    MAX_SERIES = 1000
};

struct nightly {
    StateFile *state;
    IgnoreList *ignore;
    int64_t now;
    char *selection; /* a digest, since it can name users; NULL when none was named */
};

Nightly *nightly_open(const char *state_path, const char *ignore_path, int64_t now, GError **error)
{
    g_autoptr(Nightly) nightly = g_new0(Nightly, 1);
    nightly->now = now;
    nightly->ignore = ignore_path ? ignore_read(ignore_path, now, error) : NULL;
    if (ignore_path && !nightly->ignore)
        return NULL;
    nightly->state = state_path ? state_open(state_path, error) : NULL;
    return state_path && !nightly->state ? NULL : g_steal_pointer(&nightly);
}

void nightly_select(Nightly *nightly, const char *selection)
{
    g_free(nightly->selection);
    nightly->selection = g_compute_checksum_for_string(G_CHECKSUM_SHA256, selection, -1);
}

static const char *series_key(const Nightly *nightly)
{
    return nightly->selection ? nightly->selection : WHOLE_SITE;
}

static StateEntry series_get(const Nightly *nightly)
{
    return nightly->state ? state_get(nightly->state, TABLE_SERIES, series_key(nightly))
                          : (StateEntry){0};
}

int64_t nightly_resume_time(const Nightly *nightly)
{
    StateEntry last = series_get(nightly);
    if (!last.series.reached)
        return 0;
    int64_t resume = MIN(last.series.reached, nightly->now) - OVERLAP_S;
    return MAX(MAX(resume, last.series.began), 1);
}

/* Up to when the run judged every job; later ones were deferred or not asked for. */
static int64_t judged_until(const Audit *audit)
{
    return MIN(MIN(audit->window.until, audit->window.settled), audit->now);
}

/* A run carries the series on if it leaves no hole after the last, and goes further. */
static bool continues_series(const Nightly *nightly, const Audit *audit)
{
    int64_t reached = series_get(nightly).series.reached;
    if (audit->narrowed && !nightly->selection)
        return false;
    return !reached || (audit->window.since <= reached && reached <= judged_until(audit));
}

/* The overlap always holds old steps, so a database that has stopped growing would otherwise pass
 * for a healthy night. */
static void notice_standstill(Audit *audit, StateEntry last)
{
    int64_t last_end = audit->tally.last_end;
    int64_t until = judged_until(audit);
    bool is_rerun = until - last.seen < RERUN_S;
    if (!last_end || last_end > last.series.reached || until - last_end < STANDSTILL_S || is_rerun)
        return;
    Incident incident = {.severity = SEVERITY_WARNING,
                         .cause = RECORD_LOST,
                         .finding = FINDING_COUNT,
                         .cluster = audit->clusters->len == 1 ? audit->clusters->pdata[0] : NULL,
                         .text = "idle, or records no longer arrive: the last job ended",
                         .first = last_end,
                         .last = last_end};
    g_array_append_val(audit->incidents, incident);
}

void nightly_filter(Nightly *nightly, Audit *audit)
{
    StateEntry last = series_get(nightly);
    int64_t seen = MAX(judged_until(audit), last.series.reached);
    audit->last_success = last.series.succeeded;
    if (nightly->state && continues_series(nightly, audit) && !audit->failures->len) {
        vanished_find(nightly->state, audit, seen);
        notice_standstill(audit, last);
    }
    if (nightly->ignore)
        ignore_apply(nightly->ignore, audit);
    if (!nightly->state)
        return;
    reported_filter(nightly->state, audit, seen);
    if (last.series.reached && audit->window.since > last.series.reached && !audit->narrowed)
        audit_notice(audit,
                     "jobs that ended from %s to %s are still unaudited; a run without --since "
                     "catches up",
                     TIME_TEXT(last.series.reached), TIME_TEXT(audit->window.since));
}

static StateEntry series_advance(StateEntry series, const Audit *audit)
{
    if (!series.series.reached)
        series.series.began = series.series.reached = audit->window.since;
    if (!audit->failures->len && audit->tally.fresh_steps) {
        /* While slurmdbd is down nothing arrives, so only the last record shows how far we got. */
        int64_t last_end = audit->tally.last_end ? audit->tally.last_end : NO_LIMIT;
        series.series.reached = MAX(series.series.reached, MIN(judged_until(audit), last_end));
    }
    if (!audit_is_incomplete(audit))
        series.series.succeeded = audit->now;
    series.seen = judged_until(audit);
    return series;
}

bool nightly_commit(Nightly *nightly, const Audit *audit, GError **error)
{
    StateFile *state = nightly->state;
    if (!state)
        return true;
    if (continues_series(nightly, audit))
        state_put(state, TABLE_SERIES, series_key(nightly),
                  series_advance(series_get(nightly), audit));
    /* By the series' clock, so that a long pause forgets nothing that the next run will meet. */
    int64_t reached = series_get(nightly).series.reached;
    int64_t clock = reached ? reached : judged_until(audit);
    state_expire(state, TABLE_STEPS, clock - FINDING_MEMORY_S, STATE_MAX_ENTRIES);
    state_expire(state, TABLE_INCIDENTS, clock - FINDING_MEMORY_S, STATE_MAX_ENTRIES);
    state_expire(state, TABLE_NODES, clock - NODE_MEMORY_S, STATE_MAX_ENTRIES);
    state_expire(state, TABLE_SERIES, 0, MAX_SERIES);
    return state_save(state, error);
}

void nightly_free(Nightly *nightly)
{
    if (!nightly)
        return;
    state_free(nightly->state);
    ignore_free(nightly->ignore);
    g_free(nightly->selection);
    g_free(nightly);
}
