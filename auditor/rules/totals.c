#include "rules/totals.h"

#include <math.h>

/* The most of one node can be a sample
 * older than the total, and only the logs tell how long the nodes ran. Half a node is the margin.
 */
bool totals_show_every_node(const StepView *view)
{
    Amount joules = view->step->usage[METRIC_ENERGY];
    Amount most = view->step->usage[METRIC_MOST_ENERGY];
    const LogFacts *logs = view->logs;
    double ran = (double)(logs->first_launch ? logs->last_done - logs->first_launch : 0);
    double sampled_share = ran > 0 ? 1 - (double)view->site->sample_s / ran : 0;
    return has_value(joules) && has_value(most) && view->node_count &&
           (double)joules * (sampled_share - LISTED_ROUNDING) >
               (double)most * (view->node_count - 0.5);
}

/* How many nodes' worth of the most a total holds; 0 where the figures are too small to tell. */
static double nodes_in(const StepView *view, Metric of_mean, Metric of_most)
{
    Amount mean = view->step->usage[of_mean];
    Amount most = view->step->usage[of_most];
    if (!has_value(mean) || !has_value(most) ||
        (of_most == METRIC_SAMPLED_CPU && most < SURE_CPU_US))
        return 0;
    return (double)mean / (double)most * (of_mean == METRIC_ENERGY ? 1 : view->node_count);
}

bool totals_fit(const StepView *view, double nodes)
{
    return fabs(nodes_in(view, METRIC_MEAN_MEMORY, METRIC_MEMORY) - nodes) < NEAR_A_NODE ||
           fabs(nodes_in(view, METRIC_MEAN_CPU, METRIC_SAMPLED_CPU) - nodes) < NEAR_A_NODE ||
           fabs(nodes_in(view, METRIC_ENERGY, METRIC_MOST_ENERGY) - nodes) < NEAR_A_NODE;
}

bool totals_leave_room(const StepView *view, double others)
{
    const LogFacts *logs = view->logs;
    double by_cpu = nodes_in(view, METRIC_MEAN_CPU, METRIC_SAMPLED_CPU);
    if (nodes_in(view, METRIC_ENERGY, METRIC_MOST_ENERGY) > logs->nodes - NEAR_A_NODE)
        return false;
    return by_cpu > 0 ? by_cpu < others
                      : !(view->fields & FIELD_RAW_ROWS) &&
                            nodes_in(view, METRIC_MEAN_MEMORY, METRIC_MEMORY) < others &&
                            log_facts_lossless_has(logs, FATE_SILENT);
}
