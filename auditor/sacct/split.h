/* Divides a line into pieces. Each function fills up to MAX_PIECES of them and returns how many
 * there are, which is more than MAX_PIECES where they do not all fit. */
#pragma once
#include "sacct/layout.h"

#define NO_BREAK_SPACE "\xc2\xa0"

size_t split_separated(const Layout *layout, Slice line, Slice *pieces);
/* As CSV, with the pieces kept in buffer. Returns 0 for a misplaced quote, and sets *unclosed
 * where the last piece goes on in the next line. */
size_t split_quoted(const Layout *layout, Slice line, GString *buffer, Slice *pieces,
                    bool *unclosed);
/* At blanks, except in `CANCELLED by 5` and `None assigned`. */
size_t split_words(Slice line, Slice *pieces);
/* One piece for each column. Returns 0 unless line keeps to the layout's edges. */
size_t split_ruled(const Layout *layout, Slice line, Slice *pieces);
