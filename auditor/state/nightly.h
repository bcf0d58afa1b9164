/* What makes a run one of a series: the state file and the acknowledged findings. */
#pragma once
#include "model/audit.h"

typedef struct nightly Nightly;

/* Either path may be NULL. Holds the state's lock until nightly_free. */
Nightly *nightly_open(const char *state_path, const char *ignore_path, int64_t now, GError **error);
/* Names the run's selection, in any fixed spelling, so that runs with the same one resume each
 * other. A narrowed run that does not name it leaves every resume time alone. */
void nightly_select(Nightly *nightly, const char *selection);
/* Where a run without --since begins; 0 when no earlier run is on record. */
int64_t nightly_resume_time(const Nightly *nightly);
/* Takes out what was reported before or is acknowledged, and adds what vanished since. */
void nightly_filter(Nightly *nightly, Audit *audit);
/* Advances the state. Call it once the reports are safely written. */
bool nightly_commit(Nightly *nightly, const Audit *audit, GError **error);
void nightly_free(Nightly *nightly); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nightly, nightly_free)
