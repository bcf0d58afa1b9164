/* A step with next to no energy, or without the share of one of its nodes. */
#include "rules/rule.h"
#include "rules/sensors.h"

/* Energy follows load, so an idle allocation is low and right. Only less than rest is wrong. */
static bool is_below_rest(const StepView *view, double watts)
{
    return (watts < MIN_WATTS && ask(view, nodes_may_be_metered, METRIC_ENERGY)) ||
           (watts < BROKEN_WATTS && ask(view, sensors_read_too_little, METRIC_ENERGY));
}

/* Asks about the time in which the step surely ran. */
static bool lacks_a_node(const StepView *view)
{
    IndexedStep ran = *view->at.step;
    StepView narrowed = *view;
    if (view->is_whole && view->sure_s < step_elapsed(view->step)) {
        ran.start = ran.end - (uint32_t)view->sure_s;
        narrowed.at.step = &ran;
    }
    return ask(&narrowed, sensors_lack_a_share, METRIC_ENERGY);
}

static Judgement judge(const StepView *view)
{
    Amount joules = view->step->usage[METRIC_ENERGY];
    /* No energy is read while a step waits to be closed. */
    int64_t seconds =
        view->sure_s - (view->job->end ? MAX(view->step->end - view->job->end, 0) : 0);
    if (!has_value(joules) || seconds < long_step_s(view->site))
        return nothing_found();
    double watts = (double)joules / (double)seconds / MAX(view->node_count, 1);
    bool is_below = is_below_rest(view, watts);
    /* Where usage is missing or the times are off, so is the energy, through no fault of a sensor.
     */
    if ((!is_below && (view->node_count < 2 || !lacks_a_node(view))) ||
        has_fault(view, &partial_usage) || has_fault(view, &bad_times))
        return nothing_found();
    return is_below ? fault(view, LIKELY, "it drew %.2g W a node, less than a node at rest", watts)
                    : fault(view, LIKELY, "the sensor of one of its nodes was out while it ran");
}

const Rule low_energy = {
    .spoils = BIT(METRIC_ENERGY), .causes = BIT(ENERGY_SENSOR) | BIT(NODE_FAILURE), .judge = judge};
