/* Which nodes have a sensor and when it was out, as zero_energy and low_energy use it. */
#include "scene.h"

/* Here the rules know only the steps that a scene lists. */
#define ONLY(...) .no_history = true, .others = {__VA_ARGS__}
#define NO_ENERGY BIT(ZERO_ENERGY)
#define SHARED(later, ...) OTHERS(1, TWO_NODES, HOURS(later), __VA_ARGS__)
#define N2_HAS_NONE .step = STEP(N2, ENERGY(0))

static const Scene sensors[] = {
    GUESSED("its node never had energy", NOT_GATHERED, N2_HAS_NONE, ONLY(HEALTHY)),
    FAULT("its node's sensor died before the window", NO_ENERGY, N2_HAS_NONE),
    FAULT("one of its two nodes has a sensor", NO_ENERGY, .step = STEP(TWO_NODES, ENERGY(0)),
          ONLY(HEALTHY)),
    GUESSED("the other spoils the sum", NOT_GATHERED, .step = STEP(TWO_NODES, ENERGY(ABSENT)),
            ONLY(HEALTHY)),
    GUESSED("this Slurm meters no extern step", EXTERN_STEP, .step = STEP(EXTERN, ENERGY(0)),
            ONLY(HEALTHY)),
    FAULT("it meters other extern steps", NO_ENERGY, .step = STEP(EXTERN, ENERGY(0))),

    FAULT("a step that it shared drew for two nodes", NO_ENERGY, N2_HAS_NONE,
          ONLY(HEALTHY, SHARED(-1))),
    FAULT("one did so after a repair", NO_ENERGY, N2_HAS_NONE, ONLY(HEALTHY, SHARED(1))),
    GUESSED("a shared step drew for one node", NOT_GATHERED, N2_HAS_NONE,
            ONLY(HEALTHY, SHARED(-1, WATTS(440)))),
    GUESSED("the other node has drawn as much alone", NOT_GATHERED, N2_HAS_NONE,
            ONLY(OTHERS(2), OTHERS(1, WATTS(590)), SHARED(-1))),
    GUESSED("it had none before that step or after", NOT_GATHERED, N2_HAS_NONE,
            ONLY(HEALTHY, SHARED(1), DEAD_N2(2), DEAD_N2(-1))),
    GUESSED("the shared step is too short to tell", NOT_GATHERED, N2_HAS_NONE,
            ONLY(HEALTHY, SHARED(-1, .start = END - HOUR - 59))),
};
SCENE_TEST(no_energy_is_a_fault_only_where_there_is_a_sensor, sensors)

#define GPU_PLUGIN .site = SITE(.energy = PLUGIN_ON, .energy_of_gpus = true)
#define OWN_GPUS USAGE(GPUS, 1)
#define BARE_SCRIPT .step = STEP(BATCH, ENERGY(0))

static const Scene gpus[] = {
    EXCUSED("a script", NOT_GATHERED, BARE_SCRIPT, GPU_PLUGIN, ONLY(HEALTHY)),
    EXCUSED("a step without GPUs", NOT_GATHERED, .step = STEP(ENERGY(0)), GPU_PLUGIN,
            ONLY(HEALTHY)),
    EXCUSED("mpirun gives its step none of its own", NOT_GATHERED,
            .step = STEP(MPIRUN, OWN_GPUS, CPU_S(99), ENERGY(0)), GPU_PLUGIN, ONLY(HEALTHY)),
    FAULT("a step with GPUs has no energy", NO_ENERGY, .step = STEP(OWN_GPUS, ENERGY(0)),
          GPU_PLUGIN, ONLY(HEALTHY)),
    FAULT("a listing shows its GPUs by their memory", NO_ENERGY,
          .step = STEP(USAGE(GPU_MEMORY, RSS), ENERGY(0)), GPU_PLUGIN, ONLY(HEALTHY),
          LISTING_WITHOUT(BIT(METRIC_GPUS))),
    FAULT("this node meters scripts, so it has another plugin", NO_ENERGY, BARE_SCRIPT, GPU_PLUGIN,
          ONLY(OTHERS(1, BATCH))),
    GUESSED("no slurm.conf, but a step on the script's node has energy", NOT_GATHERED, BARE_SCRIPT,
            .later = STEP(), ONLY(HEALTHY)),
    GUESSED("no slurm.conf, but a wider GPU step has", NOT_GATHERED, BARE_SCRIPT,
            .later = STEP(TWO_NODES, USAGE(GPU_MEMORY, RSS)), ONLY(HEALTHY)),
    FAULT("a wider step's energy may be the other node's", NO_ENERGY, BARE_SCRIPT,
          .later = STEP(TWO_NODES), ONLY(HEALTHY)),
    FAULT("the script's step has none either", NO_ENERGY, BARE_SCRIPT, .later = STEP(ENERGY(0)),
          ONLY(HEALTHY)),
    QUIET("one idle GPU draws little", .step = STEP(OWN_GPUS, WATTS(10)), GPU_PLUGIN,
          ONLY(OTHERS(2))),
};
SCENE_TEST(the_gpu_plugin_meters_only_steps_with_their_own_gpus, gpus)

