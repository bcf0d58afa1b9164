/* A step that read nothing. Loading a program counts as reading; many programs never write. */
#include "rules/zeros.h"

static Judgement judge(const StepView *view)
{
    if (!lacks(view, METRIC_DISK))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_DISK, cluster_gathers);
    return excuse.certainty ? excuse : zeros_fault(view, ZERO_DISK, SUSPECTED);
}

const Rule zero_disk = {.needs = BIT(METRIC_DISK) | FIELD_DURATION,
                        .spoils = BIT(METRIC_DISK),
                        .causes = BIT(GATHERER_FAULT),
                        .judge = judge};
