/* The rules that need only a job's own rows. */
#include "rules/sampling.h"
#include "rules/screen.h"
#include "scene.h"

typedef struct {
    const char *why;
    Findings faults;
    Cause excuse;
    Step step;
    Step sibling; /* the job's second step, if it has a start */
    Job job;
    Site site;
    Capacity capacity; /* of n1 */
    unsigned flag;
    bool flagged;
} Scene;

#define SCENE(...)                                                                                 \
    {                                                                                              \
        .step = STEP(), .job = JOB(), .site = SITE(), __VA_ARGS__                                  \
    }
#define QUIET(text, ...) SCENE(.why = (text), __VA_ARGS__)
#define FAULT(text, findings, ...) SCENE(.why = (text), .faults = (findings), __VA_ARGS__)
#define EXCUSED(text, cause, ...) SCENE(.why = (text), .excuse = (cause), __VA_ARGS__)
#define MARKED(text, mark, ...) SCENE(.why = (text), .flag = (mark), .flagged = true, __VA_ARGS__)
#define UNMARKED(text, mark, ...) SCENE(.why = (text), .flag = (mark), __VA_ARGS__)

static IndexedStep screen(const Scene *scene)
{
    g_autoptr(GHashTable) capacities = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(capacities, "n1", (void *)&scene->capacity);
    g_autoptr(StepIndex) step_index = step_index_new(capacities);
    Step steps[] = {scene->step, scene->sibling};
    Job job = scene->job;
    job.steps = steps;
    job.step_count = scene->sibling.start ? 2 : 1;
    IndexedStep facts[G_N_ELEMENTS(steps)];
    screen_job(&job, &scene->site, step_index, facts);
    return facts[0];
}

static void assert_screened(const Scene *scene)
{
    IndexedStep facts = screen(scene);
    assert_findings(scene->why, facts.faults, scene->faults);
    assert_cause(scene->why, facts.excuse, scene->excuse);
}

#define FREQUENCY(value) .submit_line = "srun --acctg-freq=" value " a.out"

