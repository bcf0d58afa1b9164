/* ends_after_job, never_ended, runaway_job and bad_times. */
#include "scene.h"

#define LATE_BY(seconds) .end = (END + (seconds))
#define SLOW(text, note) FAULT(text, LATE, .step = STEP(LATE_BY(90)), .notes = {STEP_NOTE(note)})

static const Scene late[] = {
    EXCUSED("the last second of KillWait and a message", NORMAL_SHUTDOWN,
            .step = STEP(TWO_NODES, LATE_BY(40))),
    FAULT("the first second past that", LATE, .step = STEP(TWO_NODES, LATE_BY(41)),
          .certainty = SUSPECTED),
    EXCUSED("its one node was slow to kill it", NORMAL_SHUTDOWN, .step = STEP(LATE_BY(90))),
    EXCUSED("so was salloc's shell", NORMAL_SHUTDOWN,
            .step = STEP(LATE_BY(90), .id = STEP_INTERACTIVE)),
    FAULT("it outlasted UnkillableStepTimeout too", LATE, .step = STEP(LATE_BY(91))),
    FAULT("its one node never reported", LATE | NO_USAGE, .step = STEP(BLANK, LATE_BY(90))),
    SLOW("slurmstepd gave up on its processes", NOTE_UNKILLABLE),
    SLOW("slurmstepd could not reach slurmctld", NOTE_STALL),
    SLOW("slurmstepd died", NOTE_STEPD_FATAL),
    EXCUSED("an extern step waits for the others", EXTERN_STEP, .step = STEP(LATE_BY(99), EXTERN)),
    EXCUSED("a suspended job's end is backdated", SUSPENDED, .step = STEP(LATE_BY(999)),
            .job = JOB(.ended_suspended = true)),
    EXCUSED("it outlives a resize", RESIZED, .step = STEP(LATE_BY(999)),
            .job = JOB(.state = STATE_RESIZING)),
    QUIET("its job goes on", .job = JOB(RUNNING)),
};
SCENE_TEST(a_step_is_late_only_past_the_grace, late)

#define LISTED LISTING_WITHOUT(0)

static const Scene unclosed[] = {
    FAULT("it is open in an ended job", UNCLOSED, .step = STEP(OPEN), .certainty = PROVEN),
    EXCUSED("it is open across a resize", RESIZED, .step = STEP(OPEN),
            .job = JOB(.state = STATE_RESIZING)),
    FAULT("sacct gave it its job's end and state", NO_USAGE | UNCLOSED, .step = STEP(BLANK),
          LISTED),
    FAULT("the same, where only disk use is listed", BIT(ZERO_DISK) | UNCLOSED, .step = STEP(BLANK),
          LISTING_WITHOUT(BIT(METRIC_MEMORY) | BIT(METRIC_ENERGY))),
    GUESSED("every row of the listing looks so", NOT_GATHERED, .step = STEP(BLANK), LISTED,
            .no_history = true),
    QUIET("a listed step has usage", LISTED),
    FAULT("a blank one has its own end", NO_USAGE, .step = STEP(BLANK, .end = END - 1), LISTED),
    FAULT("it has its own state", NO_USAGE, .step = STEP(BLANK, .state = STATE_FAILED), LISTED),
    FAULT("it has its own exit code", NO_USAGE, .step = STEP(BLANK, .exit_code = EXIT_ONE), LISTED),
    FAULT("the listing has no ends to compare", NO_USAGE, .step = STEP(BLANK),
          .job = JOB(.undated = true), LISTED),
};
SCENE_TEST(a_step_must_end_with_its_job, unclosed)

#define DUE (JOB_START + 3600 + 900)
#define OVERDUE(...) .job = JOB(RUNNING, .as_of = DUE + 1, __VA_ARGS__)

static const Scene runaways[] = {
    QUIET("the last second of overtime", .step = STEP(OPEN), .job = JOB(RUNNING, .as_of = DUE)),
    FAULT("the first second past it", BIT(RUNAWAY_JOB), .step = STEP(OPEN), OVERDUE()),
    FAULT("the logs show it over", BIT(RUNAWAY_JOB), .step = STEP(OPEN), .job = JOB(RUNNING),
          .job_over = END),
    QUIET("a closed step of a runaway", OVERDUE()),
    QUIET("a suspension stopped the clock", .step = STEP(OPEN), OVERDUE(.suspended_s = 1)),
    QUIET("it is suspended now", .step = STEP(OPEN), OVERDUE(.state = STATE_SUSPENDED)),
    QUIET("it has no limit", .step = STEP(OPEN), OVERDUE(.limit_s = 0)),
    QUIET("its start is not recorded yet", .step = STEP(OPEN), OVERDUE(.start = 0)),
    QUIET("it still starts steps", .step = STEP(OPEN),
          .later = STEP(OPEN, .id = 1, .start = DUE + 1), OVERDUE(.as_of = DUE + 9999)),
};
SCENE_TEST(an_open_job_is_a_runaway_once_it_must_be_over, runaways)

