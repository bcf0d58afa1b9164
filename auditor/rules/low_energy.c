/* A step with next to no energy, or without the share of one of its nodes. */
#include "rules/rule.h"
#include "rules/sensors.h"

static Judgement judge(const StepView *view)
{
    if (!has_value(view->step->usage[METRIC_ENERGY]))
        return nothing_found();
    bool is_low = (view->at.step->watts < BROKEN_WATTS &&
                   ask(view, sensors_read_too_little, METRIC_ENERGY)) ||
                  (view->node_count > 1 && ask(view, sensors_lack_a_share, METRIC_ENERGY));
    /* Where usage is missing or the times are off, so is the energy, through no fault of a sensor.
     */
    if (!is_low || has_fault(view, &partial_usage) || has_fault(view, &ends_after_job) ||
        has_fault(view, &bad_times) || has_fault(view, &impossible_value))
        return nothing_found();
    return fault(view, LIKELY, "it drew %u W a node, far less than other steps there",
                 view->at.step->watts);
}

const Rule low_energy = {
    .spoils = BIT(METRIC_ENERGY), .causes = BIT(ENERGY_SENSOR) | BIT(NODE_FAILURE), .judge = judge};
