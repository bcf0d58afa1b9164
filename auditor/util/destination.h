/* Where a report or the state goes: a file that is replaced whole, or a stream that is written
 * straight. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name; /* for messages */
    char *path;       /* with symbolic links followed, unless it is a stream */
    FILE *standard;   /* stdout or stderr, where it is one of those */
    bool is_stream;
    FILE *file; /* between open and close */
    char *temporary;
} Destination;

/* Looks at path, which it borrows, and touches nothing. "-" is standard output. */
bool destination_find(Destination *destination, const char *path, GError **error);
/* A file gets the rights of the one it replaces, and at least its owner's; if public, anyone's. */
bool destination_open(Destination *destination, bool public, GError **error);
/* Succeeds only when all that was written is on the disk or in the stream. */
bool destination_close(Destination *destination, GError **error);
/* Puts the new file in the old one's place. */
bool destination_commit(Destination *destination, GError **error);
/* Removes what was not committed. Safe in a signal handler. */
void destination_discard(const Destination *destination);
void destination_clear(Destination *destination);
