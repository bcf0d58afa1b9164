/* A few facts about every job and step that was read: enough to learn from, to match with the
 * logs and to pick the suspects, whose full rows are then fetched again. */
#pragma once
#include "model/catalog.h"
#include "model/site.h"

typedef enum {
    /* The first four are a bit for each Metric that the row has a value for. */
    ROW_BLANK = 1 << METRIC_COUNT,      /* no counter has a value */
    ROW_COMPLETE = ROW_BLANK << 1,      /* the row shows that every node reported */
    ROW_LOOKS_OPEN = ROW_BLANK << 2,    /* it may be an open step in sacct's disguise */
    ROW_ENERGY_ABSENT = ROW_BLANK << 3, /* "no value", rather than zero */
    ROW_JOB_UNSAMPLED = ROW_BLANK << 4, /* no step of its job, on several nodes, was sampled */
    ROW_FAILED = ROW_BLANK << 5,        /* its exit code is not 0 */
    ROW_KILLED = ROW_BLANK << 6,        /* by SIGKILL */
    ROW_ENERGY_IMPOSSIBLE = ROW_BLANK << 7,
} RowFlag;

typedef struct {
    uint32_t job; /* index in the step index */
    int32_t id;
    uint32_t start, end;
    uint32_t nodes;    /* index of a NodeSet */
    uint16_t watts;    /* per node, at most UINT16_MAX */
    Findings findings; /* to the letter */
    Findings faults;   /* those that nothing excuses */
    uint16_t flags : 12;
    uint16_t excuse : 4; /* the Cause of the first excused finding */
} IndexedStep;

typedef enum {
    JOB_CONTEXT,  /* read only to learn from */
    JOB_DEFERRED, /* ended too recently to judge */
    JOB_AUDITED,
} JobRole;

typedef struct {
    uint64_t key;
    uint32_t id; /* 0 where the raw id is not known */
    uint32_t start, end;
    uint32_t first_step; /* its steps run to the next job's first */
    uint32_t fetch_id;   /* what the source finds it by */
    uint16_t cluster;
    uint8_t role;
    bool undated : 1;
    bool overdue : 1; /* open long after its time limit */
} IndexedJob;

typedef struct {
    Capacity capacity;
    uint32_t count; /* 0 where the nodes are not known */
    uint32_t nodes[];
} NodeSet;

typedef struct {
    GArray *jobs, *steps;
    GPtrArray *node_names;
    GPtrArray *sets;
    GHashTable *node_by_name, *set_by_list;
    GHashTable *capacities; /* borrowed: node name -> Capacity; may be NULL */
    const char *last_list;  /* the steps of a job mostly share their nodes */
    uint32_t last_set;
} StepIndex;

#define NO_NODE UINT32_MAX

StepIndex *step_index_new(GHashTable *capacities);
/* The index of the NodeSet for a host list. One that cannot be read gives the empty set. */
uint32_t step_index_intern_nodes(StepIndex *step_index, const char *list);
/* The node's index, or NO_NODE. */
uint32_t step_index_find_node(const StepIndex *step_index, const char *name);
/* Adds job with no steps; those appended to step index->steps next are its own. */
uint32_t step_index_add_job(StepIndex *step_index, const Job *job, JobRole role);
/* The index after the last step of that job. */
uint32_t step_index_steps_end(const StepIndex *step_index, uint32_t job);
void step_index_free(StepIndex *step_index); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepIndex, step_index_free)

static inline IndexedJob *indexed_job(const StepIndex *step_index, uint32_t index)
{
    return &g_array_index(step_index->jobs, IndexedJob, index);
}

static inline IndexedStep *indexed_step(const StepIndex *step_index, uint32_t index)
{
    return &g_array_index(step_index->steps, IndexedStep, index);
}

static inline const NodeSet *indexed_nodes(const StepIndex *step_index, const IndexedStep *step)
{
    return step_index->sets->pdata[step->nodes];
}

static inline bool row_has(const IndexedStep *step, Metric usage)
{
    return step->flags & (1U << usage);
}

/* Turns those of these findings that are faults into expected ones. */
static inline void row_excuse(IndexedStep *step, Findings findings, Cause cause)
{
    if ((step->faults & findings) && !step->excuse)
        step->excuse = cause & 0xf;
    step->faults &= (Findings)~findings;
}

static inline void row_accuse(IndexedStep *step, Findings findings)
{
    step->findings |= findings;
    step->faults |= findings;
}
