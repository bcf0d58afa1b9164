/* The log lines of all of a job's nodes as one story. */
#pragma once
#include "report/explain/alias.h"
#include "report/explain/explain.h"

/* rows are those of one run of one job. */
void timeline_append(GString *out, const JobStory *story, const Row *rows, size_t count,
                     Aliases *aliases);
