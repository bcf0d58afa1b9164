/* What the program is doing now, for whoever wants to show it. Safe from any thread. */
#pragma once
#include <stddef.h>

/* activity must outlive the program. */
void progress_begin(const char *activity);
void progress_advance(size_t done, size_t total);
/* The activity, or NULL before the first; *percent is -1 when it is not known. */
const char *progress_now(int *percent);
