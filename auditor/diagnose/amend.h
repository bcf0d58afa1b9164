/* The findings that only the logs can add or excuse. */
#pragma once
#include "diagnose/reading.h"

void amend_findings(const Case *c, const Reading *reading);
/* The line that shows the step to have been killed for memory, or NULL. */
const Note *find_oom(const Case *c, const Reading *reading);
/* The line that shows the step to have run out of threads, or NULL. */
const Note *find_thread_limit(const Case *c, const Reading *reading);
