#include "scene.h"

#define ONE_TASK_SHORT TWO_NODES, .tasks = 100, MEMORY(RSS, RSS - RSS / 100, RSS)
#define STEPMGR .site = SITE(.stepmgr = true)

static const Scene rows[] = {
    FAULT("one node of two was counted", PARTIAL, .step = STEP(HALF_COUNTED), .certainty = LIKELY,
          .evidence = "at most 50% of its tasks", .spoiled = EVERY_METRIC),
    GUESSED("it lacks a node's share, and was closed before its job's end", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .end = END - 99)),
    FAULT("it lacks one, on nodes that are not listed", PARTIAL,
          .step = STEP(HALF_COUNTED, .nodes = NULL)),
    FAULT("it lacks one, and has no energy to tell by", PARTIAL | BIT(ZERO_ENERGY),
          .step = STEP(HALF_COUNTED, ENERGY(0))),
    FAULT("it lacks one, and its energy is of unknown nodes", PARTIAL,
          .step = STEP(HALF_COUNTED, .nodes = NULL, USAGE(MOST_ENERGY, 1))),
    QUIET("its average was rounded down", .step = STEP(TWO_NODES, MEMORY(RSS, RSS - 1, RSS))),
    QUIET("its tasks use uneven memory", .step = STEP(UNEVEN)),
    QUIET("an old or converted row has no least",
          .step = STEP(TWO_NODES, MEMORY(RSS, RSS / 2, ABSENT))),
    QUIET("a cgroup's first sample can be zero", .step = STEP(TWO_NODES, MEMORY(RSS, RSS / 2, 0))),
    QUIET("an extern step has no tasks to count", .step = STEP(HALF_COUNTED, EXTERN)),
    EXCUSED("it is too short for every task to be sampled", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .start = END - 59)),
    EXCUSED("a task left early on the only node", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .nodes = "n1")),
    EXCUSED("a task left early, and every node reported", SHORT_STEP,
            .step = STEP(ONE_TASK_SHORT, .end = END - 3)),
    FAULT("the same, but closed with its job", PARTIAL,
          .step = STEP(ONE_TASK_SHORT, .end = END - 2)),
    EXCUSED("the same, on nodes that are not listed", SHORT_STEP,
            .step = STEP(ONE_TASK_SHORT, .end = END - 3, .nodes = NULL)),
    EXCUSED("its CPU time holds every task", SHORT_STEP,
            .step = STEP(HALF_COUNTED, SAMPLED_CPU_S(100, 100), CPU_S(200))),
    EXCUSED("a stepmgr closed it, so it had every report", SHORT_STEP, .step = STEP(HALF_COUNTED),
            STEPMGR),
    EXCUSED("only the log shows the stepmgr", SHORT_STEP, .step = STEP(HALF_COUNTED),
            .by_stepmgr = true),
    QUIET("a stepmgr closed it, and a line was lost", .step = STEP(UNEVEN), STEPMGR,
          .logs = {DONE(END - 99), SILENT}),

    FAULT("a node failed under it", PARTIAL, .step = STEP(UNEVEN), .job = JOB(NODE_FAILED),
          .evidence = "NODE_FAIL"),
    FAULT("one failed under a stepmgr", PARTIAL, .step = STEP(UNEVEN), .job = JOB(NODE_FAILED),
          STEPMGR),
    FAULT("one failed, however short the step was", PARTIAL, .step = STEP(UNEVEN, .start = END - 5),
          .job = JOB(NODE_FAILED)),
    QUIET("it had ended when the node failed", .step = STEP(UNEVEN, .end = END - 3),
          .job = JOB(NODE_FAILED)),
    QUIET("one failed, but its total holds every task", .step = STEP(TWO_NODES),
          .job = JOB(NODE_FAILED)),
    QUIET("it may have been on the other nodes", .step = STEP(UNEVEN),
          .job = JOB(NODE_FAILED, .node_count = 3)),
    QUIET("its one node reported", .job = JOB(NODE_FAILED)),
    FAULT("no node reported", NO_USAGE, .step = STEP(TWO_NODES, BLANK), .job = JOB(NODE_FAILED)),
};
SCENE_TEST(usage_is_partial_when_a_node_may_be_missing, rows)

