/* The state file: a few tables of what earlier runs saw, locked, versioned and bounded. */
#pragma once
#include "util/slice.h"

typedef enum { TABLE_SERIES, TABLE_STEPS, TABLE_INCIDENTS, TABLE_NODES, TABLE_COUNT } Table;

enum {
    STATE_MAX_ENTRIES = 1000000, /* in one table */
    STATE_MAX_BYTES = 256 << 20
};

/* No member is negative. */
typedef struct {
    int64_t seen; /* by which it expires */
    union {
        int64_t values[3];
        struct {
            int64_t began, reached, succeeded;
        } series;
        struct {
            int64_t severity, findings;
        } step;
        struct {
            int64_t first, last;
        } incident;
        struct {
            int64_t signs;
        } node;
    };
} StateEntry;

typedef struct state_file StateFile;

/* Takes the lock and reads path. A file that is not there is empty; a damaged one is an error. */
StateFile *state_open(const char *path, GError **error);
/* All zero for a key that the table lacks. */
StateEntry state_get(const StateFile *state, Table table, const char *key);
void state_put(StateFile *state, Table table, const char *key, StateEntry entry);
/* Forgets what was last seen before horizon, and then the oldest of what is past most. */
void state_expire(StateFile *state, Table table, int64_t horizon, size_t most);
/* Replaces the file whole. */
bool state_save(const StateFile *state, GError **error);
void state_free(StateFile *state); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateFile, state_free)
