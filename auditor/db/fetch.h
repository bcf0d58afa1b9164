/* Fetches a batch of jobs and their steps by primary key. Two range scans that are merged here
 * take the server half as long as a join. */
#pragma once
#include "db/schema.h"
#include "model/source.h"

#include <pthread.h>

typedef struct {
    const Schema *schema;
    Level level;
    uint32_t cluster;
    int64_t as_of;
    JobSink *sink;
    void *context;
    pthread_mutex_t lock; /* held around calls of sink */
} Fetch;

/* keys are sorted and distinct. */
bool fetch_jobs(Fetch *fetch, Connection *connection, const uint64_t *keys, size_t count,
                GError **error);
/* Its two statements, for jobs that meet a condition on their key. */
char *fetch_jobs_sql(const Schema *schema, Level level, const char *condition);
char *fetch_steps_sql(const Schema *schema, Level level, const char *condition);
