/* The first pass, over every job of the window. */
#pragma once
#include "engine/run.h"

/* Gives each job its first look and adds it to the index, and settles the baselines. */
bool survey(Run *run, GError **error);
