/* A step that outlasted its job: rank 0 waited for a node that never reported. */
#include "rules/rule.h"

static Judgement judge(const StepView *view)
{
    int64_t late_s = view->step->end - view->job->end;
    if (!view->job->end || late_s <= 0)
        return nothing_found();
    if (view->job->state == STATE_RESIZING)
        return expected(RESIZED);
    if (late_s <= late_grace_s(view->site))
        return expected(NORMAL_SHUTDOWN);
    if (view->job->ended_suspended)
        return expected(SUSPENDED);
    /* It waits for the other steps, whose own rows tell the story. */
    if (view->step->id == STEP_EXTERN)
        return expected(EXTERN_STEP);
    return fault(view, SUSPECTED, "it ended %s after its job", SPAN_TEXT(late_s));
}

const Rule ends_after_job = {.needs = FIELD_DURATION, .causes = NO_REPORT_CAUSES, .judge = judge};