#define WRONG BIT(BAD_TIMES)
#define CANCELLED_EARLY .state = STATE_CANCELLED, .end = START + 5
#define FLUSHED BLANK, CANCELLED_EARLY
#define MENDED(...) .job = JOB(.end = JOB_START, __VA_ARGS__)

static const Scene wrong[] = {
    FAULT("it ends before it starts", WRONG, .step = STEP(.start = END + 1),
          .evidence = "ends before it starts"),
    QUIET("it starts a little before its job", .step = STEP(.start = JOB_START - 10)),
    FAULT("it starts well before its job", WRONG, .step = STEP(.start = JOB_START - 11),
          .evidence = "starts before its job"),
    QUIET("its start is not known", .step = STEP(OPEN, .start = 0), .job = JOB(RUNNING)),
    EXCUSED("it was moved to a resized job's new row", RESIZED,
            .step = STEP(.start = JOB_START - 11), .job = JOB(.resized = true)),
    FAULT("a resize reverses no times", WRONG, .step = STEP(.start = END + 1),
          .job = JOB(.resized = true)),
    QUIET("a requeue cleared its job's start", .job = JOB(.state = STATE_REQUEUED, .start = END)),
    FAULT("a requeue left that start", WRONG,
          .job = JOB(.state = STATE_REQUEUED, .start = START + 11)),

    FAULT("a closed step of a mended runaway", WRONG | LATE, MENDED(), .evidence = "runawayjobs"),
    FAULT("an open step of one", WRONG | UNCLOSED, .step = STEP(OPEN), MENDED()),
    FAULT("sacct shows one as a step of no length, and the log does not", WRONG,
          .step = STEP(BLANK, .start = JOB_START, .end = JOB_START, .exit_code = 0), MENDED(),
          LISTING_WITHOUT(0), .logs = {DONE(END)}),
    EXCUSED("a step that truly had no length", SHORT_STEP,
            .step = STEP(BLANK, .start = JOB_START, .end = JOB_START, .exit_code = 0), MENDED(),
            LISTING_WITHOUT(0), .logs = {DONE(START + 1)}),
    EXCUSED("the extern step of one", EXTERN_STEP, .step = STEP(EXTERN), MENDED()),
    EXCUSED("a job of under a second", NORMAL_SHUTDOWN, .step = STEP(.end = JOB_START + 40),
            MENDED()),
    FAULT("a job that was cancelled at once", LATE, MENDED(.state = STATE_CANCELLED)),
    FAULT("only durations are known", LATE, MENDED(.undated = true)),

    FAULT("a cold start cancelled it", WRONG, .step = STEP(FLUSHED), .job = JOB(CANCELLED_EARLY),
          .evidence = "cold start"),
    FAULT("a cold start rewrote a finished step", WRONG, .step = STEP(CANCELLED_EARLY),
          .later = STEP(FLUSHED, .id = 1), .job = JOB(CANCELLED_EARLY)),
    FAULT("a stepmgr closed its step after one", WRONG, .earlier = STEP(FLUSHED, BATCH),
          .step = STEP(KILLED, LASTING(45)), .job = JOB(CANCELLED_EARLY)),
    EXCUSED("the script ended later by itself", NORMAL_SHUTDOWN,
            .step = STEP(BATCH, KILLED, LASTING(6)), .later = STEP(FLUSHED),
            .job = JOB(CANCELLED_EARLY)),
    EXCUSED("scancel leaves a signal", NEVER_RAN, .step = STEP(FLUSHED, KILLED),
            .job = JOB(CANCELLED_EARLY)),
    QUIET("one step had completed", .step = STEP(LASTING(5)), .later = STEP(FLUSHED, .id = 1),
          .job = JOB(CANCELLED_EARLY)),
    QUIET("one was cancelled sooner", .step = STEP(CANCELLED_EARLY, LASTING(4)),
          .later = STEP(FLUSHED, .id = 1), .job = JOB(CANCELLED_EARLY)),
    EXCUSED("a listing may hide the signal", SHORT_STEP, .step = STEP(FLUSHED),
            .job = JOB(CANCELLED_EARLY), LISTED),
};
SCENE_TEST(times_are_judged_by_who_sets_them, wrong)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_step_is_late_only_past_the_grace, late);
    ADD_TABLE(tests, a_step_must_end_with_its_job, unclosed);
    ADD_TABLE(tests, an_open_job_is_a_runaway_once_it_must_be_over, runaways);
    ADD_TABLE(tests, times_are_judged_by_who_sets_them, wrong);
}
