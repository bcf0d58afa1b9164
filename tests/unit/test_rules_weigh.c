/* The rules that learn from a cluster's other steps. */
#include "rules/energy.h"
#include "rules/screen.h"
#include "rules/weigh.h"
#include "scene.h"

typedef struct {
    unsigned times;
    bool past; /* from before the window */
    uint32_t cluster;
    Step step;
} Neighbour;

typedef struct {
    const char *why;
    Findings faults;
    Cause excuse;
    Step step;
    uint32_t job_nodes;
    Neighbour others[6];
    Site site;
    const char *doubted; /* the nodes, "" for the cluster, or NULL for no doubt */
} Scene;

#define SCENE(text, ...)                                                                           \
    {                                                                                              \
        .why = (text), .step = STEP(), .site = SITE(), __VA_ARGS__                                 \
    }
#define FAULT(text, findings, ...) SCENE(text, .faults = (findings), __VA_ARGS__)
#define EXCUSED(text, cause, ...) SCENE(text, .excuse = (cause), __VA_ARGS__)
#define OTHERS(count, ...)                                                                         \
    {                                                                                              \
        .times = (count), .step = STEP(__VA_ARGS__)                                                \
    }
#define PAST(...)                                                                                  \
    {                                                                                              \
        .times = 1, .past = true, .step = STEP(HOURS(-99), __VA_ARGS__)                            \
    }
#define HOURS(later) .start = START + (later)*3600, .end = END + (later)*3600
#define WATTS(total) .energy = (UINT64_C(600) * (total))
#define N2 .nodes = "n2"

typedef struct {
    GPtrArray *baselines;
    StepIndex *step_index;
} Survey;

static void add(Survey *survey, const Neighbour *other, uint32_t job_nodes)
{
    Step step = other->step;
    Job job = JOB(.start = step.start, .end = step.end, .cluster = other->cluster,
                  .node_count = job_nodes, .steps = &step, .step_count = 1);
    Baseline *baseline = survey->baselines->pdata[other->cluster];
    IndexedStep facts;
    screen_job(&job, &baseline->site, survey->step_index, &facts);
    baseline_observe(baseline, survey->step_index, &step, &facts, other->past);
    if (other->past)
        return;
    facts.job = step_index_add_job(survey->step_index, &job, JOB_AUDITED);
    g_array_append_val(survey->step_index->steps, facts);
}

/* The scene's own step is the step index's first. */
static Survey survey_of(const Scene *scene)
{
    Survey survey = {g_ptr_array_new_with_free_func((GDestroyNotify)baseline_free),
                     step_index_new(NULL)};
    g_ptr_array_add(survey.baselines, baseline_new(&scene->site));
    add(&survey, &(Neighbour){.step = scene->step}, scene->job_nodes);
    for (size_t i = 0; i < G_N_ELEMENTS(scene->others); i++) {
        if (scene->others[i].cluster == survey.baselines->len)
            g_ptr_array_add(survey.baselines, baseline_new(&scene->site));
        for (unsigned n = 0; n < scene->others[i].times; n++)
            add(&survey, &scene->others[i], 1);
    }
    for (guint i = 0; i < survey.baselines->len; i++)
        baseline_settle(survey.baselines->pdata[i], survey.step_index);
    return survey;
}

