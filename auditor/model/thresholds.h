/* Every number that a verdict depends on, with its source. Those marked "unsourced" are guesses. */
#pragma once
#include "slurm/site.h"
#include "util/wallclock.h"

/* Times. */
enum {
    /* Messages between Slurm's daemons arrive within MessageTimeout, 10 s by default. So a step is
     * launched, reports after SIGKILL, and is closed after its last node's report within that. */
    MESSAGE_S = 10,
    /* Stamps are whole seconds, and two events of one moment are stamped apart. */
    STAMP_S = 2,
    /* slurmctld looks at time limits every 30 s, and its record can wait for slurmdbd. Unsourced.
     */
    LIMIT_CHECK_S = 15 * MINUTE,
    /* A rank waits 60 s for its children, plus 3 s a level; then slurmctld's clean-up closes the
     * step. No energy is read in that time. */
    COMPLETION_WAIT_S = 2 * MINUTE,
    /* From the kernel's kill to the end of the step: srun gives the other tasks 30 s, and KillWait
     * is 30 s by default. */
    KILL_TO_END_S = MINUTE,
    /* Rows of one job id that are further apart are other jobs. Unsourced. */
    SAME_JOB_S = 30 * DAY,
};

/* Sampling. */
enum {
    /* A node's timer can be up to an interval from its next sample when a task starts. */
    SURE_INTERVALS = 2,
    /* The first sample after the launch comes one interval and this much later. Unsourced. */
    FIRST_SAMPLE_LAG_S = 5,
    /* Rows from before 18.08 keep sampled CPU time in whole seconds. */
    SURE_CPU_US = 2000000,
    /* So many steps of a node without a figure show that it has none. Unsourced. */
    HABIT = 3,
    /* To learn the interval from, and the longest that is learned. Unsourced. */
    ENOUGH_SAMPLED = 20,
    MAX_SAMPLE_S = 10 * MINUTE,
    /* With more, one node's share is lost among the differences between tasks. Unsourced. */
    FEW_NODES = 10,
};

/* What hardware can give. */
enum {
    PAGE_BYTES = 4096,    /* the least memory that a process can hold */
    MAX_NODE_CPUS = 1024, /* hardware threads of the largest two-socket nodes, rounded up */
    MAX_NODES = 100000,   /* where a listing does not say; Slurm's own limit is 65,536 */
    MAX_WATTS = 30000,    /* twice what a node with eight of the largest GPUs is rated for */
    MIN_WATTS = 5,        /* less than any running computer draws */
    BROKEN_WATTS = 25,    /* an idle GPU or CPU socket draws more */
    /* A node may draw this much, or this many times its usual draw. Unsourced. */
    AMPLE_WATTS = 5000,
    PEAK_FACTOR = 20,
    /* Steps of a node, and of the cluster, to know a usual draw from. Unsourced. */
    ENOUGH_SAMPLES = 3,
    ENOUGH_DRAWS = 30,
};
#define MAX_NODE_MEMORY (32ULL << 40) /* the largest shared-memory machines */

/* Log lines and rows. */
enum {
    /* MUNGE rejects a node whose clock is off by 5 minutes; sites raise that, seldom past this. */
    CLOCK_SLACK_S = 15 * MINUTE,
    ZONE_SLACK_S = 26 * HOUR,  /* from UTC-12 to UTC+14 */
    ZONE_STEP_S = 15 * MINUTE, /* every zone's offset is a multiple of this */
    SAME_MOMENT_S = 5, /* between a line and the row's time for the same event. Unsourced. */
    CLAIM_S = 3,       /* the same for the node that reported last. Unsourced. */
    MIN_SKEW_S = 30,   /* a clock that is off by less does no harm. Unsourced. */
    LATE_DONE_S = DAY, /* a node can finish long after its step was closed. Unsourced. */
    /* The next run of a requeued job waits for its credential to expire, 2 minutes by default. */
    EARLY_NOTE_S = MINUTE,
    LATE_NOTE_S = 2 * MINUTE,
    QUEUE_S = HOUR,              /* a record waits in slurmctld's queue. Unsourced. */
    RECENT_BOOT_S = 20 * MINUTE, /* from a node's boot to slurmd's start. Unsourced. */
};

/* The shortest step that is sure to have been sampled. */
static inline int64_t long_step_s(const Site *site)
{
    return SURE_INTERVALS * site->sample_s;
}

/* A job's end is stamped before SIGTERM is sent, and SIGKILL follows after KillWait. */
static inline int64_t late_grace_s(const Site *site)
{
    return site->kill_wait_s + MESSAGE_S;
}
