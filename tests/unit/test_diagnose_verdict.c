#include "scene.h"

static const Scene checks[] = {
    QUIET("a healthy step with its log", .logs = {DONE(END)}, .check = "clean"),
    QUIET("a healthy step without logs", .check = "not_checked"),
    QUIET("its log has a gap", .logs = {DONE(END, .covered = false)}, .check = "incomplete"),
    QUIET("it is still running", .step = STEP(OPEN), .job = JOB(RUNNING), .logs = {STOPS},
          .check = "incomplete"),
    FAULT("a fault of which a whole log says nothing", NO_USAGE, .step = STEP(BLANK),
          .logs = {DONE(END)}, .check = "clean", .suspects = ""),
    FAULT("a fault where one node has no log", NO_USAGE, .step = STEP(TWO_NODES, BLANK),
          PEER(NO_LOG), .check = "incomplete", .evidence = "; no whole log of n2 for that time$"),
};
SCENE_TEST(the_log_check_says_how_far_the_logs_reach, checks)

static const Scene severities[] = {
    EXCUSED("an excused step", SHORT_STEP, .step = STEP(UNSAMPLED, LASTING(5)),
            .severity = SEVERITY_INFO),
    FAULT("the row proves it", NO_USAGE, .step = STEP(BLANK), .severity = SEVERITY_ERROR),
    FAULT("the row makes it likely", PARTIAL, .step = STEP(HALF_COUNTED),
          .severity = SEVERITY_WARNING),
    FAULT("a log confirms what is likely", PARTIAL, .step = STEP(HALF_COUNTED), PEER(SILENT),
          .severity = SEVERITY_ERROR, .check = "confirmed"),
    FAULT("a log confirms what is only suspected", BIT(ZERO_DISK), .step = STEP(DISK(0)),
          .notes = {STEP_NOTE(NOTE_GATHER_FAILED)}, .severity = SEVERITY_WARNING,
          .check = "confirmed"),
};
SCENE_TEST(an_error_needs_proof, severities)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, the_log_check_says_how_far_the_logs_reach, checks);
    ADD_TABLE(tests, an_error_needs_proof, severities);
}
