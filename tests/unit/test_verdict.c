/* What a row and the logs show together. */
#include "diagnose/verdict.h"
#include "scene.h"

typedef struct {
    const char *why;
    Step step, sibling; /* the job's second step, if it has a start */
    Job job;
    Findings faults; /* as the rules left them */
    unsigned flags;
    StepOnNode on_nodes[4];
    Note notes[5];
    bool no_logs, nodes_unlisted;
    int64_t job_over;
    const char *dead_sensor;

    Findings added, cleared;
    Cause cause;
    /* These are checked where they are set. */
    Severity severity;
    const char *check, *suspects, *evidence, *advice;
    unsigned spoiled;
} Scene;

#define SCENE(text, ...)                                                                           \
    {                                                                                              \
        .why = (text), .step = STEP(), .job = JOB(), .on_nodes = {DONE(n1, END)}, __VA_ARGS__      \
    }
#define CAUSED(text, reason, findings, ...)                                                        \
    SCENE(text, .cause = (reason), .faults = (findings), __VA_ARGS__)

/* The evidence interns node names, so equal names are equal pointers. */
static const char n1[] = "n1", n2[] = "n2", n3[] = "n3", n4[] = "n4";

#define TRACE(name, outcome, ...)                                                                  \
    {                                                                                              \
        .node = (name), .file = "slurmd.log", .fate = (outcome), .covered = true, .launch = START, \
        __VA_ARGS__                                                                                \
    }
#define DONE(name, when) TRACE(name, FATE_FINISHED, .done = (when))
#define SILENT(name) TRACE(name, FATE_SILENT, .done = 0)
#define STOPS(name) TRACE(name, FATE_UNFINISHED, .done = 0)
#define NO_LOG(name)                                                                               \
    {                                                                                              \
        .node = (name)                                                                             \
    }
#define PEER(on_node) .on_nodes = {DONE(n1, END), on_node}

#define OF_STEP(what, ...)                                                                         \
    {                                                                                              \
        .kind = (what), .job = 7, .node = n1, .text = "the line", .file = "slurmd.log",            \
        .last = END, __VA_ARGS__                                                                   \
    }
#define STEP_NOTE(what) OF_STEP(what, .step = 0)
#define JOB_NOTE(what) OF_STEP(what, .step = STEP_NONE, .node = NULL)
#define NODE_NOTE(what, name) OF_STEP(what, .job = 0, .node = (name))

#define PARTIAL BIT(PARTIAL_USAGE)
#define LATE BIT(ENDS_AFTER_JOB)
#define UNCLOSED BIT(NEVER_ENDED)
#define BLANK_ROW .step = STEP(BLANK), .flags = ROW_BLANK
#define OPEN_ROW .step = STEP(OPEN), .flags = ROW_BLANK

static LogFacts log_facts_of(const Scene *scene)
{
    LogFacts log_facts = {.checked = !scene->no_logs,
                          .all_nodes = !scene->nodes_unlisted,
                          .on_nodes = g_array_new(FALSE, FALSE, sizeof(StepOnNode)),
                          .notes = g_ptr_array_new(),
                          .job_over = scene->job_over};
    for (size_t i = 0; i < G_N_ELEMENTS(scene->on_nodes) && scene->on_nodes[i].node; i++)
        g_array_append_vals(log_facts.on_nodes, &scene->on_nodes[i], 1);
    for (size_t i = 0; i < G_N_ELEMENTS(scene->notes) && scene->notes[i].text; i++)
        g_ptr_array_add(log_facts.notes, (void *)&scene->notes[i]);
    return log_facts;
}

/* A part that ends in $ must end the text. */
static void assert_says(const char *why, const char *text, const char *part)
{
    g_autofree char *whole = g_strconcat(text ? text : "", "$", NULL);
    ck_assert_msg(!part || strstr(whole, part), "%s: no '%s' in '%s'", why, part, text);
}

static void assert_is(const char *why, const char *text, const char *expected)
{
    ck_assert_msg(!expected || strcmp(text ? text : "", expected) == 0, "%s: '%s', not '%s'", why,
                  text, expected);
}

