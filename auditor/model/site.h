/* What the rules must know of a cluster's configuration, and the period being audited. */
#pragma once
#include "model/job.h"

typedef enum {
    PLUGIN_UNSTATED,
    PLUGIN_OFF,
    PLUGIN_ON
} Plugin;

typedef struct {
    int64_t sample_s; /* never 0: see sampling_off */
    bool sample_stated;
    bool sampling_off;
    int64_t late_grace_s; /* how long after its job a step may end */
    int64_t overtime_s;   /* how long past its limit a job may be open */
    int64_t max_watts;    /* of one node */
    Plugin gather, energy;
    bool steps_unstored;
    int64_t max_step_records; /* 0 for no limit */
    Fields fields;
} Site;

/* The most that one node, or a set of them, could give. 0 where it is not known. */
typedef struct {
    uint64_t cpus;
    uint64_t memory; /* bytes, of the largest node */
} Capacity;

typedef struct {
    int64_t since, until; /* jobs that ended in [since, until) */
    int64_t settled;      /* jobs that ended later than this are deferred */
} Window;

#define NO_LIMIT ((int64_t)UINT32_MAX)

enum {
    CLEAN_UP_S = 10
}; /* from SIGKILL, which ends KillWait, to the step's report */

/* The shortest step that is sure to have been sampled. */
static inline int64_t site_long_step(const Site *site)
{
    return 2 * site->sample_s;
}
