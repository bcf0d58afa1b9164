#include "scene.h"

#define LOST(text, reason, ...) DIAGNOSED(text, reason, NO_USAGE, .step = STEP(BLANK), __VA_ARGS__)
#define BOTH_LOST(text, reason, ...) LOST(text, reason, .step = STEP(TWO_NODES, BLANK), __VA_ARGS__)
#define NODE_FAIL(...) .job = JOB(NODE_FAILED, __VA_ARGS__)

static const Scene unreported[] = {
    LOST("its processes could not be killed", UNKILLABLE_STEP,
         .notes = {STEP_NOTE(NOTE_UNKILLABLE)}, .evidence = "the line"),
    LOST("the node ran out of threads", THREAD_LIMIT, .notes = {NODE_NOTE(NOTE_THREAD_LIMIT)}),
    LOST("slurmd ran out of threads", THREAD_LIMIT, .notes = {NODE_NOTE(NOTE_SLURM_THREAD_LIMIT)},
         .advice = "TasksMax"),
    LOST("the launch failed", LAUNCH_FAILURE, .notes = {STEP_NOTE(NOTE_LAUNCH_FAILED)}),
    LOST("slurmd refused the launch", LAUNCH_FAILURE, .notes = {NODE_NOTE(NOTE_LAUNCH_FAILED)}),
    LOST("slurmd died", SLURMD_FATAL, .notes = {NODE_NOTE(NOTE_SLURMD_FATAL)}),
    BOTH_LOST("it died on a node that had finished the step", CAUSE_UNKNOWN, PEER(NO_LOG),
              .notes = {NODE_NOTE(NOTE_SLURMD_FATAL)}, .suspects = "n2"),
    LOST("it died on one that finished too late", SLURMD_FATAL, .logs = {DONE(END + 11)},
         .notes = {NODE_NOTE(NOTE_SLURMD_FATAL)}),
    LOST("MUNGE rejected its report", CLOCK_SKEW, .notes = {STEP_NOTE(NOTE_CLOCK_REJECTED)}),
    LOST("MUNGE rejected all its node's messages", CLOCK_SKEW,
         .notes = {NODE_NOTE(NOTE_CLOCK_REJECTED)}),
    LOST("the gatherer complained", GATHERER_FAULT, .notes = {STEP_NOTE(NOTE_GATHER_FAILED)}),
    LOST("the node lacks a cgroup controller", GATHERER_FAULT,
         .notes = {NODE_NOTE(NOTE_GATHER_FAILED)}),

    LOST("slurmstepd wrote its last words", STEPD_DIED, .notes = {STEP_NOTE(NOTE_STEPD_FATAL)}),
    BOTH_LOST("one node fell silent", STEPD_DIED, PEER(SILENT),
              .evidence = "n2 launched the step at 2023-11-14 12:00:00 and never logged its end, "
                          "though its log goes on; 1 of 2 nodes finished"),
    LOST("one fell silent in a log without dates", STEPD_DIED,
         .logs = {LOGGED(FATE_SILENT, .launch = TIME_UNDATED)},
         .evidence = "n1 launched the step and never"),
    LOST("two nodes fell silent", STEPD_DIED, .step = STEP(BLANK, .nodes = "n[1-3]"),
         .logs = {SILENT, DONE(END), SILENT}, .suspects = "n[1,3]"),
    BOTH_LOST("an idle node's log ends with the launch", STEPD_DIED, PEER(STOPS), .suspects = "n2",
              .check = "incomplete"),
    LOST("its only log ends so, and no node reported", STEPD_DIED, .step = STEP(UNREPORTED),
         .logs = {STOPS}),
    DIAGNOSED("both logs end so, and its usage is partial", STEPD_DIED, PARTIAL,
              .step = STEP(HALF_COUNTED), .logs = {STOPS, STOPS}, .severity = SEVERITY_WARNING),
    LOST("the log may only be an old copy", CAUSE_UNKNOWN, .logs = {STOPS}),
    BOTH_LOST("a node never launched it", LAUNCH_FAILURE, PEER(LOGGED(FATE_ABSENT, .launch = 0)),
              .suspects = "n2"),
};
SCENE_TEST(a_lost_report_gets_the_most_specific_cause, unreported)

