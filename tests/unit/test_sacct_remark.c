#include "sacct/remark.h"
#include "suite.h"

#define FINE REMARK_HARMLESS
#define ROW REMARK_ROW
#define ERROR REMARK_ERROR

static const struct {
    const char *line;
    Remark above, below;
} lines[] = {
    {"[me@login ~]$ ", FINE, FINE},
    {"$ sacct -P -s FAILED -S 10:00 -j 7.batch | grep 'error: '", FINE, FINE},
    {"FAILED jobs of 2024", FINE, FINE},
    {"Jobs with an error: last night", FINE, FINE},
    {"Killed jobs", FINE, FINE},
    {"2024-03-05 14:07:09", FINE, FINE},
    {"05.03.2024", FINE, FINE},
    {"12 rows", FINE, FINE},
    {"1. The night's jobs", FINE, FINE},
    {"real\t0m0.120s", FINE, FINE},
    {"Connection to login closed.", FINE, FINE},
    {"sacct: Jobs Eligible in the time window from Epoch 0 to now", FINE, FINE},
    {"\xff\xfe", FINE, FINE},
    {"2024", FINE, ROW},
    {"17|", FINE, ROW},
    {"17.0 solver", FINE, ROW},
    {"17.bat", ROW, ROW},
    {"17_3.0,COMPLETED,5K", ROW, ROW},
    {"17           model  00:10:00", ROW, ROW},
    {"ann 17.0 COMPLETED 00:10:00", ROW, ROW},
    {"sacct: error: Problem talking to the database: Connection refused", ERROR, ERROR},
    {"\"sacct: error: slurmdbd: Too wide of a date range in query\",,", ERROR, ERROR},
    {"login: sacct: fatal: out of memory", ERROR, ERROR},
    {"Killed", FINE, ERROR},
    {"Segmentation fault (core dumped)", FINE, ERROR},
    {"run.sh: line 3:  4242 Killed                  sacct -P", FINE, ERROR},
    {"Connection to login closed by remote host.", FINE, ERROR},
    {"client_loop: send disconnect: Broken pipe", FINE, ERROR},
};

START_TEST(a_line_shows_whether_rows_are_lost)
{
    Slice line = slice_of(lines[_i].line);
    ck_assert_msg(remark_of_line(line, false) == lines[_i].above, "above: %s", lines[_i].line);
    ck_assert_msg(remark_of_line(line, true) == lines[_i].below, "below: %s", lines[_i].line);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_line_shows_whether_rows_are_lost, lines);
}
