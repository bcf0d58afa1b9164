/* Rows that start before their steps do. */
#include "scene.h"

#define UNMEASURED UNSAMPLED, ENERGY(0), CPU_S(1)
#define WITH_JOB .start = JOB_START
#define SBATCH .job = JOB(.submit_line = "sbatch job.sh")
#define SCRIPT .earlier = STEP(BATCH, WITH_JOB)
#define LAUNCHED(when) .logs = {DONE(END, .launch = (when))}

static const Scene mpirun[] = {
    GUESSED("Open MPI's row starts with its job", SHORT_STEP, .step = STEP(MPIRUN, UNMEASURED)),
    GUESSED("its submit line names an external launcher", SHORT_STEP,
            .step = STEP(WITH_JOB, UNMEASURED, .submit_line = "srun --external-launcher a.out")),
    GUESSED("it has no submit line, and its job has", SHORT_STEP,
            .step = STEP(MPIRUN, UNMEASURED, .name = "a.out"), SBATCH),
    FAULT("srun ran first thing in the script", NO_USAGE, SCRIPT,
          .step = STEP(WITH_JOB, UNMEASURED), SBATCH),
    FAULT("this Slurm stores no submit lines", NO_USAGE, SCRIPT,
          .step = STEP(MPIRUN, UNMEASURED, .name = NULL)),
    FAULT("a listing may leave a step's line out", NO_USAGE, SCRIPT,
          .step = STEP(MPIRUN, UNMEASURED, .name = NULL), SBATCH, LISTING_WITHOUT(0)),
    FAULT("before 23.11 its row has its own start", NO_USAGE,
          .step = STEP(MPIRUN, UNMEASURED, .start = START)),
    FAULT("its CPU time shows two intervals", NO_USAGE,
          .step = STEP(MPIRUN, UNMEASURED, CPU_S(240)), .job = JOB(.cpus = 4)),
    GUESSED("its CPU time shows less", SHORT_STEP, .step = STEP(MPIRUN, UNMEASURED, CPU_S(239)),
            .job = JOB(.cpus = 4)),
    GUESSED("the mpirun before it had only just ended", SHORT_STEP,
            .earlier = STEP(MPIRUN, .end = END - 20),
            .step = STEP(MPIRUN, .id = 1, UNMEASURED, CPU_S(240))),
    FAULT("the mpirun before it ran beside it", NO_USAGE, .earlier = STEP(MPIRUN),
          .step = STEP(MPIRUN, .id = 1, UNMEASURED, CPU_S(240), .end = END - 20),
          .job = JOB(.cpus = 4)),
    EXCUSED("the log shows a launch 59 s before its end", SHORT_STEP,
            .step = STEP(MPIRUN, UNMEASURED), SCRIPT, LAUNCHED(END - 59)),
    FAULT("the log shows one 60 s before", NO_USAGE, .step = STEP(MPIRUN, UNMEASURED), SCRIPT,
          LAUNCHED(END - 60)),
    QUIET("five seconds of energy in a long row", .step = STEP(MPIRUN, ENERGY(1500))),
    FAULT("a name that is only a plus is no daemon's", NO_USAGE,
          .step = STEP(UNMEASURED, WITH_JOB, .name = "+")),
    FAULT("without dates every step starts with its job", BIT(ZERO_RSS),
          .step = STEP(MEMORY(0, 0, 0), DISK(ABSENT), WITH_JOB, .submit_line = NULL),
          .job = JOB(.undated = true), LISTING_WITHOUT(BIT(METRIC_DISK)),
          .site = SITE(.sample_stated = true), .certainty = PROVEN),
};
SCENE_TEST(a_step_of_mpirun_is_only_as_long_as_something_shows, mpirun)

#define SCRIPT_OF(seconds) .step = STEP(BATCH, UNMEASURED, WITH_JOB, .end = JOB_START + (seconds))

