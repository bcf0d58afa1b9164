/* What one cluster and each of its nodes measure, and what they draw, learned from the rows. */
#pragma once
#include "model/step_index.h"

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
    unsigned had;                  /* a bit for each Metric, in the window or before it */
    unsigned had_now;              /* the same, in the window */
    uint32_t lacked[METRIC_COUNT]; /* long steps without it */
    uint32_t last_sampled;         /* the end of its last step that has a memory figure */
    Outage unmetered; /* from the end of its first to the start of its last one-node step without
                         energy */
    DrawHistogram *histogram;
    uint32_t samples;
    double watts, top_watts; /* the median and the highest draw; 0 when not known */
    GArray *outages;         /* of Outage, in order: when its sensor was out of order */
} NodeBaseline;

typedef struct {
    Site site;
    GArray *nodes; /* of NodeBaseline, by the step index's node index */
    unsigned had, had_now;
    uint32_t lacked[METRIC_COUNT];
    bool extern_metered;
    int64_t shortest_sampled;    /* of one-task steps; 0 when there are none */
    int64_t shortest_with_rss;   /* of any steps */
    uint32_t sampled, unsampled; /* one-task steps that were, or long ones that were not */
    double watts;                /* the mean over the nodes whose draw is known */
    uint64_t draws;              /* how many steps it was learned from */
    double deepest_dip; /* the least share of its usual draw that any node drew in a healthy step */
} Baseline;

Baseline *baseline_new(const Site *site);
/* Learns from one screened step; `past` is for one from before the window. */
void baseline_observe(Baseline *baseline, const StepIndex *step_index, const Step *step,
                      const IndexedStep *facts, bool past);
/* Whether history could show a zero to be a fault. Adds the names of the nodes in question to
 * nodes; adds none if the question is about the whole cluster. */
bool baseline_has_doubts(const Baseline *baseline, const StepIndex *step_index, GPtrArray *nodes);
/* Works out the draws. Call it once, after the last observation. */
void baseline_settle(Baseline *baseline, const StepIndex *step_index);
/* The usual draw of these nodes together, or 0 if that of one is not known. */
double baseline_draw(const Baseline *baseline, const NodeSet *nodes);
void baseline_free(Baseline *baseline);

static inline NodeBaseline *baseline_node(const Baseline *baseline, uint32_t node)
{
    return &g_array_index(baseline->nodes, NodeBaseline, node);
}
