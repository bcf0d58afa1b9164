/* A healthy step, job and site. Each macro's arguments replace its defaults. */
#pragma once
#include "model/job.h"
#include "model/thresholds.h"
#include "suite.h"

#pragma GCC diagnostic ignored "-Woverride-init"

enum {
    START = 1699963200, /* 2023-11-14 12:00:00 UTC */
    END = START + 600,
    JOB_START = START - 5,
    RSS = 500000000,
    SIGNAL_KILL = 9,
    EXIT_ONE = 1 << 8,
};

/* srun ran one task on n1 for ten minutes, at 300 W. */
#define STEP(...)                                                                                  \
    {                                                                                              \
        .state = STATE_COMPLETED, .tasks = 1, .nodes = "n1", .start = START, .end = END,           \
        .submit_line = "srun a.out", .usage[0 ... METRIC_COUNT - 1] = ABSENT,                      \
        MEMORY(RSS, RSS, RSS), DISK(80000000), WATTS(300), CPU_S(5), __VA_ARGS__                   \
    }
#define USAGE(metric, amount) .usage[METRIC_##metric] = (amount)
#define MEMORY(most, mean, least)                                                                  \
    .usage[METRIC_MEMORY] = (most), USAGE(MEAN_MEMORY, mean), USAGE(LEAST_MEMORY, least)
#define DISK(bytes) .usage[METRIC_DISK] = (bytes)
#define ENERGY(joules) .usage[METRIC_ENERGY] = (joules)
#define WATTS(total) ENERGY(UINT64_C(600) * (total))
#define CPU_S(seconds) USAGE(CPU, UINT64_C(1000000) * (seconds))
#define SAMPLED_CPU_S(most, mean)                                                                  \
    USAGE(SAMPLED_CPU, UINT64_C(1000000) * (most)), USAGE(MEAN_CPU, UINT64_C(1000000) * (mean))
#define UNSAMPLED MEMORY(ABSENT, ABSENT, ABSENT), DISK(ABSENT)
#define BLANK UNSAMPLED, ENERGY(0), CPU_S(0)
#define OPEN BLANK, .end = 0, .state = STATE_RUNNING
#define LASTING(seconds) .end = (START + (seconds))
#define HOURS(later) .start = (START + (later)*HOUR), .end = (END + (later)*HOUR)
#define BATCH .id = STEP_BATCH, .submit_line = NULL
#define EXTERN .id = STEP_EXTERN, .submit_line = NULL
#define MPIRUN .name = "prted", .start = JOB_START, .submit_line = NULL
#define FREQUENCY(value) .submit_line = "srun --acctg-freq=" value " a.out"
#define KILLED .exit_code = SIGNAL_KILL, .state = STATE_CANCELLED
#define FAILED .exit_code = EXIT_ONE, .state = STATE_FAILED
#define UNREPORTED BLANK, .exit_code = EXIT_NO_REPORT
#define N2 .nodes = "n2"
#define TWO_NODES .nodes = "n[1-2]", .tasks = 2, WATTS(600)
/* Of two tasks, one was counted; or both were, but the row cannot prove it. */
#define HALF_COUNTED TWO_NODES, MEMORY(RSS, RSS / 2, RSS)
#define UNEVEN TWO_NODES, MEMORY(RSS, RSS / 10, 1000)

#define JOB(...)                                                                                   \
    {                                                                                              \
        .id = 7, .state = STATE_COMPLETED, .node_count = 1, .start = JOB_START, .end = END,        \
        .limit_s = HOUR, __VA_ARGS__                                                               \
    }
#define RUNNING .state = STATE_RUNNING, .end = 0, .as_of = END
#define NODE_FAILED .state = STATE_NODE_FAIL, .node_count = 2, .nodes = "n[1-2]"

/* Slurm's defaults. */
#define SITE(...)                                                                                  \
    {                                                                                              \
        .sample_s = 30, .kill_wait_s = 30, .unkillable_s = 60, .overtime_s = 900,                  \
        .max_watts = MAX_WATTS, __VA_ARGS__                                                        \
    }
