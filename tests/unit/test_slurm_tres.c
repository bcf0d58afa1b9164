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
    ck_assert_uint_eq(tres_find(slice_of(lists[_i].list), 2), lists[_i].memory);
}
END_TEST

static const struct {
    uint32_t id;
    Amount value;
} ids[] = {{1, 5},    {10, 6},    {100, ABSENT}, {1001, 7},
           {1002, 0}, {10010, 8}, {11, ABSENT},  {UINT32_MAX, 9}};

START_TEST(an_id_may_have_several_digits)
{
    Slice list = slice_of("10010=8,1001=7,4294967297=3,10=6,1=5,1002=0,4294967295=9");
    ck_assert_uint_eq(tres_find(list, ids[_i].id), ids[_i].value);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_value_is_found_by_its_whole_id, lists);
    ADD_TABLE(tests, an_id_may_have_several_digits, ids);
}
