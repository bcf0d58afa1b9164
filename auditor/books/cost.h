/* How much allocated time each account used, and how much of it has wrong figures. */
#pragma once
#include "model/audit.h"

typedef struct {
    Audit *audit;
    GHashTable *by_account;
} CostBook;

CostBook cost_book_new(Audit *audit);
/* Counts an ended job. */
void cost_add_job(CostBook *book, const char *cluster, const Job *job);
/* Counts the faults among the audit's rows, which are sorted. */
void cost_add_faults(CostBook *book);
/* The joules that a row lacks if its nodes drew watts for that long; ABSENT if none are spoiled. */
Amount cost_missing_joules(const Row *row, double watts, int64_t seconds);
void cost_book_clear(CostBook *book);
