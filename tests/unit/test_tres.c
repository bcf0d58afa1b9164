#include "slurm/tres.h"
#include "suite.h"

static const struct {
    const char *list;
    Amount memory;
} lists[] = {
    {"", ABSENT},
    {"2=0", 0},
    {"1=5,2=1048576,1002=4", 1048576},
    {"1002=4,12=5,21=6", ABSENT},
    {",2=7", 7},
    {"1=2,2=", ABSENT},
    {"2=18446744073709551614", ABSENT},
    {"2=99999999999999999999", ABSENT},
};

START_TEST(a_value_is_found_by_its_whole_id)
{
    ck_assert_uint_eq(tres_find(slice_of(lists[_i].list), TRES_MEMORY), lists[_i].memory);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_value_is_found_by_its_whole_id, lists);
}
