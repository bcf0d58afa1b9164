/* The sampling interval that a user asked for. */
#pragma once
#include <stdint.h>

/* The task interval in an `--acctg-freq` option of a command line (which may be NULL): 0 if it
 * turns sampling off, -1 if there is none. */
int64_t sampling_requested(const char *submit_line);
