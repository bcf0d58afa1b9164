/* Times and lengths of time as people type them. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* sacct's forms, `yesterday`, `90m`, `2 days ago`, `@EPOCH` and ISO 8601, in the local zone. */
bool time_spec_parse(const char *text, int64_t now, int64_t *epoch, GError **error);
/* Seconds, or a number with a unit: `90m`, `12h`, `2 days`. */
bool span_parse(const char *text, int64_t *seconds, GError **error);
