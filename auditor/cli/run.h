/* One audit: the stages, and what they hand on to each other. */
#pragma once
#include "cli/plan.h"
#include "rules/profile.h"
#include "verdict/cost.h"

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
    Ledger *ledger;
    GPtrArray *profiles; /* for each cluster */
    GPtrArray *clusters; /* their names, as the audit keeps them */
    GArray *job_ids;     /* with --jobs: the raw ids */
    Evidence *evidence;
    CostBook costs;
} Run;

/* run must be zeroed, and needs run_clear even when this fails. */
bool run_audit(Run *run, const Plan *plan, RowsWanted wanted, GError **error);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The stages, in order. */
/* Screens every job into the ledger, learns from them and from the past, and weighs each step. */
bool survey(Run *run, GError **error);
/* Fetches the suspects again in full, and adds their verdicts to the audit. */
bool review(Run *run, GError **error);

/* Shared by the stages. */
Profile *run_profile(Run *run, uint32_t cluster);
JobRole run_role(const Run *run, const Job *job);
