#include "scene.h"

START_TEST(a_listing_rules_out_the_findings_of_columns_that_it_lacks)
{
    assert_findings("the database", rules_ruled_out(FIELD_ALL), 0);
    assert_findings("a listing", rules_ruled_out(FIELD_ALL & ~BIT(METRIC_ENERGY) & ~FIELD_RAW_ROWS),
                    BIT(ZERO_ENERGY) | BIT(MISSING_STEP));
}
END_TEST

static const Scene scenes[] = {
    FAULT("the highest certainty and the chief's reason count", BIT(ZERO_DISK) | BIT(BAD_TIMES),
          .step = STEP(DISK(0), .start = JOB_START - 11), .certainty = PROVEN,
          .evidence = "starts before its job"),
    FAULT("an excuse for one finding clears no other", BIT(ZERO_RSS),
          .step = STEP(MEMORY(0, 0, 0), .end = END + 5)),
    FAULT("each fault spoils its own figure", BIT(ZERO_DISK) | BIT(ZERO_ENERGY),
          .step = STEP(DISK(0), ENERGY(0)), .spoiled = BIT(METRIC_DISK) | BIT(METRIC_ENERGY)),
    QUIET("a listing without times allows no judgement", .step = STEP(BLANK),
          .fields = BIT(METRIC_MEMORY)),
};
SCENE_TEST(the_findings_of_a_step_add_up, scenes)

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_listing_rules_out_the_findings_of_columns_that_it_lacks);
    ADD_TABLE(tests, the_findings_of_a_step_add_up, scenes);
}
