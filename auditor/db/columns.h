/* Every column that is read from any release's job and step tables. */
#pragma once
#include "db/schema.h"

typedef struct {
    void *row;   /* the Job or Step */
    void *field; /* the member of it that the column names */
    GStringChunk *strings;
} Target;

typedef struct {
    const char *needs; /* a column of the table; a leading `?` if the table may lack it */
    Level level;
    void (*read)(const Cell *cell, const Target *target);
    size_t offset;
    const char *expression; /* NULL for the column itself */
} DbColumn;

/* Both end with a row that is all zero. */
extern const DbColumn job_columns[], step_columns[];
