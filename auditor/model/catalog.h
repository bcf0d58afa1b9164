/* The findings and causes: their names, what they mean and what to do about them. */
#pragma once
#include "util/slice.h"

typedef enum {
    ZERO_RSS,
    ZERO_ENERGY,
    ZERO_DISK,
    ENDS_AFTER_JOB,
    NEVER_ENDED,
    PARTIAL_USAGE,
    MISSING_STEP,
    RUNAWAY_JOB,
    ZERO_CPU,
    LOW_ENERGY,
    IMPOSSIBLE_VALUE,
    BAD_TIMES,
    UNRECORDED_OOM,
    HIT_THREAD_LIMIT,
    FINDING_COUNT,
} Finding;

typedef uint16_t Findings;
#define BIT(finding) ((Findings)(1U << (finding)))

/* The figures that a finding spoils. */
typedef enum {
    METRIC_MEMORY,
    METRIC_ENERGY,
    METRIC_DISK,
    METRIC_CPU,
    METRIC_COUNT
} Metric;

typedef struct {
    const char *name;
    const char *meaning;  /* completes "The step ..." */
    const char *headline; /* a few words for the summary */
    unsigned spoils;      /* a bit for each Metric */
    const char *advice;   /* for when the cause is unknown */
} FindingInfo;

typedef enum {
    CAUSE_NONE,
    /* Expected. These come first so that they fit in four bits. */
    SHORT_STEP,
    EXTERN_STEP,
    NOT_GATHERED,
    SAMPLING_DISABLED,
    NORMAL_SHUTDOWN,
    SUSPENDED,
    RESIZED,
    NEVER_RAN,
    /* Faults. */
    STEPD_DIED,
    SLOW_COMPLETION,
    NODE_FAILURE,
    UNKILLABLE_STEP,
    LAUNCH_FAILURE,
    CLOCK_SKEW,
    OOM_KILL,
    THREAD_LIMIT,
    SLURMD_FATAL,
    RECORD_LOST,
    ENERGY_SENSOR,
    GATHERER_FAULT,
    CAUSE_UNKNOWN,
    CAUSE_COUNT,
} Cause;

typedef struct {
    const char *name;
    const char *meaning;
    const char *action; /* a few words for the summary */
    const char *advice;
} CauseInfo;

extern const FindingInfo finding_info[FINDING_COUNT];
extern const CauseInfo cause_info[CAUSE_COUNT];

/* The names, separated by spaces. */
char *findings_text(Findings findings);
/* The one that says most about a step that has these. */
Finding findings_chief(Findings findings);
/* FINDING_COUNT or CAUSE_COUNT for a name that is not one. Both ignore case. */
Finding finding_of_name(Slice name);
Cause cause_of_name(Slice name);

typedef enum {
    SEVERITY_NONE,
    SEVERITY_INFO,
    SEVERITY_WARNING,
    SEVERITY_ERROR
} Severity;
const char *severity_name(Severity severity);

typedef enum {
    LOG_NOT_CHECKED,
    LOG_INCOMPLETE,
    LOG_CLEAN,
    LOG_CONFIRMED
} LogCheck;
const char *log_check_name(LogCheck check);
