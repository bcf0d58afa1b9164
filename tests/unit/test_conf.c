#include "scratch.h"
#include "slurm/conf_file.h"
#include "slurm/slurm_conf.h"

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

static const char *const refusals[][2] = {
    {"A=b\nno pair", "conf:2: expected Key=Value"},
    {"Include absent", "conf:1: cannot read ./absent: No such file or directory"},
    {"KillWait=soon", "conf: KillWait must be a number"},
    {"NodeName=n[1", "conf: bad node list 'n[1': its brackets do not match"},
    {"NodeName=a NodeHostname=n[1", "conf: bad node list 'n[1': its brackets do not match"},
};

START_TEST(an_error_names_its_place)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(slurm_conf_read(scratch_write("conf", refusals[_i][0]), &error));
    ck_assert_str_eq(error->message, refusals[_i][1]);
}
END_TEST

static const struct {
    const char *text;
    int64_t sample_s, overtime_s;
    bool sampling_off;
    Plugin energy;
} sites[] = {
    {"", 30, 900, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=15 AcctGatherEnergyType=acct_gather_energy/rapl", 15, 900, false,
     PLUGIN_ON},
    {"JobAcctGatherFrequency=energy=5,Task=60", 60, 900, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=energy=5", 30, 900, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=0 AcctGatherEnergyType=acct_gather_energy/none", 30, 900, true,
     PLUGIN_OFF},
    {"OverTimeLimit=10\nPartitionName=a OverTimeLimit=0", 30, 1500, false, PLUGIN_UNSTATED},
    {"PartitionName=a OverTimeLimit=10\nPartitionName=b OverTimeLimit=1", 30, 1500, false,
     PLUGIN_UNSTATED},
    {"OverTimeLimit=UNLIMITED", 30, 900 + 60L * INT32_MAX, false, PLUGIN_UNSTATED},
};

START_TEST(settings_become_the_sites_thresholds)
{
    g_autoptr(SlurmConf) conf = slurm_conf_read(scratch_write("conf", sites[_i].text), NULL);
    ck_assert_int_eq(conf->site.sample_s, sites[_i].sample_s);
    ck_assert_int_eq(conf->site.overtime_s, sites[_i].overtime_s);
    ck_assert(conf->site.sampling_off == sites[_i].sampling_off);
    ck_assert_int_eq(conf->site.energy, sites[_i].energy);
}
END_TEST

START_TEST(nodes_take_the_defaults_before_them)
{
    const char *text =
        "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64\n"
        "NodeName=n[1-2] NodeHostname=h[7-8]\n"
        "NodeName=DEFAULT RealMemory=1\n"
        "NodeName=big CPUs=128";
    g_autoptr(SlurmConf) conf = slurm_conf_read(scratch_write("conf", text), NULL);
    ck_assert_mem_eq(g_hash_table_lookup(conf->capacities, "n2"), (&(Capacity){32, 64 << 20}),
                     sizeof(Capacity));
    ck_assert_mem_eq(g_hash_table_lookup(conf->capacities, "big"), (&(Capacity){128, 0}),
                     sizeof(Capacity));
    ck_assert_pstr_eq(g_hash_table_lookup(conf->aliases, "h8"), "n2");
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
    ADD_TABLE(tests, an_error_names_its_place, refusals);
    ADD_TABLE(tests, settings_become_the_sites_thresholds, sites);
    tcase_add_test(tests, nodes_take_the_defaults_before_them);
    tcase_add_test(tests, slurmdbd_conf_is_looked_for_only_beside_slurm_conf);
}
