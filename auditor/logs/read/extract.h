/* `audit extract`: the lines of this node's logs that an audit needs. */
#pragma once
#include "logs/read/request.h"

#include <stdio.h>

/* Prints `node: line` for each, between markers that show that the output is whole and how far the
 * log reaches. The last marker is left out if something in failures could not be read. */
bool extract_logs(const LogRequest *request, const char *node, FILE *out, GPtrArray *failures,
                  GError **error);
