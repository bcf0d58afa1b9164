/* Up to 22.05, and after a resize, only the event table names the node that a job lost. */
#pragma once
#include "db/schema.h"

/* Sets failed_nodes, in strings, for each Job that may have lost a node and names none. */
bool events_name_failed_nodes(const Schema *schema, Connection *connection, GArray *jobs,
                              GStringChunk *strings, GError **error);
