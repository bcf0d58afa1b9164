/* Steps that the logs show and that no row of the step index matches. */
#pragma once
#include "logs/read/host_log.h"

/* Drops the events that belong to another audit: those of other jobs, outside the window. */
void unmatched_filter(Logs *logs, const HostLog *host_log, GArray *events);
/* Adds sifted events, which happened on the node of that name. The caller holds the lock. */
void unmatched_add(Logs *logs, const HostLog *host_log, const char *name, const GArray *events);
/* Sorts the strays, and makes one of those that are the same step. */
void unmatched_settle(Logs *logs);
void unmatched_free(Unmatched *unmatched); /* accepts NULL */
