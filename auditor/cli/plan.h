/* Checks the options, and turns them into a Plan. */
#pragma once
#include "cli/options.h"
#include "engine/plan.h"

/* plan must be zeroed, and needs plan_clear even when this fails. */
bool plan_make(Plan *plan, const Options *options, GError **error);
void plan_clear(Plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)
