/* Steps that end late or never, and times that cannot be right. */
#include "rules/screen.h"
#include "rules/subject.h"

bool ends_after_job(const Subject *s)
{
    return s->job->end && s->step->end > s->job->end;
}

Cause excuse_late_end(const Subject *s)
{
    if (s->job->state == STATE_RESIZING)
        return RESIZED;
    if (s->step->end - s->job->end <= s->site->late_grace_s)
        return NORMAL_SHUTDOWN;
    if (s->job->ended_suspended)
        return SUSPENDED;
    /* It waits for the other steps, whose own rows tell the story. */
    return s->step->id == STEP_EXTERN ? EXTERN_STEP : CAUSE_NONE;
}

bool never_ended(const Subject *s)
{
    return s->job->end && !s->step->end;
}

/* Up to 25.11 the completion of a step that spans a resize goes to the wrong row. */
Cause excuse_never_ended(const Subject *s)
{
    return s->job->state == STATE_RESIZING ? RESIZED : CAUSE_NONE;
}

bool job_is_overdue(const Job *job, const Site *site)
{
    if (job->end || !job->start || !job->limit_s || job->state == STATE_SUSPENDED)
        return false;
    /* While a job is suspended, suspended_s is an epoch time, which also spares it. */
    int64_t due = job->start + job->limit_s + job->suspended_s + site->overtime_s;
    /* A step that began later still shows that slurmctld does not hold the job to this limit. */
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].start > due)
            return false;
    }
    return job->as_of > due;
}

bool is_in_runaway_job(const Subject *s)
{
    return s->overdue && !s->step->end;
}

/* A cold start cancels every open job and all its steps, finished ones too, at one moment. A step
 * that a user cancels has a signal for its exit code, which a listing need not show. */
bool job_was_flushed(const Job *job, const Site *site)
{
    if (job->state != STATE_CANCELLED || !(site->fields & FIELD_RAW_ROWS))
        return false;
    bool was_open = false;
    for (size_t i = 0; i < job->step_count; i++) {
        const Step *step = &job->steps[i];
        if (step->state != STATE_CANCELLED || step->end != job->end)
            return false;
        was_open |= !step_measured(step) && step->exit_code == 0;
    }
    return was_open;
}

/* `sacctmgr show runawayjobs` ends a job when it began, and leaves its steps alone. */
static bool outlives_mended_runaway(const Subject *s)
{
    const unsigned left_as = 1U << STATE_COMPLETED | 1U << STATE_FAILED | 1U << STATE_UNKNOWN;
    const Job *job = s->job;
    if (job->end != job->start || !(left_as & 1U << job->state) || job->undated)
        return false;
    return s->step->id != STEP_EXTERN &&
           (never_ended(s) || s->step->end - job->end > s->site->late_grace_s);
}

static bool starts_before_job(const Subject *s)
{
    /* 17.11 clears the start of a requeued run, and sacct then shows its end instead. */
    bool start_is_known = s->job->state != STATE_REQUEUED || s->job->start != s->job->end;
    return start_is_known && s->step->start && s->step->start + LAUNCH_S < s->job->start;
}

bool has_bad_times(const Subject *s)
{
    return (s->step->end && s->step->end < s->step->start) || starts_before_job(s) || s->flushed ||
           outlives_mended_runaway(s);
}

/* 2.6 and 14.03 move the steps of a resized job to its new row. */
Cause excuse_bad_times(const Subject *s)
{
    return s->job->resized && starts_before_job(s) ? RESIZED : CAUSE_NONE;
}
