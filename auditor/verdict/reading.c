#include "verdict/reading.h"

static void read_note(Reading *reading, const Note *note, GHashTable *finished)
{
    const Note **first = !note->job                ? reading->of_nodes
                         : note->step == STEP_NONE ? reading->of_job
                                                   : reading->of_step;
    /* Trouble on a node explains nothing about a step that it finished, but for its readings. */
    bool is_harmless = !note->job && note->node && g_hash_table_contains(finished, note->node) &&
                       !(1U << note->kind &
                         (1U << NOTE_ENERGY_FAILED | 1U << NOTE_GATHER_FAILED | 1U << NOTE_OOM));
    /* Of the kernel's kills, the last is the one that can have ended the step. */
    if (!is_harmless && (!first[note->kind] || note->kind == NOTE_OOM))
        first[note->kind] = note;
}

Reading reading_of(const Case *c)
{
    Reading reading = {.nodes = c->testimony->traces->len, .all_covered = c->testimony->all_nodes};
    const GPtrArray *notes = c->testimony->notes;
    g_autoptr(GHashTable) finished = notes->len ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (unsigned rank = 0; rank < reading.nodes; rank++) {
        const Trace *trace = case_trace(c, rank);
        reading.count[trace->fate]++;
        reading.all_covered &= trace->covered;
        if (finished && trace->done && trace->done <= case_end(c) + PEER_WAIT_S)
            g_hash_table_add(finished, (void *)trace->node);
        if (trace->done <= TIME_UNDATED)
            continue;
        reading.last_done = MAX(reading.last_done, trace->done);
        reading.first_done =
            reading.first_done ? MIN(reading.first_done, trace->done) : trace->done;
    }
    reading.all_finished = c->testimony->all_nodes && reading.count[FATE_FINISHED] == reading.nodes;
    for (guint i = 0; i < notes->len; i++)
        read_note(&reading, notes->pdata[i], finished);
    return reading;
}
