/* Undoes the damage that log lines meet on their way here. */
#pragma once
#include "util/slice.h"

/* text without what a terminal or a web page adds: colours and no-break spaces. The result may be
 * in storage. */
Slice line_tidy(Slice text, GString *storage);
/* slurmd and its slurmstepds share a file without a lock, so one's line can land inside another's:
 * `HEAD[stamp] inner`, and then `TAIL`. Appends the two lines as they were written. */
bool line_mend(Slice torn, Slice tail, GString *inner, GString *outer);
