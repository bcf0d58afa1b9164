#include "rules/weigh.h"

#include "rules/energy.h"

enum {
    HABIT = 3,           /* so many steps of a node without a figure show that it has none */
    ENOUGH_SAMPLED = 20, /* to tell the sampling interval from */
    MAX_SAMPLE_S = 600,  /* the longest interval that is learned from rows */
    FIRST_SAMPLE_LAG_S = 5,
};

static bool cluster_gathers(const Profile *profile, Usage usage)
{
    Plugin plugin = usage == USAGE_ENERGY ? profile->site.energy : profile->site.gather;
    /* A gatherer that slurm.conf names always yields memory; a sensor need not exist. */
    if (usage == USAGE_MEMORY && plugin == PLUGIN_ON && !profile->site.sampling_off)
        return true;
    return (plugin == PLUGIN_OFF ? profile->had_now : profile->had) & 1U << usage;
}

static bool nodes_gather_disk(const Profile *profile, const NodeSet *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        const NodeProfile *node = profile_node(profile, set->nodes[i]);
        if ((node->had & 1U << USAGE_DISK) || node->lacked[USAGE_DISK] < HABIT)
            return true;
    }
    return set->count == 0;
}

static bool nodes_gather_energy(const Profile *profile, const NodeSet *set, const StepFacts *step)
{
    uint32_t metered = 0;
    for (uint32_t i = 0; i < set->count; i++)
        metered += (profile_node(profile, set->nodes[i])->had >> USAGE_ENERGY) & 1;
    /* One node without a value leaves the whole step without one. */
    return metered == set->count || (metered && !(step->flags & ROW_ENERGY_ABSENT));
}

static bool nodes_sampled_other_jobs(const Profile *profile, const NodeSet *set,
                                     const StepFacts *step)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (profile_node(profile, set->nodes[i])->last_sampled <= step->start)
            return false;
    }
    return set->count > 0;
}

/* Without slurm.conf, many unsampled steps below the shortest sampled one show a long interval. */
static bool is_below_learned_interval(const Profile *profile, int64_t elapsed)
{
    return !profile->site.sample_stated && profile->sampled >= ENOUGH_SAMPLED &&
           profile->unsampled >= HABIT && profile->shortest_sampled <= MAX_SAMPLE_S &&
           elapsed <= profile->shortest_sampled + FIRST_SAMPLE_LAG_S;
}

/* Past the first sample, with every counter zero, while steps no longer than it have values. */
static bool is_blank_beside_siblings(const Profile *profile, const StepFacts *step, int64_t elapsed)
{
    return (step->flags & ROW_BLANK) && step->excuse == SHORT_STEP && step->id != STEP_EXTERN &&
           elapsed >= profile->site.sample_s + FIRST_SAMPLE_LAG_S && profile->shortest_with_rss &&
           profile->shortest_with_rss <= elapsed + elapsed / 10;
}

static void weigh_zeros(const Profile *profile, const NodeSet *set, StepFacts *step)
{
    const Findings sampled = BIT(ZERO_RSS) | BIT(ZERO_DISK);
    int64_t elapsed = (int64_t)step->end - step->start;
    if (is_blank_beside_siblings(profile, step, elapsed))
        step->faults |= step->findings & (sampled | BIT(ZERO_ENERGY));
    if (!step->faults)
        return;

    /* A row that is blank where the gatherer gives no CPU time was not lost: it is only short. */
    bool lost = (step->flags & ROW_BLANK) &&
                (cluster_gathers(profile, USAGE_CPU) || !(profile->site.fields & FIELD_CPU));
    if (!lost && elapsed < site_long_step(&profile->site))
        row_excuse(step, sampled | BIT(ZERO_ENERGY), SHORT_STEP);
    if (!cluster_gathers(profile, USAGE_MEMORY))
        row_excuse(step, BIT(ZERO_RSS), NOT_GATHERED);
    if (!cluster_gathers(profile, USAGE_CPU) && !row_has(step, USAGE_MEMORY))
        row_excuse(step, BIT(ZERO_CPU), NOT_GATHERED);
    if (!cluster_gathers(profile, USAGE_DISK) || !nodes_gather_disk(profile, set))
        row_excuse(step, BIT(ZERO_DISK), NOT_GATHERED);
    if (!cluster_gathers(profile, USAGE_ENERGY) || !nodes_gather_energy(profile, set, step))
        row_excuse(step, BIT(ZERO_ENERGY), NOT_GATHERED);
    if (step->id == STEP_EXTERN && !profile->extern_metered)
        row_excuse(step, BIT(ZERO_ENERGY), EXTERN_STEP);
    if (!lost && is_below_learned_interval(profile, elapsed))
        row_excuse(step, sampled | BIT(ZERO_ENERGY), SHORT_STEP);
    if (!lost && (step->flags & ROW_JOB_UNSAMPLED) && nodes_sampled_other_jobs(profile, set, step))
        row_excuse(step, sampled, SAMPLING_DISABLED);
    if ((step->flags & ROW_LOOKS_OPEN) && (step->faults & sampled))
        row_accuse(step, BIT(NEVER_ENDED));
}

static void weigh_alone(const Profile *profile, const NodeSet *set, StepFacts *step)
{
    if (step->findings)
        weigh_zeros(profile, set, step);
    energy_weigh_draw(profile, set, step);
}

void weigh_step(Profile *profile, const Ledger *ledger, StepFacts *step)
{
    g_array_set_size(profile->nodes, ledger->node_names->len);
    weigh_alone(profile, ledger_nodes(ledger, step), step);
    energy_weigh_shortfall(profile, ledger_nodes(ledger, step), step);
}

static Profile *profile_of(GPtrArray *profiles, const Ledger *ledger, const StepFacts *step)
{
    return profiles->pdata[profiles->len > 1 ? ledger_job(ledger, step->job)->cluster : 0];
}

void weigh_ledger(GPtrArray *profiles, Ledger *ledger)
{
    g_autoptr(GArray) spread = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < ledger->steps->len; i++) {
        const StepFacts *step = ledger_step(ledger, i);
        if (!step->watts || ledger_nodes(ledger, step)->count < 2)
            continue;
        energy_find_sensors(profile_of(profiles, ledger, step), ledger_nodes(ledger, step), step);
        g_array_append_val(spread, i);
    }
    for (uint32_t i = 0; i < ledger->steps->len; i++) {
        StepFacts *step = ledger_step(ledger, i);
        weigh_alone(profile_of(profiles, ledger, step), ledger_nodes(ledger, step), step);
        if (step->faults)
            energy_note_fault(profile_of(profiles, ledger, step), ledger_nodes(ledger, step), step);
    }
    energy_find_outages(profiles, ledger);
    for (guint i = 0; i < spread->len; i++) {
        StepFacts *step = ledger_step(ledger, g_array_index(spread, uint32_t, i));
        energy_weigh_shortfall(profile_of(profiles, ledger, step), ledger_nodes(ledger, step),
                               step);
    }
}
