/* The rows of a listing, from among whatever else was saved with them. */
#pragma once
#include "sacct/layout.h"
#include "sacct/options.h"
#include "sacct/remark.h"
#include "util/reader.h"

typedef struct {
    int64_t offset;         /* negative at the end of the listing */
    ListedId id, raw;       /* the same where only one is listed */
    Slice text[SLOT_COUNT]; /* of a number, only where it could not be read */
    CellValue number[SLOT_COUNT];
} ListedRow;

/* The lines of one kind that were passed over. */
typedef struct {
    size_t count;
    int64_t first; /* its offset */
} Skipped;

typedef struct {
    Reader *reader;
    Layout layout;
    ListedRow row; /* the current one, whose text lasts until the next move */
    int64_t begin; /* of the file's text */
    int64_t body;  /* before this, any line may be a title */
    Skipped skipped[REMARK_KINDS];
    char *complaint;    /* the first error that stands among the rows; may be NULL */
    const Binding *bad; /* the cell that the last line failed on */
    bool unclosed;      /* the last line ended within quotes */
    GString *record, *unquoted;
    Slice pieces[MAX_PIECES], cells[MAX_COLUMNS];
} ListedRows;

/* Finds the layout. There is no current row until the first move. */
ListedRows *rows_open(const ListingOptions *options, GError **error);
bool rows_next(ListedRows *rows, GError **error);
/* Moves to the first row at or after offset, which is the start of a line. */
bool rows_seek(ListedRows *rows, int64_t offset, GError **error);
/* Counts the lines up to offset, for a message. There is no current row afterwards. */
size_t rows_line_at(ListedRows *rows, int64_t offset);
/* Like fail, with the file and the line at offset in front. */
bool rows_fail(ListedRows *rows, int64_t offset, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void rows_free(ListedRows *rows); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ListedRows, rows_free)
