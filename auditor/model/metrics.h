/* The figures that a step can have. Sources, rules and reports all go by this table. */
#pragma once
#include "slurm/tres.h"

/* The step table's tres_usage_* column, or sacct's TRESUsage*, that holds a figure. */
typedef enum { OWN_COLUMN, IN_MAX, IN_AVE, IN_MIN, OUT_MAX } TresList;

typedef enum { BYTES, JOULES, MICROSECONDS } Unit;

typedef enum {
    DETAIL, /* it adds to another figure */
    MAIN,   /* a step that has it was measured, and each node is known to have it or not */
    RATED   /* a main one for which reports give the share that can be trusted */
} MetricRole;

/* Id, name, words for people, role and unit; then its list, its name in tres_table, and its id
 * where Slurm fixes that. */
#define METRICS(X)                                                                                 \
    X(MEMORY, "memory", "memory", RATED, BYTES, IN_MAX, "mem", 2)                                  \
    X(ENERGY, "energy", "energy", RATED, JOULES, OWN_COLUMN, "energy", 3)                          \
    X(DISK, "disk", "disk use", RATED, BYTES, IN_MAX, "fs/disk", 6)                                \
    X(CPU, "cpu", "CPU time", MAIN, MICROSECONDS, OWN_COLUMN, "cpu",                               \
      1) /* from the kernel's exit records */                                                      \
    X(MEAN_MEMORY, "mean_memory", "average memory", DETAIL, BYTES, IN_AVE, "mem",                  \
      2) /* over the planned tasks */                                                              \
    X(LEAST_MEMORY, "least_memory", "least memory", DETAIL, BYTES, IN_MIN, "mem", 2)               \
    X(DISK_WRITE, "disk_write", "disk writes", DETAIL, BYTES, OUT_MAX, "fs/disk", 6)               \
    X(SAMPLED_CPU, "sampled_cpu", "sampled CPU time", DETAIL, MICROSECONDS, IN_MAX, "cpu", 1)

#define METRIC_ID(id, ...) METRIC_##id,
typedef enum { METRICS(METRIC_ID) METRIC_COUNT } Metric;

#define METRIC_ROW(id, ...) {__VA_ARGS__},
static const struct {
    const char *name, *words;
    MetricRole role;
    Unit unit;
    TresList list;
    const char *tres;
    uint32_t fixed_id;
} metric_info[] = {METRICS(METRIC_ROW)};

typedef uint16_t Metrics; /* a bit for each */
G_STATIC_ASSERT(METRIC_COUNT <= 16);
#define EVERY_METRIC ((Metrics)((1U << METRIC_COUNT) - 1))
