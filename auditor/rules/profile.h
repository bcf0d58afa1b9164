/* What one cluster and each of its nodes measure, and what they draw, learned from the rows. */
#pragma once
#include "model/ledger.h"

enum {
    DRAW_BINS = 128
};

typedef struct {
    uint32_t count[DRAW_BINS]; /* of healthy one-node steps, by watts, eight bins an octave */
    double sum[DRAW_BINS];
} DrawHistogram;

typedef struct {
    uint32_t from, to;
} Outage;

typedef struct {
    unsigned had;                 /* a bit for each Usage, in the window or before it */
    unsigned had_now;             /* the same, in the window */
    uint32_t lacked[USAGE_COUNT]; /* long steps without it */
    uint32_t last_sampled;        /* the end of its last step that has a memory figure */
    Outage unmetered; /* from the end of its first to the start of its last one-node step without
                         energy */
    DrawHistogram *histogram;
    uint32_t samples;
    double watts, top_watts; /* the median and the highest draw; 0 when not known */
    GArray *outages;         /* of Outage, in order: when its sensor was out of order */
} NodeProfile;

typedef struct {
    Site site;
    GArray *nodes; /* of NodeProfile, by the ledger's node index */
    unsigned had, had_now;
    uint32_t lacked[USAGE_COUNT];
    bool extern_metered;
    int64_t shortest_sampled;    /* of one-task steps; 0 when there are none */
    int64_t shortest_with_rss;   /* of any steps */
    uint32_t sampled, unsampled; /* one-task steps that were, or long ones that were not */
    double watts;                /* the mean over the nodes whose draw is known */
    uint64_t draws;              /* how many steps it was learned from */
    double deepest_dip; /* the least share of its usual draw that any node drew in a healthy step */
} Profile;

Profile *profile_new(const Site *site);
/* Learns from one screened step; `past` is for one from before the window. */
void profile_observe(Profile *profile, const Ledger *ledger, const Step *step,
                     const StepFacts *facts, bool past);
/* Whether history could show a zero to be a fault. Adds the names of the nodes in question to
 * nodes; adds none if the question is about the whole cluster. */
bool profile_has_doubts(const Profile *profile, const Ledger *ledger, GPtrArray *nodes);
/* Works out the draws. Call it once, after the last observation. */
void profile_settle(Profile *profile, const Ledger *ledger);
/* The usual draw of these nodes together, or 0 if that of one is not known. */
double profile_draw(const Profile *profile, const NodeSet *nodes);
void profile_free(Profile *profile);

static inline NodeProfile *profile_node(const Profile *profile, uint32_t node)
{
    return &g_array_index(profile->nodes, NodeProfile, node);
}
