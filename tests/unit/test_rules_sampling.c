#include "rules/sampling.h"
#include "suite.h"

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
    ADD_TABLE(tests, the_task_interval_is_read_from_a_command_line, intervals);
}
