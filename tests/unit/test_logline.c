#include "logs/read/files.h"
#include "logs/read/journal.h"
#include "logs/read/mend.h"
#include "logs/read/messages.h"
#include "suite.h"

#define AT "[2024-03-05T14:07:09.123] "
enum { THEN = 1709647629, ROUTINE = NOTE_KIND_COUNT };

static const struct {
    const char *text;
    int64_t time; /* 0 if it is no log line */
    const char *host;
    uint32_t job;
    int32_t step;
} lines[] = {
    {AT "[12.0] x", THEN, "", 12, 0},
    {AT "[12] x", THEN, "", 12, STEP_BATCH},
    {AT "[12.4294967295] x", THEN, "", 12, STEP_EXTERN},
    {AT "[12.extern stepmgr] x", THEN, "", 12, STEP_EXTERN},
    {AT "[12.3+1] x", THEN, "", 12, 3},
    {AT "[job 12] x", THEN, "", 0, STEP_NONE},
    {"[2024-03-05T15:07:09+01:00] [12.interactive] x", THEN, "", 12, STEP_INTERACTIVE},
    {"[Mar 05 14:07:09.4512    8123 slurmstepd   0x7f3a] [12.0] x", THEN, "", 12, 0},
    {"[Tue Mar  5 14:07:09 2024] x", THEN, "", 0, STEP_NONE},
    {"[1840000] [12] x", TIME_UNDATED, "", 12, STEP_BATCH},
    {"[  103.729913] x", TIME_UNDATED, "", 0, STEP_NONE},
    {"Mar  5 14:07:09 n01 slurmstepd[9]: [12] x", THEN, "n01", 12, STEP_BATCH},
    {"Mär 05 14:07:09 h slurmd-n01[9]: x", THEN, "n01", 0, STEP_NONE},
    {"2024-03-05T15:07:09+0100 n01 kernel: [103800.729913] x", THEN, "n01", 0, STEP_NONE},
    {" 3: n01: " AT "[12.0] x", THEN, "", 12, 0},
    {"[2024-02-30T14:07:09] x", 0, "", 0, STEP_NONE},
    {"[2024-" AT "x", 0, "", 0, STEP_NONE},
    {"[12.0] done with job", 0, "", 0, STEP_NONE},
    {"-- Boot 1234 --", 0, "", 0, STEP_NONE},
    {"", 0, "", 0, STEP_NONE},
};

START_TEST(a_line_gives_its_time_host_and_step)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    Calendar calendar = calendar_new(utc, THEN + WEEK);
    LogLine line;
    bool parsed = log_line_parse(slice_of(lines[_i].text), BY_NODE, &line);
    ck_assert_msg((parsed ? calendar_time(&calendar, &line.stamp) : 0) == lines[_i].time, "%s",
                  lines[_i].text);
    ck_assert_msg(slice_is(line.host, lines[_i].host) && line.job == lines[_i].job &&
                      line.step == lines[_i].step,
                  "%s", lines[_i].text);
}
END_TEST

static const struct {
    Writer writer;
    const char *text;
    int kind;
    uint32_t job;
    int32_t step;
} messages[] = {
    {BY_NODE, "launch task 12.0 request from 1.1@10.0.0.1 (port 1)", NOTE_LAUNCH, 12, 0},
    {BY_NODE, "launch task 10+2.0 (StepId=12.0) request from UID:1", NOTE_LAUNCH, 12, 0},
    {BY_NODE, "launch task StepId=12.3+1 request from UID:1", NOTE_LAUNCH, 12, 3},
    {BY_NODE, "slurmd: Launching batch job 12 for UID 1", NOTE_LAUNCH, 12, STEP_BATCH},
    {BY_NODE, "Launching batch JobId=12 SLUID=sEKNKTV3WPV500 for UID 1", NOTE_LAUNCH, 12,
     STEP_BATCH},
    {BY_NODE, "[12.0] done with job", NOTE_DONE, 12, 0},
    {BY_NODE, "[12.0] stepd_cleanup: done with step (rc[0x9]:x)", NOTE_DONE, 12, 0},
    {BY_NODE, "[12.0] debug2: Rank 0 timed out waiting for 1 (of 7) children", NOTE_RANK_TIMEOUT,
     12, 0},
    {BY_NODE,
     "[12.0] error: *** STEP 12.0 STEPD TERMINATED ON n1 AT 14:07 DUE TO JOB NOT ENDING WITH "
     "SIGNALS ***",
     NOTE_UNKILLABLE, 12, 0},
    {BY_NODE,
     "[12.0] error: *** STEP 12.0 ON n1 CANCELLED AT 14:07 DUE TO NODE FAILURE, SEE LOG ***",
     NOTE_NODE_FAILED, 12, STEP_NONE},
    {BY_NODE, "[12.batch] error: *** JOB 12 ON n1 CANCELLED AT 14:07 ***", NOTE_CANCELLED, 12,
     STEP_BATCH},
    {BY_NODE, "error: Detected 1 oom-kill event(s) in step 12.batch cgroup.", NOTE_OOM, 12,
     STEP_BATCH},
    {BY_NODE, "error: Detected 2 oom_kill events in StepId=12.0. Some tasks", NOTE_OOM, 12, 0},
    {BY_NODE, "[12.0] fatal: _accept: pthread_create error Cannot allocate memory",
     NOTE_THREAD_LIMIT, 12, 0},
    {BY_NODE, "[12.0] fatal: anything else", NOTE_STEPD_FATAL, 12, 0},
    {BY_NODE, "fatal: anything else", NOTE_SLURMD_FATAL, 0, STEP_NONE},
    {BY_KERNEL, "oom-kill:constraint=X,task_memcg=/a/job_12/step_batch/user,task=c", NOTE_OOM, 12,
     STEP_BATCH},
    {BY_HEAD, "Killing JobId=10_2(12) on failed node n1", NOTE_NODE_FAILED, 12, STEP_NONE},
    {BY_JOB, "/var/spool/job12/slurm_script: line 7:  4242 Killed   ./a.out", NOTE_KILLED, 0,
     STEP_NONE},
    /* Alarming and routine. */
    {BY_HEAD, "fatal: anything else", ROUTINE, 0, 0},
    {BY_NODE, "error: stepd_connect to 12.0 failed: Connection refused", ROUTINE, 0, 0},
    {BY_NODE, "[12.batch] sending REQUEST_COMPLETE_BATCH_SCRIPT, error:0", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] task/cgroup: StepId=12.0 hit memory limit at least once", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] debug:  No oom events detected.", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: Exceeded step memory limit at some point.", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] debug3: Rank 0 waiting for 7 (of 7) children", ROUTINE, 0, 0},
    /* Quoted by a user's file name. */
    {BY_NODE, "[12.0] error: couldn't chdir to `x: done with job", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: couldn't chdir to `x: fatal: oops'", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: execve(): fatal: oops: No such file", NOTE_LAUNCH_FAILED, 12, 0},
    {BY_JOB, "Killed 3 birds", ROUTINE, 0, 0},
};

