/* Picks the jobs that the logs give reason to look at. */
#include "evidence/store.h"

/* The batch script is the job, and the extern step is told to stop only when the job ends. */
int64_t evidence_job_over(const Evidence *evidence, uint32_t job)
{
    const Ledger *ledger = evidence->ledger;
    const JobFacts *facts = ledger_job(ledger, job);
    const Stray *batch = store_find_stray(evidence, facts->id, STEP_BATCH);
    int64_t over = batch && batch->done >= facts->start ? batch->done : 0;
    for (uint32_t i = facts->first_step; !over && i < ledger_steps_end(ledger, job); i++) {
        const StepFacts *step = ledger_step(ledger, i);
        const NodeSet *set = ledger_nodes(ledger, step);
        if (step->id != STEP_BATCH && step->id != STEP_EXTERN)
            continue;
        /* A resize ends the extern step on the nodes that the job gives up, so all must agree. */
        for (uint32_t rank = 0; rank < set->count && (over || !rank); rank++) {
            const Visit *visit = store_find_visit(evidence, set->nodes[rank], i);
            over = visit && visit->done ? MAX(over, visit->done) : 0;
        }
    }
    return over == TIME_UNDATED ? facts->start : over >= facts->start ? over : 0;
}

static void mark_unfinished(const Evidence *evidence, const NodeLog *node, bool *suspect)
{
    for (const Visit *visit = node->visits; visit < node->visits + node->visit_count; visit++) {
        const StepFacts *step = visit->done ? NULL : ledger_step(evidence->ledger, visit->step);
        if (step && visit->launch && step->end && step->id != STEP_EXTERN &&
            !(step->flags & ROW_COMPLETE))
            suspect[step->job] = true;
    }
}

/* Where a listing has no nodes for a step, its lines are among the strays. */
static void mark_unfinished_strays(const Evidence *evidence, bool *suspect)
{
    const Ledger *ledger = evidence->ledger;
    for (uint32_t i = 0; evidence->strays->len && i < ledger->steps->len; i++) {
        const StepFacts *step = ledger_step(ledger, i);
        const Stray *stray =
            step->nodes ? NULL
                        : store_find_stray(evidence, ledger_job(ledger, step->job)->id, step->id);
        for (guint rank = 0; stray && rank < stray->traces->len; rank++)
            suspect[step->job] |= !g_array_index(stray->traces, Trace, rank).done;
    }
}

static bool has_telling_note(const GPtrArray *notes, unsigned kinds)
{
    for (guint i = 0; notes && i < notes->len; i++) {
        if (kinds & 1U << ((const Note *)notes->pdata[i])->kind)
            return true;
    }
    return false;
}

/* The kernel does not always say whose process it killed. */
static void mark_killed(const Evidence *evidence, uint32_t index, bool *suspect)
{
    const NodeLog *node = &evidence->nodes[index];
    const char *name = evidence->ledger->node_names->pdata[index];
    if (!has_telling_note(g_hash_table_lookup(evidence->node_notes, name), 1U << NOTE_OOM))
        return;
    for (const Visit *visit = node->visits; visit < node->visits + node->visit_count; visit++) {
        const StepFacts *step = ledger_step(evidence->ledger, visit->step);
        suspect[step->job] |= (step->flags & ROW_KILLED) != 0;
    }
}

void evidence_mark_suspects(const Evidence *evidence, bool *suspect)
{
    const unsigned telling = 1U << NOTE_RANK_TIMEOUT | 1U << NOTE_UNKILLABLE | 1U << NOTE_OOM |
                             1U << NOTE_KILLED | 1U << NOTE_THREAD_LIMIT;
    for (uint32_t i = 0; i < evidence->node_count; i++) {
        mark_unfinished(evidence, &evidence->nodes[i], suspect);
        mark_killed(evidence, i, suspect);
    }
    mark_unfinished_strays(evidence, suspect);
    for (uint32_t i = 0; evidence->audit->logs_read && i < evidence->ledger->jobs->len; i++) {
        const JobFacts *job = ledger_job(evidence->ledger, i);
        suspect[i] |=
            (!job->end && evidence_job_over(evidence, i)) ||
            has_telling_note(g_hash_table_lookup(evidence->job_notes, GUINT_TO_POINTER(job->id)),
                             telling);
    }
}
