/* Which columns to ask one cluster's tables for, and how they become a Job and a Step. */
#pragma once
#include "db/connection.h"
#include "model/job.h"

/* Each level adds columns to the one before. The survey leaves out what can only excuse a step or
 * describe it, because every suspect is fetched again in full. */
typedef enum {
    LEVEL_SURVEY,
    LEVEL_LABELS,
    LEVEL_FULL,
    LEVEL_COUNT
} Level;

typedef struct {
    char *columns; /* for SELECT; the first is the job's key */
    GPtrArray *readers;
} Projection;

typedef struct {
    char *jobs, *steps;  /* quoted table names */
    const char *release; /* the oldest that has these columns */
    GPtrArray *parent_columns;
    Projection job[LEVEL_COUNT], step[LEVEL_COUNT];
} Schema;

Schema *schema_detect(Connection *connection, const char *cluster, GError **error);
/* Both keep the texts of the row in strings. */
Job schema_read_job(const Projection *projection, const Cell *cells, GStringChunk *strings);
void schema_read_step(const Projection *projection, const Cell *cells, GStringChunk *strings,
                      Step *step);
void schema_free(Schema *schema); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_free)
