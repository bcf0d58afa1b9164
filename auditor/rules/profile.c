#include "rules/profile.h"

enum {
    MIN_WATTS = 5
}; /* less than any running node draws */

static const Finding zero_of[USAGE_COUNT] = {[USAGE_MEMORY] = ZERO_RSS,
                                             [USAGE_ENERGY] = ZERO_ENERGY,
                                             [USAGE_DISK] = ZERO_DISK,
                                             [USAGE_CPU] = ZERO_CPU};

static void node_clear(void *data)
{
    NodeProfile *node = data;
    g_free(node->histogram);
    g_clear_pointer(&node->outages, g_array_unref);
}

Profile *profile_new(const Site *site)
{
    Profile *profile = g_new0(Profile, 1);
    profile->site = *site;
    profile->nodes = g_array_new(FALSE, TRUE, sizeof(NodeProfile));
    g_array_set_clear_func(profile->nodes, node_clear);
    return profile;
}

static void observe_draw(NodeProfile *node, unsigned watts)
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

static void observe_alone(const Profile *profile, NodeProfile *node, const StepFacts *facts)
{
    if (facts->faults & BIT(ZERO_ENERGY)) {
        node->unmetered.from =
            node->unmetered.to ? MIN(node->unmetered.from, facts->end) : facts->end;
        node->unmetered.to = MAX(node->unmetered.to, facts->start);
    }
    if (!facts->faults && facts->watts >= MIN_WATTS &&
        facts->end >= facts->start + site_long_step(&profile->site))
        observe_draw(node, facts->watts);
}

static void keep_least(int64_t *least, int64_t value)
{
    if (!*least || value < *least)
        *least = MAX(value, 1);
}

static void observe_sampling(Profile *profile, const Step *step, const StepFacts *facts)
{
    if (row_has(facts, USAGE_MEMORY))
        keep_least(&profile->shortest_with_rss, step_elapsed(step));
    /* With several tasks, the end of one samples the others. */
    if (step->tasks != 1)
        return;
    if (row_has(facts, USAGE_MEMORY)) {
        keep_least(&profile->shortest_sampled, step_elapsed(step));
        profile->sampled++;
    }
    profile->unsampled += (facts->faults & BIT(ZERO_RSS)) && !(facts->flags & ROW_BLANK);
}

static void observe_node(NodeProfile *node, const StepFacts *facts, unsigned had, bool past)
{
    node->had |= had;
    if (past)
        return;
    node->had_now |= had;
    if (had & 1U << USAGE_MEMORY)
        node->last_sampled = MAX(node->last_sampled, facts->end);
    for (Usage usage = 0; facts->faults && usage < USAGE_COUNT; usage++)
        node->lacked[usage] += (facts->faults & BIT(zero_of[usage])) != 0;
}

void profile_observe(Profile *profile, const Ledger *ledger, const Step *step,
                     const StepFacts *facts, bool past)
{
    if (profile->nodes->len < ledger->node_names->len)
        g_array_set_size(profile->nodes, ledger->node_names->len);
    unsigned had = facts->flags & (ROW_BLANK - 1U);
    if (facts->id == STEP_EXTERN) {
        had &= 1U << USAGE_ENERGY;
        profile->extern_metered |= had != 0;
    } else {
        observe_sampling(profile, step, facts);
    }
    profile->had |= had;
    profile->had_now |= past ? 0 : had;
    for (Usage usage = 0; facts->faults && !past && usage < USAGE_COUNT; usage++)
        profile->lacked[usage] += (facts->faults & BIT(zero_of[usage])) != 0;

    /* The energy of several nodes does not show that each has a sensor. */
    const NodeSet *set = ledger_nodes(ledger, facts);
    if (set->count > 1)
        had &= ~(1U << USAGE_ENERGY);
    for (uint32_t i = 0; i < set->count; i++)
        observe_node(profile_node(profile, set->nodes[i]), facts, had, past);
    if (set->count == 1)
        observe_alone(profile, profile_node(profile, set->nodes[0]), facts);
}

static bool is_in_doubt(const Profile *profile, const uint32_t *lacked, unsigned had, Usage usage)
{
    Plugin plugin = usage == USAGE_ENERGY ? profile->site.energy : profile->site.gather;
    bool turned_off = plugin == PLUGIN_OFF && !(profile->had_now & 1U << usage);
    return lacked[usage] && !(had & 1U << usage) && !turned_off;
}

bool profile_has_doubts(const Profile *profile, const Ledger *ledger, GPtrArray *nodes)
{
    for (Usage usage = 0; usage < USAGE_COUNT; usage++) {
        if (is_in_doubt(profile, profile->lacked, profile->had, usage))
            return true;
    }
    for (guint i = 0; i < profile->nodes->len; i++) {
        const NodeProfile *node = profile_node(profile, i);
        if (is_in_doubt(profile, node->lacked, node->had, USAGE_ENERGY) ||
            is_in_doubt(profile, node->lacked, node->had, USAGE_DISK))
            g_ptr_array_add(nodes, ledger->node_names->pdata[i]);
    }
    return nodes->len > 0;
}

static double bin_watts(const DrawHistogram *histogram, unsigned bin)
{
    return histogram->count[bin] ? histogram->sum[bin] / (double)histogram->count[bin] : 0;
}

/* Sets the node's median draw, and returns the least that it drew as a share of that. */
static double settle_node(NodeProfile *node)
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

void profile_settle(Profile *profile, const Ledger *ledger)
{
    g_array_set_size(profile->nodes, ledger->node_names->len);
    double total = 0;
    unsigned known = 0;
    profile->deepest_dip = 1;
    for (guint i = 0; i < profile->nodes->len; i++) {
        NodeProfile *node = profile_node(profile, i);
        if (!node->samples)
            continue;
        double dip = settle_node(node);
        profile->deepest_dip = MIN(profile->deepest_dip, dip);
        total += node->watts;
        profile->draws += node->samples;
        known++;
    }
    profile->watts = known ? total / known : 0;
}

double profile_draw(const Profile *profile, const NodeSet *nodes)
{
    double total = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (nodes->nodes[i] >= profile->nodes->len ||
            !profile_node(profile, nodes->nodes[i])->samples)
            return 0;
        total += profile_node(profile, nodes->nodes[i])->watts;
    }
    return total;
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->nodes);
    g_free(profile);
}
