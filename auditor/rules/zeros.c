/* Figures that are zero or absent, and the harmless reasons for that. */
#include "rules/sampling.h"
#include "rules/subject.h"

enum {
    SURE_CPU_MS = 2000 /* old rows keep whole seconds */
};

static Cause excuse_short(const Subject *s)
{
    if (s->elapsed >= site_long_step(s->site))
        return CAUSE_NONE;
    return s->step->end - s->step->start >= site_long_step(s->site) ? SUSPENDED : SHORT_STEP;
}

Cause excuse_unsampled(const Subject *s)
{
    if (s->step->id == STEP_EXTERN)
        return EXTERN_STEP;
    int64_t requested = sampling_requested(s->step->submit_line);
    if (requested < 0)
        requested = sampling_requested(s->job->submit_line);
    if (requested == 0 || (requested < 0 && s->site->sampling_off))
        return SAMPLING_DISABLED;
    Cause cause = excuse_short(s);
    return !cause && s->elapsed < 2 * requested ? SAMPLING_DISABLED : cause;
}

/* A row with nothing in it, for a reason that sampling has no part in, gets no other excuse. */
static Cause excuse_zero(const Subject *s, Cause otherwise)
{
    if (!s->blank)
        return otherwise;
    if (s->job->state == STATE_RESIZING)
        return RESIZED;
    if (s->elapsed < LAUNCH_S)
        return s->step->exit_code ? NEVER_RAN : otherwise;
    bool lost_cpu = s->step->cpu_us == 0 && s->step->id != STEP_EXTERN && !s->site->sampling_off;
    return s->step->exit_code == EXIT_NO_REPORT || lost_cpu ? CAUSE_NONE : otherwise;
}

bool has_zero_rss(const Subject *s)
{
    return s->step->end && !has_value(s->step->max_rss);
}

Cause excuse_zero_rss(const Subject *s)
{
    return excuse_zero(s, excuse_unsampled(s));
}

bool has_zero_energy(const Subject *s)
{
    return s->step->end && !has_value(s->step->energy);
}

Cause excuse_zero_energy(const Subject *s)
{
    return excuse_zero(s, excuse_short(s));
}

/* Loading a program counts as reading; many programs never write. */
bool has_zero_disk(const Subject *s)
{
    return s->step->end && !has_value(s->step->disk_read);
}

Cause excuse_zero_disk(const Subject *s)
{
    return has_value(s->step->disk_write) ? NOT_GATHERED : excuse_zero_rss(s);
}

bool has_zero_cpu(const Subject *s)
{
    const Step *step = s->step;
    if (!step->end || step->cpu_us != 0 || step->id == STEP_EXTERN)
        return false;
    bool sampled_some = step->sampled_cpu_ms != ABSENT && step->sampled_cpu_ms > SURE_CPU_MS;
    return sampled_some || (!s->blank && s->elapsed >= s->site->sample_s);
}
