#include "logs/read/line.h"
#include "model/log_facts.h"
#include "suite.h"

#define AT "[2024-03-05T14:07:09.123] "
enum { THEN = 1709647629 };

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

#define SYSLOG "Mar  5 14:07:09 n01 "

/* From 25.11 slurmstepd's tag is any tail of its process title. */
static const struct {
    const char *text;
    Writer writer;
    int32_t step;
    bool by_stepmgr;
} tags[] = {
    {SYSLOG "slurmstepd: [12.0][554]: [12.0] x", BY_NODE, 0, false},
    {SYSLOG ": [12.0][554]: [12.0] x", BY_NODE, 0, false},
    {SYSLOG ".0][554]: [12.0] x", BY_NODE, 0, false},
    {SYSLOG "tch][554]: [12.batch] x", BY_NODE, STEP_BATCH, false},
    {SYSLOG "[554]: [12.0] x", BY_NODE, 0, false},
    {SYSLOG "ern stepmgr][554]: [12.extern stepmgr] x", BY_NODE, STEP_EXTERN, true},
    {SYSLOG "myapp[554]: [12.0] x", BY_OTHER, 0, false},
};

START_TEST(a_garbled_tag_is_known_by_the_step_that_follows)
{
    LogLine line;
    ck_assert(log_line_parse(slice_of(tags[_i].text), BY_NODE, &line));
    ck_assert_msg(line.writer == tags[_i].writer && line.step == tags[_i].step &&
                      line.by_stepmgr == tags[_i].by_stepmgr,
                  "%s", tags[_i].text);
    ck_assert_msg(line.job == 12 && slice_is(line.host, "n01") && slice_is(line.message, "x"), "%s",
                  tags[_i].text);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_garbled_tag_is_known_by_the_step_that_follows, tags);
    ADD_TABLE(tests, a_line_gives_its_time_host_and_step, lines);
}
