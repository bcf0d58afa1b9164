#include "util/parallel.h"

#include "util/progress.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    size_t pieces;
    ParallelWork *work;
    void *context;
    atomic_size_t next;
    atomic_uint workers;
    GError *_Atomic error; /* the first */
} Batch;

static void *worker_run(void *context)
{
    Batch *batch = context;
    unsigned worker = batch->workers++;
    for (size_t piece = batch->next++; piece < batch->pieces && !batch->error;
         piece = batch->next++) {
        GError *error = NULL;
        progress_advance(piece, batch->pieces);
        if (!batch->work(batch->context, piece, worker, &error) &&
            !atomic_compare_exchange_strong(&batch->error, &(GError *){NULL}, error))
            g_error_free(error);
    }
    return NULL;
}

bool parallel_run(size_t pieces, unsigned threads, ParallelWork *work, void *context,
                  GError **error)
{
    Batch batch = {.pieces = pieces, .work = work, .context = context};
    g_autofree pthread_t *others = g_new(pthread_t, threads);
    /* Where the process limit allows no more threads, fewer do the work. */
    unsigned started = 0;
    while (started + 1 < MIN(threads, pieces) &&
           pthread_create(&others[started], NULL, worker_run, &batch) == 0)
        started++;
    worker_run(&batch);
    while (started)
        pthread_join(others[--started], NULL);
    if (batch.error)
        g_propagate_error(error, batch.error);
    return !batch.error;
}