#define LOW BIT(LOW_ENERGY)

static const Scene draws[] = {
    FAULT("a RAPL counter is stuck", LOW, .step = STEP(ENERGY(1)), .certainty = LIKELY,
          .evidence = "less than a node at rest"),
    FAULT("it is stuck for the whole window", LOW, .step = STEP(ENERGY(1)), ONLY(WELL_N2(0))),
    FAULT("a few joules for hundreds of nodes", LOW,
          .step = STEP(ENERGY(9), .nodes = NULL, .node_count = 300), ONLY()),
    FAULT("under a tenth of the node's usual draw", LOW, .step = STEP(WATTS(24)), ONLY(OTHERS(2))),
    QUIET("an idle allocation", .step = STEP(WATTS(25)), ONLY(OTHERS(2))),
    QUIET("an idle one on nodes that were always busy", .step = STEP(TWO_NODES, WATTS(120)),
          ONLY(OTHERS(15), OTHERS(15, N2))),
    QUIET("a frugal node", .step = STEP(WATTS(10)), ONLY(OTHERS(2, WATTS(20)), OTHERS(9, N2))),
    QUIET("it is too short to judge", .step = STEP(ENERGY(1), LASTING(59))),
    QUIET("the draw of one node is not known", .step = STEP(TWO_NODES, WATTS(20)), ONLY(HEALTHY)),
    QUIET("only one of its many nodes has a sensor", .step = STEP(.nodes = "n[1-99]"),
          ONLY(HEALTHY, DEAD_N2(1))),
    FAULT("a report is what is missing", PARTIAL, .step = STEP(HALF_COUNTED, WATTS(4))),
    FAULT("its end is what is wrong", LATE, .step = STEP(.end = END + DAY)),
    FAULT("its start is what is wrong", BIT(BAD_TIMES), .step = STEP(.start = START - DAY)),
    FAULT("its other figures are wrong too", LOW | BIT(IMPOSSIBLE_VALUE),
          .step = STEP(ENERGY(1), MEMORY(1, 1, 1))),
    FAULT("a node that is known by its scripts draws far more", BIT(IMPOSSIBLE_VALUE),
          .step = STEP(WATTS(12000)), .others = {OTHERS(3, BATCH), OTHERS(5, BATCH, WATTS(12000))}),
};
SCENE_TEST(too_little_energy_is_less_than_rest, draws)

#define HALF_DRAWN .step = STEP(TWO_NODES, WATTS(300))

