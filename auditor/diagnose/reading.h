/* A testimony summed up, for the questions that several verdicts ask of it. */
#pragma once
#include "diagnose/verdict.h"

enum {
    PEER_WAIT_S = 10, /* nodes that finish normally report well within this of the step's end */
};

typedef struct {
    unsigned nodes, count[FATE_COUNT];
    bool all_finished, all_covered;
    int64_t last_done;     /* 0 when no node is known to have finished at a time that the row can be
                              compared with */
    bool missed_the_close; /* a node finished well after the row was closed */
    /* The first of each kind: about this step, about its job, or about a node that did not finish
     * it normally or the cluster. */
    const Note *of_step[NOTE_KIND_COUNT], *of_job[NOTE_KIND_COUNT], *of_nodes[NOTE_KIND_COUNT];
} Reading;

Reading reading_of(const Case *c);

static inline const StepOnNode *step_on_node(const Case *c, unsigned rank)
{
    return &g_array_index(c->log_facts->on_nodes, StepOnNode, rank);
}
