/* Steps that ran, by the logs, and have no row. */
#pragma once
#include "engine/run.h"

typedef struct missing Missing;

Missing *missing_new(Run *run);
/* Appends the job ids whose rows must be looked at, in every cluster. */
void missing_add_ids(const Missing *missing, GArray *ids);
/* Takes note of one such row. */
void missing_check_job(Missing *missing, const Job *job);
/* Adds to the audit the steps for which no row turned up. */
bool missing_report(Missing *missing, GError **error);
void missing_free(Missing *missing); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Missing, missing_free)