static const Scene shares[] = {
    FAULT("the sensor was out before it and after", LOW, .step = STEP(TWO_NODES, WATTS(500)),
          .others = {DEAD_N2(-1), DEAD_N2(1)}, .suspects = "n2"),
    FAULT("it was stuck before it and after", LOW, HALF_DRAWN,
          .others = {OTHERS(1, N2, ENERGY(1), HOURS(-1)), OTHERS(1, N2, ENERGY(1), HOURS(1))}),
    QUIET("it was out only afterwards, and the nodes may have idled", HALF_DRAWN,
          .others = {DEAD_N2(1), DEAD_N2(2)}),
    QUIET("it gave too much afterwards", HALF_DRAWN,
          .others = {OTHERS(1, N2, WATTS(40000), HOURS(1))}),
    QUIET("it was out afterwards, and the share is there", .step = STEP(TWO_NODES, WATTS(450)),
          .others = {DEAD_N2(1)}),
    QUIET("it was out afterwards, and the nodes were seen idling", HALF_DRAWN,
          .others = {DEAD_N2(1), OTHERS(1, WATTS(100))}),
    QUIET("it worked after the step", HALF_DRAWN, .others = {WELL_N2(1), DEAD_N2(2)}),
    QUIET("it was mended before the step", HALF_DRAWN, .others = {DEAD_N2(-2), WELL_N2(-1)}),
    FAULT("healthy steps within a failed one clear nothing", LOW, HALF_DRAWN,
          .others = {OTHERS(1, N2, ENERGY(0), .start = START - 2 * HOUR, .end = END + 2 * HOUR),
                     WELL_N2(-1), WELL_N2(1)}),
    FAULT("it was out before and after, and metered a short step only", LOW, HALF_DRAWN,
          .others = {DEAD_N2(-2), DEAD_N2(2),
                     OTHERS(1, N2, HOURS(-1), .end = START - HOUR + 9, ENERGY(2700))}),
    QUIET("a short mpirun late in a long job is no outage", HALF_DRAWN,
          .job = JOB(.start = START - DAY),
          .earlier = STEP(N2, .start = START - DAY, ENERGY(900), USAGE(CPU, 1))),
    QUIET("a lost report is no outage", HALF_DRAWN, .others = {OTHERS(1, N2, BLANK)}),
    QUIET("an extern step that is never metered is none", HALF_DRAWN,
          ONLY(HEALTHY, WELL_N2(-9), OTHERS(1, N2, EXTERN, ENERGY(0)))),
    QUIET("a step within a long interval is none", HALF_DRAWN,
          .others = {OTHERS(20, LASTING(500)), OTHERS(1, N2, UNSAMPLED, ENERGY(0), LASTING(400))}),
    QUIET("a step that starts with its job may be mpirun's", HALF_DRAWN, .job = JOB(.start = START),
          .site = SITE(.prolog = PLUGIN_ON), .others = {DEAD_N2(1)}),
    FAULT("a script that may have been mostly prolog proves no repair", LOW, HALF_DRAWN,
          .job = JOB(.start = START - HOUR),
          .earlier =
              STEP(BATCH, N2, .start = START - HOUR, .end = START - HOUR + 99, ENERGY(30000)),
          .others = {DEAD_N2(-2), DEAD_N2(2)}),
    QUIET("a node without a sensor has no share", .step = STEP(.nodes = "n[1-3]", WATTS(600)),
          .others = {DEAD_N2(1), OTHERS(1, .nodes = "n3", ENERGY(0))}),
    QUIET("mpirun may have run for part of its row",
          .step = STEP(TWO_NODES, MPIRUN, WATTS(300), CPU_S(99)), .others = {DEAD_N2(1)}),
};
SCENE_TEST(a_step_lacks_a_share_while_a_sensor_is_out, shares)

static const struct {
    const char *why;
    uint32_t start, end;
    bool out;
} outages[] = {
    {"inside one", END + 10, END + 20, true},
    {"half inside", END - 100, END + 100, true},
    {"less than half inside", END - 101, END + 100, false},
    {"across two", END, START + 4 * HOUR, true},
    {"between them", START + 2 * HOUR, END + 2 * HOUR, false},
    {"still open", END + 10, 0, false},
};

START_TEST(an_outage_runs_from_one_healthy_step_to_the_next)
{
    static const Scene scene =
        SCENE("", .step = STEP(N2),
              .others = {DEAD_N2(3), WELL_N2(4), DEAD_N2(1), OTHERS(2, N2, HOURS(2)),
                         OTHERS(1, N2, ENERGY(0), HOURS(3), .end = END + 3 * HOUR - 1),
                         OTHERS(1, N2, ENERGY(0), HOURS(1), .end = END + HOUR + 1)});
    g_auto(Surveyed) all = survey_scene(&scene);
    IndexedStep step = *indexed_step(all.index, 0);
    step.start = outages[_i].start;
    step.end = outages[_i].end;
    StepInCluster at = step_in_cluster(all.baselines->pdata[0], &step);
    ck_assert_msg(sensor_was_out(&at, 0) == outages[_i].out, "%s", outages[_i].why);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, no_energy_is_a_fault_only_where_there_is_a_sensor, sensors);
    ADD_TABLE(tests, the_gpu_plugin_meters_only_steps_with_their_own_gpus, gpus);
    ADD_TABLE(tests, too_little_energy_is_less_than_rest, draws);
    ADD_TABLE(tests, a_step_lacks_a_share_while_a_sensor_is_out, shares);
    ADD_TABLE(tests, an_outage_runs_from_one_healthy_step_to_the_next, outages);
}
