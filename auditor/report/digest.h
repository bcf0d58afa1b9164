/* Fits the incidents into a number of lines, leaving out no kind of fault while there is room. */
#pragma once
#include "model/audit.h"

/* At most room lines, which must be 2 or more. They may hold users' bytes. */
GPtrArray *digest_lines(const Audit *audit, guint room);