static const Scene prologs[] = {
    GUESSED("a short script may have waited for a prolog", SHORT_STEP, SCRIPT_OF(359)),
    FAULT("it is too long for any likely prolog", NO_USAGE, SCRIPT_OF(360)),
    FAULT("the site has no prolog", NO_USAGE, SCRIPT_OF(60), .site = SITE(.prolog = PLUGIN_OFF)),
    FAULT("its first srun shows that the prolog was over", NO_USAGE, SCRIPT_OF(65),
          .later = STEP()),
    GUESSED("its mpirun shows nothing", SHORT_STEP, SCRIPT_OF(65), .later = STEP(MPIRUN)),
    FAULT("slurmd launched the script at once", NO_USAGE, SCRIPT_OF(65),
          .logs = {DONE(START + 60)}),
    EXCUSED("slurmd launched it after a long prolog", SHORT_STEP, SCRIPT_OF(605),
            LAUNCHED(END - 5)),
    FAULT("its CPU time shows that it ran", NO_USAGE,
          .step = STEP(BATCH, UNMEASURED, WITH_JOB, LASTING(99), CPU_S(90)), .job = JOB(.cpus = 1)),
    FAULT("its CPU time fills the whole row", NO_USAGE,
          .step = STEP(BATCH, UNMEASURED, WITH_JOB, LASTING(99), CPU_S(105)),
          .job = JOB(.cpus = 1)),
    GUESSED("srun without a script waits for the prolog", SHORT_STEP,
            .step = STEP(UNMEASURED, WITH_JOB, LASTING(99))),
    GUESSED("an extern step of salloc waits for it", SHORT_STEP,
            .step = STEP(EXTERN, ENERGY(0), WITH_JOB, LASTING(99)), .later = STEP()),
};
SCENE_TEST(a_row_that_starts_with_its_job_may_hold_the_prolog, prologs)

#define CANCELLED_AT(seconds) .job = JOB(.state = STATE_CANCELLED, .end = JOB_START + (seconds))
#define WAITED(seconds, ...)                                                                       \
    .step = STEP(BATCH, UNREPORTED, WITH_JOB, .state = STATE_CANCELLED,                            \
                 .end = JOB_START + (seconds), __VA_ARGS__)
#define NOT_LAUNCHED .notes = {JOB_NOTE(NOTE_NOT_LAUNCHED)}

static const Scene unstarted[] = {
    GUESSED("it was cancelled in its prolog", NEVER_RAN, WAITED(300), CANCELLED_AT(300)),
    FAULT("it was cancelled too late for that", NO_USAGE, WAITED(301), CANCELLED_AT(301)),
    FAULT("the site has no prolog", NO_USAGE, WAITED(99), CANCELLED_AT(99),
          .site = SITE(.prolog = PLUGIN_OFF)),
    FAULT("another of its steps ran", NO_USAGE, WAITED(99), CANCELLED_AT(99),
          .later = STEP(LASTING(9))),
    FAULT("slurmd launched it", NO_USAGE, WAITED(99), CANCELLED_AT(99), .logs = {SILENT}),
    FAULT("the step began well after its job", NO_USAGE, WAITED(99, .start = JOB_START + 11),
          CANCELLED_AT(99)),
    GUESSED("its row was closed only when the prolog ended", NEVER_RAN, WAITED(299),
            CANCELLED_AT(20)),
    EXCUSED("slurmd says that it did not launch it", NEVER_RAN, WAITED(600), CANCELLED_AT(600),
            NOT_LAUNCHED),
    FAULT("it says so of another node, and launched the script", NO_USAGE, WAITED(600),
          CANCELLED_AT(600), NOT_LAUNCHED, .logs = {SILENT}),
    EXCUSED("srun's launch is logged before the prolog", NEVER_RAN, WAITED(600, .id = 0),
            CANCELLED_AT(600), NOT_LAUNCHED, .logs = {SILENT}),
};
SCENE_TEST(a_job_that_ends_in_its_prolog_has_lost_nothing, unstarted)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_step_of_mpirun_is_only_as_long_as_something_shows, mpirun);
    ADD_TABLE(tests, a_row_that_starts_with_its_job_may_hold_the_prolog, prologs);
    ADD_TABLE(tests, a_job_that_ends_in_its_prolog_has_lost_nothing, unstarted);
}
