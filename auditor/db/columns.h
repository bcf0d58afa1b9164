/* Every column that is read from any release's job and step tables. */
#pragma once
#include "db/connection.h"
#include "model/job.h"

/* Each level adds columns to the one before. The survey leaves out what can only excuse a step or
 * describe it, because every suspect is fetched again in full. */
typedef enum { LEVEL_SURVEY, LEVEL_LABELS, LEVEL_FULL, LEVEL_COUNT } Level;

typedef struct {
    void *row;   /* the Job or Step */
    void *field; /* the member of it that the column names */
    GStringChunk *strings;
    TresList list;
    const uint32_t *tres_ids;
} Target;

typedef struct {
    const char *needs; /* a column of the table; a leading `?` if the table may lack it */
    Level level;
    void (*read)(const Cell *cell, const Target *target);
    size_t offset;
    const char *expression; /* NULL for the column itself */
    TresList list;          /* that the column is */
} DbColumn;

/* Both end with a row that is all zero. */
extern const DbColumn job_columns[], step_columns[];
