#include "model/log_facts.h"

#include "model/thresholds.h"

/* Trouble on a node explains nothing about a step that it finished, but for its readings. */
static bool is_harmless(const Note *note, GHashTable *finished)
{
    const unsigned lasting = BIT(NOTE_ENERGY_FAILED) | BIT(NOTE_GATHER_FAILED) | BIT(NOTE_OOM);
    return !note->job && note->node && !(lasting & BIT(note->kind)) &&
           g_hash_table_contains(finished, note->node);
}

static void pick_notes(LogFacts *facts, int64_t end)
{
    g_autoptr(GHashTable) finished = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned rank = 0; rank < facts->nodes; rank++) {
        const StepOnNode *on_node = step_on_node(facts, rank);
        if (on_node->done && on_node->done <= end + MESSAGE_S)
            g_hash_table_add(finished, (void *)on_node->node);
    }
    for (guint i = 0; i < facts->notes->len; i++) {
        const Note *note = facts->notes->pdata[i];
        Subject subject = !note->job                ? ABOUT_NODES
                          : note->step == STEP_NONE ? ABOUT_JOB
                                                    : ABOUT_STEP;
        const Note **kept = &facts->first[subject][note->kind];
        /* Of the kernel's kills, the last is the one that can have ended the step. */
        bool is_better = !*kept || (note->kind == NOTE_OOM && note->last > (*kept)->last);
        if (is_better && !is_harmless(note, finished))
            *kept = note;
    }
}

void log_facts_sum_up(LogFacts *facts, const Job *job, const Step *step)
{
    facts->nodes = facts->on_nodes->len;
    facts->all_covered = facts->all_nodes;
    for (unsigned rank = 0; rank < facts->nodes; rank++) {
        const StepOnNode *on_node = step_on_node(facts, rank);
        facts->count[on_node->fate]++;
        facts->all_covered &= on_node->covered;
        if (!job->undated && on_node->done > TIME_UNDATED)
            facts->last_done = MAX(facts->last_done, on_node->done);
        /* An end that is logged late may be the node's clock, which made the launch late too. */
        int64_t launch = on_node->launch - (step->end ? MAX(on_node->done - step->end, 0) : 0);
        if (!job->undated && on_node->launch > TIME_UNDATED)
            facts->first_launch = facts->first_launch ? MIN(facts->first_launch, launch) : launch;
    }
    facts->all_finished = facts->all_nodes && facts->count[FATE_FINISHED] == facts->nodes;
    facts->missed_the_close = step->end && facts->last_done > step->end + MESSAGE_S;
    if (facts->notes->len)
        pick_notes(facts, step->end ? step->end : job->end);
}

const Note *log_facts_nearest(const LogFacts *facts, NoteKind kind)
{
    const Note *own = facts->first[ABOUT_STEP][kind];
    return own ? own : facts->first[ABOUT_NODES][kind];
}

bool log_facts_lossless_has(const LogFacts *facts, Fate fate)
{
    for (unsigned rank = 0; rank < facts->nodes; rank++) {
        if (step_on_node(facts, rank)->fate == fate && step_on_node(facts, rank)->lossless)
            return true;
    }
    return false;
}

void log_facts_clear(LogFacts *facts)
{
    g_clear_pointer(&facts->on_nodes, g_array_unref);
    g_clear_pointer(&facts->notes, g_ptr_array_unref);
}
