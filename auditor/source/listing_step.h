/* The times and usage on one row, made whole from whichever columns are there. */
#pragma once
#include "source/listing_row.h"
#include "util/wallclock.h"

typedef struct {
    int64_t start, end, suspended_s;
    int64_t seen_at; /* of an open row: when it had run for its Elapsed; else 0 */
} Times;

static inline bool row_has(const Row *row, Slot slot)
{
    return row->number[slot].value != ABSENT;
}

/* 0 where it is absent. */
static inline uint32_t row_count(const Row *row, Slot slot)
{
    return row_has(row, slot) ? (uint32_t)MIN(row->number[slot].value, INT32_MAX) : 0;
}

static inline State row_state(const Row *row)
{
    return row_has(row, SLOT_STATE) ? (State)row->number[SLOT_STATE].value : STATE_UNKNOWN;
}

/* Epoch seconds, or 0. In the hour that autumn repeats, the first reading from `earliest` on. */
int64_t row_time(const Row *row, Slot slot, WallClock *clock, int64_t earliest);
bool row_is_open(const Row *row, const Bindings *bindings);
/* earliest is when its job was submitted or started, or 0. */
Times row_times(const Row *row, const Bindings *bindings, WallClock *clock, int64_t earliest);
/* The same from Elapsed alone. */
Times row_times_undated(const Row *row, const Bindings *bindings);
/* Whether it has a value that sacct gives only for steps. */
bool row_has_usage(const Row *row);
/* Sets the state, exit code, counts and usage of a step whose end is set. */
void row_fill_step(const Row *row, const Bindings *bindings, Step *step);
