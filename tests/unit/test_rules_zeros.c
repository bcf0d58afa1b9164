/* zero_rss, zero_disk and zero_energy, and the excuses that they share. */
#include "scene.h"

static const Scene sampled[] = {
    QUIET("a healthy step"),
    QUIET("a step that is still running", .step = STEP(OPEN), .job = JOB(RUNNING)),
    EXCUSED("it ran just under two intervals", SHORT_STEP, .step = STEP(UNSAMPLED, LASTING(59))),
    FAULT("it ran for two intervals", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(60)),
          .earlier = STEP(BATCH), .site = SITE(.sample_stated = true), .certainty = PROVEN),
    FAULT("the step turned sampling on again", NO_SAMPLE, .step = STEP(UNSAMPLED, FREQUENCY("30")),
          .site = SITE(.sampling_off = true)),
    FAULT("its memory was sampled as zero", BIT(ZERO_RSS), .step = STEP(MEMORY(0, 0, 0))),
    EXCUSED("it was suspended for most of its life", SUSPENDED,
            .step = STEP(UNSAMPLED, .suspended_s = 541)),
    FAULT("it was suspended, and ran two intervals", NO_SAMPLE,
          .step = STEP(UNSAMPLED, .suspended_s = 540)),
    EXCUSED("it was cancelled during an early suspension", SUSPENDED, .step = STEP(UNSAMPLED),
            .job = JOB(.end = START + 20, .ended_suspended = true)),
    FAULT("it was cancelled during a late suspension", NO_SAMPLE,
          .step = STEP(UNSAMPLED, LASTING(99)), .job = JOB(.ended_suspended = true)),
    EXCUSED("an extern step runs no program", EXTERN_STEP, .step = STEP(UNSAMPLED, EXTERN)),
    EXCUSED("the site turned sampling off", SAMPLING_DISABLED, .step = STEP(UNSAMPLED),
            .site = SITE(.sampling_off = true)),
    EXCUSED("the step turned sampling off", SAMPLING_DISABLED,
            .step = STEP(UNSAMPLED, FREQUENCY("0"))),
    EXCUSED("it inherits a long interval from its job", SAMPLING_DISABLED, .step = STEP(UNSAMPLED),
            .job = JOB(FREQUENCY("task=301"))),
    FAULT("it ran two of its own intervals", NO_SAMPLE, .step = STEP(UNSAMPLED, FREQUENCY("300"))),
    EXCUSED("the log says that sampling was off", SAMPLING_DISABLED, .step = STEP(UNSAMPLED),
            .notes = {STEP_NOTE(NOTE_SAMPLING_OFF)}),
    FAULT("sampling was off, which loses no CPU time", NO_USAGE, .step = STEP(BLANK),
          .notes = {STEP_NOTE(NOTE_SAMPLING_OFF)}),

    FAULT("it has no energy", BIT(ZERO_ENERGY), .step = STEP(ENERGY(0))),
    FAULT("its energy has no value", BIT(ZERO_ENERGY), .step = STEP(ENERGY(ABSENT))),
    EXCUSED("it was over before the sensor's refresh", SHORT_STEP,
            .step = STEP(ENERGY(0), LASTING(59))),
    FAULT("it read and wrote nothing", BIT(ZERO_DISK), .step = STEP(DISK(0)),
          .certainty = SUSPECTED),
    EXCUSED("a static program only writes", NOT_GATHERED,
            .step = STEP(DISK(0), USAGE(DISK_WRITE, 1))),
    QUIET("the listing lacks the columns", .step = STEP(UNSAMPLED),
          LISTING_WITHOUT(BIT(METRIC_MEMORY) | BIT(METRIC_DISK))),
};
SCENE_TEST(a_zero_is_a_fault_unless_sampling_explains_it, sampled)

#define NO_CPU_COLUMN USAGE(CPU, ABSENT)
#define SHRUNK(...) .job = JOB(.state = STATE_RESIZING, .nodes = "n[1-2]", __VA_ARGS__)
#define BARE_LISTING .fields = (FIELD_DURATION | FIELD_STATE)
#define NO_COLUMNS BLANK, NO_CPU_COLUMN, ENERGY(ABSENT), .exit_code = EXIT_NO_REPORT

