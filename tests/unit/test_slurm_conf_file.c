#include "scratch.h"
#include "slurm/conf_file.h"

static const char *const values[][2] = {
    {"Key=a", "a"},
    {"  kEY = a  Other=b\r\n", "a"},
    {"Other=b Key=a=c", "a=c"},
    {"Key=first\nKey=last", "last"},
    {"Key=\"a b\" Other=c", "a b"},
    {"Key='a'", "'a'"},
    {"Key=a#b", "a"},
    {"Key=a\\#b", "a#b"},
    {"Key=a\\\\\nOther=b", "a\\"},
    {"Key=a,\\\nb", "a,b"},
    {"Key=a,\\ # why\nb", "a,b"},
    {"Key=", ""},
    {"\xef\xbb\xbfKey=a", "a"},
    {"#Key=a", NULL},
    {"NodeName=n1 Key=a", NULL},
    {"PartitionName=p Key=a", NULL},
    {"ClusterName=Lab\ninclude more/%c.conf # why", "included"},
    {"Include more/lab.conf\nKey=after", "after"},
};

START_TEST(a_value_is_read_as_slurm_reads_it)
{
    scratch_write("etc/more/lab.conf", "Include more/inner");
    scratch_write("etc/more/inner", "Key=included");
    g_autoptr(Conf) conf = conf_read(scratch_write("etc/slurm.conf", values[_i][0]), NULL);
    ck_assert_ptr_nonnull(conf);
    ck_assert_pstr_eq(conf_get(conf, "key"), values[_i][1]);
}
END_TEST

START_TEST(slurmdbd_conf_is_looked_for_only_beside_slurm_conf)
{
    g_setenv("SLURM_CONF", "etc/other.conf", TRUE);
    ck_assert_ptr_null(conf_find("slurmdbd.conf"));
    scratch_write("etc/slurmdbd.conf", "");
    g_autofree char *found = conf_find("slurmdbd.conf");
    ck_assert_pstr_eq(found, "etc/slurmdbd.conf");
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, a_value_is_read_as_slurm_reads_it, values);
    tcase_add_test(tests, slurmdbd_conf_is_looked_for_only_beside_slurm_conf);
}
