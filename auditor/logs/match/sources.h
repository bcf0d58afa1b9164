/* Tells a source of logs that gave nothing from a node that merely has no log. */
#pragma once
#include "logs/match/node_log.h"

/* Adds to logs->failures, once every group is read. */
void sources_check(Logs *logs);
