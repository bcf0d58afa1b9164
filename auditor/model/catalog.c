#include "model/catalog.h"

enum {
    MEMORY = 1 << METRIC_MEMORY,
    ENERGY = 1 << METRIC_ENERGY,
    DISK = 1 << METRIC_DISK,
    CPU = 1 << METRIC_CPU,
    EVERYTHING = MEMORY | ENERGY | DISK | CPU,
};

#define READ_LOGS "Run audit explain on the step, with the slurmd logs of its nodes in --logs."

const FindingInfo finding_info[FINDING_COUNT] = {
    [ZERO_RSS] = {"zero_rss", "ended with no memory use recorded", "no usage recorded", MEMORY,
                  "Do not bill from this row's usage. " READ_LOGS},
    [ZERO_ENERGY] = {"zero_energy", "ended with no energy recorded", "no energy", ENERGY,
                     READ_LOGS},
    [ZERO_DISK] = {"zero_disk", "ended with no bytes read", "no disk figures", DISK, READ_LOGS},
    [ENDS_AFTER_JOB] =
        {"ends_after_job", "ended after its job", "steps end late", 0,
         "The elapsed time is too long, and a node's usage may be missing. " READ_LOGS},
    [NEVER_ENDED] =
        {"never_ended", "is still open in an ended job", "steps never closed", EVERYTHING,
         "sacct shows the job's state and end for it, but no usage was stored. " READ_LOGS},
    [PARTIAL_USAGE] = {"partial_usage", "has usage from only some of its tasks", "partial usage",
                       EVERYTHING, "Treat the totals as lower bounds. " READ_LOGS},
    [MISSING_STEP] = {"missing_step", "ran, by the logs, but has no row", "steps missing",
                      EVERYTHING, "Look for the job in slurmctld.log and slurmdbd.log."},
    [RUNAWAY_JOB] = {"runaway_job", "is open in an open job that is over", "runaway jobs",
                     EVERYTHING,
                     "If squeue does not know the job, close it with sacctmgr show runawayjobs: "
                     "until then it goes on accruing usage."},
    [ZERO_CPU] = {"zero_cpu", "has no CPU time", "no CPU time", CPU, READ_LOGS},
    [LOW_ENERGY] = {"low_energy", "has far less energy than its nodes draw", "too little energy",
                    ENERGY, READ_LOGS},
    [IMPOSSIBLE_VALUE] = {"impossible_value", "has a figure that its nodes could not give",
                          "impossible figures", 0, "Leave this row out of totals."},
    [BAD_TIMES] = {"bad_times", "has times that are out of order or were rewritten", "wrong times",
                   0,
                   "Do not bill from these times. Check the clocks of the controller and the "
                   "job's first node, and whether slurmctld was cold-started."},
    [UNRECORDED_OOM] = {"unrecorded_oom", "was killed for memory, and its state does not say so",
                        "killed for memory", 0, READ_LOGS},
    [HIT_THREAD_LIMIT] = {"hit_thread_limit", "failed because it could start no more threads",
                          "out of threads", 0, READ_LOGS},
};

