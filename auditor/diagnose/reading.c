#include "diagnose/reading.h"

/* Trouble on a node explains nothing about a step that it finished, but for its readings. */
static bool is_harmless(const Note *note, GHashTable *finished)
{
    const unsigned lasting = 1U << NOTE_ENERGY_FAILED | 1U << NOTE_GATHER_FAILED | 1U << NOTE_OOM;
    return !note->job && note->node && !(lasting & 1U << note->kind) &&
           g_hash_table_contains(finished, note->node);
}

static void read_notes(const Case *c, Reading *reading)
{
    g_autoptr(GHashTable) finished = g_hash_table_new(g_str_hash, g_str_equal);
    int64_t end = c->step->end ? c->step->end : c->job->end;
    for (unsigned rank = 0; rank < reading->nodes; rank++) {
        const StepOnNode *on_node = step_on_node(c, rank);
        if (on_node->done && on_node->done <= end + PEER_WAIT_S)
            g_hash_table_add(finished, (void *)on_node->node);
    }
    for (guint i = 0; i < c->log_facts->notes->len; i++) {
        const Note *note = c->log_facts->notes->pdata[i];
        const Note **kept = &(!note->job                ? reading->of_nodes
                              : note->step == STEP_NONE ? reading->of_job
                                                        : reading->of_step)[note->kind];
        /* Of the kernel's kills, the last is the one that can have ended the step. */
        bool is_better = !*kept || (note->kind == NOTE_OOM && note->last > (*kept)->last);
        if (is_better && !is_harmless(note, finished))
            *kept = note;
    }
}

Reading reading_of(const Case *c)
{
    Reading reading = {.nodes = c->log_facts->on_nodes->len,
                       .all_covered = c->log_facts->all_nodes};
    for (unsigned rank = 0; rank < reading.nodes; rank++) {
        const StepOnNode *on_node = step_on_node(c, rank);
        reading.count[on_node->fate]++;
        reading.all_covered &= on_node->covered;
        if (!c->job->undated && on_node->done > TIME_UNDATED)
            reading.last_done = MAX(reading.last_done, on_node->done);
    }
    reading.all_finished = c->log_facts->all_nodes && reading.count[FATE_FINISHED] == reading.nodes;
    reading.missed_the_close = c->step->end && reading.last_done > c->step->end + PEER_WAIT_S;
    if (c->log_facts->notes->len)
        read_notes(c, &reading);
    return reading;
}
