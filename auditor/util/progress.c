#include "util/progress.h"

#include <stdatomic.h>

static const char *_Atomic current_activity;
static atomic_int current_percent;

void progress_begin(const char *activity)
{
    current_activity = activity;
    current_percent = -1;
}

void progress_advance(size_t done, size_t total)
{
    current_percent = total > 1 ? (int)(done * 100 / total) : -1;
}

const char *progress_now(int *percent)
{
    *percent = current_percent;
    return current_activity;
}