static void survey_clear(Survey *survey)
{
    g_ptr_array_unref(survey->baselines);
    step_index_free(survey->step_index);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* The survey and the review each weigh a step, and must agree. */
static void assert_weighed(const Scene *scene)
{
    g_auto(Survey) survey = survey_of(scene);
    IndexedStep again = *indexed_step(survey.step_index, 0);
    weigh_step_index(survey.baselines, survey.step_index);
    weigh_step(survey.baselines->pdata[0], survey.step_index, &again);
    assert_findings(scene->why, indexed_step(survey.step_index, 0)->faults, scene->faults);
    assert_findings(scene->why, again.faults, scene->faults);
    if (!scene->faults)
        assert_cause(scene->why, again.excuse, scene->excuse);
}

#define HEALTHY OTHERS(1, .id = 0)

static const Scene gathering[] = {
    EXCUSED("nothing is gathered", NOT_GATHERED, .step = STEP(BLANK)),
    EXCUSED("nothing is, and the step is short", SHORT_STEP,
            .step = STEP(BLANK, .end = START + 20)),
    FAULT("other steps have usage", NO_USAGE, .step = STEP(BLANK), .others = {HEALTHY}),
    FAULT("they had, before the window", NO_USAGE, .step = STEP(BLANK), .others = {PAST(.id = 0)}),
    EXCUSED("it was turned off since", NOT_GATHERED, .step = STEP(BLANK), .others = {PAST(.id = 0)},
            .site = SITE(.gather = PLUGIN_OFF, .energy = PLUGIN_OFF)),
    FAULT("rows outweigh slurm.conf", NO_USAGE, .step = STEP(BLANK), .others = {HEALTHY},
          .site = SITE(.gather = PLUGIN_OFF, .energy = PLUGIN_OFF)),
    FAULT("a named gatherer yields memory", BIT(ZERO_RSS), .step = STEP(BLANK),
          .site = SITE(.gather = PLUGIN_ON)),
    EXCUSED("unless it never samples", SAMPLING_DISABLED, .step = STEP(BLANK),
            .site = SITE(.gather = PLUGIN_ON, .sampling_off = true)),
    EXCUSED("only another cluster gathers", NOT_GATHERED, .step = STEP(BLANK),
            .others = {{.times = 1, .cluster = 1, .step = STEP()}}),
    EXCUSED("only energy is gathered", NOT_GATHERED, .step = STEP(UNSAMPLED, .cpu_us = 0)),
    FAULT("memory comes with CPU time", BIT(ZERO_CPU), .step = STEP(.cpu_us = 0)),

    FAULT("one step of a node has no disk", BIT(ZERO_DISK), .step = STEP(.disk_read = 0),
          .others = {OTHERS(1, .disk_read = 0), OTHERS(1, N2)}),
    EXCUSED("its kernel counts none", NOT_GATHERED, .step = STEP(.disk_read = 0),
            .others = {OTHERS(2, .disk_read = 0), OTHERS(1, N2)}),
    FAULT("it did before", BIT(ZERO_DISK), .step = STEP(.disk_read = 0),
          .others = {OTHERS(2, .disk_read = 0), PAST(.id = 0)}),
    FAULT("nodes not listed", BIT(ZERO_DISK), .step = STEP(.disk_read = 0, .nodes = NULL),
          .others = {HEALTHY}),

    EXCUSED("a node without a sensor", NOT_GATHERED, .step = STEP(.energy = 0),
            .others = {OTHERS(1, N2)}),
    FAULT("a sensor that died", BIT(ZERO_ENERGY), .step = STEP(.energy = 0),
          .others = {PAST(.id = 0)}),
    FAULT("one of two nodes has one", BIT(ZERO_ENERGY), .step = STEP(TWO_NODES, .energy = 0),
          .others = {HEALTHY}),
    EXCUSED("the other spoils the sum", NOT_GATHERED, .step = STEP(TWO_NODES, .energy = ABSENT),
            .others = {HEALTHY}),
    EXCUSED("extern is never metered", EXTERN_STEP, .step = STEP(.id = STEP_EXTERN, .energy = 0),
            .others = {HEALTHY}),
    FAULT("it is here", BIT(ZERO_ENERGY), .step = STEP(.id = STEP_EXTERN, .energy = 0),
          .others = {OTHERS(1, .id = STEP_EXTERN)}),
};

START_TEST(a_zero_is_expected_where_nothing_is_measured)
{
    assert_weighed(&gathering[_i]);
}
END_TEST

#define LASTING(seconds) .end = (START + (seconds))
#define SAMPLED_AT_300(count) OTHERS(count, LASTING(300))
#define MISSED(count) OTHERS(count, UNSAMPLED, LASTING(100))
#define BARE(seconds) BLANK, .cpu_us = ABSENT, LASTING(seconds), .exit_code = EXIT_ONE
#define NO_CPU_COLUMN .site = SITE(LISTING_WITHOUT(FIELD_CPU))

static const Scene sampling[] = {
    EXCUSED("a long interval shows in the rows", SHORT_STEP, .step = STEP(UNSAMPLED, LASTING(305)),
            .others = {SAMPLED_AT_300(20), MISSED(2)}),
    FAULT("longer than it", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(306)),
          .others = {SAMPLED_AT_300(20), MISSED(2)}),
    FAULT("too few sampled steps", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(19), MISSED(2)}),
    FAULT("too few unsampled ones", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(20), MISSED(1)}),
    FAULT("the interval is stated", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(20), MISSED(2)}, .site = SITE(.sample_stated = true)),
    FAULT("no site waits so long", NO_SAMPLE, .step = STEP(UNSAMPLED),
          .others = {OTHERS(20, LASTING(601)), MISSED(2)}),
    FAULT("a step of no length was sampled", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(100)),
          .others = {SAMPLED_AT_300(20), MISSED(2), OTHERS(1, LASTING(0))}),

    FAULT("blank past the first sample", NO_USAGE, .step = STEP(BARE(35)),
          .others = {OTHERS(1, LASTING(38), .cpu_us = ABSENT)}, NO_CPU_COLUMN),
    EXCUSED("blank before it", SHORT_STEP, .step = STEP(BARE(34)),
            .others = {OTHERS(1, LASTING(34))}, NO_CPU_COLUMN),
    EXCUSED("no step so short has memory", SHORT_STEP, .step = STEP(BARE(35)),
            .others = {OTHERS(1, LASTING(39))}, NO_CPU_COLUMN),
    EXCUSED("none has", SHORT_STEP, .step = STEP(BARE(35)), NO_CPU_COLUMN),
    EXCUSED("extern", SHORT_STEP, .step = STEP(BARE(35), .id = STEP_EXTERN),
            .others = {OTHERS(1, LASTING(35))},
            .site = SITE(LISTING_WITHOUT(FIELD_CPU | FIELD_RSS | FIELD_DISK))),

    EXCUSED("#SBATCH --acctg-freq=0", SAMPLING_DISABLED, .step = STEP(TWO_NODES, UNSAMPLED),
            .job_nodes = 2, .others = {OTHERS(1, TWO_NODES, HOURS(1))}),
    FAULT("a node has sampled nothing since", NO_SAMPLE, .step = STEP(TWO_NODES, UNSAMPLED),
          .job_nodes = 2, .others = {OTHERS(1, HOURS(1)), OTHERS(1, N2, HOURS(-1))}),
    FAULT("its nodes are not listed", NO_SAMPLE, .step = STEP(UNSAMPLED, .nodes = NULL),
          .job_nodes = 2, .others = {OTHERS(1, HOURS(1))}),

    FAULT("open behind sacct's disguise", NO_USAGE | BIT(NEVER_ENDED), .step = STEP(BLANK),
          .others = {HEALTHY}, .site = SITE(LISTING_WITHOUT(0))),
    EXCUSED("all rows look so", NOT_GATHERED, .step = STEP(BLANK),
            .site = SITE(LISTING_WITHOUT(0))),
};

