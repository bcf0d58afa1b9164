/* Joins the lines of one host to the steps of the index, on id and time. */
#pragma once
#include "logs/match/node_steps.h"

/* Works out the log's node and zone, and makes that node's steps. False unless the zone is the one
 * assumed, as far as its lines can tell. */
bool join_place(const Logs *logs, PlacedLog *placed, NodeSteps **node_steps);
/* Moves what a placed log holds into logs. The order of the calls makes no difference. */
void join_host_log(Logs *logs, const PlacedLog *placed, NodeSteps *node_steps);