static const Scene failures[] = {
    LOST("slurmctld names the failed nodes", NODE_FAILURE,
         .notes = {JOB_NOTE(NOTE_NODE_FAILED, .node = "n[2-3]")}, .suspects = "n[2-3]"),
    LOST("slurmctld set the node down", NODE_FAILURE, .notes = {NODE_NOTE(NOTE_NODE_FAILED)}),
    LOST("the node rebooted", NODE_FAILURE, .notes = {NODE_NOTE(NOTE_BOOTED)}),
    BOTH_LOST("the job's row names it", NODE_FAILURE, NODE_FAIL(.failed_nodes = "n[2,9]"),
              .suspects = "n2", .evidence = "n2 went down under the job", .check = "not_checked"),
    BOTH_LOST("the row names it, and its log stops", NODE_FAILURE, NODE_FAIL(.failed_nodes = "n2"),
              .logs = {STOPS, STOPS}, .suspects = "n2", .check = "confirmed"),
    BOTH_LOST("the row names it, and a survivor logs the failure", NODE_FAILURE,
              NODE_FAIL(.failed_nodes = "n2"), .notes = {JOB_NOTE(NOTE_NODE_FAILED)},
              .suspects = "n2", .check = "confirmed"),
    BOTH_LOST("the job failed, and one log stops", NODE_FAILURE, NODE_FAIL(), PEER(STOPS),
              .suspects = "n2", .check = "confirmed"),
    BOTH_LOST("the node's log died with it", NODE_FAILURE, PEER(NO_LOG),
              .notes = {JOB_NOTE(NOTE_NODE_FAILED)}, .suspects = "n2", .evidence = "the line"),
    LOST("only the job's state says so", NODE_FAILURE, NODE_FAIL(),
         .evidence = "ended as NODE_FAIL"),
    LOST("the step had ended by then", CAUSE_UNKNOWN, NODE_FAIL(),
         .step = STEP(BLANK, .end = END - 3)),
};
SCENE_TEST(a_failed_node_is_named_by_whatever_knows_it, failures)

static const Scene slow[] = {
    DIAGNOSED("the last to finish are the slow ones", SLOW_COMPLETION, LATE,
              .step = STEP(.nodes = "n[1-3]", .end = END + 80),
              .logs = {DONE(END + 60), DONE(END + 80), DONE(END + 79)}, .suspects = "n[2-3]",
              .evidence = "after the job's end", .severity = SEVERITY_WARNING),
    DIAGNOSED("one reported after the row was closed", SLOW_COMPLETION, PARTIAL,
              .step = STEP(HALF_COUNTED), PEER(DONE(END + 11)), .job = JOB(RUNNING),
              .suspects = "n2", .evidence = "11 s after its row was closed"),
    DIAGNOSED("the nodes were on time", CAUSE_UNKNOWN, LATE,
              .step = STEP(TWO_NODES, .end = END + 50), PEER(DONE(END + 40)),
              .evidence = "it ended 50 s after its job"),
    DIAGNOSED("slurmctld could not be reached", SLOW_COMPLETION, LATE,
              .step = STEP(.end = END + 50), .notes = {STEP_NOTE(NOTE_STALL)}),
    DIAGNOSED("it is the job's end that is wrong", CAUSE_UNKNOWN, LATE | BIT(BAD_TIMES),
              .job = JOB(.end = JOB_START), .logs = {DONE(END)}, .evidence = "runawayjobs"),
};
SCENE_TEST(a_late_step_is_pinned_on_the_node_that_was_slow, slow)

#define LEFT_OPEN(text, reason, ...)                                                               \
    DIAGNOSED(text, reason, UNCLOSED, .step = STEP(TWO_NODES, OPEN), PEER(DONE(END)), __VA_ARGS__)
#define STEPMGR(outcome) .by_stepmgr = true, .first_node = LOGGED(outcome, .node = n1)
#define MISSING(text, reason, ...)                                                                 \
    DIAGNOSED(text, reason, BIT(MISSING_STEP), .step = STEP(TWO_NODES, BLANK), .rowless = true,    \
              .absence = {.job_began = JOB_START}, .check = "confirmed", __VA_ARGS__)
#define RUNAWAY(text, reason, ...)                                                                 \
    DIAGNOSED(text, reason, BIT(RUNAWAY_JOB), .step = STEP(TWO_NODES, OPEN),                       \
              .job = JOB(RUNNING, .as_of = END + DAY), __VA_ARGS__)

