/* What happens when the program is told to stop, or runs out of memory. */
#pragma once
#include "report/output.h"

void signals_catch(void);
/* Until the next call, stopping removes this output's unfinished files. It may be NULL. */
void signals_guard(const Output *output);
void signals_ignore(void);
