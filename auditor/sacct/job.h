/* Puts a job together from its line and those of its steps. */
#pragma once
#include "sacct/builder.h"

/* cluster is the name for rows that have none. */
void builder_init(JobBuilder *builder, ListedRows *rows, GPtrArray *clusters, const char *cluster);
void builder_clear(JobBuilder *builder);

/* These take the current row, and leave it current. */
/* Begins a job, with the row as its line or, if it is a step's, as its first step. */
bool builder_begin(JobBuilder *builder, GError **error);
/* Whether the row, coming next in the listing, is a step of the job. */
bool builder_owns(const JobBuilder *builder);
void builder_add_step(JobBuilder *builder);

/* Completes assembly->job, which lasts until the next one begins. */
bool builder_finish(JobBuilder *builder, GError **error);
/* The same for jobs that were listed alike. */
uint64_t builder_fingerprint(const JobBuilder *builder);
