/* Text with {{name}} slots. */
#pragma once
#include <glib.h>

/* The arguments are pairs of a name and its text, then NULL. What is put in is not searched for
 * slots again, and is not escaped: that is the caller's job. */
char *template_fill(const char *template, ...) G_GNUC_NULL_TERMINATED;
