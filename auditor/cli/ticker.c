#include "cli/ticker.h"

#include "util/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NS = 250000000, QUIET_TICKS = 4 };

static pthread_t thread;
static sem_t stop;
static bool running;

static bool await_tick(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NS) % 1000000000;
    return sem_timedwait(&stop, &deadline) != 0;
}

static void *tick(void *unused)
{
    int ticks = 0;
    while (await_tick()) {
        int percent = 0;
        const char *activity = progress_now(&percent);
        if (++ticks < QUIET_TICKS)
            continue;
        (void)fprintf(stderr, "\r\033[K%d s: %s", ticks / QUIET_TICKS,
                      activity ? activity : "connecting");
        if (percent >= 0)
            (void)fprintf(stderr, ", %d%%", percent);
    }
    if (ticks >= QUIET_TICKS)
        (void)fputs("\r\033[K", stderr);
    return unused;
}

void ticker_start(void)
{
    running = isatty(STDERR_FILENO) && sem_init(&stop, 0, 0) == 0 &&
              pthread_create(&thread, NULL, tick, NULL) == 0;
}

void ticker_stop(void)
{
    if (running && sem_post(&stop) == 0)
        pthread_join(thread, NULL);
    running = false;
}
