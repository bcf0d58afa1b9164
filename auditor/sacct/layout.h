/* The columns of a listing, and how its lines are divided into them. */
#pragma once
#include "sacct/column.h"
#include "sacct/split.h"

enum { MAX_COLUMNS = 256, MAX_SEPARATOR = 16 };

typedef struct {
    const ListedColumn *columns[MAX_COLUMNS];
    size_t count;
    Bindings bindings;
    char separator[MAX_SEPARATOR]; /* empty where blanks divide the cells */
    size_t separator_len;
    size_t trailing;  /* empty cells after the last column, as from `sacct -p` */
    bool spreadsheet; /* cells may be quoted, and ids may have been taken for numbers */
    bool ruled;       /* a line of dashes gave these edges: */
    struct {
        size_t from, to;
    } edges[MAX_COLUMNS];
} Layout;

/* False unless line is a header. separator may be NULL, to be told from the line. */
bool layout_of_header(Layout *layout, Slice line, const char *separator);
/* For a listing without a header; fields is what sacct's --format was given. */
bool layout_of_fields(Layout *layout, const char *fields, GError **error);
/* separator is shorter than MAX_SEPARATOR; nothing, or a blank, stands for padding. */
void layout_set_separator(Layout *layout, Slice separator);
/* Takes the edges of the columns from line if it is the dashes under the header. */
void layout_rule(Layout *layout, Slice line);
bool layout_same_columns(const Layout *a, const Layout *b);
/* One piece for each column. Returns 0 unless line keeps to the layout's edges. */
size_t layout_split(const Layout *layout, Slice line, Slice *pieces);
