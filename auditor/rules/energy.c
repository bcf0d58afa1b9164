#include "rules/energy.h"

#include "util/compare.h"
#include "util/sort.h"

enum {
    BROKEN_WATTS = 25,  /* an idle GPU draws more, however low that is beside a busy one */
    AMPLE_WATTS = 5000, /* a node may draw this much, whatever it usually does */
    PEAK_FACTOR = 20,   /* or this many times its usual draw */
    ENOUGH_SAMPLES = 3,
    ENOUGH_DRAWS = 30,       /* on the whole cluster, to have seen how far a healthy draw dips */
    COMPLETION_WAIT_S = 120, /* a step can stay open this long after its last energy reading */
};

/* Where usage is missing or the times are off, so is the energy, through no fault of a sensor. */
static bool has_comparable_energy(const Baseline *baseline, const IndexedStep *step)
{
    const Findings distorting =
        BIT(PARTIAL_USAGE) | BIT(ENDS_AFTER_JOB) | BIT(BAD_TIMES) | BIT(IMPOSSIBLE_VALUE);
    return row_has(step, METRIC_ENERGY) && !(step->faults & distorting) &&
           step->end >= step->start + site_long_step(&baseline->site);
}

static bool is_metered(const NodeBaseline *node)
{
    return node->had & 1U << METRIC_ENERGY;
}

void energy_find_sensors(Baseline *baseline, const NodeSet *set, const IndexedStep *step)
{
    double unexplained = (double)step->watts * set->count;
    uint32_t unknown = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        const NodeBaseline *node = baseline_node(baseline, set->nodes[i]);
        /* Alone it gave nothing, before this step and after it: the others were only busy. */
        if (!is_metered(node) && node->unmetered.from <= step->start &&
            node->unmetered.to >= step->end)
            return;
        unexplained -= node->top_watts;
        unknown += !is_metered(node);
    }
    if (!unknown || unexplained < (unknown - 0.4) * baseline->watts ||
        !has_comparable_energy(baseline, step))
        return;
    for (uint32_t i = 0; i < set->count; i++)
        baseline_node(baseline, set->nodes[i])->had |= 1U << METRIC_ENERGY;
}

static double peak_watts(const Baseline *baseline, const NodeSet *set)
{
    double total = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        const NodeBaseline *node = baseline_node(baseline, set->nodes[i]);
        total += node->samples >= ENOUGH_SAMPLES ? MAX(PEAK_FACTOR * node->watts, AMPLE_WATTS)
                                                 : (double)baseline->site.max_watts;
    }
    return total;
}

void energy_weigh_draw(const Baseline *baseline, const NodeSet *set, IndexedStep *step)
{
    bool ordinary = step->watts >= BROKEN_WATTS && step->watts <= AMPLE_WATTS;
    if (ordinary || !set->count || !has_comparable_energy(baseline, step))
        return;
    double watts = (double)step->watts * set->count;
    if (watts > peak_watts(baseline, set)) {
        row_accuse(step, BIT(IMPOSSIBLE_VALUE));
        step->flags |= ROW_ENERGY_IMPOSSIBLE;
        return;
    }
    double usual = baseline_draw(baseline, set);
    /* RAPL counts its first reading as 1 J, so a stuck counter gives next to nothing. */
    if (usual == 0 && set->count == 1)
        usual = baseline->watts;
    if (step->watts < BROKEN_WATTS && watts < usual / 10)
        row_accuse(step, BIT(LOW_ENERGY));
}

static bool sensor_failed(const IndexedStep *step)
{
    return !(step->flags & ROW_BLANK) && ((step->faults & (BIT(ZERO_ENERGY) | BIT(LOW_ENERGY))) ||
                                          (step->flags & ROW_ENERGY_IMPOSSIBLE));
}

void energy_note_fault(Baseline *baseline, const NodeSet *set, const IndexedStep *step)
{
    if (set->count == 1 && sensor_failed(step) && !baseline_node(baseline, set->nodes[0])->outages)
        baseline_node(baseline, set->nodes[0])->outages = g_array_new(FALSE, FALSE, sizeof(Outage));
}

static int outage_compare(const void *a, const void *b)
{
    RETURN_UNLESS_EQUAL(((const Outage *)a)->from, ((const Outage *)b)->from);
    RETURN_UNLESS_EQUAL(((const Outage *)a)->to, ((const Outage *)b)->to);
    return 0;
}

