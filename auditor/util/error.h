/* Errors travel up as text that names the cause and the next step; only cli/ prints them. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Sets error and returns false, so that a failing function can end with `return fail(...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a system call on path, with the text of errno. */
bool fail_errno(GError **error, const char *action, const char *path);
