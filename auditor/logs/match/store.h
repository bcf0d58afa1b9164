/* The inside of Logs, shared by the files of this folder. */
#pragma once
#include "logs/match/logs.h"
#include "logs/read/files.h"
#include "util/wallclock.h"

#include <pthread.h>

enum {
    CLOCK_SLACK_S = 15 * MINUTE, /* between a row's time and a line's, in the same zone */
    ZONE_SLACK_S = 26 * HOUR,    /* the same in any two zones */
};

/* One step of the step index on one node. Times are 0 when not seen. */
typedef struct {
    uint32_t step, launch, done;
} LoggedStep;

typedef struct {
    LoggedStep *steps; /* in the step index's order */
    uint32_t step_count;
    uint32_t cluster;
    bool audited;        /* it ran a step of an audited job */
    int64_t from;        /* the start of the first such step */
    int64_t last_launch; /* and of the last */
    int64_t zone_offset;
    int64_t first, last; /* of its log; 0 without one */
    bool damaged;        /* part of its log could not be read */
    bool shows_stepd;    /* its log is of a kind that slurmstepd's lines reach */
    GArray *gaps; /* of uint32_t, sorted: when its log lacks a line that must have been written */
    GArray *unclaimed; /* of uint32_t: `done with` lines that name no step and fit none */
    const char *file;
    const Note *started; /* slurmd's last start */
    int64_t skew, skew_first, skew_last;
} NodeLog;

struct logs {
    LogRequest request;
    Audit *audit;
    LogFiles *files;
    GPtrArray *groups; /* those of files that are read */
    const StepIndex *step_index;
    int64_t from, to; /* the period that is read */
    NodeLog *nodes;   /* by the step index's index */
    uint32_t node_count;
    uint8_t *audited_ids; /* a bit for each audited job id, shared by ids that are far apart */

    pthread_mutex_t lock;   /* for nodes, audit and all below */
    GArray *jobs_by_id;     /* of id << 32 | index, sorted; made when first needed */
    GHashTable *job_notes;  /* job id -> its notes, by step and time */
    GHashTable *node_notes; /* node name, or "" for the cluster -> the notes that name no job */
    GPtrArray *notes;       /* owns them all */
    GPtrArray *unmatched_steps;
    GPtrArray *strange_files, *unplaced; /* names of logs that could not be used */
    GArray *timeline;
};

static inline uint64_t step_key(uint32_t job, int32_t step)
{
    return (uint64_t)job << 32 | (uint32_t)step;
}

/* Lists each node's steps, and works out the period to read. */
void store_index(Logs *logs);
/* May also be true of other ids. */
bool store_is_audited(const Logs *logs, uint32_t job_id);
/* The step index's step of that id that ran nearest to time, or NULL. Takes the lock. */
const IndexedStep *store_find_step(Logs *logs, uint32_t job_id, int32_t step, int64_t time);
/* When a step's nodes should have finished it; NO_LIMIT while it runs. */
int64_t store_step_end(const StepIndex *step_index, const IndexedStep *step);
/* NULL for a node that the step did not run on. */
const LoggedStep *store_find_logged(const Logs *logs, uint32_t node, uint32_t step);
const Unmatched *store_find_unmatched(const Logs *logs, uint32_t job, int32_t step);
