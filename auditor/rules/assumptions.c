#include "rules/assumptions.h"

/* The lists form a tree, as most steps are asked the same few questions. */
typedef struct {
    Question *question;
    Metric metric;
    bool answer;
    uint32_t parent, child, sibling;
} Assumption;

Assumptions *assumptions_new(void)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Assumption)), 1);
}

uint32_t assumptions_add(Assumptions *all, uint32_t before, Question *question, Metric metric,
                         bool answer)
{
    Assumption *tree = &g_array_index(all, Assumption, 0);
    for (uint32_t at = tree[before].child; at; at = tree[at].sibling) {
        if (tree[at].question == question && tree[at].metric == metric && tree[at].answer == answer)
            return at;
    }
    Assumption added = {question, metric, answer, before, 0, tree[before].child};
    tree[before].child = all->len;
    return g_array_append_val(all, added)->len - 1;
}

bool assumptions_hold(const Assumptions *all, const StepInCluster *at)
{
    const Assumption *tree = &g_array_index(all, Assumption, 0);
    for (const Assumption *one = &tree[at->step->assumed]; one != tree; one = &tree[one->parent]) {
        if (one->question(at, one->metric) != one->answer)
            return false;
    }
    return true;
}
