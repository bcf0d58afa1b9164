/* Reads one group of files, and joins what it finds to the rows. Safe from several threads. */
#pragma once
#include "logs/match/node_log.h"

void read_node_group(Logs *logs, LogGroup *group);
/* The groups that are worth reading. */
GPtrArray *choose_node_groups(const Logs *logs);