static const Scene zeros[] = {
    QUIET("healthy", .step = STEP()),
    QUIET("still running", .step = STEP(OPEN), .job = JOB(RUNNING)),
    EXCUSED("just under two intervals", SHORT_STEP, .step = STEP(UNSAMPLED, .end = START + 59)),
    FAULT("two intervals", NO_SAMPLE, .step = STEP(UNSAMPLED, .end = START + 60)),
    FAULT("sampled as zero", BIT(ZERO_RSS), .step = STEP(MEMORY(0, 0, 0))),
    EXCUSED("suspended for most of its life", SUSPENDED,
            .step = STEP(UNSAMPLED, .suspended_s = 541)),
    FAULT("suspended, with two intervals left", NO_SAMPLE,
          .step = STEP(UNSAMPLED, .suspended_s = 540)),
    EXCUSED("cancelled during an early suspension", SUSPENDED, .step = STEP(UNSAMPLED),
            .job = JOB(.end = START + 20, .ended_suspended = true)),
    FAULT("cancelled during a late suspension", NO_SAMPLE,
          .step = STEP(UNSAMPLED, .end = START + 99), .job = JOB(.ended_suspended = true)),
    EXCUSED("extern runs no program", EXTERN_STEP, .step = STEP(UNSAMPLED, .id = STEP_EXTERN)),
    EXCUSED("the site turned sampling off", SAMPLING_DISABLED, .step = STEP(UNSAMPLED),
            .site = SITE(.sampling_off = true)),
    FAULT("the step turned it on again", NO_SAMPLE, .step = STEP(UNSAMPLED, FREQUENCY("30")),
          .site = SITE(.sampling_off = true)),
    EXCUSED("the step turned it off", SAMPLING_DISABLED, .step = STEP(UNSAMPLED, FREQUENCY("0"))),
    EXCUSED("steps inherit the job's interval", SAMPLING_DISABLED, .step = STEP(UNSAMPLED),
            .job = JOB(FREQUENCY("task=301"))),
    FAULT("two of its own intervals", NO_SAMPLE, .step = STEP(UNSAMPLED, FREQUENCY("300"))),

    FAULT("no energy", BIT(ZERO_ENERGY), .step = STEP(.energy = 0)),
    FAULT("energy of no value", BIT(ZERO_ENERGY), .step = STEP(.energy = ABSENT)),
    EXCUSED("over before the sensor's refresh", SHORT_STEP,
            .step = STEP(.energy = 0, .end = START + 59)),
    FAULT("nothing read or written", BIT(ZERO_DISK), .step = STEP(.disk_read = 0)),
    EXCUSED("a static program that only writes", NOT_GATHERED,
            .step = STEP(.disk_read = 0, .disk_write = 1)),

    FAULT("no CPU time after one interval", BIT(ZERO_CPU),
          .step = STEP(.cpu_us = 0, .end = START + 30)),
    QUIET("no CPU time in less", .step = STEP(.cpu_us = 0, .end = START + 29)),
    FAULT("a sample saw CPU time", BIT(ZERO_CPU),
          .step = STEP(.cpu_us = 0, .end = START + 29, .sampled_cpu_ms = 2001)),
    QUIET("a sample saw next to none",
          .step = STEP(.cpu_us = 0, .end = START + 29, .sampled_cpu_ms = 2000)),
    QUIET("extern uses no CPU", .step = STEP(.cpu_us = 0, .id = STEP_EXTERN)),

    EXCUSED("failed at launch", NEVER_RAN,
            .step = STEP(BLANK, .end = START + 9, .exit_code = EXIT_ONE)),
    EXCUSED("over at once", SHORT_STEP, .step = STEP(BLANK, .end = START + 9)),
    FAULT("CPU time needs no sample", NO_USAGE, .step = STEP(BLANK, .end = START + 10)),
    EXCUSED("the listing has no CPU time", SHORT_STEP,
            .step = STEP(BLANK, .end = START + 10, .cpu_us = ABSENT)),
    FAULT("closed without a report", NO_USAGE,
          .step = STEP(BLANK, .end = START + 10, .cpu_us = ABSENT, .exit_code = EXIT_NO_REPORT)),
    EXCUSED("a blank extern step", EXTERN_STEP,
            .step = STEP(BLANK, .end = START + 10, .id = STEP_EXTERN)),
    EXCUSED("blank where sampling is off", SAMPLING_DISABLED,
            .step = STEP(BLANK, .end = START + 10), .site = SITE(.sampling_off = true)),
    EXCUSED("stranded by a resize", RESIZED, .step = STEP(BLANK),
            .job = JOB(.state = STATE_RESIZING)),
    QUIET("columns that are not listed", .step = STEP(UNSAMPLED),
          .site = SITE(LISTING_WITHOUT(FIELD_RSS | FIELD_DISK))),
};

START_TEST(a_zero_is_a_fault_unless_sampling_explains_it)
{
    assert_screened(&zeros[_i]);
}
END_TEST

#define DUE (START + 3600 + 900)
#define FLUSHED BLANK, .state = STATE_CANCELLED, .end = START + 5
#define CANCELLED_EARLY .state = STATE_CANCELLED, .end = START + 5

