/* Which node a log belongs to. */
#pragma once
#include "logs/match/node_log.h"

/* The node that a host name stands for; NO_NODE if there is none, or one in several clusters. */
uint32_t host_find(const Logs *logs, Slice name);
/* The node that a file's or folder's name holds, or NO_NODE. */
uint32_t host_find_in_path(const Logs *logs, Slice path);
/* The part of a path that is most likely a node's name. */
Slice host_guess_in_path(Slice path);
/* The only node that ran (nearly) all the steps of the log, or NO_NODE. Sets *has_known_steps if
 * any of them has nodes in the index. */
uint32_t host_infer(const Logs *logs, const HostLog *host_log, bool *has_known_steps);
