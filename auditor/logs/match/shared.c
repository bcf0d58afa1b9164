/* Whether another job ran on one of a step's nodes at the same time. */
#include "logs/match/node_log.h"

typedef struct {
    uint32_t start, end, job;
} Stay;

/* When the node ran two jobs or more, in order. Each period ends no sooner than the one before. */
static GArray *find_shared_periods(const StepIndex *index, const NodeLog *node)
{
    g_autoptr(GArray) periods = g_array_sized_new(FALSE, FALSE, sizeof(Stay), node->step_count);
    for (uint32_t i = 0; i < node->step_count; i++) {
        const IndexedStep *step = indexed_step(index, node->steps[i].step);
        Stay ran = {step->start, (uint32_t)indexed_step_end(index, step), step->job};
        g_array_append_val(periods, ran);
    }
    g_array_sort(periods, compare_uint32);
    Stay latest = {0};
    uint32_t shared_until = 0;
    guint count = 0;
    for (guint i = 0; i < periods->len; i++) {
        Stay ran = g_array_index(periods, Stay, i);
        if (ran.job != latest.job && MIN(ran.end, latest.end) > MAX(ran.start, shared_until)) {
            shared_until = MIN(ran.end, latest.end);
            g_array_index(periods, Stay, count++) = (Stay){ran.start, shared_until, 0};
        }
        latest = ran.end > latest.end ? ran : latest;
    }
    return g_array_append_vals(ARRAY_OF(Stay), periods->data, count);
}

bool logs_is_shared(Logs *logs, uint32_t number)
{
    const IndexedStep *step = indexed_step(logs->index, number);
    const NodeSet *set = indexed_nodes(logs->index, step);
    uint32_t end = (uint32_t)indexed_step_end(logs->index, step);
    for (uint32_t rank = 0; !indexed_job(logs->index, step->job)->undated && rank < set->count;
         rank++) {
        NodeLog *node = &logs->nodes[set->nodes[rank]];
        node->shared = node->shared ? node->shared : find_shared_periods(logs->index, node);
        guint after = array_lower_bound(node->shared, &end, compare_uint32);
        if (after && g_array_index(node->shared, Stay, after - 1).end > step->start)
            return true;
    }
    return false;
}
