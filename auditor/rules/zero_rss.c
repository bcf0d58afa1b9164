/* A step without a memory figure, which every sample gives. */
#include "rules/zeros.h"

/* A listing without usage still shows it by a blank exit code. */
static bool went_with_its_node(const StepView *view)
{
    return view->job->state == STATE_NODE_FAIL && view->step->exit_code == EXIT_NO_REPORT &&
           view->step->id != STEP_EXTERN && view->blank &&
           (view->elapsed >= MESSAGE_S || !(view->fields & FIELD_DURATION));
}

static Judgement judge(const StepView *view)
{
    if ((zero_rss.needs & ~view->fields) && went_with_its_node(view))
        return zeros_fault(view, ZERO_RSS, view->fields & FIELD_DURATION ? PROVEN : LIKELY);
    if (!lacks(view, METRIC_MEMORY) || !(view->fields & FIELD_DURATION))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_MEMORY, cluster_gathers);
    return excuse.certainty ? excuse : zeros_fault(view, ZERO_RSS, PROVEN);
}

const Rule zero_rss = {.needs = BIT(METRIC_MEMORY) | FIELD_DURATION,
                       .partly_with = FIELD_STATE,
                       .spoils = BIT(METRIC_MEMORY),
                       .causes = NO_REPORT_CAUSES | BIT(OOM_KILL) | BIT(GATHERER_FAULT),
                       .judge = judge};
