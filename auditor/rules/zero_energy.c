/* A step without energy, on nodes that have a sensor. */
#include "rules/sensors.h"
#include "rules/zeros.h"

static Judgement judge(const StepView *view)
{
    if (!lacks(view, METRIC_ENERGY))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_ENERGY, nodes_are_metered);
    if (!excuse.certainty && !ask(view, step_kind_is_metered, METRIC_ENERGY))
        return inferred(EXTERN_STEP);
    return excuse.certainty ? excuse : zeros_fault(view, ZERO_ENERGY, PROVEN);
}

const Rule zero_energy = {.needs = BIT(METRIC_ENERGY) | FIELD_DURATION,
                          .spoils = BIT(METRIC_ENERGY),
                          .causes = BIT(ENERGY_SENSOR),
                          .judge = judge};