static const Scene blank[] = {
    EXCUSED("it failed at its launch", NEVER_RAN, .step = STEP(BLANK, LASTING(9), FAILED)),
    EXCUSED("it was over at once", SHORT_STEP, .step = STEP(BLANK, LASTING(9))),
    FAULT("it was short, but CPU time needs no sample", NO_USAGE, .step = STEP(BLANK, LASTING(10))),
    EXCUSED("it was short, and no CPU time is listed", SHORT_STEP,
            .step = STEP(BLANK, LASTING(10), NO_CPU_COLUMN)),
    FAULT("slurmctld closed it without a report", NO_USAGE,
          .step = STEP(UNREPORTED, LASTING(10), NO_CPU_COLUMN),
          .evidence = "without a report from any node"),
    EXCUSED("a short extern step is blank", EXTERN_STEP, .step = STEP(BLANK, LASTING(10), EXTERN)),
    EXCUSED("it is blank where sampling is off", SAMPLING_DISABLED,
            .step = STEP(BLANK, LASTING(10)), .site = SITE(.sampling_off = true)),
    EXCUSED("its job gave up nodes, and left it behind", RESIZED, .step = STEP(BLANK), SHRUNK()),
    FAULT("under --no-kill, the job's row names a lost node", NO_USAGE, .step = STEP(BLANK),
          SHRUNK(.failed_nodes = "n2")),
    FAULT("under --no-kill, slurmctld's log names one", NO_USAGE, .step = STEP(BLANK), SHRUNK(),
          .notes = {JOB_NOTE(NOTE_NODE_FAILED)}),

    FAULT("NODE_FAIL with a blank exit code, and no usage listed", BIT(ZERO_RSS),
          .step = STEP(NO_COLUMNS), .job = JOB(NODE_FAILED), BARE_LISTING),
    QUIET("the same, for a step that reported", .step = STEP(NO_COLUMNS, FAILED),
          .job = JOB(NODE_FAILED), BARE_LISTING),
    QUIET("the same, for the extern step", .step = STEP(NO_COLUMNS, EXTERN),
          .job = JOB(NODE_FAILED), BARE_LISTING),
    QUIET("the same, on a node that failed at the launch", .step = STEP(NO_COLUMNS, LASTING(9)),
          .job = JOB(NODE_FAILED), BARE_LISTING),
    QUIET("the same, with CPU time listed and present", .step = STEP(NO_COLUMNS, CPU_S(5)),
          .job = JOB(NODE_FAILED), BARE_LISTING),
};
SCENE_TEST(a_blank_row_is_a_lost_report_unless_nothing_ran, blank)

#define TURNED_OFF .site = SITE(.gather = PLUGIN_OFF, .energy = PLUGIN_OFF)
#define NEW_SITE .no_history = true

static const Scene gathered[] = {
    GUESSED("no step of the cluster has usage", NOT_GATHERED, .step = STEP(BLANK), NEW_SITE),
    GUESSED("none has, and this one is short", SHORT_STEP, .step = STEP(BLANK, LASTING(20)),
            NEW_SITE),
    FAULT("other steps have usage", NO_USAGE, .step = STEP(BLANK), .others = {HEALTHY}, NEW_SITE),
    FAULT("they had usage, before the window", NO_USAGE, .step = STEP(BLANK)),
    EXCUSED("gathering has been turned off since", NOT_GATHERED, .step = STEP(BLANK), TURNED_OFF),
    FAULT("slurm.conf says off, but the rows have usage", NO_USAGE, .step = STEP(BLANK),
          .others = {HEALTHY}, TURNED_OFF),
    FAULT("slurm.conf names a gatherer, which yields memory", BIT(ZERO_RSS), .step = STEP(BLANK),
          .site = SITE(.gather = PLUGIN_ON), NEW_SITE),
    EXCUSED("it names one that never samples", SAMPLING_DISABLED, .step = STEP(BLANK),
            .site = SITE(.gather = PLUGIN_ON, .sampling_off = true), NEW_SITE),
    GUESSED("and no report comes from one that never samples", NOT_GATHERED,
            .step = STEP(UNREPORTED), .site = SITE(.gather = PLUGIN_ON, .sampling_off = true),
            NEW_SITE),
    GUESSED("only another cluster gathers", NOT_GATHERED, .step = STEP(BLANK),
            .others = {{.times = 1, .cluster = 1, .step = STEP()}}, NEW_SITE),
    FAULT("one node has no disk figures", BIT(ZERO_DISK), .step = STEP(DISK(0)),
          .others = {OTHERS(2, DISK(0)), OTHERS(1, N2)}, NEW_SITE),
    FAULT("no disk figures, on nodes that are not listed", BIT(ZERO_DISK),
          .step = STEP(DISK(0), .nodes = NULL)),
};
SCENE_TEST(a_zero_is_expected_where_nothing_is_measured, gathered)

#define SAMPLED_AT_300(count) OTHERS(count, LASTING(300))
#define MISSED OTHERS(1, UNSAMPLED, LASTING(150))
#define BARE(seconds) BLANK, NO_CPU_COLUMN, LASTING(seconds), FAILED
#define ON_TWO .job = JOB(.node_count = 2)
#define NEXT_ON_TWO .others = {OTHERS(1, TWO_NODES, HOURS(1))}
#define CPU_UNLISTED LISTING_WITHOUT(BIT(METRIC_CPU))

