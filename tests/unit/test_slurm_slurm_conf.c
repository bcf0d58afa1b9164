#include "scratch.h"
#include "slurm/slurm_conf.h"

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
    {"", 30, 0, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=15 AcctGatherEnergyType=acct_gather_energy/rapl", 15, 0, false,
     PLUGIN_ON},
    {"JobAcctGatherFrequency=energy=5,Task=60", 60, 0, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=energy=5", 30, 0, false, PLUGIN_UNSTATED},
    {"JobAcctGatherFrequency=0 AcctGatherEnergyType=acct_gather_energy/none", 30, 0, true,
     PLUGIN_OFF},
    {"OverTimeLimit=10\nPartitionName=a OverTimeLimit=0", 30, 600, false, PLUGIN_UNSTATED},
    {"PartitionName=a OverTimeLimit=10\nPartitionName=b OverTimeLimit=1", 30, 600, false,
     PLUGIN_UNSTATED},
    {"OverTimeLimit=UNLIMITED", 30, 60L * INT32_MAX, false, PLUGIN_UNSTATED},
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

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, an_error_names_its_place, refusals);
    ADD_TABLE(tests, settings_become_the_sites_thresholds, sites);
    tcase_add_test(tests, nodes_take_the_defaults_before_them);
}
