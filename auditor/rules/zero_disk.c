/* A step that read nothing. Loading a program counts as reading; many programs never write. */
#include "rules/zeros.h"

/* A kernel can be built without /proc/PID/io. */
static bool nodes_gather(const StepInCluster *at, Metric metric)
{
    bool any = at->nodes->count == 0;
    for (uint32_t rank = 0; !any && rank < at->nodes->count; rank++)
        any = (node_at(at, rank)->had & BIT(metric)) || node_at(at, rank)->lacked[metric] < HABIT;
    return any && cluster_gathers(at, metric);
}

static Judgement judge(const StepView *view)
{
    if (!lacks(view, METRIC_DISK))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_DISK, nodes_gather);
    return excuse.certainty ? excuse : zeros_fault(view, ZERO_DISK, SUSPECTED);
}

const Rule zero_disk = {.needs = BIT(METRIC_DISK) | FIELD_DURATION,
                        .spoils = BIT(METRIC_DISK),
                        .causes = BIT(GATHERER_FAULT),
                        .judge = judge};