static const Scene times[] = {
    EXCUSED("last second of the grace", NORMAL_SHUTDOWN, .step = STEP(.end = END + 40)),
    FAULT("first second past it", BIT(ENDS_AFTER_JOB), .step = STEP(.end = END + 41)),
    EXCUSED("extern waits for the others", EXTERN_STEP,
            .step = STEP(.end = END + 41, .id = STEP_EXTERN)),
    EXCUSED("the job's end is backdated", SUSPENDED, .step = STEP(.end = END + 999),
            .job = JOB(.ended_suspended = true)),
    EXCUSED("it outlives a resize", RESIZED, .step = STEP(.end = END + 999),
            .job = JOB(.state = STATE_RESIZING)),
    QUIET("its job goes on", .job = JOB(RUNNING)),

    FAULT("open in an ended job", BIT(NEVER_ENDED), .step = STEP(OPEN)),
    EXCUSED("open across a resize", RESIZED, .step = STEP(OPEN),
            .job = JOB(.state = STATE_RESIZING)),

    QUIET("last second of overtime", .step = STEP(OPEN), .job = JOB(RUNNING, .as_of = DUE)),
    FAULT("first second past it", BIT(RUNAWAY_JOB), .step = STEP(OPEN),
          .job = JOB(RUNNING, .as_of = DUE + 1)),
    QUIET("a closed step of a runaway", .job = JOB(RUNNING, .as_of = DUE + 1)),
    QUIET("suspension stops the clock", .step = STEP(OPEN),
          .job = JOB(RUNNING, .as_of = DUE + 1, .suspended_s = 1)),
    QUIET("suspended now", .step = STEP(OPEN),
          .job = JOB(RUNNING, .as_of = DUE + 1, .state = STATE_SUSPENDED)),
    QUIET("no limit", .step = STEP(OPEN), .job = JOB(RUNNING, .as_of = DUE + 1, .limit_s = 0)),
    QUIET("start not recorded yet", .step = STEP(OPEN), .job = JOB(RUNNING, .start = 0)),
    QUIET("it still starts steps", .step = STEP(OPEN), .sibling = STEP(OPEN, .start = DUE + 1),
          .job = JOB(RUNNING, .as_of = DUE + 9999)),

    FAULT("ends before it starts", BIT(BAD_TIMES), .step = STEP(.start = END + 1)),
    QUIET("starts a little before its job", .step = STEP(.start = START - 10)),
    FAULT("starts well before its job", BIT(BAD_TIMES), .step = STEP(.start = START - 11)),
    QUIET("its start is not known", .step = STEP(.start = 0)),
    EXCUSED("moved to a resized job's new row", RESIZED, .step = STEP(.start = START - 11),
            .job = JOB(.resized = true)),
    FAULT("a resize reverses no times", BIT(BAD_TIMES), .step = STEP(.start = END + 1),
          .job = JOB(.resized = true)),
    QUIET("a requeue cleared the job's start", .job = JOB(.state = STATE_REQUEUED, .start = END)),
    FAULT("a requeue left it", BIT(BAD_TIMES),
          .job = JOB(.state = STATE_REQUEUED, .start = START + 11)),

    FAULT("closed step of a mended runaway", BIT(BAD_TIMES) | BIT(ENDS_AFTER_JOB),
          .job = JOB(.end = START)),
    FAULT("open step of one", BIT(BAD_TIMES) | BIT(NEVER_ENDED), .step = STEP(OPEN),
          .job = JOB(.end = START)),
    EXCUSED("extern step of one", EXTERN_STEP, .step = STEP(.id = STEP_EXTERN),
            .job = JOB(.end = START)),
    EXCUSED("a job of under a second", NORMAL_SHUTDOWN, .step = STEP(.end = START + 40),
            .job = JOB(.end = START)),
    FAULT("a job cancelled at once", BIT(ENDS_AFTER_JOB),
          .job = JOB(.end = START, .state = STATE_CANCELLED)),
    FAULT("only durations are known", BIT(ENDS_AFTER_JOB),
          .job = JOB(.end = START, .undated = true)),

    SCENE(.why = "cold start", .faults = BIT(BAD_TIMES), .excuse = SHORT_STEP,
          .step = STEP(FLUSHED), .job = JOB(CANCELLED_EARLY)),
    FAULT("a finished step that it rewrote", BIT(BAD_TIMES), .step = STEP(CANCELLED_EARLY),
          .sibling = STEP(FLUSHED), .job = JOB(CANCELLED_EARLY)),
    EXCUSED("scancel leaves a signal", NEVER_RAN, .step = STEP(FLUSHED, .exit_code = SIGNAL_KILL),
            .job = JOB(CANCELLED_EARLY)),
    QUIET("one step had completed", .sibling = STEP(FLUSHED), .step = STEP(.end = START + 5),
          .job = JOB(CANCELLED_EARLY)),
    QUIET("one was cancelled sooner", .sibling = STEP(FLUSHED),
          .step = STEP(CANCELLED_EARLY, .end = START + 4), .job = JOB(CANCELLED_EARLY)),
    EXCUSED("a listing may hide the signal", SHORT_STEP, .step = STEP(FLUSHED),
            .job = JOB(CANCELLED_EARLY), .site = SITE(LISTING_WITHOUT(0))),
};

