#include "rules/weigh.h"

#include "rules/energy.h"

enum {
    HABIT = 3,           /* so many steps of a node without a figure show that it has none */
    ENOUGH_SAMPLED = 20, /* to tell the sampling interval from */
    MAX_SAMPLE_S = 600,  /* the longest interval that is learned from rows */
    FIRST_SAMPLE_LAG_S = 5,
};

static bool cluster_gathers(const Baseline *baseline, Metric usage)
{
    Plugin plugin = usage == METRIC_ENERGY ? baseline->site.energy : baseline->site.gather;
    /* A gatherer that slurm.conf names always yields memory; a sensor need not exist. */
    if (usage == METRIC_MEMORY && plugin == PLUGIN_ON && !baseline->site.sampling_off)
        return true;
    return (plugin == PLUGIN_OFF ? baseline->had_now : baseline->had) & 1U << usage;
}

static bool nodes_gather_disk(const Baseline *baseline, const NodeSet *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        const NodeBaseline *node = baseline_node(baseline, set->nodes[i]);
        if ((node->had & 1U << METRIC_DISK) || node->lacked[METRIC_DISK] < HABIT)
            return true;
    }
    return set->count == 0;
}

static bool nodes_gather_energy(const Baseline *baseline, const NodeSet *set,
                                const IndexedStep *step)
{
    uint32_t metered = 0;
    for (uint32_t i = 0; i < set->count; i++)
        metered += (baseline_node(baseline, set->nodes[i])->had >> METRIC_ENERGY) & 1;
    /* One node without a value leaves the whole step without one. */
    return metered == set->count || (metered && !(step->flags & ROW_ENERGY_ABSENT));
}

static bool nodes_sampled_other_jobs(const Baseline *baseline, const NodeSet *set,
                                     const IndexedStep *step)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (baseline_node(baseline, set->nodes[i])->last_sampled <= step->start)
            return false;
    }
    return set->count > 0;
}

/* Without slurm.conf, many unsampled steps below the shortest sampled one show a long interval. */
static bool is_below_learned_interval(const Baseline *baseline, int64_t elapsed)
{
    return !baseline->site.sample_stated && baseline->sampled >= ENOUGH_SAMPLED &&
           baseline->unsampled >= HABIT && baseline->shortest_sampled <= MAX_SAMPLE_S &&
           elapsed <= baseline->shortest_sampled + FIRST_SAMPLE_LAG_S;
}

/* Past the first sample, with every counter zero, while steps no longer than it have values. */
static bool is_blank_beside_siblings(const Baseline *baseline, const IndexedStep *step,
                                     int64_t elapsed)
{
    return (step->flags & ROW_BLANK) && step->excuse == SHORT_STEP && step->id != STEP_EXTERN &&
           elapsed >= baseline->site.sample_s + FIRST_SAMPLE_LAG_S && baseline->shortest_with_rss &&
           baseline->shortest_with_rss <= elapsed + elapsed / 10;
}

static void weigh_zeros(const Baseline *baseline, const NodeSet *set, IndexedStep *step)
{
    const Findings sampled = BIT(ZERO_RSS) | BIT(ZERO_DISK);
    int64_t elapsed = (int64_t)step->end - step->start;
    if (is_blank_beside_siblings(baseline, step, elapsed))
        step->faults |= step->findings & (sampled | BIT(ZERO_ENERGY));
    if (!step->faults)
        return;

    /* A row that is blank where the gatherer gives no CPU time was not lost: it is only short. */
    bool lost = (step->flags & ROW_BLANK) &&
                (cluster_gathers(baseline, METRIC_CPU) || !(baseline->site.fields & FIELD_CPU));
    if (!lost && elapsed < site_long_step(&baseline->site))
        row_excuse(step, sampled | BIT(ZERO_ENERGY), SHORT_STEP);
    if (!cluster_gathers(baseline, METRIC_MEMORY))
        row_excuse(step, BIT(ZERO_RSS), NOT_GATHERED);
    if (!cluster_gathers(baseline, METRIC_CPU) && !row_has(step, METRIC_MEMORY))
        row_excuse(step, BIT(ZERO_CPU), NOT_GATHERED);
    if (!cluster_gathers(baseline, METRIC_DISK) || !nodes_gather_disk(baseline, set))
        row_excuse(step, BIT(ZERO_DISK), NOT_GATHERED);
    if (!cluster_gathers(baseline, METRIC_ENERGY) || !nodes_gather_energy(baseline, set, step))
        row_excuse(step, BIT(ZERO_ENERGY), NOT_GATHERED);
    if (step->id == STEP_EXTERN && !baseline->extern_metered)
        row_excuse(step, BIT(ZERO_ENERGY), EXTERN_STEP);
    if (!lost && is_below_learned_interval(baseline, elapsed))
        row_excuse(step, sampled | BIT(ZERO_ENERGY), SHORT_STEP);
    if (!lost && (step->flags & ROW_JOB_UNSAMPLED) && nodes_sampled_other_jobs(baseline, set, step))
        row_excuse(step, sampled, SAMPLING_DISABLED);
    if ((step->flags & ROW_LOOKS_OPEN) && (step->faults & sampled))
        row_accuse(step, BIT(NEVER_ENDED));
}

static void weigh_alone(const Baseline *baseline, const NodeSet *set, IndexedStep *step)
{
    if (step->findings)
        weigh_zeros(baseline, set, step);
    energy_weigh_draw(baseline, set, step);
}

void weigh_step(Baseline *baseline, const StepIndex *step_index, IndexedStep *step)
{
    g_array_set_size(baseline->nodes, step_index->node_names->len);
    weigh_alone(baseline, indexed_nodes(step_index, step), step);
    energy_weigh_shortfall(baseline, indexed_nodes(step_index, step), step);
}

static Baseline *baseline_of(GPtrArray *baselines, const StepIndex *step_index,
                             const IndexedStep *step)
{
    return baselines->pdata[baselines->len > 1 ? indexed_job(step_index, step->job)->cluster : 0];
}

void weigh_step_index(GPtrArray *baselines, StepIndex *step_index)
{
    g_autoptr(GArray) spread = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        if (!step->watts || indexed_nodes(step_index, step)->count < 2)
            continue;
        energy_find_sensors(baseline_of(baselines, step_index, step),
                            indexed_nodes(step_index, step), step);
        g_array_append_val(spread, i);
    }
    for (uint32_t i = 0; i < step_index->steps->len; i++) {
        IndexedStep *step = indexed_step(step_index, i);
        weigh_alone(baseline_of(baselines, step_index, step), indexed_nodes(step_index, step),
                    step);
        if (step->faults)
            energy_note_fault(baseline_of(baselines, step_index, step),
                              indexed_nodes(step_index, step), step);
    }
    energy_find_outages(baselines, step_index);
    for (guint i = 0; i < spread->len; i++) {
        IndexedStep *step = indexed_step(step_index, g_array_index(spread, uint32_t, i));
        energy_weigh_shortfall(baseline_of(baselines, step_index, step),
                               indexed_nodes(step_index, step), step);
    }
}
