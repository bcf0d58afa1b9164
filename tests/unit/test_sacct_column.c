#include "sacct/column.h"
#include "suite.h"

static const struct {
    const char *name, *column;
} names[] = {
    {"jobid", "JobID"},
    {"JobID%-30", "JobID"},
    {" \"Max RSS\" ", "MaxRSS"},
    {"ConsumedEn", "ConsumedEnergy"},
    {"MaxDisk", ""},
    {"MaxDiskReadNode", ""},
    {"Job", ""},
    {"", ""},
};

START_TEST(column_is_found_only_where_its_name_is_clear)
{
    ck_assert_str_eq(column_find(slice_of(names[_i].name))->name, names[_i].column);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, column_is_found_only_where_its_name_is_clear, names);
}
