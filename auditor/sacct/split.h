/* Divides a line into pieces. Each function fills up to MAX_PIECES of them and returns how many
 * there are, which is more than MAX_PIECES where they do not all fit. */
#pragma once
#include "util/slice.h"

enum { MAX_PIECES = 1024 };
#define NO_BREAK_SPACE "\xc2\xa0"

size_t split_separated(const char *separator, Slice line, Slice *pieces);
/* As CSV, with the pieces kept in buffer. Returns 0 for a misplaced quote, and sets *unclosed
 * where the last piece goes on in the next line. */
size_t split_quoted(char separator, Slice line, GString *buffer, Slice *pieces, bool *unclosed);
/* At blanks, except in `CANCELLED by 5` and `None assigned`. */
size_t split_words(Slice line, Slice *pieces);
