#include "slurm/step_id.h"
#include "suite.h"

static const struct {
    const char *text, *label; /* NULL if it is no id */
} step_ids[] = {
    {"17", "17"},
    {"interactive", "interactive"},
    {"4294967294", "batch"},
    {"4294967295", "extern"},
    {"4294967291", "batch"},
    {"4294967296", NULL},
    {"TBD", NULL},
};

START_TEST(a_step_id_is_read_as_any_release_spells_it)
{
    Slice text = slice_of(step_ids[_i].text);
    int32_t id = 0;
    ck_assert_pstr_eq(step_id_take(&text, &id) ? STEP_LABEL(id) : NULL, step_ids[_i].label);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_step_id_is_read_as_any_release_spells_it, step_ids);
}
