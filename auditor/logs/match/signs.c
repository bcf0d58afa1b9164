/* Picks the jobs that the logs give reason to look at. */
#include "logs/match/store.h"

/* The batch script is the job, and the extern step is told to stop only when the job ends. */
int64_t logs_job_over(const Logs *logs, uint32_t job)
{
    const StepIndex *step_index = logs->step_index;
    const IndexedJob *facts = indexed_job(step_index, job);
    const Unmatched *batch = store_find_unmatched(logs, facts->id, STEP_BATCH);
    int64_t over = batch && batch->done >= facts->start ? batch->done : 0;
    for (uint32_t i = facts->first_step; !over && i < step_index_steps_end(step_index, job); i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        const NodeSet *set = indexed_nodes(step_index, step);
        if (step->id != STEP_BATCH && step->id != STEP_EXTERN)
            continue;
        /* A resize ends the extern step on the nodes that the job gives up, so all must agree. */
        for (uint32_t rank = 0; rank < set->count && (over || !rank); rank++) {
            const LoggedStep *logged = store_find_logged(logs, set->nodes[rank], i);
            over = logged && logged->done ? MAX(over, logged->done) : 0;
        }
    }
    return over == TIME_UNDATED ? facts->start : over >= facts->start ? over : 0;
}

static void mark_unfinished(const Logs *logs, const NodeLog *node, bool *suspect)
{
    for (const LoggedStep *logged = node->steps; logged < node->steps + node->step_count;
         logged++) {
        const IndexedStep *step =
            logged->done ? NULL : indexed_step(logs->step_index, logged->step);
        if (step && logged->launch && step->end && step->id != STEP_EXTERN &&
            !(step->flags & ROW_COMPLETE))
            suspect[step->job] = true;
    }
}

/* Where a listing has no nodes for a step, its lines are among the strays. */
static void mark_unfinished_unmatched_steps(const Logs *logs, bool *suspect)
{
    const StepIndex *step_index = logs->step_index;
    for (uint32_t i = 0; logs->unmatched_steps->len && i < step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        const Unmatched *unmatched =
            step->nodes
                ? NULL
                : store_find_unmatched(logs, indexed_job(step_index, step->job)->id, step->id);
        for (guint rank = 0; unmatched && rank < unmatched->on_nodes->len; rank++)
            suspect[step->job] |= !g_array_index(unmatched->on_nodes, StepOnNode, rank).done;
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
static void mark_killed(const Logs *logs, uint32_t index, bool *suspect)
{
    const NodeLog *node = &logs->nodes[index];
    const char *name = logs->step_index->node_names->pdata[index];
    if (!has_telling_note(g_hash_table_lookup(logs->node_notes, name), 1U << NOTE_OOM))
        return;
    for (const LoggedStep *logged = node->steps; logged < node->steps + node->step_count;
         logged++) {
        const IndexedStep *step = indexed_step(logs->step_index, logged->step);
        suspect[step->job] |= (step->flags & ROW_KILLED) != 0;
    }
}

void logs_mark_suspects(const Logs *logs, bool *suspect)
{
    const unsigned telling = 1U << NOTE_RANK_TIMEOUT | 1U << NOTE_UNKILLABLE | 1U << NOTE_OOM |
                             1U << NOTE_KILLED | 1U << NOTE_THREAD_LIMIT;
    for (uint32_t i = 0; i < logs->node_count; i++) {
        mark_unfinished(logs, &logs->nodes[i], suspect);
        mark_killed(logs, i, suspect);
    }
    mark_unfinished_unmatched_steps(logs, suspect);
    for (uint32_t i = 0; logs->audit->logs_read && i < logs->step_index->jobs->len; i++) {
        const IndexedJob *job = indexed_job(logs->step_index, i);
        suspect[i] |= (!job->end && logs_job_over(logs, i)) ||
                      has_telling_note(
                          g_hash_table_lookup(logs->job_notes, GUINT_TO_POINTER(job->id)), telling);
    }
}
