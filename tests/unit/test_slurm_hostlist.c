#include "slurm/hostlist.h"
#include "suite.h"

static char *expanded(const char *list, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, error);
    if (!names)
        return NULL;
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" ", (char **)names->pdata);
}

/* The answers of `scontrol show hostnames` in 22.05. */
static const char *const expansions[][2] = {
    {"", ""},
    {"n[1-3]", "n1 n2 n3"},
    {"n[08-11]", "n08 n09 n10 n11"},
    {"n[9-010]", "n9 n10"},
    {"n[1-003]", "n1 n2 n3"},
    {"n[001-3]", "n001 n002 n003"},
    {"n[1-]", "n1"},
    {"n[1-2,1]", "n1 n2 n1"},
    {"[1-2]", "1 2"},
    {"a b,c", "a b c"},
    {"a,,b", "a b"},
    {"a[1-2]b[3-4]", "a1b3 a1b4 a2b3 a2b4"},
    {"n[4294967295-4294967297]", "n4294967295 n4294967296 n4294967297"},
    {"a[1-2]-ib", "a1-ib a2-ib"}, /* which 22.05 refuses */
};

START_TEST(a_list_expands_as_in_slurm)
{
    g_autofree char *names = expanded(expansions[_i][0], NULL);
    ck_assert_pstr_eq(names, expansions[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"n[3-1]", "range"},       {"n[]", "range"},
    {"n[,1]", "range"},        {"n[a-b]", "range"},
    {"n[1-2-3]", "range"},     {"n[[1]]", "range"},
    {"n[1", "brackets do"},    {"n1]", "brackets do"},
    {"n[0-1000000]", "hosts"}, {"n[1-18446744073709551615]", "range"},
};

START_TEST(a_bad_list_is_refused_with_its_reason)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(expanded(refusals[_i][0], &error));
    ck_assert_msg(strstr(error->message, refusals[_i][1]), "%s", error->message);
}
END_TEST

/* The answers of `scontrol show hostlistsorted`. */
static const char *const short_forms[][2] = {
    {"", ""},
    {"n9,n10", "n[9-10]"},
    {"n09,n10", "n[09-10]"},
    {"n9,n010", "n[9,010]"},
    {"n1,n01,n001", "n[1,01,001]"},
    {"n099,n100,n99", "n[99,099-100]"},
    {"n08,n9,n09,n10,n11", "n[9,08-11]"},
    {"a,a1,a2", "a,a[1-2]"},
    {"n1-ib,n2-ib", "n1-ib,n2-ib"},
    {"b1,a1,a2", "a[1-2],b1"},
    {"r1n1,r1n2,r2n1", "r1n[1-2],r2n1"},
    {"1,2,3", "[1-3]"},
    {"n1,n1,n2", "n[1-2]"}, /* where scontrol keeps the repeat */
};

START_TEST(names_compress_as_in_slurm)
{
    g_autoptr(GPtrArray) names = hostlist_expand(short_forms[_i][0], NULL);
    g_autofree char *list = hostlist_compress(names);
    ck_assert_str_eq(list, short_forms[_i][1]);
}
END_TEST

START_TEST(any_names_come_back_from_their_short_form)
{
    static const char *const stems[] = {"n", "n0x", "gpu-", "r1n", ""};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < 40 * _i; i++) {
        const char *stem = stems[g_rand_int(random) % G_N_ELEMENTS(stems)];
        int width = g_rand_int_range(random, 1, 4);
        g_ptr_array_add(names, g_strdup_printf("%s%0*u", stem, width, g_rand_int(random) % 120));
        g_hash_table_add(set, names->pdata[i]);
    }
    g_autofree char *list = hostlist_compress(names);
    g_autoptr(GPtrArray) again = hostlist_expand(list, NULL);
    for (guint i = 0; i < again->len; i++)
        ck_assert_msg(g_hash_table_remove(set, again->pdata[i]), "%s", list);
    ck_assert_uint_eq(g_hash_table_size(set), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_list_expands_as_in_slurm, expansions);
    ADD_TABLE(tests, a_bad_list_is_refused_with_its_reason, refusals);
    ADD_TABLE(tests, names_compress_as_in_slurm, short_forms);
    tcase_add_loop_test(tests, any_names_come_back_from_their_short_form, 1, 20);
}