#define LOST_N2(text, ...)                                                                         \
    DIAGNOSED(text, STEPD_DIED, PARTIAL, .step = STEP(UNEVEN), PEER(SILENT), .suspects = "n2",     \
              .severity = SEVERITY_ERROR, __VA_ARGS__)
#define KEPT_N2(text, ...) QUIET(text, .step = STEP(UNEVEN), PEER(SILENT), __VA_ARGS__)
#define TIMED_OUT .notes = {STEP_NOTE(NOTE_RANK_TIMEOUT)}
#define UNKILLABLE .notes = {STEP_NOTE(NOTE_UNKILLABLE)}
#define EACH_DREW(watts) USAGE(MOST_ENERGY, UINT64_C(600) * (watts))
#define WIDE(list, count)                                                                          \
    LOST_N2("one of " #count " nodes is missing from its average",                                 \
            .step = STEP(.nodes = (list), .tasks = (count), WATTS(300 * (count)),                  \
                         MEMORY(RSS, RSS - RSS / (count), ABSENT)),                                \
            .logs = {DONE(END), SILENT, DONE(END), DONE(END)})

static const Scene silences[] = {
    KEPT_N2("silence alone may be a lost line"),
    KEPT_N2("its memory proves that all reported", .step = STEP(TWO_NODES), TIMED_OUT),
    KEPT_N2("its energy proves that all reported", .step = STEP(UNEVEN, EACH_DREW(300)), TIMED_OUT),
    LOST_N2("it ended late", .step = STEP(UNEVEN, .end = END + 63), .faults = PARTIAL | LATE),
    LOST_N2("it ended late, and its peer's line has no date", .step = STEP(UNEVEN, .end = END + 63),
            .faults = PARTIAL | LATE, .logs = {DONE(TIME_UNDATED), SILENT}),
    LOST_N2("it was closed long after its peer finished", .logs = {DONE(END - 10), SILENT}),
    KEPT_N2("it was closed as its peer finished", .logs = {DONE(END - 9), SILENT}),
    KEPT_N2("its peer's line has no date", .logs = {DONE(TIME_UNDATED), SILENT}),
    KEPT_N2("syslog lost the line of both nodes", .logs = {SILENT, SILENT}),
    LOST_N2("srun hung until the time limit", .job = JOB(.state = STATE_TIMEOUT)),
    LOST_N2("srun hung until the node was set down", .job = JOB(NODE_FAILED),
            .cause = NODE_FAILURE),
    KEPT_N2("the time limit cancelled it", .job = JOB(.state = STATE_TIMEOUT),
            .step = STEP(UNEVEN, .state = STATE_CANCELLED)),
    WIDE("n[1-2]", 2),
    WIDE("n[1-11]", 11),
    WIDE("n[1-500]", 500),
    LOST_N2("its CPU time is that of one node",
            .step = STEP(UNEVEN, SAMPLED_CPU_S(100, 50), CPU_S(100))),
    LOST_N2("its energy is that of one node", .step = STEP(UNEVEN, WATTS(300), EACH_DREW(300))),
    LOST_N2("uneven CPU time leaves room for a loss",
            .step = STEP(UNEVEN, .tasks = 8, SAMPLED_CPU_S(100, 20), CPU_S(160)),
            .severity = SEVERITY_WARNING),
    KEPT_N2("its CPU time is more than one node's",
            .step = STEP(UNEVEN, .tasks = 8, SAMPLED_CPU_S(100, 80), CPU_S(640))),
    KEPT_N2("its CPU time is too small to tell",
            .step = STEP(UNEVEN, USAGE(SAMPLED_CPU, 1000), USAGE(MEAN_CPU, 500))),
    LOST_N2("a rank gave up waiting", TIMED_OUT),
    QUIET("a rank gave up, and the slow node has no log", .step = STEP(UNEVEN), PEER(NO_LOG),
          TIMED_OUT),
    FAULT("a rank gave up, and the step ended late", PARTIAL | LATE,
          .step = STEP(UNEVEN, .end = END + 63), PEER(NO_LOG), TIMED_OUT),
    QUIET("a rank gave up, but all reported", .step = STEP(UNEVEN), PEER(DONE(END)), TIMED_OUT),
    QUIET("its processes died at the second try", .step = STEP(UNEVEN), PEER(DONE(END)),
          UNKILLABLE),
    FAULT("slurmstepd gave up on them", PARTIAL | LATE, .step = STEP(UNEVEN, .end = END + 91),
          PEER(DONE(END)), UNKILLABLE),
    FAULT("their node never finished", PARTIAL, .step = STEP(UNEVEN), .logs = {SILENT, DONE(END)},
          UNKILLABLE),
    EXCUSED("the silent node's prolog failed", NEVER_RAN, .step = STEP(HALF_COUNTED, FAILED),
            PEER(SILENT), .notes = {JOB_NOTE(NOTE_NOT_LAUNCHED)}),
    LOST_N2("it failed, and no prolog did", .step = STEP(HALF_COUNTED, FAILED)),
    FAULT("a listing without CPU averages leaves room for it", PARTIAL, .step = STEP(UNEVEN),
          PEER(SILENT), LISTING_WITHOUT(0), .certainty = SUSPECTED),
    KEPT_N2("its memory leaves none",
            .step = STEP(TWO_NODES, .tasks = 8, MEMORY(RSS, RSS / 10 * 8, 1000)),
            LISTING_WITHOUT(0)),
    KEPT_N2("that log loses lines", PEER(LOGGED(FATE_SILENT, .lossless = false)),
            LISTING_WITHOUT(0)),
};
SCENE_TEST(silence_is_a_loss_only_where_the_row_agrees, silences)