START_TEST(times_are_judged_by_who_sets_them)
{
    assert_screened(&times[_i]);
}
END_TEST

#define NODE_FAILED .state = STATE_NODE_FAIL, .node_count = 2
#define ONE_TASK_SHORT TWO_NODES, .tasks = 100, MEMORY(RSS, RSS - RSS / 100, RSS)

static const Scene partial[] = {
    FAULT("one node of two", BIT(PARTIAL_USAGE), .step = STEP(HALF_COUNTED)),
    FAULT("a node's share, before the job's end", BIT(PARTIAL_USAGE),
          .step = STEP(HALF_COUNTED, .end = END - 99)),
    QUIET("an average rounded down", .step = STEP(TWO_NODES, MEMORY(RSS, RSS - 1, RSS))),
    QUIET("uneven tasks", .step = STEP(UNEVEN)),
    QUIET("an old or converted row has no least",
          .step = STEP(TWO_NODES, MEMORY(RSS, RSS / 2, ABSENT))),
    QUIET("a cgroup's first sample can be zero", .step = STEP(TWO_NODES, MEMORY(RSS, RSS / 2, 0))),
    QUIET("extern", .step = STEP(HALF_COUNTED, .id = STEP_EXTERN)),
    EXCUSED("too short for every task to be sampled", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .start = END - 59)),
    EXCUSED("a task left early on the only node", SHORT_STEP,
            .step = STEP(HALF_COUNTED, .nodes = "n1")),
    EXCUSED("a task left early, and every node reported", SHORT_STEP,
            .step = STEP(ONE_TASK_SHORT, .end = END - 3)),
    FAULT("the same, closed with the job", BIT(PARTIAL_USAGE),
          .step = STEP(ONE_TASK_SHORT, .end = END - 2)),
    EXCUSED("the same, on nodes that are not listed", SHORT_STEP,
            .step = STEP(ONE_TASK_SHORT, .end = END - 3, .nodes = NULL)),

    FAULT("a node failed under it", BIT(PARTIAL_USAGE), .step = STEP(UNEVEN),
          .job = JOB(NODE_FAILED)),
    FAULT("however short it was", BIT(PARTIAL_USAGE), .step = STEP(UNEVEN, .start = END - 5),
          .job = JOB(NODE_FAILED)),
    QUIET("it had ended by then", .step = STEP(UNEVEN, .end = END - 3), .job = JOB(NODE_FAILED)),
    QUIET("its total holds every task", .step = STEP(TWO_NODES), .job = JOB(NODE_FAILED)),
    QUIET("it may have been on other nodes", .step = STEP(UNEVEN),
          .job = JOB(NODE_FAILED, .node_count = 3)),
    QUIET("its one node reported", .job = JOB(NODE_FAILED)),
    FAULT("no node reported", NO_USAGE, .step = STEP(TWO_NODES, BLANK), .job = JOB(NODE_FAILED)),
};

START_TEST(usage_is_partial_when_a_node_may_be_missing)
{
    assert_screened(&partial[_i]);
}
END_TEST

#define IMPOSSIBLE BIT(IMPOSSIBLE_VALUE)
#define MEASURED_S UINT64_C(630)
#define MEASURED_US (MEASURED_S * 1000000)

