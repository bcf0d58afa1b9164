/* Jobs from the output of sacct, as people save it. */
#pragma once
#include "model/source.h"

typedef struct {
    const char *path;      /* "-" is standard input */
    const char *fields;    /* for a listing without a header; may be NULL */
    const char *delimiter; /* may be NULL */
    const char *cluster;   /* the name to use where the listing has no such column */
} ListingOptions;

/* Reads the header, so that the source's fields are known. */
Source *listing_open(const ListingOptions *options, GError **error);
/* The sacct command whose output enables every check. */
char *listing_command(void);
/* The sacct columns that would supply these fields, separated by commas. */
char *listing_columns_for(Fields fields);
