#include "scene.h"

#define NO_CPU BIT(ZERO_CPU)

static const Scene scenes[] = {
    FAULT("it has none after one interval", NO_CPU, .step = STEP(CPU_S(0), LASTING(30)),
          .certainty = PROVEN),
    QUIET("it has none after less", .step = STEP(CPU_S(0), LASTING(29))),
    FAULT("a sample saw CPU time", NO_CPU,
          .step = STEP(CPU_S(0), LASTING(29), USAGE(SAMPLED_CPU, 2000001))),
    QUIET("a sample saw next to none",
          .step = STEP(CPU_S(0), LASTING(29), USAGE(SAMPLED_CPU, 2000000))),
    QUIET("an extern step uses none", .step = STEP(CPU_S(0), EXTERN)),
    FAULT("a gatherer that gives memory gives CPU time", NO_CPU, .step = STEP(CPU_S(0)),
          .no_history = true),
    GUESSED("the site gathers only energy", NOT_GATHERED, .step = STEP(UNSAMPLED, CPU_S(0)),
            .no_history = true),
    FAULT("only its energy arrived", NO_CPU | NO_SAMPLE, .step = STEP(UNSAMPLED, CPU_S(0))),

    FAULT("milliseconds, where samples saw minutes", NO_CPU,
          .step = STEP(USAGE(CPU, 4000), SAMPLED_CPU_S(570, 570)), .certainty = LIKELY,
          .evidence = "0.004 s of CPU time"),
    QUIET("milliseconds for a program that sleeps",
          .step = STEP(USAGE(CPU, 4000), SAMPLED_CPU_S(1, 1))),
    QUIET("as much as the samples saw", .step = STEP(CPU_S(580), SAMPLED_CPU_S(570, 570))),
    QUIET("a listing cut 1.9 s down to 1", .step = STEP(CPU_S(1), SAMPLED_CPU_S(150, 150))),
    FAULT("milliseconds to read a terabyte", NO_CPU,
          .step = STEP(USAGE(CPU, 4000), DISK(1ULL << 40))),
};
SCENE_TEST(cpu_time_must_fit_the_other_figures, scenes)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, cpu_time_must_fit_the_other_figures, scenes);
}