static const Scene impossible[] = {
    QUIET("the most that a node draws", .step = STEP(.energy = 30000 * MEASURED_S)),
    FAULT("a joule more", IMPOSSIBLE, .step = STEP(.energy = 30000 * MEASURED_S + 1)),
    QUIET("any number of nodes", .step = STEP(.energy = 30000 * MEASURED_S + 1, .nodes = NULL)),
    FAULT("a counter ran backwards", IMPOSSIBLE,
          .step = STEP(.energy = UINT64_MAX - 5000, .nodes = NULL)),
    QUIET("two threads for each CPU", .step = STEP(.cpu_us = 8 * MEASURED_US),
          .capacity = {.cpus = 4}),
    FAULT("more", IMPOSSIBLE, .step = STEP(.cpu_us = 9 * MEASURED_US), .capacity = {.cpus = 4}),
    QUIET("the node had more CPUs then", .step = STEP(.cpu_us = 9 * MEASURED_US, .cpus = 9),
          .capacity = {.cpus = 4}),
    QUIET("the largest node", .step = STEP(.cpu_us = 1024 * MEASURED_US)),
    FAULT("larger", IMPOSSIBLE, .step = STEP(.cpu_us = 1025 * MEASURED_US)),
    QUIET("any number of CPUs", .step = STEP(.cpu_us = 1025 * MEASURED_US, .nodes = NULL)),
    QUIET("shared pages", .capacity = {.memory = RSS / 2}),
    FAULT("over twice the node's memory", IMPOSSIBLE, .capacity = {.memory = RSS / 2 - 1}),
    FAULT("more than any node has", IMPOSSIBLE, .step = STEP(.max_rss = 33ULL << 40)),
    QUIET("one page", .step = STEP(MEMORY(4096, 4096, 4096))),
    FAULT("less than a page", IMPOSSIBLE, .step = STEP(MEMORY(4095, 4095, 4095))),
    QUIET("only the launch was sampled", .step = STEP(MEMORY(1024, 1024, 1024), FREQUENCY("0"))),
    FAULT("tasks counted twice", IMPOSSIBLE, .step = STEP(TWO_NODES, .ave_rss = RSS + RSS / 2)),
    QUIET("an average rounded up", .step = STEP(.ave_rss = RSS + 1024)),
    QUIET("extern adopts more tasks than it planned",
          .step = STEP(.ave_rss = RSS + RSS / 2, .id = STEP_EXTERN)),
    QUIET("the average is not listed", .step = STEP(.ave_rss = ABSENT)),
};

START_TEST(a_figure_is_impossible_only_past_what_nodes_can_give)
{
    assert_screened(&impossible[_i]);
}
END_TEST

#define LISTED .site = SITE(LISTING_WITHOUT(0))