static const Scene learned[] = {
    GUESSED("the rows show an interval of 300 s", SHORT_STEP, .step = STEP(UNSAMPLED, LASTING(305)),
            .others = {SAMPLED_AT_300(20), MISSED}),
    FAULT("it ran longer than that interval", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(306)),
          .others = {SAMPLED_AT_300(20), MISSED}),
    FAULT("too few steps were sampled to show it", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(19), MISSED}, NEW_SITE),
    FAULT("no step well below it went unsampled", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(20)}),
    FAULT("slurm.conf states the interval", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(305)),
          .others = {SAMPLED_AT_300(20), MISSED}, .site = SITE(.sample_stated = true)),
    FAULT("no site waits over ten minutes", NO_SAMPLE, .step = STEP(UNSAMPLED),
          .others = {OTHERS(20, LASTING(601)), MISSED}, NEW_SITE),
    FAULT("a step of no length was sampled", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(150)),
          .others = {SAMPLED_AT_300(20), MISSED, OTHERS(1, LASTING(0))}),
    FAULT("it has disk figures, so it was sampled", BIT(ZERO_RSS),
          .step = STEP(MEMORY(0, 0, 0), LASTING(100)), .others = {SAMPLED_AT_300(20), MISSED}),
    FAULT("a long interval loses no report", NO_USAGE, .step = STEP(BLANK, LASTING(100)),
          .others = {SAMPLED_AT_300(20), MISSED}),

    FAULT("it is blank past its first sample", NO_USAGE, .step = STEP(BARE(35)),
          .others = {OTHERS(1, LASTING(38))}, CPU_UNLISTED),
    EXCUSED("it is blank before its first sample", SHORT_STEP, .step = STEP(BARE(34)),
            .others = {OTHERS(1, LASTING(34))}, CPU_UNLISTED),
    EXCUSED("no step so short has memory", SHORT_STEP, .step = STEP(BARE(35)),
            .others = {OTHERS(1, LASTING(41))}, CPU_UNLISTED),
    EXCUSED("no step at all has memory", SHORT_STEP, .step = STEP(BARE(35)), CPU_UNLISTED,
            NEW_SITE),

    FAULT("#SBATCH --acctg-freq=0 would leave the whole job unsampled", NO_SAMPLE,
          .step = STEP(UNSAMPLED), .certainty = LIKELY),
    GUESSED("the same on several nodes that sample the next job", SAMPLING_DISABLED,
            .step = STEP(TWO_NODES, UNSAMPLED), ON_TWO, NEXT_ON_TWO),
    FAULT("another step of its job was sampled", NO_SAMPLE, .step = STEP(TWO_NODES, UNSAMPLED),
          .later = STEP(.id = 1), ON_TWO, NEXT_ON_TWO),
    FAULT("another was lost", NO_SAMPLE, .step = STEP(TWO_NODES, UNSAMPLED),
          .later = STEP(.id = 1, BLANK, .exit_code = EXIT_NO_REPORT), ON_TWO, NEXT_ON_TWO),
    FAULT("a node has sampled nothing since", NO_SAMPLE, .step = STEP(TWO_NODES, UNSAMPLED), ON_TWO,
          .others = {OTHERS(1, HOURS(1)), WELL_N2(-1)}),
    FAULT("its nodes are not listed", NO_SAMPLE, .step = STEP(UNSAMPLED, .nodes = NULL), ON_TWO,
          NEXT_ON_TWO),
    FAULT("it would not leave a figure for the disk", BIT(ZERO_RSS), .step = STEP(MEMORY(0, 0, 0)),
          .certainty = PROVEN),
    FAULT("no step as short was sampled, so the interval may be longer", NO_SAMPLE,
          .step = STEP(UNSAMPLED, LASTING(99)), .earlier = STEP(BATCH), .certainty = LIKELY),
    FAULT("a step as short was sampled", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(99)),
          .earlier = STEP(BATCH), .others = {OTHERS(1, LASTING(99))}, .certainty = PROVEN),
    FAULT("no step of one task was sampled, so nothing shows an interval", NO_SAMPLE,
          .step = STEP(UNSAMPLED, LASTING(99)), .earlier = STEP(BATCH, .tasks = 2), NEW_SITE,
          .certainty = PROVEN),
    FAULT("no interval is guessed to be so long", NO_SAMPLE, .step = STEP(UNSAMPLED, LASTING(700)),
          .earlier = STEP(BATCH, LASTING(900)), .others = {OTHERS(1, LASTING(900))},
          .job = JOB(.end = START + 900), NEW_SITE, .certainty = PROVEN),
};
SCENE_TEST(sampling_is_learned_from_other_steps, learned)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_zero_is_a_fault_unless_sampling_explains_it, sampled);
    ADD_TABLE(tests, a_blank_row_is_a_lost_report_unless_nothing_ran, blank);
    ADD_TABLE(tests, a_zero_is_expected_where_nothing_is_measured, gathered);
    ADD_TABLE(tests, sampling_is_learned_from_other_steps, learned);
}
