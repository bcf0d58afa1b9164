/* The state file: named tables of what earlier runs saw, locked, versioned and bounded. A table
 * begins with its first entry. docs/nightly.md has the format. */
#pragma once
#include "state/entry.h"

enum {
    STATE_MAX_ENTRIES = 1000000, /* in one table */
    STATE_MAX_BYTES = 512 << 20
};

typedef struct state_file StateFile;
/* The time before which an entry is too old to keep. */
typedef int64_t Horizon(const void *context, const char *key);

/* Takes the lock and reads path. A file that is not there is empty; a damaged one is an error. */
StateFile *state_open(const char *path, GError **error);
/* An object of entries, by key. */
json_t *state_table(StateFile *state, const char *table);
/* NULL for a key that the table lacks. */
json_t *state_find(const StateFile *state, const char *table, const char *key);
/* Begins the entry if need be, and notes that it was seen then, or later. */
json_t *state_see(StateFile *state, const char *table, const char *key, int64_t seen);
/* Forgets what was last seen before its horizon, if given, and then the oldest past most. */
void state_expire(StateFile *state, const char *table, Horizon *horizon, const void *context,
                  size_t most);
/* Replaces the file whole. */
bool state_save(const StateFile *state, GError **error);
void state_free(StateFile *state); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateFile, state_free)
