/* A step that outlasted its job: rank 0 waited for a node that never reported. */
#include "rules/start.h"

/* A step on one node waits for no other. slurmstepd gives its processes UnkillableStepTimeout. */
static bool was_only_slow_to_die(const StepView *view, int64_t late_s)
{
    if (view->node_count != 1 || view->blank ||
        late_s > view->site->kill_wait_s + view->site->unkillable_s)
        return false;
    return !logged_note(view, ABOUT_STEP, NOTE_UNKILLABLE) &&
           !logged_note(view, ABOUT_STEP, NOTE_STALL) &&
           !logged_note(view, ABOUT_STEP, NOTE_STEPD_FATAL);
}

static Judgement judge(const StepView *view)
{
    int64_t late_s = view->step->end - view->job->end;
    if (!view->job->end || late_s <= 0)
        return nothing_found();
    if (was_resized_at_will(view))
        return expected(RESIZED);
    if (late_s <= late_grace_s(view->site) || was_only_slow_to_die(view, late_s))
        return expected(NORMAL_SHUTDOWN);
    if (view->job->ended_suspended)
        return expected(SUSPENDED);
    /* It waits for the other steps, whose own rows tell the story. */
    if (view->step->id == STEP_EXTERN)
        return expected(EXTERN_STEP);
    Judgement never_ran = start_never_came(view);
    return never_ran.certainty
               ? never_ran
               : fault(view, SUSPECTED, "it ended %s after its job", SPAN_TEXT(late_s));
}

const Rule ends_after_job = {.needs = FIELD_DURATION, .causes = NO_REPORT_CAUSES, .judge = judge};
