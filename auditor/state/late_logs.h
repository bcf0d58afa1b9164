/* Jobs that were audited before their nodes' logs had arrived, and must be read again. */
#pragma once
#include "model/audit.h"
#include "state/entry.h"

/* Updates a cluster's entry, and returns the end of the first job that the next run must read
 * again, or 0. Nothing before `began` is ever read. */
int64_t late_logs_hold(json_t *entry, const Audit *audit, const Arrival *arrival, int64_t began,
                       int64_t until);
