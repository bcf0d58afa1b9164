/* A testimony summed up, for the questions that several verdicts ask of it. */
#pragma once
#include "verdict/verdict.h"

enum {
    PEER_WAIT_S = 10, /* nodes that finish normally report well within this of the step's end */
    TREE_WAIT_S = 60, /* how long a node waits for the reports of those below it */
};

typedef struct {
    unsigned nodes, count[FATE_COUNT];
    bool all_finished, all_covered;
    int64_t first_done, last_done; /* 0 when no node is known to have finished */
    /* The first of each kind: about this step, about its job, or about a node that did not finish
     * it normally or the cluster. */
    const Note *of_step[NOTE_KIND_COUNT], *of_job[NOTE_KIND_COUNT], *of_nodes[NOTE_KIND_COUNT];
} Reading;

Reading reading_of(const Case *c);

static inline const Trace *case_trace(const Case *c, unsigned rank)
{
    return &g_array_index(c->testimony->traces, Trace, rank);
}

/* The step's end, or its job's while the row is open. */
static inline int64_t case_end(const Case *c)
{
    return c->step->end ? c->step->end : c->job->end;
}
