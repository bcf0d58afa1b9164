/* The log lines of all of a job's nodes as one story. */
#pragma once
#include "model/audit.h"
#include "report/explain/alias.h"

/* timeline is of TimelineLine; rows are those of one run of one job. */
void timeline_append(GString *out, const GArray *timeline, const Row *rows, size_t count,
                     Aliases *aliases);
