/* What a step's totals of memory, CPU time and energy say about how many nodes reported. */
#pragma once
#include "rules/rule.h"

/* Its energy could not be so high without one of its nodes. */
bool totals_show_every_node(const StepView *view);
/* One of them is what so many nodes give, where each does the same work. */
bool totals_fit(const StepView *view, double nodes);
/* They are low enough to be those of only the others. So are those of tasks that do uneven work. */
bool totals_leave_room(const StepView *view, double others);
