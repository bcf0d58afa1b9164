/* Runs a program of the site's, in bounded time. Nothing that it starts outlives the call, or this
 * process, however that ends. It gets no standard input and no terminal to prompt on. */
#pragma once
#include "util/slice.h"

enum { CHILD_COMPLAINT_SIZE = 300 };

/* Takes a piece of standard output. Failing stops the program. */
typedef bool ChildSink(void *context, Slice output, GError **error);

typedef struct {
    char **argv, **environment;
    unsigned timeout_s;
    const char *timeout_option; /* that raises it */
    const char *leftover;       /* a file to remove if this process dies first; may be NULL */
    ChildSink *sink;
    void *context;
    char complaint[CHILD_COMPLAINT_SIZE + 1]; /* result: how its standard error began */
} Child;

/* True if it ended with status 0. An error reads on from the program's name: "failed with ...". */
bool child_run(Child *child, GError **error);