START_TEST(sampling_is_learned_from_other_steps)
{
    assert_weighed(&sampling[_i]);
}
END_TEST

#define DEAD_N2(later) OTHERS(1, N2, .energy = 0, HOURS(later))

static const Scene sensors[] = {
    FAULT("a shared step drew for both", BIT(ZERO_ENERGY), .step = STEP(N2, .energy = 0),
          .others = {HEALTHY, OTHERS(1, TWO_NODES, HOURS(-1))}),
    FAULT("it did after a repair", BIT(ZERO_ENERGY), .step = STEP(N2, .energy = 0),
          .others = {HEALTHY, OTHERS(1, TWO_NODES, HOURS(1))}),
    EXCUSED("it drew for one", NOT_GATHERED, .step = STEP(N2, .energy = 0),
            .others = {HEALTHY, OTHERS(1, TWO_NODES, WATTS(470), HOURS(-1))}),
    EXCUSED("one has drawn as much alone", NOT_GATHERED, .step = STEP(N2, .energy = 0),
            .others = {OTHERS(2, .id = 0), OTHERS(1, WATTS(590)), OTHERS(1, TWO_NODES, HOURS(-1))}),
    EXCUSED("nothing before it, nothing after", NOT_GATHERED, .step = STEP(N2, .energy = 0),
            .others = {HEALTHY, OTHERS(1, TWO_NODES, HOURS(1)), DEAD_N2(2), DEAD_N2(-1)}),
    EXCUSED("too short to tell", NOT_GATHERED, .step = STEP(N2, .energy = 0),
            .others = {HEALTHY, OTHERS(1, TWO_NODES, HOURS(-1), .start = END - 3659)}),
};

