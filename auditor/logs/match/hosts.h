/* Which node a log belongs to. */
#pragma once
#include "logs/match/node_log.h"

/* The node of that cluster that a host name stands for, or NO_NODE. */
uint32_t host_find_in_cluster(const Logs *logs, uint32_t cluster, Slice name);
/* The same in any selected cluster; NO_NODE if several have it. */
uint32_t host_find(const Logs *logs, Slice name);
/* The part of a path that names a node of any cluster; empty if there is none. */
Slice host_name_in_path(const Logs *logs, Slice path);
/* The same, or else the part that is most likely a node's name. */
Slice host_guess_in_path(const Logs *logs, Slice path);
/* Whether the file is named as Slurm's or the system's logs are, or for a node. */
bool path_is_of_daemon(const Logs *logs, const char *path);
/* The only node that ran (nearly) all the steps of the log, or NO_NODE. Sets *has_known_steps if
 * any of them has nodes in the index. */
uint32_t host_infer(const Logs *logs, const HostLog *host_log, bool *has_known_steps);
