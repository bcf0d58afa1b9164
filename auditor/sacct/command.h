/* The sacct command whose output enables every check. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A time is 0, and a list NULL, where it sets no limit. Lists end with NULL. */
typedef struct {
    int64_t since, until;
    char **clusters, **jobs, **users, **accounts, **partitions, **nodes;
    bool all_clusters;
} ListingQuery;

/* One line for sh. With neither a time nor jobs, it lists the last day. */
char *listing_command(const ListingQuery *query);
