#include "rules/sampling.h"

static int64_t task_interval(Slice list)
{
    uint64_t seconds = 0;
    while (list.len) {
        Slice item = slice_take_until(&list, ',');
        slice_take(&item, "task=");
        if (slice_to_number(item, &seconds))
            return (int64_t)MIN(seconds, INT32_MAX);
    }
    return -1;
}

int64_t sampling_requested(const char *submit_line)
{
    for (Slice rest = slice_of(submit_line); slice_take_past(&rest, " --acct");) {
        /* getopt accepts any unambiguous beginning of the option's name. */
        size_t name_len = strcspn(rest.at, "= ");
        if (name_len == rest.len || strncmp(rest.at, "g-freq", name_len) != 0)
            continue;
        slice_skip(&rest, name_len + 1);
        return task_interval(slice_take_until(&rest, ' '));
    }
    return -1;
}

Cause sampling_too_short(const StepView *view)
{
    int64_t long_s = long_step_s(view->site);
    if (view->sure_s >= long_s)
        return CAUSE_NONE;
    return view->span >= long_s && view->elapsed < long_s ? SUSPENDED : SHORT_STEP;
}

Cause sampling_excuse(const StepView *view)
{
    if (view->step->id == STEP_EXTERN)
        return EXTERN_STEP;
    int64_t requested = sampling_requested(view->step->submit_line);
    if (requested < 0)
        requested = sampling_requested(view->job->submit_line);
    /* Only its command line can show that the step turned sampling on again. */
    if (view->site->sampling_off && view->elapsed >= long_step_s(view->site))
        look_again(view);
    if (requested == 0 || (requested < 0 && view->site->sampling_off))
        return SAMPLING_DISABLED;
    Cause cause = sampling_too_short(view);
    return !cause && view->sure_s < SURE_INTERVALS * requested ? SAMPLING_DISABLED : cause;
}
