/* A healthy step, job and site for table rows. Each macro's arguments replace its defaults. */
#pragma once
#include "model/step_index.h"
#include "suite.h"

#pragma GCC diagnostic ignored "-Woverride-init"

enum {
    START = 1699963200, /* 2023-11-14 12:00:00 UTC */
    END = START + 600,
    RSS = 500000000,
    SIGNAL_KILL = 9,
    EXIT_ONE = 1 << 8,
};

/* One task on n1 for ten minutes, at 300 W. */
#define STEP(...)                                                                                  \
    {                                                                                              \
        .state = STATE_COMPLETED, .tasks = 1, .nodes = "n1", .start = START, .end = END,           \
        MEMORY(RSS, RSS, RSS), .disk_read = 80000000, .energy = 180000, .cpu_us = 5000000,         \
        .sampled_cpu_ms = ABSENT, __VA_ARGS__                                                      \
    }
#define MEMORY(most, average, least) .max_rss = (most), .ave_rss = (average), .min_rss = (least)
#define UNSAMPLED MEMORY(ABSENT, ABSENT, ABSENT), .disk_read = ABSENT
#define BLANK UNSAMPLED, .energy = 0, .cpu_us = 0
#define OPEN BLANK, .end = 0, .state = STATE_RUNNING
#define TWO_NODES .nodes = "n[1-2]", .tasks = 2, .energy = 360000
/* Of two tasks, one was counted; or both were, but the row cannot prove it. */
#define HALF_COUNTED TWO_NODES, MEMORY(RSS, RSS / 2, RSS)
#define UNEVEN TWO_NODES, MEMORY(RSS, RSS / 2, 1000)

#define JOB(...)                                                                                   \
    {                                                                                              \
        .id = 7, .state = STATE_COMPLETED, .node_count = 1, .start = START, .end = END,            \
        .limit_s = 3600, __VA_ARGS__                                                               \
    }
#define RUNNING .state = STATE_RUNNING, .end = 0, .as_of = END

/* Slurm's defaults, read from the database. */
#define SITE(...)                                                                                  \
    {                                                                                              \
        .sample_s = 30, .late_grace_s = 40, .overtime_s = 900, .max_watts = 30000,                 \
        .fields = FIELD_ALL, __VA_ARGS__                                                           \
    }
#define LISTING_WITHOUT(lacking) .fields = (FIELD_ALL & ~FIELD_RAW_ROWS & ~(lacking))

#define NO_SAMPLE (BIT(ZERO_RSS) | BIT(ZERO_DISK))
#define NO_USAGE (NO_SAMPLE | BIT(ZERO_ENERGY))

static inline void assert_findings(const char *why, Findings found, Findings expected)
{
    g_autofree char *found_text = findings_text(found);
    g_autofree char *expected_text = findings_text(expected);
    ck_assert_msg(found == expected, "%s: '%s', not '%s'", why, found_text, expected_text);
}

static inline void assert_cause(const char *why, Cause found, Cause expected)
{
    ck_assert_msg(found == expected, "%s: '%s', not '%s'", why, cause_info[found].name,
                  cause_info[expected].name);
}
