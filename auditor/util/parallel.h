/* Runs numbered pieces of work on a few threads. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* worker is below the thread count, and no two calls run at once with the same one. */
typedef bool ParallelWork(void *context, size_t piece, unsigned worker, GError **error);

/* Stops at the first failure and returns its error. */
bool parallel_run(size_t pieces, unsigned threads, ParallelWork *work, void *context,
                  GError **error);
