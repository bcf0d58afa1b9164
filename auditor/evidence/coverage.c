#include "evidence/coverage.h"

#include "util/compare.h"
#include "util/sort.h"

enum {
    EARLY_S = 2, /* by which a node's last line can precede the controller's stamp */
    AFTER_S = 5, /* by which `done with` can follow it */
};

/* A row that every node reported proves that the node wrote these lines. */
static void find_gaps(const Evidence *evidence, NodeLog *node, bool *unaccounted)
{
    for (const Visit *visit = node->visits; visit < node->visits + node->visit_count; visit++) {
        if (visit->launch && visit->done)
            continue;
        const StepFacts *step = ledger_step(evidence->ledger, visit->step);
        unaccounted[visit->step] |= !visit->done;
        if (!(step->flags & ROW_COMPLETE) || ledger_job(evidence->ledger, step->job)->undated)
            continue;
        if (!visit->launch && step->start >= node->from)
            g_array_append_val(node->gaps, step->start);
        if (!visit->done && step->end >= node->from && step->end <= evidence->to)
            g_array_append_val(node->gaps, step->end);
    }
    g_array_sort(node->gaps, compare_uint32);
    g_array_sort(node->unclaimed, compare_uint32);
}

void coverage_settle(Evidence *evidence)
{
    const Ledger *ledger = evidence->ledger;
    g_autofree bool *unaccounted = g_new0(bool, ledger->steps->len + 1);
    for (uint32_t i = 0; i < evidence->node_count; i++)
        find_gaps(evidence, &evidence->nodes[i], unaccounted);
    uint64_t covered = 0;
    for (uint32_t i = 0; i < ledger->steps->len; i++) {
        const StepFacts *step = ledger_step(ledger, i);
        const JobFacts *job = ledger_job(ledger, step->job);
        covered +=
            !unaccounted[i] && step->end && step->nodes && job->id && job->role == JOB_AUDITED;
    }
    evidence->audit->tally.covered_steps = covered;
}

static bool has_time_in(const GArray *times, int64_t from, int64_t to)
{
    uint32_t first = (uint32_t)CLAMP(from, 0, NO_LIMIT);
    guint index = array_lower_bound(times, &first, compare_uint32);
    return index < times->len && g_array_index(times, uint32_t, index) <= to;
}

void coverage_judge(const NodeLog *node, Trace *trace, int64_t start, int64_t end, int64_t horizon)
{
    bool whole = node->last && !node->damaged && node->shows_stepd;
    trace->covered = whole && !has_time_in(node->gaps, start, end + AFTER_S);
    if (trace->done) {
        trace->fate = FATE_FINISHED;
        return;
    }
    if (!trace->covered || has_time_in(node->unclaimed, start, end + AFTER_S))
        return;
    bool reaches = node->last >= horizon - EARLY_S;
    if (trace->launch)
        trace->fate = reaches ? FATE_SILENT : FATE_UNFINISHED;
    else if (reaches && node->first < start)
        trace->fate = FATE_ABSENT;
}
