/* Runs the site's own command that fetches logs, such as clush or journalctl. */
#pragma once
#include "logs/read/files.h"

/* Adds its output to files. A command that fails or hangs is one of files->failures. */
bool log_command_run(LogFiles *files, const char *command, const GPtrArray *nodes, int64_t from,
                     int64_t to, unsigned timeout_s, GError **error);
