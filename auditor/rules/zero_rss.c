/* A step without a memory figure, which every sample gives. */
#include "rules/zeros.h"

static Judgement judge(const StepView *view)
{
    if (!lacks(view, METRIC_MEMORY))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_MEMORY, cluster_gathers);
    return excuse.certainty ? excuse : zeros_fault(view, ZERO_RSS, PROVEN);
}

const Rule zero_rss = {.needs = BIT(METRIC_MEMORY) | FIELD_DURATION,
                       .spoils = BIT(METRIC_MEMORY),
                       .causes = NO_REPORT_CAUSES | BIT(OOM_KILL) | BIT(GATHERER_FAULT),
                       .judge = judge};
