#include "model/job.h"

#include "model/thresholds.h"

#include <signal.h>

static const char *const state_names[] = {
    "PENDING",  "RUNNING",   "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED",
    "TIMEOUT",  "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY",
    "REQUEUED", "RESIZING",  "REVOKED",   "",
};
G_STATIC_ASSERT(G_N_ELEMENTS(state_names) == STATE_UNKNOWN + 1);

int64_t step_elapsed(const Step *step)
{
    int64_t span = step->end - step->start;
    /* During a suspension the column holds an epoch-sized number, and it can stay so. */
    return MAX(step->suspended_s <= span ? span - step->suspended_s : span, 0);
}

bool step_lasted_to_job_end(const Step *step, const Job *job)
{
    return job->end && (!step->end || step->end >= job->end - STAMP_S);
}

bool step_was_killed(const Step *step)
{
    return step->exit_code == SIGKILL || step->exit_code == (128 + SIGKILL) << 8;
}

Metrics step_measured(const Step *step)
{
    Metrics measured = 0;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        measured |= (metric_info[metric].role != DETAIL && has_value(step->usage[metric]))
                    << metric;
    return measured;
}

Metrics job_measured(const Job *job)
{
    Metrics measured = job->measured;
    for (size_t i = 0; i < job->step_count; i++)
        measured |= job->steps[i].id == STEP_EXTERN ? 0 : step_measured(&job->steps[i]);
    return measured;
}

/* The mean is the total over the planned tasks; the least is over those that were counted. */
bool step_lacks_tasks(const Step *step)
{
    Amount mean = step->usage[METRIC_MEAN_MEMORY];
    Amount least = step->usage[METRIC_LEAST_MEMORY];
    return has_value(mean) && least != ABSENT && mean < least - least / 1000;
}

bool step_has_every_task(const Step *step)
{
    Amount mean = step->usage[METRIC_MEAN_MEMORY];
    Amount most = step->usage[METRIC_MEMORY];
    return has_value(mean) && has_value(most) && step->tasks &&
           (double)mean > (double)most * (1.001 - 1.0 / step->tasks);
}

Step step_blank(int32_t id)
{
    return (Step){.id = id, .state = STATE_UNKNOWN, .usage = {[0 ... METRIC_COUNT - 1] = ABSENT}};
}

const char *state_name(State state)
{
    return state_names[state];
}

State state_of_row(uint32_t stored)
{
    /* These three are stored instead of a base state, so masking would make them PENDING. */
    enum { REQUEUED = 1 << 10, RESIZING = 1 << 13, REVOKED = 1 << 19, BASE = 0xff };
    if (stored & (REQUEUED | RESIZING | REVOKED))
        return stored & RESIZING  ? STATE_RESIZING
               : stored & REVOKED ? STATE_REVOKED
                                  : STATE_REQUEUED;
    return (stored & BASE) <= STATE_OUT_OF_MEMORY ? (State)(stored & BASE) : STATE_UNKNOWN;
}

State state_of_name(Slice name)
{
    if (slice_is(name, "COMPLETED"))
        return STATE_COMPLETED;
    Slice word = slice_take_until(&name, ' ');
    bool cut = word.len > 2 && word.at[word.len - 1] == '+';
    word.len -= cut;
    for (State state = 0; state < STATE_UNKNOWN; state++) {
        if (cut ? g_ascii_strncasecmp(state_names[state], word.at, word.len) == 0
                : slice_is_nocase(word, state_names[state]))
            return state;
    }
    return STATE_UNKNOWN;
}