static const Scene marks[] = {
    MARKED("one node", ROW_COMPLETE, .step = STEP()),
    MARKED("even tasks", ROW_COMPLETE, .step = STEP(TWO_NODES)),
    UNMARKED("uneven tasks, closed with the job", ROW_COMPLETE, .step = STEP(UNEVEN)),
    MARKED("uneven tasks, closed sooner", ROW_COMPLETE, .step = STEP(UNEVEN, .end = END - 3)),
    UNMARKED("sooner by duration alone", ROW_COMPLETE, .step = STEP(UNEVEN, .end = END - 3),
             .job = JOB(.undated = true)),
    UNMARKED("no count of tasks", ROW_COMPLETE, .step = STEP(TWO_NODES, .tasks = 0)),
    UNMARKED("no average", ROW_COMPLETE, .step = STEP(TWO_NODES, .ave_rss = ABSENT)),
    UNMARKED("no maximum", ROW_COMPLETE, .step = STEP(TWO_NODES, .max_rss = ABSENT)),
    UNMARKED("blank", ROW_COMPLETE, .step = STEP(BLANK)),

    MARKED("sacct's disguise", ROW_LOOKS_OPEN, .step = STEP(BLANK), LISTED),
    UNMARKED("the database has none", ROW_LOOKS_OPEN, .step = STEP(BLANK)),
    UNMARKED("it has usage", ROW_LOOKS_OPEN, LISTED),
    UNMARKED("its own end", ROW_LOOKS_OPEN, .step = STEP(BLANK, .end = END - 1), LISTED),
    UNMARKED("its own state", ROW_LOOKS_OPEN, .step = STEP(BLANK, .state = STATE_FAILED), LISTED),
    UNMARKED("its own exit code", ROW_LOOKS_OPEN, .step = STEP(BLANK, .exit_code = EXIT_ONE),
             LISTED),
    UNMARKED("no ends to compare", ROW_LOOKS_OPEN, .step = STEP(BLANK), .job = JOB(.undated = true),
             LISTED),

    MARKED("only extern was sampled", ROW_JOB_UNSAMPLED, .step = STEP(UNSAMPLED),
           .sibling = STEP(.id = STEP_EXTERN), .job = JOB(.node_count = 2)),
    UNMARKED("another step was", ROW_JOB_UNSAMPLED, .step = STEP(UNSAMPLED), .sibling = STEP(),
             .job = JOB(.node_count = 2)),
    UNMARKED("its one node may be at fault", ROW_JOB_UNSAMPLED, .step = STEP(UNSAMPLED)),

    MARKED("SIGKILL", ROW_KILLED, .step = STEP(.exit_code = SIGNAL_KILL)),
    MARKED("a shell's status for it", ROW_KILLED, .step = STEP(.exit_code = 137 << 8)),
    UNMARKED("another failure", ROW_KILLED, .step = STEP(.exit_code = EXIT_ONE)),
    MARKED("absurd energy", ROW_ENERGY_IMPOSSIBLE, .step = STEP(.energy = UINT64_MAX - 5000)),
    UNMARKED("absurd memory", ROW_ENERGY_IMPOSSIBLE, .step = STEP(.max_rss = 33ULL << 40)),
};

START_TEST(a_row_is_marked_with_what_it_proves)
{
    const Scene *scene = &marks[_i];
    ck_assert_msg(((screen(scene).flags & scene->flag) != 0) == scene->flagged, "%s", scene->why);
}
END_TEST

START_TEST(a_listing_rules_out_the_findings_of_columns_that_it_lacks)
{
    assert_findings("all", screen_ruled_out(FIELD_ALL), 0);
    assert_findings("some", screen_ruled_out(FIELD_ALL & ~FIELD_ENERGY & ~FIELD_LIMIT),
                    BIT(ZERO_ENERGY) | BIT(RUNAWAY_JOB));
}
END_TEST

static const struct {
    const char *line;
    int64_t seconds;
} intervals[] = {
    {NULL, -1},
    {"srun a.out", -1},
    {"srun --acctg-freq=0 a.out", 0},
    {"srun --acctg-freq 15 a.out", 15},
    {"srun --acctg=energy=5,task=60", 60},
    {"srun --acctg-freq=energy=0 a.out 7", -1},
    {"srun --acctg-freq=99999999999", INT32_MAX},
    {"srun --acctg-freq", -1},
    {"srun a.out --acctid=0", -1},
    {"sbatch --comment --acctid --acctg-freq=5", 5},
};

START_TEST(the_task_interval_is_read_from_a_command_line)
{
    ck_assert_int_eq(sampling_requested(intervals[_i].line), intervals[_i].seconds);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_zero_is_a_fault_unless_sampling_explains_it, zeros);
    ADD_TABLE(tests, times_are_judged_by_who_sets_them, times);
    ADD_TABLE(tests, usage_is_partial_when_a_node_may_be_missing, partial);
    ADD_TABLE(tests, a_figure_is_impossible_only_past_what_nodes_can_give, impossible);
    ADD_TABLE(tests, a_row_is_marked_with_what_it_proves, marks);
    tcase_add_test(tests, a_listing_rules_out_the_findings_of_columns_that_it_lacks);
    ADD_TABLE(tests, the_task_interval_is_read_from_a_command_line, intervals);
}