#define THREE_NODES .nodes = "n[1-3]", .tasks = 3, WATTS(900), MEMORY(RSS, RSS / 3, RSS)
#define HALF(text, ...) FAULT(text, PARTIAL, .step = STEP(HALF_COUNTED), __VA_ARGS__)
#define ONE_LEFT(third) .step = STEP(THREE_NODES), .logs = {DONE(END), DONE(START + 5), third}

static const Scene early_ranks[] = {
    EXCUSED("every node logged its end", SHORT_STEP, .step = STEP(HALF_COUNTED),
            PEER(DONE(END + 10))),
    EXCUSED("the same, by durations alone", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .start = UNDATED_START, .end = 601),
            .job = JOB(.undated = true, .start = UNDATED_START, .end = 601), PEER(DONE(END))),
    EXCUSED("its energy holds every node", SHORT_STEP, .step = STEP(HALF_COUNTED, EACH_DREW(300)),
            PEER(NO_LOG)),
    HALF("without logs, its energy cannot prove that", .step = STEP(HALF_COUNTED, EACH_DREW(300))),
    HALF("one node reported after the close", PEER(DONE(END + 11))),
    HALF("slurmctld discarded a report", PEER(DONE(END)),
         .notes = {JOB_NOTE(NOTE_REPORT_DISCARDED)}),
    HALF("a node killed its tasks in vain", PEER(DONE(END)), UNKILLABLE),
    HALF("both logged their end, and it was closed late",
         .step = STEP(HALF_COUNTED, .end = END + 63), PEER(DONE(END)), .faults = PARTIAL | LATE),
    GUESSED("one left at once, and a third has no log", SHORT_STEP, ONE_LEFT(NO_LOG)),
    HALF("one left at once, and a third's log stops", ONE_LEFT(STOPS)),
    HALF("one left at once, and a third is silent", ONE_LEFT(SILENT),
         .step = STEP(THREE_NODES, MEMORY(RSS, RSS / 4, RSS))),
    HALF("one left at once, and a node failed", ONE_LEFT(NO_LOG), .job = JOB(NODE_FAILED)),
    HALF("one left at once, and srun hung", ONE_LEFT(NO_LOG), .job = JOB(.state = STATE_TIMEOUT)),
    HALF("the only log shows a long run", PEER(NO_LOG)),
    HALF("the only log lacks the launch", .logs = {DONE(END, .launch = 0)}),
    GUESSED("the only log shows a short run, which explains the share", SHORT_STEP,
            .logs = {DONE(START + 5)}, .step = STEP(HALF_COUNTED, .submit_line = NULL)),
    GUESSED("under --pty only the first task runs", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .submit_line = "srun --pty bash")),
    HALF("both logged their end, but the job lost a node", PEER(DONE(END)),
         .job = JOB(NODE_FAILED)),
    HALF("it was closed before its job's end, and a node is silent",
         .step = STEP(HALF_COUNTED, .tasks = 4, MEMORY(RSS, RSS / 4, RSS), .end = END - 99),
         .logs = {DONE(END - 99), SILENT}),
    HALF("a listing without dates does not show when it was closed",
         .step = STEP(HALF_COUNTED, .end = END - 99), .job = JOB(.undated = true)),
    HALF("a heterogeneous job has no stepmgr", STEPMGR, .job = JOB(.ref = "7+1")),
};
SCENE_TEST(ranks_that_leave_early_are_no_lost_node, early_ranks)

