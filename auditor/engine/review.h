/* The second pass, over the few jobs that need a second look. */
#pragma once
#include "engine/run.h"

/* Fetches them again in full, and adds their rows to the audit. */
bool review(Run *run, GError **error);
