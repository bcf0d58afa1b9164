#include "model/findings.h"
#include "suite.h"

START_TEST(every_finding_is_found_by_name_and_has_advice)
{
    for (Finding finding = 0; finding < FINDING_COUNT; finding++) {
        ck_assert_int_eq(finding_of_name(slice_of(finding_info[finding].name)), finding);
        ck_assert_int_eq(findings_chief(BIT(finding)), finding);
        ck_assert_str_ne(finding_info[finding].advice, "");
    }
    ck_assert_int_eq(finding_of_name(slice_of("zero")), FINDING_COUNT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_finding_is_found_by_name_and_has_advice);
}