#define JOB_ENERGY(watts) .step = STEP(TWO_NODES, EXTERN, WATTS(watts))

static const Scene externs[] = {
    QUIET("both nodes finished it", JOB_ENERGY(600), PEER(DONE(END))),
    FAULT("one is silent", PARTIAL, JOB_ENERGY(300), PEER(SILENT), .certainty = SUSPECTED,
          .spoiled = BIT(METRIC_ENERGY)),
    FAULT("one is silent, and a step has more energy", PARTIAL, JOB_ENERGY(300),
          .later = STEP(TWO_NODES), PEER(SILENT), .certainty = LIKELY),
    FAULT("one's log stops, and a step has more", PARTIAL, JOB_ENERGY(300),
          .later = STEP(TWO_NODES), PEER(STOPS)),
    QUIET("one has no log, and a step has more", JOB_ENERGY(300), .later = STEP(TWO_NODES),
          PEER(NO_LOG)),
    QUIET("it matches a step that had both nodes", JOB_ENERGY(600), .later = STEP(TWO_NODES),
          PEER(SILENT)),
    FAULT("that step was too short to match", PARTIAL, JOB_ENERGY(300),
          .later = STEP(TWO_NODES, LASTING(200), WATTS(200)), PEER(SILENT)),
    FAULT("that step has a little more energy", PARTIAL, JOB_ENERGY(500), .later = STEP(TWO_NODES),
          PEER(SILENT), .certainty = SUSPECTED),
    FAULT("that step had one node", PARTIAL, JOB_ENERGY(300), .later = STEP(), PEER(SILENT)),
    FAULT("that step has no energy", PARTIAL, JOB_ENERGY(300), .later = STEP(TWO_NODES, ENERGY(0)),
          PEER(SILENT)),
    QUIET("the silent node loses lines at other times", JOB_ENERGY(300),
          PEER(LOGGED(FATE_SILENT, .lossless = false))),
    QUIET("one node's log stops, and nothing else is wrong", JOB_ENERGY(300), PEER(STOPS)),
    QUIET("no node logs the end of extern steps", JOB_ENERGY(600), .logs = {SILENT, SILENT}),
    QUIET("one node's prolog failed", JOB_ENERGY(300), PEER(SILENT),
          .notes = {JOB_NOTE(NOTE_NOT_LAUNCHED)}),
    QUIET("its job was resized", JOB_ENERGY(300), PEER(SILENT), .job = JOB(.resized = true)),
};
SCENE_TEST(a_killed_extern_step_takes_energy_with_it, externs)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, usage_is_partial_when_a_node_may_be_missing, rows);
    ADD_TABLE(tests, silence_is_a_loss_only_where_the_row_agrees, silences);
    ADD_TABLE(tests, ranks_that_leave_early_are_no_lost_node, early_ranks);
    ADD_TABLE(tests, a_killed_extern_step_takes_energy_with_it, externs);
}
