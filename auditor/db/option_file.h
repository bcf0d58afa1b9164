/* MariaDB's option files. Connector/C can read them, but only while it connects: too late to
 * insist on TLS, and it would obey init-command and local-infile, and ignore a missing file. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Adds the options of the [client] groups to values, and over them those of [audit]. */
bool option_file_read(const char *path, GHashTable *values, GError **error);
/* The same for the files that every client reads. Sets *origin to one that has [audit], if any. */
bool option_files_read_usual(GHashTable *values, char **origin, GError **error);
