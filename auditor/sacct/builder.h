/* A job while it is put together from its line and those of its steps. */
#pragma once
#include "sacct/step.h"

/* What had to be made good, for the notices. */
typedef struct {
    size_t guessed_ids, restored_ids, cut_nodes, repeated_steps;
} Repairs;

typedef struct {
    ListedRows *rows;
    GPtrArray *clusters; /* borrowed */
    GHashTable *cluster_numbers;
    WallClock clock;
    bool dated;
    Repairs repairs;
    int64_t latest; /* of all times so far */

    Job job;
    uint64_t identity; /* the same for every line of one id */
    bool has_line;     /* else it is made up from its steps */
    bool ref_cut;
    Slice ref; /* without the mark of a cut */
    size_t capacity;
    int32_t last_number; /* of the numbered steps so far, or -1 */
    bool ordered;        /* no step so far can be there twice */
    size_t outside;      /* steps left out, as they lie outside the window of sacct -T */
    int64_t elapsed_slack;
    Step merged; /* its id is STEP_NONE unless the job's line has a step's usage */
    GStringChunk *texts;
    size_t text_bytes;
} JobBuilder;
