/* A file in $TMPDIR that has no name, and so cannot be left behind. */
#pragma once
#include <glib.h>

/* Its descriptor, or -1. */
int temporary_open(GError **error);
