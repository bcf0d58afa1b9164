/* Listings made with `sacct -T`. slurmdbd then moves earlier starts to the window's start, and
 * later or missing ends to its end, but leaves state and usage as they are. Nothing names the
 * window, so its edges are looked for at the first start and the last end. */
#pragma once
#include "model/source.h"
#include "sacct/row.h"

/* The tasks of an array run in step and share their faults, so they count as one job. */
typedef struct {
    uint32_t first; /* 0 for none */
    bool several;
} JobCount;

typedef struct {
    int64_t time;
    JobCount jobs;       /* that start, or end, at that time */
    JobCount too_short;  /* of those, with a step that cannot have been as short as it is listed */
    JobCount unreported; /* of those, with a step that looks as if it were still running */
    bool lacks_steps;    /* one of them has a step outside the window */
    bool unfinished;     /* one of them has that time for its end, and had not ended by then */
} Edge;

typedef struct {
    Fields fields;
    bool starts_listed;
    Edge first, last;
    JobCount emptied; /* without Start: jobs with much usage in a step of no length */
    size_t outside;   /* steps wholly outside the window */

    /* Known once it is settled. */
    int64_t from, to; /* 0 where no time was cut */
    bool lengths_cut; /* with Elapsed alone: any length may have been */
} Truncation;

Truncation truncation_begin(const Bindings *bindings);
/* Whether the step on this row lies wholly outside the window. */
bool truncation_is_outside(const ListedRow *row, const Bindings *bindings);
/* Takes each job once, with the number of its steps that were left out for lying outside. Returns
 * whether its times may prove to be cut, so that it must wait for the last job. */
bool truncation_observe(Truncation *truncation, const Job *job, size_t outside);
/* Decides what was cut, and adds notices about the source. */
void truncation_settle(Truncation *truncation, Source *source);
/* Takes from job whatever would be judged from a cut time. */
void truncation_apply(const Truncation *truncation, Job *job);
