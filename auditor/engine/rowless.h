/* Steps that ran, by the logs, and may have no row. */
#pragma once
#include "engine/run.h"

/* A new set of names: the nodes of the audited jobs that have no step, or that --jobs names. */
GHashTable *rowless_job_nodes(Run *run, GError **error);
/* The candidates. Appends to ids the jobs whose rows must be looked at, in every cluster. */
GArray *rowless_find(const Run *run, GArray *ids);
/* Takes note of one such row. */
void rowless_check_job(Run *run, GArray *candidates, const Job *job);
/* Adds to the audit the steps for which no row turned up. */
bool rowless_report(Run *run, GArray *candidates, GError **error);
