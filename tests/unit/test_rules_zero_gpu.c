#include "scene.h"

#define NO_GPU BIT(ZERO_GPU)
#define GPU(memory, load) USAGE(GPUS, 1), USAGE(GPU_MEMORY, memory), USAGE(GPU_LOAD, load)
#define NVML_FAILED .notes = {STEP_NOTE(NOTE_GPU_FAILED)}

static const Scene scenes[] = {
    QUIET("it used its GPU", .step = STEP(GPU(RSS, 90))),
    QUIET("it never used its GPU", .step = STEP(GPU(0, 0))),
    FAULT("its GPU was busy without memory", NO_GPU, .step = STEP(GPU(0, 90)), .certainty = LIKELY,
          .spoiled = BIT(METRIC_GPU_MEMORY) | BIT(METRIC_GPU_LOAD)),
    FAULT("NVML failed, and it has zeros", NO_GPU, .step = STEP(GPU(0, 0)), NVML_FAILED),
    QUIET("NVML failed after a reading", .step = STEP(GPU(RSS, 90)), NVML_FAILED),
    FAULT("NVML failed on one node of two", NO_GPU,
          .step = STEP(TWO_NODES, GPU(RSS, 90), USAGE(LEAST_GPU, 0)), NVML_FAILED),
    QUIET("both nodes had been read by then",
          .step = STEP(TWO_NODES, GPU(RSS, 90), USAGE(LEAST_GPU, RSS)), NVML_FAILED),
    QUIET("NVML failed under a step without GPUs", NVML_FAILED),
    FAULT("the listing does not say whether it had any", NO_GPU, NVML_FAILED,
          LISTING_WITHOUT(BIT(METRIC_GPUS))),
    FAULT("the script itself runs on the GPU", NO_GPU, .step = STEP(BATCH, GPU(0, 0)), NVML_FAILED),
    QUIET("the script leaves the GPU to srun", .step = STEP(BATCH, GPU(0, 0)), .later = STEP(),
          NVML_FAILED),
    QUIET("an extern step holds no GPU", .step = STEP(EXTERN, GPU(0, 0)), NVML_FAILED),
    FAULT("the whole report is lost", NO_USAGE, .step = STEP(BLANK, GPU(0, 0)), NVML_FAILED),
};
SCENE_TEST(an_idle_gpu_is_healthy_and_an_unread_one_is_not, scenes)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, an_idle_gpu_is_healthy_and_an_unread_one_is_not, scenes);
}
