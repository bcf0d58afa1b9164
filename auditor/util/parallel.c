#include "util/parallel.h"

#include "util/progress.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    size_t pieces;
    ParallelWork *work;
    void *context;
    atomic_size_t next;
} Batch;

typedef struct {
    Batch *batch;
    unsigned number;
    pthread_t thread;
    GError *error;
} Worker;

static void *worker_run(void *context)
{
    Worker *worker = context;
    Batch *batch = worker->batch;
    for (size_t piece = batch->next++; piece < batch->pieces; piece = batch->next++) {
        progress_advance(piece, batch->pieces);
        if (!batch->work(batch->context, piece, worker->number, &worker->error))
            batch->next = batch->pieces;
    }
    return NULL;
}

bool parallel_run(size_t pieces, unsigned threads, ParallelWork *work, void *context,
                  GError **error)
{
    Batch batch = {pieces, work, context, 0};
    g_autofree Worker *workers = g_new0(Worker, threads);
    workers[0].batch = &batch;
    /* Where the process limit allows no more threads, fewer do the work. */
    unsigned started = 1;
    for (; started < MIN(threads, pieces); started++) {
        workers[started] = (Worker){.batch = &batch, .number = started};
        if (pthread_create(&workers[started].thread, NULL, worker_run, &workers[started]) != 0)
            break;
    }
    worker_run(&workers[0]);

    bool succeeded = true;
    for (unsigned i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        if (workers[i].error && succeeded) {
            g_propagate_error(error, g_steal_pointer(&workers[i].error));
            succeeded = false;
        }
        g_clear_error(&workers[i].error);
    }
    return succeeded;
}