START_TEST(a_message_is_known_only_where_it_begins)
{
    g_autofree char *text = g_strconcat(AT, messages[_i].text, NULL);
    LogLine line;
    Message message;
    ck_assert(log_line_parse(slice_of(text), messages[_i].writer, &line));
    if (!message_recognise(&line, &message))
        message = (Message){.kind = (NoteKind)ROUTINE};
    ck_assert_msg((int)message.kind == messages[_i].kind && message.job == messages[_i].job &&
                      message.step == messages[_i].step,
                  "%s: kind %d, %u.%d", text, message.kind, message.job, message.step);
}
END_TEST

START_TEST(a_line_torn_at_any_byte_is_mended)
{
    const char *whole = AT "[12.0] done with job";
    for (size_t cut = 1; cut < strlen(whole); cut++) {
        g_autofree char *torn = g_strdup_printf("n1: %.*s" AT "other", (int)cut, whole);
        g_autofree char *tail = g_strconcat("n1: ", whole + cut, NULL);
        g_autoptr(GString) inner = g_string_new(NULL);
        g_autoptr(GString) outer = g_string_new(NULL);
        ck_assert(line_mend(slice_of(torn), slice_of(tail), inner, outer));
        ck_assert_str_eq(inner->str, "n1: " AT "other");
        ck_assert_str_eq(outer->str, "n1: " AT "[12.0] done with job");
    }
}
END_TEST

START_TEST(colours_and_no_break_spaces_are_dropped)
{
    g_autoptr(GString) storage = g_string_new(NULL);
    ck_assert(slice_is(line_tidy(slice_of("\033[01;31mdone\033[m\xc2\xa0with à\033["), storage),
                       "done with à"));
}
END_TEST

#define ENTRY(fields) "{\"__REALTIME_TIMESTAMP\" : \"1709647629000001\"," fields "}"
static const char *const runs[][2] = {
    {"{\"MESSAGE\":\"x\"}", ""},
    {ENTRY("\"MESSAGE\":null"), "2024-03-05T14:07:09Z - -[-]: "},
    {ENTRY("\"MESSAGE\":[104,255],\"_PID\":\"7\""), "2024-03-05T14:07:09Z - -[7]: h\xff"},
    {ENTRY("\"A\":\"_HOSTNAME\",\"MESSAGE\":\"\\\"_HOSTNAME\\\":\\\"n2\",\"_HOSTNAME\":\"n1\""),
     "2024-03-05T14:07:09Z n1 -[-]: \"_HOSTNAME\":\"n2"},
};

START_TEST(a_journal_entry_reads_as_syslog)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ck_assert(journal_to_syslog(slice_of(runs[_i][0]), text) == (*runs[_i][1] != '\0'));
    ck_assert_str_eq(text->str, runs[_i][1]);
}
END_TEST

static const char *const stems[][2] = {
    {"slurmd.log.2.gz", "slurmd.log"},        {"slurmd.log-20240305.zst", "slurmd.log"},
    {"slurmd.log-2024-03-05", "slurmd.log"},  {"slurmd.log.n01", "slurmd.log.n01"},
    {"slurmd.log.n01.1", "slurmd.log.n01"},   {"gpu-01", "gpu-01"},
    {"a/messages-20240305.xz", "a/messages"},
};

START_TEST(rotated_copies_share_a_stem)
{
    ck_assert_msg(slice_is(log_path_stem(slice_of(stems[_i][0])), stems[_i][1]), "%s",
                  stems[_i][0]);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_line_gives_its_time_host_and_step, lines);
    ADD_TABLE(tests, a_message_is_known_only_where_it_begins, messages);
    ADD_TABLE(tests, rotated_copies_share_a_stem, stems);
    tcase_add_test(tests, a_line_torn_at_any_byte_is_mended);
    tcase_add_test(tests, colours_and_no_break_spaces_are_dropped);
    ADD_TABLE(tests, a_journal_entry_reads_as_syslog, runs);
}
