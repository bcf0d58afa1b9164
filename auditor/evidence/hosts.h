/* Which node a log belongs to. */
#pragma once
#include "evidence/stream.h"

/* The node that a host name stands for, or NO_NODE. */
uint32_t host_find(const Evidence *evidence, Slice name);
/* The node that a file's or folder's name holds, or NO_NODE. */
uint32_t host_find_in_path(const Evidence *evidence, Slice path);
/* The part of a path that is most likely a node's name. */
Slice host_guess_in_path(Slice path);
/* The only node that ran (nearly) all the steps of stream, or NO_NODE. Sets *has_known_steps if any
 * of them has nodes in the ledger. */
uint32_t host_infer(Evidence *evidence, const Stream *stream, bool *has_known_steps);
