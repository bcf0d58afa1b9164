/* The times and usage on one row, made whole from whichever columns are there. */
#pragma once
#include "sacct/row.h"
#include "util/wallclock.h"

typedef struct {
    int64_t start, end, suspended_s;
    int64_t seen_at; /* of an open row: when it had run for its Elapsed; else 0 */
} Times;

static inline bool listed_has(const ListedRow *row, Slot slot)
{
    return row->number[slot].value != ABSENT;
}

/* 0 where it is absent. */
static inline uint32_t listed_count(const ListedRow *row, Slot slot)
{
    return listed_has(row, slot) ? (uint32_t)MIN(row->number[slot].value, INT32_MAX) : 0;
}

static inline State listed_state(const ListedRow *row)
{
    return listed_has(row, SLOT_STATE) ? (State)row->number[SLOT_STATE].value : STATE_UNKNOWN;
}

/* Epoch seconds, or 0. In the hour that autumn repeats, the first reading from `earliest` on. */
int64_t listed_time(const ListedRow *row, Slot slot, WallClock *clock, int64_t earliest);
bool listed_is_open(const ListedRow *row, const Bindings *bindings);
/* earliest is when its job was submitted or started, or 0. */
Times listed_times(const ListedRow *row, const Bindings *bindings, WallClock *clock,
                   int64_t earliest);
/* The same from Elapsed alone. */
Times listed_times_undated(const ListedRow *row, const Bindings *bindings);
/* Whether it has a value that sacct gives only for steps. */
bool listed_has_usage(const ListedRow *row);
/* Sets the state, exit code, counts and usage of a step whose end is set. */
void listed_fill_step(const ListedRow *row, const Bindings *bindings, Step *step);
