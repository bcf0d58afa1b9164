#include "scene.h"

#define IMPOSSIBLE BIT(IMPOSSIBLE_VALUE)
#define MEASURED_S UINT64_C(630)
#define BUSY(cpus) CPU_S((cpus)*MEASURED_S)
#define UNLISTED .nodes = NULL

static const Scene energy[] = {
    QUIET("the most that any node draws",
          .step = STEP(ENERGY(30000 * MEASURED_S), .nodes = NULL, .node_count = 1)),
    FAULT("a joule more", IMPOSSIBLE, .step = STEP(ENERGY(30000 * MEASURED_S + 1)),
          .spoiled = BIT(METRIC_ENERGY), .evidence = "J in 10 min"),
    QUIET("the same on any number of nodes",
          .step = STEP(ENERGY(30000 * MEASURED_S + 1), UNLISTED)),
    FAULT("a counter ran backwards", IMPOSSIBLE, .step = STEP(ENERGY(UINT64_MAX - 5000), UNLISTED)),
    QUIET("sacct -T cut off most of its time",
          .step = STEP(WATTS(99999), BUSY(9999), .start_cut = true)),
    QUIET("twenty times the node's usual draw", .step = STEP(WATTS(6000)), .others = {HEALTHY}),
    FAULT("more than twenty times", IMPOSSIBLE, .step = STEP(WATTS(6001)), .others = {HEALTHY}),
    QUIET("its usual draw is hardly known", .step = STEP(WATTS(6001)), .others = {HEALTHY},
          .no_history = true),
    FAULT("more than an idle node can wake to", IMPOSSIBLE, .step = STEP(WATTS(5001)),
          .others = {OTHERS(2, WATTS(100))}, .no_history = true),
    QUIET("a node whose scripts idle wakes to the most that one without GPUs draws",
          .step = STEP(WATTS(5000)), .others = {OTHERS(3, BATCH, WATTS(100))}, .no_history = true),
    FAULT("it wakes to more", IMPOSSIBLE, .step = STEP(WATTS(5001)),
          .others = {OTHERS(3, BATCH, WATTS(100))}, .no_history = true),
    QUIET("a counter ticked just within a short step", .step = STEP(ENERGY(9000), LASTING(1)),
          .others = {HEALTHY}),
};
SCENE_TEST(energy_is_impossible_only_past_what_nodes_draw, energy)

static const Scene cpu_and_memory[] = {
    QUIET("two threads for each CPU", .step = STEP(BUSY(8)), .capacity = {.cpus = 4}),
    FAULT("more than two", IMPOSSIBLE, .step = STEP(BUSY(9)), .capacity = {.cpus = 4},
          .certainty = PROVEN, .spoiled = BIT(METRIC_MEMORY) | BIT(METRIC_CPU)),
    QUIET("the node had more CPUs then", .step = STEP(BUSY(9), .cpus = 9), .capacity = {.cpus = 4}),
    QUIET("the largest node there is", .step = STEP(BUSY(1024))),
    FAULT("a larger one", IMPOSSIBLE, .step = STEP(BUSY(1025))),
    QUIET("any number of nodes", .step = STEP(BUSY(1025), UNLISTED)),
    QUIET("an unconfined job took twenty times its CPUs", .step = STEP(BUSY(40)),
          .job = JOB(.cpus = 2)),
    FAULT("it has more than that", IMPOSSIBLE, .step = STEP(BUSY(42)), .job = JOB(.cpus = 2),
          .certainty = SUSPECTED, .evidence = "21 times"),
    FAULT("only its sampled CPU time is listed", IMPOSSIBLE,
          .step = STEP(USAGE(CPU, ABSENT), SAMPLED_CPU_S(42 * MEASURED_S, 0)),
          .job = JOB(.cpus = 2)),
    QUIET("extern adopted processes from ssh", .step = STEP(BUSY(42), EXTERN),
          .job = JOB(.cpus = 2)),

    QUIET("shared pages are counted twice", .capacity = {.memory = RSS / 2}),
    FAULT("over twice the node's memory", IMPOSSIBLE, .capacity = {.memory = RSS / 2 - 1}),
    FAULT("more memory than any node has", IMPOSSIBLE, .step = STEP(MEMORY(33ULL << 40, RSS, RSS))),
    QUIET("one page", .step = STEP(MEMORY(4096, 4096, 4096))),
    FAULT("less than a page", IMPOSSIBLE, .step = STEP(MEMORY(4095, 4095, 4095))),
    QUIET("only its launch was sampled", .step = STEP(MEMORY(1024, 1024, 1024), FREQUENCY("0"))),
    FAULT("its tasks were counted twice", IMPOSSIBLE,
          .step = STEP(TWO_NODES, USAGE(MEAN_MEMORY, RSS + RSS / 2))),
    QUIET("its average was rounded up", .step = STEP(USAGE(MEAN_MEMORY, RSS + 1024))),
    QUIET("extern adopts more tasks than it planned",
          .step = STEP(USAGE(MEAN_MEMORY, RSS + RSS / 2), EXTERN)),
    QUIET("its average is not listed", .step = STEP(USAGE(MEAN_MEMORY, ABSENT))),
};
SCENE_TEST(a_figure_is_impossible_only_past_what_nodes_can_give, cpu_and_memory)

static const Scene gpus[] = {
    QUIET("twenty processes share one busy GPU",
          .step = STEP(USAGE(GPUS, 1), USAGE(GPU_LOAD, 2000))),
    FAULT("it has more load than that", IMPOSSIBLE,
          .step = STEP(USAGE(GPUS, 1), USAGE(GPU_LOAD, 2001)),
          .spoiled = BIT(METRIC_GPU_MEMORY) | BIT(METRIC_GPU_LOAD)),
    QUIET("the same load on two GPUs", .step = STEP(USAGE(GPUS, 2), USAGE(GPU_LOAD, 2001))),
    QUIET("the same on GPUs that are not listed", .step = STEP(USAGE(GPU_LOAD, 2001))),
    FAULT("NVML's 'not available' was taken for memory", IMPOSSIBLE,
          .step = STEP(USAGE(GPU_MEMORY, UINT64_MAX - 5000))),
};
SCENE_TEST(gpu_figures_are_impossible_only_past_what_gpus_can_give, gpus)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, energy_is_impossible_only_past_what_nodes_draw, energy);
    ADD_TABLE(tests, a_figure_is_impossible_only_past_what_nodes_can_give, cpu_and_memory);
    ADD_TABLE(tests, gpu_figures_are_impossible_only_past_what_gpus_can_give, gpus);
}
