#include "evidence/agenda.h"

#include "util/compare.h"
#include "util/sort.h"

enum {
    LATE_DONE_S = DAY, /* a node can finish long after its step was closed by force */
    AHEAD = 16,
    RUNNING_COST = 2 * MINUTE,
    CLAIM_S = 3, /* between a step's end and the line of the node that reported last */
};

static uint32_t *chain_of(const Agenda *agenda, uint64_t key)
{
    return &agenda->chains[key * 0x9e3779b97f4a7c15U >> agenda->shift];
}

Agenda *agenda_new(const Evidence *evidence, uint32_t node)
{
    const Ledger *ledger = evidence->ledger;
    const NodeLog *log = &evidence->nodes[MIN(node, evidence->node_count)];
    unsigned bits = g_bit_storage(log->visit_count) + 1;
    Agenda *agenda = g_new(Agenda, 1);
    *agenda = (Agenda){g_new(Entry, log->visit_count), log->visit_count, 64 - bits,
                       g_new0(uint32_t, 1UL << bits)};
    for (uint32_t i = 0; i < agenda->count; i++) {
        /* A node's steps lie far apart in the ledger, so each is a cache miss, and its job another.
         */
        if (i + 2 * AHEAD < agenda->count) {
            __builtin_prefetch(ledger_step(ledger, log->visits[i + 2 * AHEAD].step));
            __builtin_prefetch(
                ledger_job(ledger, ledger_step(ledger, log->visits[i + AHEAD].step)->job));
        }
        const StepFacts *step = ledger_step(ledger, log->visits[i].step);
        const JobFacts *job = ledger_job(ledger, step->job);
        uint32_t *chain = chain_of(agenda, step_key(job->id, step->id));
        agenda->entries[i] =
            (Entry){.key = step_key(job->id, step->id),
                    .start = job->undated ? 0 : step->start,
                    .end = (uint32_t)(job->undated ? NO_LIMIT : store_step_end(ledger, step)),
                    .next = *chain,
                    .complete = (step->flags & ROW_COMPLETE) != 0,
                    .alone = ledger_nodes(ledger, step)->count == 1};
        *chain = i + 1;
    }
    return agenda;
}

/* How badly a line fits a run; negative where it cannot be that run's. */
static int64_t misfit(const Entry *entry, const Event *event, int64_t slack)
{
    int64_t time = event->time;
    if (time == TIME_UNDATED || !entry->start)
        return (event->is_done ? entry->done : entry->launch) != 0;
    if (time + slack < entry->start ||
        time > entry->end + slack + (event->is_done ? LATE_DONE_S : 0))
        return -1;
    if (!event->is_done)
        return ABS(time - entry->start);
    int64_t early = MAX(entry->start - time, 0);
    return early + (entry->end == NO_LIMIT ? RUNNING_COST : ABS(time - entry->end));
}

Entry *agenda_find(const Agenda *agenda, const Event *event, int64_t slack)
{
    uint64_t key = step_key(event->job, event->step);
    Entry *best = NULL;
    int64_t least = INT64_MAX;
    for (uint32_t i = *chain_of(agenda, key); i; i = agenda->entries[i - 1].next) {
        Entry *entry = &agenda->entries[i - 1];
        int64_t cost = entry->key == key ? misfit(entry, event, slack) : -1;
        if (cost >= 0 && cost <= least) {
            best = entry;
            least = cost;
        }
    }
    return best;
}

/* Steps that surely logged their end go first, so that a line is never taken from one of them to
 * cover for a slurmstepd that died. */
static int claim_order(const Entry *entry)
{
    return entry->complete ? 0 : (int32_t)entry->key == STEP_EXTERN ? 1 : 2;
}

static void claim_nearest(Entry *entry, const GArray *times, bool *taken)
{
    uint32_t from = entry->end - MIN(entry->end, CLAIM_S);
    guint best = times->len;
    int64_t least = CLAIM_S + 1;
    for (guint i = array_lower_bound(times, &from, compare_uint32);
         i < times->len && g_array_index(times, uint32_t, i) <= (int64_t)entry->end + CLAIM_S;
         i++) {
        int64_t distance = ABS((int64_t)g_array_index(times, uint32_t, i) - entry->end);
        if (!taken[i] && distance < least) {
            best = i;
            least = distance;
        }
    }
    if (best < times->len) {
        taken[best] = true;
        entry->done = g_array_index(times, uint32_t, best);
    }
}

void agenda_claim(Agenda *agenda, GArray *times)
{
    g_array_sort(times, compare_uint32);
    g_autofree bool *taken = g_new0(bool, times->len + 1);
    for (int order = 0; order <= 2; order++) {
        for (Entry *entry = agenda->entries; entry < agenda->entries + agenda->count; entry++) {
            if (!entry->done && claim_order(entry) == order)
                claim_nearest(entry, times, taken);
        }
    }
    guint left = 0;
    for (guint i = 0; i < times->len; i++) {
        if (!taken[i])
            g_array_index(times, uint32_t, left++) = g_array_index(times, uint32_t, i);
    }
    g_array_set_size(times, left);
}

void agenda_free(Agenda *agenda)
{
    if (!agenda)
        return;
    g_free(agenda->entries);
    g_free(agenda->chains);
    g_free(agenda);
}
