#include "logs/read/messages.h"
#include "suite.h"

#define AT "[2024-03-05T14:07:09.123] "
enum { ROUTINE = NOTE_KIND_COUNT };

static const struct {
    Writer writer;
    const char *text;
    int kind;
    uint32_t job;
    int32_t step;
} messages[] = {
    {BY_NODE, "launch task 12.0 request from 1.1@10.0.0.1 (port 1)", NOTE_LAUNCH, 12, 0},
    {BY_NODE, "launch task 10+2.0 (StepId=12.0) request from UID:1", NOTE_LAUNCH, 12, 0},
    {BY_NODE, "launch task StepId=12.3+1 request from UID:1", NOTE_LAUNCH, 12, 3},
    {BY_NODE, "slurmd: Launching batch job 12 for UID 1", NOTE_LAUNCH, 12, STEP_BATCH},
    {BY_NODE, "Launching batch JobId=12 SLUID=sEKNKTV3WPV500 for UID 1", NOTE_LAUNCH, 12,
     STEP_BATCH},
    {BY_NODE, "[12.0] done with job", NOTE_DONE, 12, 0},
    {BY_NODE, "[12.0] stepd_cleanup: done with step (rc[0x9]:x)", NOTE_DONE, 12, 0},
    {BY_NODE, "[12.0] debug2: Rank 0 timed out waiting for 1 (of 7) children", NOTE_RANK_TIMEOUT,
     12, 0},
    {BY_NODE,
     "[12.0] error: *** STEP 12.0 STEPD TERMINATED ON n1 AT 14:07 DUE TO JOB NOT ENDING WITH "
     "SIGNALS ***",
     NOTE_UNKILLABLE, 12, 0},
    {BY_NODE,
     "[12.0] error: *** STEP 12.0 ON n1 CANCELLED AT 14:07 DUE TO NODE FAILURE, SEE LOG ***",
     NOTE_NODE_FAILED, 12, STEP_NONE},
    {BY_NODE, "[12.batch] error: *** JOB 12 ON n1 CANCELLED AT 14:07 ***", NOTE_CANCELLED, 12,
     STEP_BATCH},
    {BY_NODE, "error: Detected 1 oom-kill event(s) in step 12.batch cgroup.", NOTE_OOM, 12,
     STEP_BATCH},
    {BY_NODE, "error: Detected 2 oom_kill events in StepId=12.0. Some tasks", NOTE_OOM, 12, 0},
    {BY_NODE, "[12.0] fatal: _accept: pthread_create error Cannot allocate memory",
     NOTE_SLURM_THREAD_LIMIT, 12, 0},
    {BY_NODE, "[12.0] fatal: anything else", NOTE_STEPD_FATAL, 12, 0},
    {BY_NODE, "fatal: anything else", NOTE_SLURMD_FATAL, 0, STEP_NONE},
    {BY_KERNEL, "oom-kill:constraint=X,task_memcg=/a/job_12/step_batch/user,task=c", NOTE_OOM, 12,
     STEP_BATCH},
    {BY_HEAD, "Killing JobId=10_2(12) on failed node n1", NOTE_NODE_FAILED, 12, STEP_NONE},
    {BY_JOB, "/var/spool/job12/slurm_script: line 7:  4242 Killed   ./a.out", NOTE_KILLED, 0,
     STEP_NONE},
    {BY_NODE, "[12.0] error: child fork: Resource temporarily unavailable", NOTE_SLURM_THREAD_LIMIT,
     12, 0},
    {BY_JOB, "bash: fork: retry: Resource temporarily unavailable", NOTE_THREAD_LIMIT, 0,
     STEP_NONE},
    {BY_NODE, "Job 12 already killed, do not launch batch job", NOTE_NOT_LAUNCHED, 12, STEP_NONE},
    {BY_NODE, "JobId=12 SLUID=sEKNKTV3WPV500 already killed, do not launch batch job",
     NOTE_NOT_LAUNCHED, 12, STEP_NONE},
    {BY_NODE, "error: [job 12] prolog failed status=1:0", NOTE_NOT_LAUNCHED, 12, STEP_NONE},
    {BY_NODE, "error: JobId=12 prolog failed status=1:0", NOTE_NOT_LAUNCHED, 12, STEP_NONE},
    {BY_NODE, "[12.0] error: NVML: Failed to get usage(15): GPU is lost", NOTE_GPU_FAILED, 12, 0},
    {BY_NODE, "[12.0] error: RSMI: Failed to get usage(2): x", NOTE_GPU_FAILED, 12, 0},
    {BY_JOB, "srun: First task exited 30s ago", NOTE_CANCELLED, 0, STEP_NONE},
    {BY_JOB, "srun: forcing job termination", NOTE_CANCELLED, 0, STEP_NONE},
    {BY_JOB, "srun: error: Node failure on n2", NOTE_CANCELLED, 0, STEP_NONE},
    {BY_KERNEL, "oom-kill:constraint=X,task_memcg=/system.slice/sEKNKTV3WPV500/step_3/user,task=c",
     NOTE_OOM, 0, 3},
    /* Alarming and routine. */
    {BY_HEAD, "fatal: anything else", ROUTINE, 0, 0},
    {BY_NODE, "error: stepd_connect to 12.0 failed: Connection refused", ROUTINE, 0, 0},
    {BY_NODE, "[12.batch] sending REQUEST_COMPLETE_BATCH_SCRIPT, error:0", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] task/cgroup: StepId=12.0 hit memory limit at least once", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] debug:  No oom events detected.", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: Exceeded step memory limit at some point.", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] debug3: Rank 0 waiting for 7 (of 7) children", ROUTINE, 0, 0},
    /* Quoted by a user's file name. */
    {BY_NODE, "[12.0] error: couldn't chdir to `x: done with job", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: couldn't chdir to `x: fatal: oops'", ROUTINE, 0, 0},
    {BY_NODE, "[12.0] error: execve(): fatal: oops: No such file", NOTE_LAUNCH_FAILED, 12, 0},
    {BY_JOB, "Killed 3 birds", ROUTINE, 0, 0},
};

START_TEST(a_message_is_known_only_where_it_begins)
{
    g_autofree char *text = g_strconcat(AT, messages[_i].text, NULL);
    LogLine line;
    Message message;
    ck_assert(log_line_parse(slice_of(text), messages[_i].writer, &line));
    if (!message_recognise(&line, &message))
        message = (Message){.kind = (NoteKind)ROUTINE};
    ck_assert_msg((int)message.kind == messages[_i].kind && message.job == messages[_i].job &&
                      message.step == messages[_i].step,
                  "%s: kind %d, %u.%d", text, message.kind, message.job, message.step);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_message_is_known_only_where_it_begins, messages);
}
