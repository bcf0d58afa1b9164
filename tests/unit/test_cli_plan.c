#include "cli/plan.h"
#include "suite.h"
#include "util/wallclock.h"

typedef struct {
    char **words;
    Options options;
    Plan plan;
} Typed;

static void type(Typed *typed, const char *arguments)
{
    g_autofree char *line = g_strconcat("audit --slurm-conf /dev/null ", arguments, NULL);
    int count = 0;
    ck_assert(g_shell_parse_argv(line, &count, &typed->words, NULL));
    ck_assert(options_parse(&typed->options, count, typed->words, NULL));
    ck_assert(plan_make(&typed->plan, &typed->options, NULL));
}

static void typed_clear(Typed *typed)
{
    plan_clear(&typed->plan);
    options_clear(&typed->options);
    g_strfreev(typed->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static const struct {
    const char *arguments;
    int64_t since, until; /* from now */
} windows[] = {
    {"", -DAY - 300, -300},          {"--settle 1h", -DAY - HOUR, -HOUR}, {"-S 2h", -2L * HOUR, 1},
    {"-E 2d", -3L * DAY, -2L * DAY}, {"-E now+2days", -DAY, 2L * DAY},
};

START_TEST(the_window_defaults_to_a_settled_day)
{
    g_auto(Typed) typed = {0};
    type(&typed, windows[_i].arguments);
    ck_assert_int_eq(typed.plan.window.since - typed.plan.now, windows[_i].since);
    ck_assert_int_eq(typed.plan.window.until - typed.plan.now, windows[_i].until);
}
END_TEST

START_TEST(a_job_may_pass_its_limit_by_a_quarter_of_an_hour)
{
    g_auto(Typed) typed = {0};
    type(&typed, "");
    ck_assert_int_eq(((SlurmConf *)typed.plan.confs->pdata[0])->site.overtime_s, 900);
}
END_TEST

static const struct {
    const char *arguments;
    bool selected;
} selections[] = {
    {"", true},
    {"-M Lab,far", true},
    {"-M far", false},
    {"-M all", true},
    {"-u bob -u ann", true},
    {"-u 1500", true},
    {"-u bob", false},
    {"-A physics", true},
    {"-r gpu", false},
    {"-N 'n[2-9]'", true},
    {"-N n3", false},
    {"-j 107", true},
    {"-j 100", true},
    {"-j 100_7.0", true},
    {"-j 100_8", false},
    {"-j 107.batch", false},
    {"explain 107", true},
    {"-u ann -r gpu", false},
};

START_TEST(a_selection_takes_what_meets_all_of_it)
{
    const Job job = {.id = 107,
                     .parent = 100,
                     .ref = "100_7",
                     .uid = 1500,
                     .user = "ann",
                     .account = "physics",
                     .partition = "batch",
                     .nodes = "n[1-2]"};
    g_auto(Typed) typed = {0};
    type(&typed, selections[_i].arguments);
    const Selection *selection = &typed.plan.selection;
    bool selected =
        selection_has_job(selection, "lab", &job) && selection_has_step(selection, &job, 0);
    ck_assert_msg(selected == selections[_i].selected, "%s", selections[_i].arguments);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, the_window_defaults_to_a_settled_day, windows);
    tcase_add_test(tests, a_job_may_pass_its_limit_by_a_quarter_of_an_hour);
    ADD_TABLE(tests, a_selection_takes_what_meets_all_of_it, selections);
}
