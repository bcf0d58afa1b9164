/* Which nodes a rank that gave up waiting had not heard from. Only debug logs tell. */
#pragma once
#include "model/log_facts.h"

/* Their ranks, as uint32_t in order; none if the log's lines do not add up. */
GArray *ranks_missing(const GPtrArray *notes, const Note *timeout);
/* Appends a clause that lists them, if there are any. */
void ranks_describe(const GArray *ranks, GString *text);