static void assert_verdict(const Scene *scene)
{
    static const Site site = SITE();
    Step steps[] = {scene->step, scene->sibling};
    Job job = scene->job;
    job.steps = steps;
    job.step_count = scene->sibling.start ? 2 : 1;
    IndexedStep facts = {.findings = scene->faults,
                         .faults = scene->faults,
                         .flags = scene->flags & 0xfff,
                         .watts = 3};
    g_auto(LogFacts) log_facts = log_facts_of(scene);
    g_autoptr(GPtrArray) sensors = scene->dead_sensor ? g_ptr_array_new() : NULL;
    if (sensors)
        g_ptr_array_add(sensors, (void *)scene->dead_sensor);
    g_autoptr(Audit) audit = audit_new();

    Verdict verdict =
        verdict_reach(&(Case){&job, steps, &facts, &site, &log_facts, sensors}, audit);
    const char *why = scene->why;
    assert_findings(why, facts.faults, (scene->faults | scene->added) & ~scene->cleared);
    ck_assert_msg((verdict.severity >= SEVERITY_WARNING) == (facts.faults != 0), "%s", why);
    assert_cause(why, verdict.cause, scene->cause);
    assert_is(why, severity_name(verdict.severity),
              scene->severity ? severity_name(scene->severity) : NULL);
    assert_is(why, log_check_name(verdict.log_check), scene->check);
    assert_is(why, verdict.suspect_nodes, scene->suspects);
    assert_says(why, verdict.evidence, scene->evidence);
    assert_says(why, verdict.advice, scene->advice);
    ck_assert_msg(!scene->spoiled || verdict.spoiled == scene->spoiled, "%s", why);
}

#define LOST_N2(text, ...)                                                                         \
    SCENE(text, .step = STEP(UNEVEN, .ave_rss = RSS / 10), PEER(SILENT(n2)), .added = PARTIAL,     \
          .cause = STEPD_DIED, .suspects = "n2", .severity = SEVERITY_ERROR, __VA_ARGS__)
#define KEPT_N2(text, ...)                                                                         \
    SCENE(text, .step = STEP(UNEVEN, .ave_rss = RSS / 10), PEER(SILENT(n2)), __VA_ARGS__)
#define TIMED_OUT STEP_NOTE(NOTE_RANK_TIMEOUT)

