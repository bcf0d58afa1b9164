/* Where each job is in a listing, so that it can be read again without being kept. */
#pragma once
#include "util/slice.h"

#define NO_ENTRY UINT32_MAX

/* A job's line with the steps under it, or one loose step that is not under its job's line. */
typedef struct {
    int64_t offset;
    uint64_t identity;
    uint32_t id, parent;
    uint32_t start, end;
    uint32_t line; /* of a loose step: the entry with its job's line */
    uint32_t next; /* the next loose step that is delivered with this entry */
    bool loose : 1;
    bool undated : 1;
    bool resizing : 1;
    bool resized : 1;
    bool held : 1; /* it waits for the end of the first scan, which may add to it or replace it */
    bool on_edge : 1; /* it waits too, as that scan may show that its times were cut */
    bool leads : 1;   /* it is delivered as a job */
} Entry;

typedef struct {
    size_t outdated; /* jobs that are listed again, further on in their life */
    size_t lineless; /* loose steps whose job's line is not there */
} IndexCounts;

/* Settles the held entries, once all are known: which loose steps go with which job, and which
 * lead. */
IndexCounts index_settle(GArray *entries);
