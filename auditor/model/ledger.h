/* A few facts about every job and step that was read: enough to learn from, to match with the
 * logs and to pick the suspects, whose full rows are then fetched again. */
#pragma once
#include "model/catalog.h"
#include "model/site.h"

typedef enum {
    /* The first four are a bit for each Usage that the row has a value for. */
    ROW_BLANK = 1 << USAGE_COUNT,       /* no counter has a value */
    ROW_COMPLETE = ROW_BLANK << 1,      /* the row shows that every node reported */
    ROW_LOOKS_OPEN = ROW_BLANK << 2,    /* it may be an open step in sacct's disguise */
    ROW_ENERGY_ABSENT = ROW_BLANK << 3, /* "no value", rather than zero */
    ROW_JOB_UNSAMPLED = ROW_BLANK << 4, /* no step of its job, on several nodes, was sampled */
    ROW_FAILED = ROW_BLANK << 5,        /* its exit code is not 0 */
    ROW_KILLED = ROW_BLANK << 6,        /* by SIGKILL */
    ROW_ENERGY_IMPOSSIBLE = ROW_BLANK << 7,
} RowFlag;

typedef struct {
    uint32_t job; /* index in the ledger */
    int32_t id;
    uint32_t start, end;
    uint32_t nodes;    /* index of a NodeSet */
    uint16_t watts;    /* per node, at most UINT16_MAX */
    Findings findings; /* to the letter */
    Findings faults;   /* those that nothing excuses */
    uint16_t flags : 12;
    uint16_t excuse : 4; /* the Cause of the first excused finding */
} StepFacts;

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
} JobFacts;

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
} Ledger;

#define NO_NODE UINT32_MAX

Ledger *ledger_new(GHashTable *capacities);
/* The index of the NodeSet for a host list. One that cannot be read gives the empty set. */
uint32_t ledger_intern_nodes(Ledger *ledger, const char *list);
/* The node's index, or NO_NODE. */
uint32_t ledger_find_node(const Ledger *ledger, const char *name);
/* Adds job with no steps; those appended to ledger->steps next are its own. */
uint32_t ledger_add_job(Ledger *ledger, const Job *job, JobRole role);
/* The index after the last step of that job. */
uint32_t ledger_steps_end(const Ledger *ledger, uint32_t job);
void ledger_free(Ledger *ledger); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

static inline JobFacts *ledger_job(const Ledger *ledger, uint32_t index)
{
    return &g_array_index(ledger->jobs, JobFacts, index);
}

static inline StepFacts *ledger_step(const Ledger *ledger, uint32_t index)
{
    return &g_array_index(ledger->steps, StepFacts, index);
}

static inline const NodeSet *ledger_nodes(const Ledger *ledger, const StepFacts *step)
{
    return ledger->sets->pdata[step->nodes];
}

static inline bool row_has(const StepFacts *step, Usage usage)
{
    return step->flags & (1U << usage);
}

/* Turns those of these findings that are faults into expected ones. */
static inline void row_excuse(StepFacts *step, Findings findings, Cause cause)
{
    if ((step->faults & findings) && !step->excuse)
        step->excuse = cause & 0xf;
    step->faults &= (Findings)~findings;
}

static inline void row_accuse(StepFacts *step, Findings findings)
{
    step->findings |= findings;
    step->faults |= findings;
}