static const Scene losses[] = {
    SCENE("healthy", .flags = ROW_COMPLETE, .check = "clean"),
    SCENE("healthy, without logs", .no_logs = true, .on_nodes = {NO_LOG(n1)},
          .check = "not_checked"),
    SCENE("a log has a gap", .on_nodes = {TRACE(n1, FATE_FINISHED, .done = END, .covered = false)},
          .check = "incomplete"),
    SCENE("still running", OPEN_ROW, .job = JOB(RUNNING), .on_nodes = {STOPS(n1)}),
    KEPT_N2("silence alone may be a lost line", .check = "incomplete"),
    KEPT_N2("the row proves that all reported", .faults = 0, .flags = ROW_COMPLETE,
            .notes = {TIMED_OUT}),
    LOST_N2("it ended late", .faults = LATE,
            .evidence = "n2 launched the step at 2023-11-14 12:00:00 and never logged its end, "
                        "though its log goes on; 1 of 2 nodes finished"),
    LOST_N2("it was closed long after its peer finished",
            .on_nodes = {DONE(n1, END - 10), SILENT(n2)}),
    KEPT_N2("it was closed as its peer finished", .on_nodes = {DONE(n1, END - 9), SILENT(n2)}),
    KEPT_N2("the peer's line has no date", .on_nodes = {DONE(n1, TIME_UNDATED), SILENT(n2)}),
    LOST_N2("srun hung until the time limit", .job = JOB(.state = STATE_TIMEOUT)),
    KEPT_N2("the time limit cancelled it", .job = JOB(.state = STATE_TIMEOUT),
            .step = STEP(UNEVEN, .ave_rss = ABSENT, .state = STATE_CANCELLED)),
    LOST_N2("its average lacks one node's share",
            .step = STEP(TWO_NODES, MEMORY(RSS, RSS / 2, ABSENT))),
    LOST_N2("a rank gave up waiting", .notes = {TIMED_OUT}),
    LOST_N2("the missing energy is that node's", .faults = LATE | BIT(LOW_ENERGY),
            .cleared = BIT(LOW_ENERGY)),
    KEPT_N2("extern has no usage to lose", .step = STEP(.id = STEP_EXTERN), .notes = {TIMED_OUT}),
    SCENE("a rank gave up, and the slow node has no log", PEER(NO_LOG(n2)), .notes = {TIMED_OUT}),
    CAUSED("and the step ended late", SLOW_COMPLETION, LATE, PEER(NO_LOG(n2)), .notes = {TIMED_OUT},
           .added = PARTIAL),
    SCENE("a rank gave up, but all reported", PEER(DONE(n2, END)), .notes = {TIMED_OUT}),
    SCENE("processes died at the second try", PEER(DONE(n2, END)),
          .notes = {STEP_NOTE(NOTE_UNKILLABLE)}),
    CAUSED("slurmstepd gave up on them", UNKILLABLE_STEP, LATE,
           .notes = {STEP_NOTE(NOTE_UNKILLABLE)}, .added = PARTIAL, .evidence = "the line"),
    CAUSED("it never finished", UNKILLABLE_STEP, 0, .on_nodes = {SILENT(n1), DONE(n2, END)},
           .notes = {STEP_NOTE(NOTE_UNKILLABLE)}, .added = PARTIAL, .suspects = "n1"),

    CAUSED("all reported, so tasks left early", SHORT_STEP, PARTIAL, PEER(DONE(n2, END + 10)),
           .cleared = PARTIAL, .severity = SEVERITY_INFO),
    CAUSED("the same, by durations alone", SHORT_STEP, PARTIAL,
           .step = STEP(.start = UNDATED_START, .end = 601),
           .job = JOB(.undated = true, .start = UNDATED_START, .end = 601), .cleared = PARTIAL),
    CAUSED("one reported after the close", SLOW_COMPLETION, PARTIAL, PEER(DONE(n2, END + 11)),
           .job = JOB(RUNNING), .suspects = "n2", .evidence = "11 s after its row was closed"),
    CAUSED("slurmctld discarded a report", CAUSE_UNKNOWN, PARTIAL, .step = STEP(HALF_COUNTED),
           .notes = {JOB_NOTE(NOTE_REPORT_DISCARDED)}, .evidence = "at most 50% of its tasks",
           .severity = SEVERITY_WARNING),
    CAUSED("a node killed its tasks in vain", UNKILLABLE_STEP, PARTIAL,
           .notes = {STEP_NOTE(NOTE_UNKILLABLE)}),
    CAUSED("the log says that sampling was off", SAMPLING_DISABLED, NO_SAMPLE,
           .notes = {STEP_NOTE(NOTE_SAMPLING_OFF)}, .cleared = NO_SAMPLE),
    CAUSED("which leaves CPU time", CAUSE_UNKNOWN, NO_USAGE, BLANK_ROW,
           .notes = {STEP_NOTE(NOTE_SAMPLING_OFF)}, .check = "clean", .suspects = ""),
};

START_TEST(silence_is_a_loss_only_where_the_row_agrees)
{
    assert_verdict(&losses[_i]);
}
END_TEST

START_TEST(among_many_nodes_an_average_proves_nothing)
{
    static const Site site = SITE();
    static const Scene scene = SCENE("", .on_nodes = {SILENT(n1)});
    g_auto(LogFacts) log_facts = log_facts_of(&scene);
    StepOnNode peer = DONE(n2, END);
    g_autoptr(Audit) audit = audit_new();
    for (uint32_t nodes = 2; nodes <= 11; nodes++) {
        g_array_append_val(log_facts.on_nodes, peer);
        Step step = STEP(MEMORY(RSS, RSS - RSS / nodes, ABSENT));
        IndexedStep facts = {0};
        verdict_reach(&(Case){&scene.job, &step, &facts, &site, &log_facts, NULL}, audit);
        ck_assert_int_eq(facts.faults, nodes <= 10 ? PARTIAL : 0);
    }
}
END_TEST

#define KILLED .exit_code = SIGNAL_KILL, .state = STATE_CANCELLED
#define FAILED .exit_code = EXIT_ONE, .state = STATE_FAILED
#define BATCH .id = STEP_BATCH
#define OOM(text, ...)                                                                             \
    SCENE(text, .added = BIT(UNRECORDED_OOM), .cause = OOM_KILL, .severity = SEVERITY_WARNING,     \
          __VA_ARGS__)
#define THREADS(text, ...)                                                                         \
    SCENE(text, .added = BIT(HIT_THREAD_LIMIT), .cause = THREAD_LIMIT,                             \
          .advice = "OMP_NUM_THREADS", __VA_ARGS__)
