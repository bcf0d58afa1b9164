/* The runs that have one selection: how far they have come in each cluster. */
#pragma once
#include "model/audit.h"
#include "state/state_file.h"

typedef struct {
    StateFile *state;
    const char *name;
} Series;

/* How far the cluster that is furthest has come; 0 before the first run. */
int64_t series_reached(Series series);
/* The same for one cluster. */
int64_t series_reached_in(Series series, const char *cluster);
int64_t series_last_success(Series series);
/* Up to when a run judges every job; later ones are deferred or not asked for. */
int64_t judged_until(const Window *window, int64_t now);
/* A run carries the series on if it leaves no hole after the last, and goes further. */
bool series_is_continued(Series series, const Window *window, int64_t now);
/* Moves the window's start, unless that is fixed, and returns cluster name -> Resume; or NULL if
 * the run does not carry the series on. */
GHashTable *series_resume(Series series, Window *window, bool is_fixed, int64_t now);
/* Adds an incident for each cluster that has no new record, and a failure if all have none. */
void series_find_standstill(Series series, Audit *audit);
/* is_whole: every input was read. expects_logs: the run was meant to have some. */
void series_advance(Series series, const Audit *audit, bool is_whole, bool expects_logs);
