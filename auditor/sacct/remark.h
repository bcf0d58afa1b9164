/* What a line of a listing that is not a row shows about the rows. */
#pragma once
#include "util/slice.h"

typedef enum {
    REMARK_HARMLESS, /* a title, a prompt or a comment */
    REMARK_ROW,      /* a row, or the rest of one, that does not fit the columns */
    REMARK_ERROR,    /* sacct failed or was stopped */
    REMARK_KINDS,
} Remark;

/* Above the header, a pasted session may show the failure of any other command. */
Remark remark_of_line(Slice line, bool is_below_header);