#define KERNEL_KILL(when) OF_STEP(NOTE_OOM, .job = 0, .last = (when))

static const Scene kills[] = {
    OOM("slurmd names the step", .notes = {STEP_NOTE(NOTE_OOM)}, .check = "confirmed"),
    SCENE("its state says so", .step = STEP(.state = STATE_OUT_OF_MEMORY),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    SCENE("its state is not listed", .step = STEP(.state = STATE_UNKNOWN),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    OOM("the job's kill, in the killed step", .step = STEP(KILLED), .notes = {JOB_NOTE(NOTE_OOM)}),
    SCENE("not in another", .notes = {JOB_NOTE(NOTE_OOM)}),
    OOM("else in the script", .step = STEP(BATCH), .sibling = STEP(),
        .notes = {JOB_NOTE(NOTE_KILLED)}),
    SCENE("not if a step was killed", .step = STEP(BATCH), .sibling = STEP(KILLED),
          .notes = {JOB_NOTE(NOTE_KILLED)}),
    SCENE("nor if a step records it", .step = STEP(BATCH),
          .sibling = STEP(.state = STATE_OUT_OF_MEMORY, .exit_code = EXIT_OUT_OF_MEMORY),
          .notes = {JOB_NOTE(NOTE_OOM)}),
    SCENE("Slurm killed the job", .step = STEP(KILLED), .job = JOB(.state = STATE_TIMEOUT),
          .notes = {JOB_NOTE(NOTE_KILLED)}),
    SCENE("scancel killed the step", .step = STEP(KILLED),
          .notes = {JOB_NOTE(NOTE_KILLED), STEP_NOTE(NOTE_CANCELLED)}),
    OOM("the kernel killed something just before", .step = STEP(KILLED),
        .notes = {KERNEL_KILL(END - 60), KERNEL_KILL(START)}),
    OOM("its last kill counts", .step = STEP(KILLED),
        .notes = {KERNEL_KILL(START), KERNEL_KILL(END)}),
    SCENE("long before", .step = STEP(KILLED), .notes = {KERNEL_KILL(END - 61)}),
    SCENE("someone else's process", .step = STEP(FAILED), .notes = {KERNEL_KILL(END)}),

    THREADS("slurmd names the step", .step = STEP(FAILED),
            .notes = {STEP_NOTE(NOTE_THREAD_LIMIT), STEP_NOTE(NOTE_THREAD_LIMIT)}),
    THREADS("the job's output does", .step = STEP(FAILED), .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
    SCENE("it carried on with fewer", .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
    SCENE("the script failed because its step did", .step = STEP(BATCH, FAILED),
          .sibling = STEP(FAILED), .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
};

START_TEST(a_kill_is_pinned_on_the_step_that_it_hit)
{
    assert_verdict(&kills[_i]);
}
END_TEST

#define UNREPORTED(text, reason, ...)                                                              \
    CAUSED(text, reason, NO_USAGE, BLANK_ROW, .on_nodes = {NO_LOG(n1)}, __VA_ARGS__)
#define NODE_FAIL .job = JOB(.state = STATE_NODE_FAIL)
#define MISSING(text, reason, ...)                                                                 \
    CAUSED(text, reason, BIT(MISSING_STEP), BLANK_ROW, .nodes_unlisted = true,                     \
           .check = "confirmed", __VA_ARGS__)
#define GAVE_UP(waiter, missing, below)                                                            \
    OF_STEP(NOTE_RANK_TIMEOUT, .numbers = {waiter, missing, below})
#define HEARD(first, last) OF_STEP(NOTE_RANK_RANGE, .numbers = {first, last})
#define RANKS(text, ...)                                                                           \
    CAUSED(text, SLOW_COMPLETION, PARTIAL,                                                         \
           .on_nodes = {DONE(n1, END), NO_LOG(n2), NO_LOG(n3), NO_LOG(n4)}, __VA_ARGS__)

static const Scene causes[] = {
    UNREPORTED("slurmd ran out of threads", THREAD_LIMIT,
               .notes = {NODE_NOTE(NOTE_THREAD_LIMIT, n1)}),
    UNREPORTED("the launch failed", LAUNCH_FAILURE, .notes = {STEP_NOTE(NOTE_LAUNCH_FAILED)}),
    UNREPORTED("slurmd refused it", LAUNCH_FAILURE, .notes = {NODE_NOTE(NOTE_LAUNCH_FAILED, n1)}),
    UNREPORTED("slurmd died", SLURMD_FATAL, .notes = {NODE_NOTE(NOTE_SLURMD_FATAL, n1)}),
    UNREPORTED("on a node that finished the step", CAUSE_UNKNOWN, PEER(NO_LOG(n2)),
               .notes = {NODE_NOTE(NOTE_SLURMD_FATAL, n1)}, .suspects = "n2", .check = "incomplete",
               .evidence = "; no whole log of n2"),
    UNREPORTED("on one that finished it too late", SLURMD_FATAL, .on_nodes = {DONE(n1, END + 11)},
               .notes = {NODE_NOTE(NOTE_SLURMD_FATAL, n1)}),
    UNREPORTED("its report was rejected", CLOCK_SKEW, .notes = {STEP_NOTE(NOTE_CLOCK_REJECTED)}),
    UNREPORTED("all its node's messages were", CLOCK_SKEW,
               .notes = {NODE_NOTE(NOTE_CLOCK_REJECTED, n1)}),

    UNREPORTED("slurmctld names the failed nodes", NODE_FAILURE,
               .notes = {OF_STEP(NOTE_NODE_FAILED, .step = STEP_NONE, .node = "n[2-3]")},
               .suspects = "n[2-3]"),
    UNREPORTED("it set the node down", NODE_FAILURE, .notes = {NODE_NOTE(NOTE_NODE_FAILED, n1)}),
    UNREPORTED("the node rebooted", NODE_FAILURE, .notes = {NODE_NOTE(NOTE_BOOTED, n1)}),
    UNREPORTED("its log stops", NODE_FAILURE, NODE_FAIL, PEER(STOPS(n2)), .suspects = "n2",
               .check = "confirmed"),
    UNREPORTED("its log died with it", NODE_FAILURE, PEER(NO_LOG(n2)),
               .notes = {JOB_NOTE(NOTE_NODE_FAILED)}, .suspects = "n2", .evidence = "the line"),
    UNREPORTED("only the state says so", NODE_FAILURE, NODE_FAIL, .evidence = "ended as NODE_FAIL"),
    UNREPORTED("the step had ended by then", CAUSE_UNKNOWN, NODE_FAIL,
               .step = STEP(BLANK, .end = END - 3)),

    UNREPORTED("slurmstepd wrote its last words", STEPD_DIED,
               .notes = {STEP_NOTE(NOTE_STEPD_FATAL)}),
    UNREPORTED("a log without dates", STEPD_DIED,
               .on_nodes = {TRACE(n1, FATE_SILENT, .launch = TIME_UNDATED)},
               .evidence = "n1 launched the step and never"),
    UNREPORTED("two nodes fell silent", STEPD_DIED,
               .on_nodes = {SILENT(n1), DONE(n2, END), SILENT(n3)}, .suspects = "n[1,3]"),
    UNREPORTED("an idle node's log ends with it", STEPD_DIED, PEER(STOPS(n2)), .suspects = "n2",
               .check = "incomplete"),
    UNREPORTED("and no node reported", STEPD_DIED, .step = STEP(BLANK, .exit_code = EXIT_NO_REPORT),
               .on_nodes = {STOPS(n1)}),
    CAUSED("and its usage is partial", STEPD_DIED, PARTIAL, .on_nodes = {STOPS(n1), STOPS(n2)},
           .severity = SEVERITY_WARNING),
    UNREPORTED("the log may only be an old copy", CAUSE_UNKNOWN, .on_nodes = {STOPS(n1)}),
    UNREPORTED("a node never launched it", LAUNCH_FAILURE,
               PEER(TRACE(n2, FATE_ABSENT, .launch = 0)), .suspects = "n2"),

    CAUSED("the last to finish is the slow one", SLOW_COMPLETION, LATE,
           .step = STEP(.end = END + 80),
           .on_nodes = {DONE(n1, END + 60), DONE(n2, END + 80), DONE(n3, END + 79)},
           .suspects = "n[2-3]", .evidence = "after the job's end", .severity = SEVERITY_WARNING),
    CAUSED("the nodes were on time", CAUSE_UNKNOWN, LATE, .step = STEP(.end = END + 50),
           .on_nodes = {DONE(n1, END + 40)}, .evidence = "it ended 50 s after its job"),
    CAUSED("slurmctld could not be reached", SLOW_COMPLETION, LATE,
           .notes = {STEP_NOTE(NOTE_STALL)}),
    CAUSED("it is the job's end that is wrong", CAUSE_UNKNOWN, LATE | BIT(BAD_TIMES),
           .job = JOB(.end = START), .evidence = "runawayjobs", .severity = SEVERITY_ERROR),
    RANKS("debug lines show who is missing", .notes = {GAVE_UP(0, 2, 3), HEARD(2, 2), HEARD(0, 0)},
          .suspects = "n[2,4]", .evidence = "ranks 1,3$"),
    RANKS("a run of ranks",
          .notes = {GAVE_UP(0, 2, 3), HEARD(3, 9),
                    OF_STEP(NOTE_RANK_RANGE, .numbers = {1, 1}, .node = n2)},
          .evidence = "ranks 1-2$"),
    RANKS("the lines do not add up", .notes = {GAVE_UP(0, 1, 3)}, .suspects = "",
          .evidence = "the line$"),
    RANKS("ranks past its nodes", .notes = {GAVE_UP(2, 2, 2)}, .suspects = "n4"),
    RANKS("nodes not listed", .notes = {GAVE_UP(0, 1, 1)}, .nodes_unlisted = true, .suspects = ""),

    CAUSED("every node finished", RECORD_LOST, UNCLOSED, OPEN_ROW,
           .evidence = "step ending normally at 2023-11-14 12:10:00", .suspects = "",
           .check = "confirmed"),
    CAUSED("one may not have", CAUSE_UNKNOWN, UNCLOSED, OPEN_ROW, PEER(NO_LOG(n2)),
           .evidence = "it is still open", .advice = "sacct shows"),
    CAUSED("slurmctld dropped records", RECORD_LOST, UNCLOSED, OPEN_ROW,
           .notes = {NODE_NOTE(NOTE_RECORDS_DROPPED, NULL)}, .evidence = "the line"),
    MISSING("no row", RECORD_LOST, PEER(NO_LOG(n2)), .severity = SEVERITY_ERROR),
    MISSING("no row, and no date", RECORD_LOST,
            .on_nodes = {TRACE(n1, FATE_FINISHED, .done = TIME_UNDATED, .file = NULL)},
            .evidence = "ending normally$"),
    MISSING("no row, and no end", CAUSE_UNKNOWN, .on_nodes = {NO_LOG(n1)}),
    MISSING("no row, and a log stops", CAUSE_UNKNOWN,
            .on_nodes = {DONE(n1, END), STOPS(n2), NO_LOG(n3)}, .suspects = "n[2-3]"),
    CAUSED("the logs show the open job over", RECORD_LOST, 0, OPEN_ROW, .job = JOB(RUNNING),
           .job_over = END, .added = BIT(RUNAWAY_JOB), .severity = SEVERITY_ERROR,
           .evidence = "job ending normally"),
    CAUSED("one node never finished it", STEPD_DIED, 0, OPEN_ROW, .job = JOB(RUNNING),
           .job_over = END, PEER(STOPS(n2)), .added = BIT(RUNAWAY_JOB)),
    CAUSED("it may be running on overtime", CAUSE_UNKNOWN, BIT(RUNAWAY_JOB), OPEN_ROW,
           .job = JOB(RUNNING), PEER(STOPS(n2)), .severity = SEVERITY_WARNING,
           .evidence = "its limit is"),

    CAUSED("the step could not read the sensor", ENERGY_SENSOR, BIT(ZERO_ENERGY),
           .notes = {STEP_NOTE(NOTE_ENERGY_FAILED)}, .dead_sensor = n2, .suspects = "n1"),
    CAUSED("slurmd could not", ENERGY_SENSOR, BIT(LOW_ENERGY),
           .notes = {NODE_NOTE(NOTE_ENERGY_FAILED, n1)}, .severity = SEVERITY_ERROR),
    CAUSED("other steps show whose it is", ENERGY_SENSOR, BIT(LOW_ENERGY), PEER(DONE(n2, END)),
           .dead_sensor = n2, .suspects = "n2", .severity = SEVERITY_WARNING,
           .evidence = "3 W a node"),
    CAUSED("absurd energy", ENERGY_SENSOR, BIT(IMPOSSIBLE_VALUE), .flags = ROW_ENERGY_IMPOSSIBLE,
           .spoiled = 1U << METRIC_ENERGY, .evidence = "J in 10 min", .suspects = "n1"),
    CAUSED("absurd memory", GATHERER_FAULT, BIT(IMPOSSIBLE_VALUE),
           .spoiled = 1U << METRIC_MEMORY | 1U << METRIC_CPU, .evidence = "its memory or CPU time"),
    CAUSED("a report without CPU time", GATHERER_FAULT, BIT(ZERO_CPU),
           .evidence = "it ran 10 min and has no CPU time"),
    UNREPORTED("the gatherer complained", GATHERER_FAULT, .notes = {STEP_NOTE(NOTE_GATHER_FAILED)}),
    UNREPORTED("the node lacks a cgroup controller", GATHERER_FAULT,
               .notes = {NODE_NOTE(NOTE_GATHER_FAILED, n1)}),

    UNREPORTED("closed by force", CAUSE_UNKNOWN, .step = STEP(BLANK, .exit_code = EXIT_NO_REPORT),
               .evidence = "without a report from any node"),
    CAUSED("partial, with no least", CAUSE_UNKNOWN, PARTIAL, .step = STEP(.min_rss = ABSENT),
           .on_nodes = {NO_LOG(n1)}, .evidence = "only some of its tasks"),
    CAUSED("partial, with uneven tasks", CAUSE_UNKNOWN, PARTIAL, .step = STEP(UNEVEN),
           .on_nodes = {NO_LOG(n1)}, .evidence = "only some of its tasks"),
    CAUSED("reversed", CAUSE_UNKNOWN, BIT(BAD_TIMES), .step = STEP(.start = END + 1),
           .evidence = "ends before it starts"),
    CAUSED("early", CAUSE_UNKNOWN, BIT(BAD_TIMES), .step = STEP(OPEN, .start = START - 99),
           .evidence = "starts before its job"),
    CAUSED("flushed", CAUSE_UNKNOWN, BIT(BAD_TIMES), .job = JOB(.state = STATE_CANCELLED),
           .evidence = "cold start"),
};

START_TEST(the_cause_is_the_most_specific_that_the_evidence_supports)
{
    assert_verdict(&causes[_i]);
}
END_TEST

#define RUNS(name, ...)                                                                            \
    TRACE(name, FATE_FINISHED, .done = END, .release = (const uint32_t[]){__VA_ARGS__})
#define HINT(text, ...) CAUSED(text, ENERGY_SENSOR, BIT(ZERO_ENERGY), __VA_ARGS__)

static const Scene hints[] = {
    HINT("any node's release", .on_nodes = {RUNS(n1, 23, 2, 7), DONE(n2, END)},
         .advice = "the node runs 23.02.7.$"),
    HINT("the suspect's own", .on_nodes = {RUNS(n1, 23, 11, 9), RUNS(n2, 23, 11, 8)},
         .dead_sensor = n2, .advice = "Slurm 23.11.9 no longer has"),
    HINT("the suspect has the fix", .on_nodes = {RUNS(n1, 23, 11, 8), RUNS(n2, 23, 11, 9)},
         .dead_sensor = n2, .advice = "energy figure.$"),
    HINT("older than the bug", .on_nodes = {RUNS(n1, 20, 2, 7)}, .advice = "energy figure.$"),
    CAUSED("2.6 is not named for a month", STEPD_DIED, UNCLOSED, OPEN_ROW,
           .on_nodes = {TRACE(n1, FATE_SILENT, .release = (const uint32_t[]){2, 5, 7})},
           .advice = "the node runs 2.5.7."),
};

START_TEST(a_release_is_hinted_at_only_where_the_node_lacks_its_fix)
{
    assert_verdict(&hints[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, silence_is_a_loss_only_where_the_row_agrees, losses);
    tcase_add_test(tests, among_many_nodes_an_average_proves_nothing);
    ADD_TABLE(tests, a_kill_is_pinned_on_the_step_that_it_hit, kills);
    ADD_TABLE(tests, the_cause_is_the_most_specific_that_the_evidence_supports, causes);
    ADD_TABLE(tests, a_release_is_hinted_at_only_where_the_node_lacks_its_fix, hints);
}
