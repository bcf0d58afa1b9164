/* One step as the row rules see it, and the questions that they ask of it. */
#pragma once
#include "model/step_index.h"

enum {
    LAUNCH_S = 10 /* a step that fails sooner than this may have run nothing */
};

typedef struct {
    const Job *job;
    const Step *step;
    const Site *site;
    const NodeSet *nodes;
    uint32_t node_count; /* 0 when not known */
    int64_t elapsed;     /* not counting time suspended */
    bool blank;          /* no counter has a value */
    bool flushed;        /* slurmctld's cold start closed the job */
    bool overdue;        /* the job is open long after its time limit */
} Subject;

/* Each excuse_ function is for a step that has the finding, and gives CAUSE_NONE for a fault. */

/* zeros.c: figures that are missing. */
bool has_zero_rss(const Subject *s);
bool has_zero_energy(const Subject *s);
bool has_zero_disk(const Subject *s);
bool has_zero_cpu(const Subject *s);
Cause excuse_zero_rss(const Subject *s);
Cause excuse_zero_energy(const Subject *s);
Cause excuse_zero_disk(const Subject *s);
/* Why the step may never have been sampled. */
Cause excuse_unsampled(const Subject *s);

/* times.c: starts and ends. */
bool ends_after_job(const Subject *s);
bool never_ended(const Subject *s);
bool is_in_runaway_job(const Subject *s);
bool has_bad_times(const Subject *s);
Cause excuse_late_end(const Subject *s);
Cause excuse_never_ended(const Subject *s);
Cause excuse_bad_times(const Subject *s);
bool job_was_flushed(const Job *job, const Site *site);

/* figures.c: figures that are there, but wrong. */
bool has_partial_usage(const Subject *s);
bool has_impossible_value(const Subject *s);
bool has_impossible_energy(const Subject *s);
Cause excuse_partial_usage(const Subject *s);
/* Whether the row proves that no node's report is missing from it. */
bool every_node_reported(const Subject *s);
