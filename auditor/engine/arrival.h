/* What has not arrived yet is not lost: each cluster's window, and how far its records reach. */
#pragma once
#include "engine/run.h"

/* Finds the newest record of a cluster of the database, and where its window begins. */
bool arrival_begin(Run *run, uint32_t cluster, GError **error);
void arrival_add_job(const Run *run, const Job *job);
/* Takes out the rows whose record may still come, and says where the database is behind. */
void arrival_defer_rows(Run *run);
/* Notes for each node the first audited job that its log does not reach. */
void arrival_find_unlogged(Run *run);