/* An outage lasts from the healthy step before the failed ones to the healthy step after them.
 * A moment at which the sensor worked is marked by an empty period. */
static void merge_outages(GArray *marks)
{
    g_array_sort(marks, outage_compare);
    Outage *all = (Outage *)(void *)marks->data;
    guint count = 0;
    uint32_t healthy = 0;
    uint32_t failed_until = 0;
    for (guint i = 0; i < marks->len; i++) {
        Outage mark = all[i];
        bool is_open = count && all[count - 1].to == UINT32_MAX;
        if (mark.to > mark.from) {
            if (!is_open)
                all[count++] = (Outage){healthy, UINT32_MAX};
            failed_until = MAX(failed_until, mark.to);
        } else if (mark.from >= failed_until) {
            healthy = mark.from;
            if (is_open)
                all[count - 1].to = healthy;
        }
    }
    g_array_set_size(marks, count);
}

void energy_find_outages(GPtrArray *baselines, const StepIndex *step_index)
{
    for (uint32_t i = 0; i < step_index->steps->len; i++) {
        const IndexedStep *step = indexed_step(step_index, i);
        const NodeSet *set = indexed_nodes(step_index, step);
        const Baseline *baseline = baselines->pdata[indexed_job(step_index, step->job)->cluster];
        GArray *marks = set->count == 1 ? baseline_node(baseline, set->nodes[0])->outages : NULL;
        if (!marks)
            continue;
        Outage healthy[] = {{step->start, step->start}, {step->end, step->end}};
        if (sensor_failed(step))
            g_array_append_val(marks, ((Outage){step->start, step->end}));
        else if (has_comparable_energy(baseline, step))
            g_array_append_vals(marks, healthy, G_N_ELEMENTS(healthy));
    }
    for (guint cluster = 0; cluster < baselines->len; cluster++) {
        const Baseline *baseline = baselines->pdata[cluster];
        for (guint node = 0; node < baseline->nodes->len; node++) {
            if (baseline_node(baseline, node)->outages)
                merge_outages(baseline_node(baseline, node)->outages);
        }
    }
}

static int outage_compare_ends(const void *a, const void *b)
{
    return compare_uint32(&((const Outage *)a)->to, &((const Outage *)b)->to);
}

bool energy_was_out(const Baseline *baseline, uint32_t node, const IndexedStep *step)
{
    const GArray *outages = baseline_node(baseline, node)->outages;
    if (!outages || step->end <= step->start)
        return false;
    const Outage *all = (const Outage *)(const void *)outages->data;
    int64_t overlap = 0;
    for (guint i = array_lower_bound(outages, &(Outage){0, step->start}, outage_compare_ends);
         i < outages->len && all[i].from < step->end; i++)
        overlap += MIN(all[i].to, step->end) - MAX(all[i].from, step->start);
    return 2 * overlap >= step->end - step->start;
}

void energy_weigh_shortfall(const Baseline *baseline, const NodeSet *set, IndexedStep *step)
{
    if (set->count < 2 || !has_comparable_energy(baseline, step))
        return;
    double usual = 0;
    double lost = 0;
    bool well_known = baseline->draws >= ENOUGH_DRAWS;
    for (uint32_t i = 0; i < set->count; i++) {
        const NodeBaseline *node = baseline_node(baseline, set->nodes[i]);
        double watts = node->samples || !is_metered(node) ? node->watts : baseline->watts;
        usual += watts;
        lost += energy_was_out(baseline, set->nodes[i], step) ? watts : 0;
        well_known &= node->samples >= ENOUGH_SAMPLES;
    }
    double elapsed = step->end - step->start;
    double joules = (double)step->watts * set->count * elapsed;
    /* Load changes a node's draw severalfold. So either a sensor is known to have been out, or
     * the step drew less than any healthy one on this cluster ever did. */
    bool lacks_known_share = lost > 0 && joules < (usual - lost / 2) * elapsed;
    bool below_any_dip =
        well_known && joules < 0.9 * baseline->deepest_dip * usual * (elapsed - COMPLETION_WAIT_S);
    if (lacks_known_share || below_any_dip)
        row_accuse(step, BIT(LOW_ENERGY));
}