START_TEST(a_sensor_can_be_known_from_shared_steps)
{
    assert_weighed(&sensors[_i]);
}
END_TEST

#define BOTH_KNOWN(count) OTHERS(count, HOURS(-9)), OTHERS(count, N2, HOURS(-9))
#define WELL_N2(later) OTHERS(1, N2, HOURS(later))
#define LOW BIT(LOW_ENERGY)

static const Scene draws[] = {
    FAULT("a stuck counter", LOW, .step = STEP(.energy = 1), .others = {HEALTHY}),
    FAULT("stuck for the whole window", LOW, .step = STEP(.energy = 1), .others = {OTHERS(1, N2)}),
    FAULT("under a tenth of the usual", LOW, .step = STEP(WATTS(24)),
          .others = {OTHERS(2, .id = 0)}),
    SCENE("an idle GPU", .step = STEP(WATTS(25)), .others = {OTHERS(2, .id = 0)}),
    SCENE("a frugal node", .step = STEP(WATTS(10)),
          .others = {OTHERS(2, WATTS(20)), OTHERS(9, N2)}),
    SCENE("too short to judge", .step = STEP(.energy = 1, LASTING(59)), .others = {HEALTHY}),
    SCENE("the draw of a node is not known", .step = STEP(TWO_NODES, WATTS(20)),
          .others = {HEALTHY}),
    SCENE("nodes not listed", .step = STEP(.energy = 1, .nodes = NULL), .others = {HEALTHY}),
    FAULT("the report is what is missing", BIT(PARTIAL_USAGE), .step = STEP(HALF_COUNTED, WATTS(4)),
          .others = {BOTH_KNOWN(1)}),

    SCENE("twenty times the usual", .step = STEP(WATTS(6000)), .others = {OTHERS(2, .id = 0)}),
    FAULT("more", BIT(IMPOSSIBLE_VALUE), .step = STEP(WATTS(6001)), .others = {OTHERS(2, .id = 0)}),
    SCENE("the usual is hardly known", .step = STEP(WATTS(6001)), .others = {HEALTHY}),
    FAULT("more than an idle node can wake to", BIT(IMPOSSIBLE_VALUE), .step = STEP(WATTS(5001)),
          .others = {OTHERS(2, WATTS(100))}),

    FAULT("a sensor was out", LOW, .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(1), DEAD_N2(1), DEAD_N2(2)}),
    SCENE("it was out, but the share is there", .step = STEP(TWO_NODES, WATTS(450)),
          .others = {BOTH_KNOWN(1), DEAD_N2(1)}),
    SCENE("it worked after the step", .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(1), WELL_N2(1), DEAD_N2(2)}),
    SCENE("it was mended before", .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(1), DEAD_N2(-2), WELL_N2(-1)}),
    FAULT("a step that spans the failure clears nothing", LOW, .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(1),
                     OTHERS(1, N2, .energy = 0, .start = START - 7200, .end = END + 7200),
                     WELL_N2(-1), WELL_N2(1)}),
    FAULT("its draw is taken to be the cluster's", LOW, .step = STEP(TWO_NODES, WATTS(300)),
          .others = {HEALTHY, OTHERS(1, N2, .energy = 1), OTHERS(1, N2, LASTING(9))}),
    SCENE("a lost report is no outage", .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(1), OTHERS(1, N2, BLANK)}),
    SCENE("a node without a sensor has no share", .step = STEP(.nodes = "n[1-3]", WATTS(600)),
          .others = {BOTH_KNOWN(1), DEAD_N2(1), OTHERS(1, .nodes = "n3", .energy = 0)}),

    FAULT("less than any step ever drew", LOW, .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(15)}),
    SCENE("too few steps to say so", .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(14)}),
    SCENE("one was seen idling", .step = STEP(TWO_NODES, WATTS(300)),
          .others = {BOTH_KNOWN(15), OTHERS(1, WATTS(150))}),
};

