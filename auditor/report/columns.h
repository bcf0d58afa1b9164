/* The one table of columns from which every format, and the help text, is made. */
#pragma once
#include "model/audit.h"

typedef enum { COLUMN_TEXT, COLUMN_NUMBER, COLUMN_TIME } ColumnType;

enum { CELL_SIZE = 256 };

/* Room for one value at a time, so that most cells cost no allocation. */
typedef struct {
    char text[CELL_SIZE];
    char *repaired;
} Cell;

typedef struct {
    const char *name;
    ColumnType type;
    const char *(*value)(const Row *row, Cell *cell); /* use column_text instead */
    const char *meaning;                              /* one line */
} Column;

extern const Column columns[];
extern const size_t column_count;

/* NULL for a name that is not a column's. */
const Column *report_column(const char *name);
/* Printable UTF-8, empty where nothing is recorded. Good until cell, which starts zeroed, is used
 * again. */
Slice column_text(const Column *column, const Row *row, Cell *cell);
void cell_clear(Cell *cell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cell, cell_clear)
