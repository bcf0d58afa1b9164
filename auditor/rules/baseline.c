#include "rules/baseline.h"

enum {
    MIN_WATTS = 5
}; /* less than any running node draws */

static const Finding zero_of[METRIC_COUNT] = {[METRIC_MEMORY] = ZERO_RSS,
                                              [METRIC_ENERGY] = ZERO_ENERGY,
                                              [METRIC_DISK] = ZERO_DISK,
                                              [METRIC_CPU] = ZERO_CPU};

static void node_clear(void *data)
{
    NodeBaseline *node = data;
    g_free(node->histogram);
    g_clear_pointer(&node->outages, g_array_unref);
}

Baseline *baseline_new(const Site *site)
{
    Baseline *baseline = g_new0(Baseline, 1);
    baseline->site = *site;
    baseline->nodes = g_array_new(FALSE, TRUE, sizeof(NodeBaseline));
    g_array_set_clear_func(baseline->nodes, node_clear);
    return baseline;
}

static void observe_draw(NodeBaseline *node, unsigned watts)
{
    if (!node->histogram)
        node->histogram = g_new0(DrawHistogram, 1);
    unsigned octave = g_bit_storage(watts) - 1;
    unsigned bin = octave * 8 + ((watts << 3 >> octave) & 7);
    node->histogram->count[bin]++;
    node->histogram->sum[bin] += watts;
    node->samples++;
    node->top_watts = MAX(node->top_watts, watts);
}

static void observe_alone(const Baseline *baseline, NodeBaseline *node, const IndexedStep *facts)
{
    if (facts->faults & BIT(ZERO_ENERGY)) {
        node->unmetered.from =
            node->unmetered.to ? MIN(node->unmetered.from, facts->end) : facts->end;
        node->unmetered.to = MAX(node->unmetered.to, facts->start);
    }
    if (!facts->faults && facts->watts >= MIN_WATTS &&
        facts->end >= facts->start + site_long_step(&baseline->site))
        observe_draw(node, facts->watts);
}

static void keep_least(int64_t *least, int64_t value)
{
    if (!*least || value < *least)
        *least = MAX(value, 1);
}

static void observe_sampling(Baseline *baseline, const Step *step, const IndexedStep *facts)
{
    if (row_has(facts, METRIC_MEMORY))
        keep_least(&baseline->shortest_with_rss, step_elapsed(step));
    /* With several tasks, the end of one samples the others. */
    if (step->tasks != 1)
        return;
    if (row_has(facts, METRIC_MEMORY)) {
        keep_least(&baseline->shortest_sampled, step_elapsed(step));
        baseline->sampled++;
    }
    baseline->unsampled += (facts->faults & BIT(ZERO_RSS)) && !(facts->flags & ROW_BLANK);
}

static void observe_node(NodeBaseline *node, const IndexedStep *facts, unsigned had, bool past)
{
    node->had |= had;
    if (past)
        return;
    node->had_now |= had;
    if (had & 1U << METRIC_MEMORY)
        node->last_sampled = MAX(node->last_sampled, facts->end);
    for (Metric usage = 0; facts->faults && usage < METRIC_COUNT; usage++)
        node->lacked[usage] += (facts->faults & BIT(zero_of[usage])) != 0;
}

void baseline_observe(Baseline *baseline, const StepIndex *step_index, const Step *step,
                      const IndexedStep *facts, bool past)
{
    if (baseline->nodes->len < step_index->node_names->len)
        g_array_set_size(baseline->nodes, step_index->node_names->len);
    unsigned had = facts->flags & (ROW_BLANK - 1U);
    if (facts->id == STEP_EXTERN) {
        had &= 1U << METRIC_ENERGY;
        baseline->extern_metered |= had != 0;
    } else {
        observe_sampling(baseline, step, facts);
    }
    baseline->had |= had;
    baseline->had_now |= past ? 0 : had;
    for (Metric usage = 0; facts->faults && !past && usage < METRIC_COUNT; usage++)
        baseline->lacked[usage] += (facts->faults & BIT(zero_of[usage])) != 0;

    /* The energy of several nodes does not show that each has a sensor. */
    const NodeSet *set = indexed_nodes(step_index, facts);
    if (set->count > 1)
        had &= ~(1U << METRIC_ENERGY);
    for (uint32_t i = 0; i < set->count; i++)
        observe_node(baseline_node(baseline, set->nodes[i]), facts, had, past);
    if (set->count == 1)
        observe_alone(baseline, baseline_node(baseline, set->nodes[0]), facts);
}

static bool is_in_doubt(const Baseline *baseline, const uint32_t *lacked, unsigned had,
                        Metric usage)
{
    Plugin plugin = usage == METRIC_ENERGY ? baseline->site.energy : baseline->site.gather;
    bool turned_off = plugin == PLUGIN_OFF && !(baseline->had_now & 1U << usage);
    return lacked[usage] && !(had & 1U << usage) && !turned_off;
}

bool baseline_has_doubts(const Baseline *baseline, const StepIndex *step_index, GPtrArray *nodes)
{
    for (Metric usage = 0; usage < METRIC_COUNT; usage++) {
        if (is_in_doubt(baseline, baseline->lacked, baseline->had, usage))
            return true;
    }
    for (guint i = 0; i < baseline->nodes->len; i++) {
        const NodeBaseline *node = baseline_node(baseline, i);
        if (is_in_doubt(baseline, node->lacked, node->had, METRIC_ENERGY) ||
            is_in_doubt(baseline, node->lacked, node->had, METRIC_DISK))
            g_ptr_array_add(nodes, step_index->node_names->pdata[i]);
    }
    return nodes->len > 0;
}

static double bin_watts(const DrawHistogram *histogram, unsigned bin)
{
    return histogram->count[bin] ? histogram->sum[bin] / (double)histogram->count[bin] : 0;
}

/* Sets the node's median draw, and returns the least that it drew as a share of that. */
static double settle_node(NodeBaseline *node)
{
    unsigned bin = 0;
    for (uint32_t seen = 0; (seen += node->histogram->count[bin]) <= node->samples / 2;)
        bin++;
    node->watts = bin_watts(node->histogram, bin);
    /* A tenth of the usual draw is no dip but a broken reading. */
    bin = 0;
    while (bin_watts(node->histogram, bin) < node->watts / 10)
        bin++;
    return bin_watts(node->histogram, bin) / node->watts;
}

void baseline_settle(Baseline *baseline, const StepIndex *step_index)
{
    g_array_set_size(baseline->nodes, step_index->node_names->len);
    double total = 0;
    unsigned known = 0;
    baseline->deepest_dip = 1;
    for (guint i = 0; i < baseline->nodes->len; i++) {
        NodeBaseline *node = baseline_node(baseline, i);
        if (!node->samples)
            continue;
        double dip = settle_node(node);
        baseline->deepest_dip = MIN(baseline->deepest_dip, dip);
        total += node->watts;
        baseline->draws += node->samples;
        known++;
    }
    baseline->watts = known ? total / known : 0;
}

double baseline_draw(const Baseline *baseline, const NodeSet *nodes)
{
    double total = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (nodes->nodes[i] >= baseline->nodes->len ||
            !baseline_node(baseline, nodes->nodes[i])->samples)
            return 0;
        total += baseline_node(baseline, nodes->nodes[i])->watts;
    }
    return total;
}

void baseline_free(Baseline *baseline)
{
    g_array_unref(baseline->nodes);
    g_free(baseline);
}
