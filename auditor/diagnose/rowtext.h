/* Says in words what a row shows, for where no log line decides the matter. */
#pragma once
#include "diagnose/verdict.h"

void row_describe(const Case *c, GString *text);