const CauseInfo cause_info[CAUSE_COUNT] = {
    [CAUSE_NONE] = {"", "", "", ""},
    [SHORT_STEP] = {"short_step", "the step, or one of its tasks, ended before it could be sampled",
                    "", ""},
    [EXTERN_STEP] = {"extern_step", "the extern step runs no program and outlasts its job", "", ""},
    [NOT_GATHERED] = {"not_gathered", "the cluster or the nodes do not measure this", "", ""},
    [SAMPLING_DISABLED] = {"sampling_disabled", "the site or the job turned sampling off or down",
                           "", ""},
    [NORMAL_SHUTDOWN] = {"normal_shutdown", "steps take up to KillWait to stop after their job", "",
                         ""},
    [SUSPENDED] = {"suspended", "a suspended job is not sampled, and its end is backdated", "", ""},
    [RESIZED] = {"resized", "a resize splits the job's row and strands the steps that span it", "",
                 ""},
    [NEVER_RAN] = {"never_ran", "the step failed or was cancelled before it did any work", "", ""},
    [STEPD_DIED] = {"stepd_died", "a node launched the step and never finished it",
                    "find what killed slurmstepd",
                    "That node's usage is lost. Look in its kernel log and core files for why "
                    "slurmstepd died, and for SPANK plugins or epilogs that hang or kill it."},
    [SLOW_COMPLETION] = {"slow_completion", "every node finished, some too late",
                         "look for stalls at step end",
                         "The elapsed time includes the wait. Look on the suspect nodes for what "
                         "stalls slurmstepd at step end: hung file systems, SPANK plugins, profile "
                         "writes, or an unreachable controller."},
    [NODE_FAILURE] = {"node_failure", "a node failed under the step", "check the node",
                      "The failed node's usage is lost. Check its hardware and console log, and "
                      "consider refunding the job."},
    [UNKILLABLE_STEP] = {"unkillable_step", "processes survived SIGKILL", "look for hung processes",
                         "Look on the node for processes in state D, usually a hung file system or "
                         "GPU. Raise UnkillableStepTimeout if they do end by themselves."},
    [LAUNCH_FAILURE] = {"launch_failure", "the step could not be started on a node",
                        "fix the launch error",
                        "Fix the error in the evidence; the tasks on that node never ran."},
    [CLOCK_SKEW] = {"clock_skew", "a node's clock is off", "check NTP",
                    "Set the node's clock and check NTP or chrony there: MUNGE rejects messages "
                    "from a clock that is minutes off."},
    [OOM_KILL] = {"oom_kill", "memory ran out", "ask for more memory",
                  "Tell the user to ask for more memory (--mem). MaxRSS can be far below the true "
                  "peak. ConstrainRAMSpace=yes lets Slurm record such kills as OUT_OF_MEMORY."},
    [THREAD_LIMIT] =
        {"thread_limit", "threads or processes could not be made", "set OMP_NUM_THREADS",
         "Set OMP_NUM_THREADS (and OPENBLAS_NUM_THREADS) to the CPUs per task, or each "
         "task starts a thread for every core. Else raise ulimit -u, and slurmd's "
         "TasksMax and LimitNPROC."},
    [SLURMD_FATAL] = {"slurmd_fatal", "slurmd would not start", "fix it and restart slurmd",
                      "Fix the fatal error and restart slurmd. For AutoDetect=nvml, install the "
                      "NVML library and a Slurm built with it, or list the GPUs in gres.conf."},
    [RECORD_LOST] = {"record_lost", "the nodes finished; the record never reached the database",
                     "check slurmdbd and MaxDBDMsgs",
                     "Look in slurmctld.log for a slurmdbd outage or a full agent queue, and raise "
                     "MaxDBDMsgs. Close jobs left open with sacctmgr show runawayjobs."},
    [ENERGY_SENSOR] = {"energy_sensor", "energy was not measured properly",
                       "check the sensor, restart slurmd",
                       "Check the node's power sensor (CurrentWatts in scontrol show node) and "
                       "restart slurmd there. Do not bill this energy figure."},
    [GATHERER_FAULT] = {"gatherer_fault", "memory, disk or CPU were not measured properly",
                        "check jobacct_gather",
                        "Check JobAcctGatherType and the cgroup controllers on the node, and "
                        "whether the job's script sets --acctg-freq. Memory that is too high can "
                        "be shared pages, which JobAcctGatherParams=UsePss counts once."},
    [CAUSE_UNKNOWN] = {"unknown", "the evidence does not show why", "see audit explain", ""},
};

char *findings_text(Findings findings)
{
    GString *text = g_string_new(NULL);
    for (Finding finding = 0; finding < FINDING_COUNT; finding++) {
        if (findings & BIT(finding))
            g_string_append(text->len ? g_string_append_c(text, ' ') : text,
                            finding_info[finding].name);
    }
    return g_string_free(text, FALSE);
}

Finding findings_chief(Findings findings)
{
    static const Finding order[FINDING_COUNT] = {
        MISSING_STEP,     RUNAWAY_JOB,    BAD_TIMES,      NEVER_ENDED,     PARTIAL_USAGE,
        IMPOSSIBLE_VALUE, ZERO_RSS,       ZERO_ENERGY,    LOW_ENERGY,      ZERO_CPU,
        ZERO_DISK,        ENDS_AFTER_JOB, UNRECORDED_OOM, HIT_THREAD_LIMIT};
    size_t i = 0;
    while (i + 1 < FINDING_COUNT && !(findings & BIT(order[i])))
        i++;
    return order[i];
}

Finding finding_of_name(Slice name)
{
    Finding finding = 0;
    while (finding < FINDING_COUNT && !slice_is_nocase(name, finding_info[finding].name))
        finding++;
    return finding;
}

Cause cause_of_name(Slice name)
{
    Cause cause = CAUSE_NONE + 1;
    while (cause < CAUSE_COUNT && !slice_is_nocase(name, cause_info[cause].name))
        cause++;
    return cause;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"", "info", "warning", "error"};
    return names[severity];
}

const char *log_check_name(LogCheck check)
{
    static const char *const names[] = {"not_checked", "incomplete", "clean", "confirmed"};
    return names[check];
}
