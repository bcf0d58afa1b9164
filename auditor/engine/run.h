/* One audit: the stages, and what they hand on to each other. */
#pragma once
#include "books/cost.h"
#include "cli/plan.h"
#include "rules/baseline.h"

typedef enum {
    ROWS_OF_FAULTS,
    ROWS_OF_FINDINGS,
    ROWS_OF_ALL_STEPS
} RowsWanted;

typedef struct {
    const Plan *plan;
    RowsWanted wanted;
    Audit *audit;
    Source *source;
    StepIndex *step_index;
    GPtrArray *baselines; /* for each cluster */
    GPtrArray *clusters;  /* their names, as the audit keeps them */
    GArray *job_ids;      /* with --jobs: the raw ids */
    Logs *logs;
    CostBook costs;
} Run;

/* run must be zeroed, and needs run_clear even when this fails. */
bool run_audit(Run *run, const Plan *plan, RowsWanted wanted, GError **error);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The stages, in order. */
/* Screens every job into the step index, learns from them and from the past, and weighs each step.
 */
bool survey(Run *run, GError **error);
/* Fetches the suspects again in full, and adds their verdicts to the audit. */
bool review(Run *run, GError **error);

/* Shared by the stages. */
Baseline *run_baseline(Run *run, uint32_t cluster);
JobRole run_role(const Run *run, const Job *job);
