/* A step without energy, on nodes that have a sensor. */
#include "rules/sensors.h"
#include "rules/start.h"
#include "rules/zeros.h"

/* acct_gather_energy/gpu meters only a step that srun gave GPUs of its own. */
static bool has_own_gpus(const StepView *view)
{
    const Step *step = view->step;
    Metric shows_them = view->fields & BIT(METRIC_GPUS) ? METRIC_GPUS : METRIC_GPU_MEMORY;
    return step->id >= 0 &&
           (!view->is_whole || (has_value(step->usage[shows_them]) && !start_is_by_launcher(view)));
}

static Judgement judge(const StepView *view)
{
    if (!lacks(view, METRIC_ENERGY))
        return nothing_found();
    Judgement excuse = zeros_excuse(view, METRIC_ENERGY, nodes_are_metered);
    if (excuse.certainty)
        return excuse;
    if (!ask(view, step_kind_is_metered, METRIC_ENERGY))
        return inferred(EXTERN_STEP);
    if (!has_own_gpus(view) && ask(view, only_gpus_are_metered, METRIC_ENERGY))
        return view->site->energy_of_gpus ? expected(NOT_GATHERED) : inferred(NOT_GATHERED);
    return zeros_fault(view, ZERO_ENERGY, PROVEN);
}

const Rule zero_energy = {.needs = BIT(METRIC_ENERGY) | FIELD_DURATION,
                          .spoils = BIT(METRIC_ENERGY),
                          .causes = BIT(ENERGY_SENSOR),
                          .judge = judge};
