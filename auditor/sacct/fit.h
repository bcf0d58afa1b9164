/* Shares out pieces among the columns where there is not simply one for each: a name held the
 * separator, or blank cells left no trace. What each column can hold decides. */
#pragma once
#include "sacct/layout.h"

typedef enum {
    FIT_NONE,
    FIT_ONE,
    FIT_SEVERAL, /* that differ in more than labels */
} Fit;

/* pieces lie in order in one buffer. cells gets one for each column, and is another array. */
Fit fit_pieces(const Layout *layout, const Slice *pieces, size_t count, Slice *cells);