START_TEST(energy_is_weighed_against_the_usual_draw)
{
    assert_weighed(&draws[_i]);
}
END_TEST

static const struct {
    const char *why;
    uint32_t start, end;
    bool out;
} outages[] = {
    {"inside one", END + 10, END + 20, true},
    {"half inside", END - 100, END + 100, true},
    {"less than half", END - 101, END + 100, false},
    {"across two", END, START + 4 * 3600, true},
    {"between them", START + 2 * 3600, END + 2 * 3600, false},
    {"still open", END + 10, 0, false},
};

START_TEST(an_outage_runs_from_one_healthy_step_to_the_next)
{
    static const Scene scene =
        SCENE("", .step = STEP(N2),
              .others = {DEAD_N2(3), WELL_N2(4), DEAD_N2(1), OTHERS(2, N2, HOURS(2)),
                         OTHERS(1, N2, .energy = 0, HOURS(3), .end = END + 3 * 3600 - 1),
                         OTHERS(1, N2, .energy = 0, HOURS(1), .end = END + 3601)});
    g_auto(Survey) survey = survey_of(&scene);
    weigh_step_index(survey.baselines, survey.step_index);
    IndexedStep step = {.start = outages[_i].start, .end = outages[_i].end};
    ck_assert_msg(energy_was_out(survey.baselines->pdata[0], 0, &step) == outages[_i].out, "%s",
                  outages[_i].why);
}
END_TEST

static const Scene doubts[] = {
    SCENE("nothing is missing", .doubted = NULL),
    SCENE("no step has energy", .step = STEP(.energy = 0), .doubted = ""),
    SCENE("slurm.conf says so", .step = STEP(.energy = 0), .site = SITE(.energy = PLUGIN_OFF)),
    SCENE("the past has answered", .step = STEP(.energy = 0), .others = {PAST(.id = 0)}),
    SCENE("the past raises none", .others = {PAST(N2, .energy = 0)}),
    SCENE("one node has no energy", .others = {DEAD_N2(0)}, .doubted = "n2"),
    SCENE("rows outweigh slurm.conf", .others = {DEAD_N2(0)}, .site = SITE(.energy = PLUGIN_OFF),
          .doubted = "n2"),
    SCENE("one node has no disk", .others = {OTHERS(1, N2, .disk_read = 0)}, .doubted = "n2"),
};

START_TEST(the_past_is_asked_only_about_figures_never_seen)
{
    const Scene *scene = &doubts[_i];
    g_auto(Survey) survey = survey_of(scene);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    bool has_doubts = baseline_has_doubts(survey.baselines->pdata[0], survey.step_index, nodes);
    const char *doubted = nodes->len ? nodes->pdata[0] : "";
    ck_assert_msg(g_strcmp0(has_doubts ? doubted : NULL, scene->doubted) == 0, "%s", scene->why);
}
END_TEST

START_TEST(a_node_that_only_the_logs_name_has_no_known_draw)
{
    static const Scene scene = SCENE("", .others = {OTHERS(1, N2, WATTS(100))});
    g_auto(Survey) survey = survey_of(&scene);
    const Baseline *baseline = survey.baselines->pdata[0];
    IndexedStep known = {.nodes = step_index_intern_nodes(survey.step_index, "n[1-2]")};
    IndexedStep unmatched = {.nodes = step_index_intern_nodes(survey.step_index, "n[1-3]")};
    ck_assert_double_eq(baseline_draw(baseline, indexed_nodes(survey.step_index, &known)), 400);
    ck_assert_double_eq(baseline_draw(baseline, indexed_nodes(survey.step_index, &unmatched)), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_zero_is_expected_where_nothing_is_measured, gathering);
    ADD_TABLE(tests, sampling_is_learned_from_other_steps, sampling);
    ADD_TABLE(tests, a_sensor_can_be_known_from_shared_steps, sensors);
    ADD_TABLE(tests, energy_is_weighed_against_the_usual_draw, draws);
    ADD_TABLE(tests, an_outage_runs_from_one_healthy_step_to_the_next, outages);
    ADD_TABLE(tests, the_past_is_asked_only_about_figures_never_seen, doubts);
    tcase_add_test(tests, a_node_that_only_the_logs_name_has_no_known_draw);
}
