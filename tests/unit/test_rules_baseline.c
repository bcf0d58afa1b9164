#include "scene.h"

#define DOUBT(text, ...) SCENE(text, .no_history = true, __VA_ARGS__)

static const struct {
    Scene scene;
    bool of_cluster, of_node;
} doubts[] = {
    {DOUBT("nothing is missing"), false, false},
    {DOUBT("no step has energy", .step = STEP(ENERGY(0))), true, false},
    {DOUBT("slurm.conf says that none should", .step = STEP(ENERGY(0)),
           .site = SITE(.energy = PLUGIN_OFF)),
     false, false},
    {DOUBT("the past has answered", .step = STEP(ENERGY(0)), .others = {PAST()}), false, false},
    {DOUBT("the past raises no doubt", .others = {PAST(ENERGY(0))}), false, false},
    {DOUBT("one node has no energy", .step = STEP(ENERGY(0)), .others = {WELL_N2(0)}), false, true},
    {DOUBT("rows outweigh slurm.conf", .step = STEP(ENERGY(0)), .others = {WELL_N2(0)},
           .site = SITE(.energy = PLUGIN_OFF)),
     false, true},
};

START_TEST(the_past_is_asked_only_about_figures_never_seen)
{
    const char *why = doubts[_i].scene.why;
    g_auto(Surveyed) all = survey_scene(&doubts[_i].scene);
    const Baseline *baseline = all.baselines->pdata[0];
    ck_assert_msg(baseline_doubts_cluster(baseline) == doubts[_i].of_cluster, "%s", why);
    ck_assert_msg(baseline_doubts_node(baseline, 0) == doubts[_i].of_node, "%s", why);
}
END_TEST

static double draw_of(const Surveyed *all, const char *nodes)
{
    IndexedStep row = step_index_describe(all->index, &(Job){0}, &(Step){.nodes = nodes});
    return baseline_draw(all->baselines->pdata[0], indexed_nodes(all->index, &row));
}

START_TEST(the_usual_draw_is_the_sum_of_known_medians)
{
    static const Scene scene =
        DOUBT("", .others = {OTHERS(2, N2, WATTS(100)), OTHERS(1, N2, WATTS(900))});
    g_auto(Surveyed) all = survey_scene(&scene);

    ck_assert_double_eq(draw_of(&all, "n[1-2]"), 400);
    ck_assert_double_eq(draw_of(&all, "n[1-3]"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, the_past_is_asked_only_about_figures_never_seen, doubts);
    tcase_add_test(tests, the_usual_draw_is_the_sum_of_known_medians);
}
