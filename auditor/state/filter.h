/* Takes rows and node incidents out of an audit. */
#pragma once
#include "model/audit.h"

typedef struct {
    bool (*drops_row)(const void *context, const Row *row); /* not asked about info rows */
    bool (*drops_incident)(const void *context, const Incident *incident);
    const void *context;
} Filter;

/* Keeps the order of the rest. Returns how many it took out. */
uint64_t filter_apply(const Filter *filter, Audit *audit);
