/* Joins the lines of a host log to the steps of the step index, on id and time. */
#pragma once
#include "logs/read/host_log.h"

/* Works out the stream's node and zone. False unless that is the zone assumed, as far as its lines
 * can tell. */
bool join_place(Logs *logs, HostLog *host_log);
/* Moves what a placed stream holds into evidence. The order of streams makes no difference. */
void join_host_log(Logs *logs, HostLog *host_log);