static const Scene records[] = {
    LEFT_OPEN("every node finished", RECORD_LOST,
              .evidence = "step ending normally at 2023-11-14 12:10:00", .suspects = "",
              .check = "confirmed"),
    LEFT_OPEN("one may not have", CAUSE_UNKNOWN, PEER(NO_LOG), .evidence = "it is still open",
              .advice = "sacct shows"),
    LEFT_OPEN("slurmctld dropped records", RECORD_LOST,
              .notes = {NODE_NOTE(NOTE_RECORDS_DROPPED, .node = NULL)}, .evidence = "the line"),
    LEFT_OPEN("its stepmgr fell silent", STEPD_DIED, STEPMGR(FATE_SILENT), .suspects = "n1",
              .evidence = "stepmgr on n1 never logged its own end"),
    LEFT_OPEN("its stepmgr's log stops", STEPD_DIED, STEPMGR(FATE_UNFINISHED), .by_stepmgr = false,
              .site = SITE(.stepmgr = true)),
    LEFT_OPEN("its stepmgr lived, and got no report", SLOW_COMPLETION, STEPMGR(FATE_FINISHED),
              .suspects = "n1", .advice = "reached the stepmgr too late"),
    LEFT_OPEN("its stepmgr lived, and slurmctld dropped records", RECORD_LOST,
              STEPMGR(FATE_FINISHED), .notes = {NODE_NOTE(NOTE_RECORDS_DROPPED, .node = NULL)}),
    LEFT_OPEN("a script does not report to the stepmgr", RECORD_LOST, STEPMGR(FATE_SILENT),
              .step = STEP(BATCH, OPEN)),
    LEFT_OPEN("a silent extern step is no stepmgr", RECORD_LOST, STEPMGR(FATE_SILENT),
              .by_stepmgr = false),
    LEFT_OPEN("it has a stepmgr, and no log of the extern step", CAUSE_UNKNOWN, PEER(NO_LOG),
              .by_stepmgr = true),
    LEFT_OPEN("it has a stepmgr, and no row for it", RECORD_LOST, .by_stepmgr = true),
    BOTH_LOST("the stepmgr did close it", CAUSE_UNKNOWN, PEER(DONE(END)), STEPMGR(FATE_SILENT)),
    MISSING("no row, for a step that ended", RECORD_LOST, PEER(NO_LOG), .severity = SEVERITY_ERROR),
    MISSING("no row, and no date", RECORD_LOST, .logs = {DONE(TIME_UNDATED, .file = NULL)},
            .evidence = "ending normally$"),
    MISSING("no row, and no end", CAUSE_UNKNOWN),
    MISSING("no row, and a log stops", CAUSE_UNKNOWN, .step = STEP(BLANK, .nodes = "n[1-3]"),
            PEER(STOPS), .suspects = "n[2-3]"),
    RUNAWAY("the logs show the open job over", RECORD_LOST, PEER(DONE(END)), .job_over = END,
            .severity = SEVERITY_ERROR, .evidence = "job ending normally"),
    RUNAWAY("it is over, and one node never finished", STEPD_DIED, PEER(STOPS), .job_over = END),
    RUNAWAY("it may be running on overtime", CAUSE_UNKNOWN, PEER(STOPS),
            .severity = SEVERITY_WARNING, .evidence = "its limit is"),
};
SCENE_TEST(a_record_is_called_lost_only_where_the_step_ended_well, records)

static const Scene figures[] = {
    DIAGNOSED("the step could not read the sensor", ENERGY_SENSOR, BIT(ZERO_ENERGY),
              .step = STEP(TWO_NODES, ENERGY(0)), .notes = {STEP_NOTE(NOTE_ENERGY_FAILED)},
              .others = {DEAD_N2(0)}, .suspects = "n1"),
    DIAGNOSED("slurmd could not read it", ENERGY_SENSOR, BIT(LOW_ENERGY), .step = STEP(ENERGY(1)),
              .notes = {NODE_NOTE(NOTE_ENERGY_FAILED)}, .severity = SEVERITY_ERROR),
    DIAGNOSED("other steps show whose sensor it is", ENERGY_SENSOR, BIT(LOW_ENERGY),
              .step = STEP(TWO_NODES, WATTS(6)), .others = {DEAD_N2(0)}, .suspects = "n2",
              .severity = SEVERITY_WARNING, .evidence = "3 W a node"),
    DIAGNOSED("its energy is absurd", ENERGY_SENSOR, BIT(IMPOSSIBLE_VALUE),
              .step = STEP(WATTS(99999)), .suspects = "n1"),
    DIAGNOSED("its memory is absurd", GATHERER_FAULT, BIT(IMPOSSIBLE_VALUE),
              .step = STEP(MEMORY(1, 1, 1)), .evidence = "its memory or CPU time"),
    DIAGNOSED("its report has no CPU time", GATHERER_FAULT, BIT(ZERO_CPU), .step = STEP(CPU_S(0)),
              .evidence = "it ran 10 min and has no CPU time"),
    DIAGNOSED("NVML failed", GATHERER_FAULT, BIT(ZERO_GPU), .step = STEP(USAGE(GPUS, 1)),
              .notes = {STEP_NOTE(NOTE_GPU_FAILED)}, .evidence = "the line",
              .advice = "nvidia-smi"),
};
SCENE_TEST(a_wrong_figure_is_pinned_on_what_measured_it, figures)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_lost_report_gets_the_most_specific_cause, unreported);
    ADD_TABLE(tests, a_failed_node_is_named_by_whatever_knows_it, failures);
    ADD_TABLE(tests, a_late_step_is_pinned_on_the_node_that_was_slow, slow);
    ADD_TABLE(tests, a_record_is_called_lost_only_where_the_step_ended_well, records);
    ADD_TABLE(tests, a_wrong_figure_is_pinned_on_what_measured_it, figures);
}
