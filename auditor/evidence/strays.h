/* Steps that the logs show and that no row of the ledger matches. */
#pragma once
#include "evidence/stream.h"

/* Drops the events that belong to another audit: those of other jobs, outside the window. */
void strays_sift(Evidence *evidence, const Stream *stream, GArray *events);
/* Adds sifted events, which happened on the node of that name. The caller holds the lock. */
void strays_add(Evidence *evidence, const Stream *stream, const char *name, const GArray *events);
/* Sorts the strays, and makes one of those that are the same step. */
void strays_settle(Evidence *evidence);
void stray_free(Stray *stray); /* accepts NULL */
