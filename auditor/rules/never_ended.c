/* A step whose row is still open in a job that has ended. */
#include "rules/rule.h"

/* sacct gives such a step its job's end and state. */
static bool is_disguised(const StepView *view)
{
    return !(view->fields & FIELD_RAW_ROWS) && view->blank && !view->job->undated &&
           view->step->end == view->job->end && view->step->state == view->job->state &&
           view->step->exit_code == 0 &&
           (has_fault(view, &zero_rss) || has_fault(view, &zero_disk));
}

static Judgement judge(const StepView *view)
{
    if (!view->job->end || (view->step->end && !is_disguised(view)))
        return nothing_found();
    /* Up to 25.11 the completion of a step that spans a resize goes to the wrong row. */
    if (was_resized_at_will(view))
        return expected(RESIZED);
    return fault(view, PROVEN, "it is still open in an ended job");
}

const Rule never_ended = {
    .spoils = EVERY_METRIC, .causes = NO_REPORT_CAUSES | BIT(RECORD_LOST), .judge = judge};
