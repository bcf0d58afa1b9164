#include "logs/read/messages.h"

#define NO_THREADS "Resource temporarily unavailable"

/* Each pattern starts with four plain characters, which index it.
 * It must match where the message proper begins, after any `level: plugin: function: `.
 * That keeps a message that a user's file name quotes from passing for the real one. */
static const struct {
    NoteKind kind;
    unsigned writers;
    const char *pattern;
} messages[] = {
    {NOTE_LAUNCH, BY_NODE, "launch task %i req"},
    {NOTE_LAUNCH, BY_NODE, "Launching batch %i for"},
    {NOTE_DONE, BY_NODE, "done with job$"},
    {NOTE_DONE, BY_NODE, "done with step$"},  /* from 23.11 */
    {NOTE_DONE, BY_NODE, "done with step ("}, /* the same, with a status other than 0 */

    {NOTE_RANK_TIMEOUT, BY_NODE, "Rank %n timed out waiting for %n (of %n)"},
    {NOTE_RANK_RANGE, BY_NODE, "_one_step_complete_msg: first=%n, last=%n"},
    {NOTE_RANK_RANGE, BY_NODE, "_one_step_complete_msg: ranks=%n-%n"},
    {NOTE_RANK_RANGE, BY_NODE, "Rank ~ sending complete to ~range %n to %n"},
    {NOTE_STALL, BY_NODE, "Abandoning IO %n secs after job shutdown"},
    {NOTE_STALL, BY_NODE, "Rank %n failed sending step completion message"},
    {NOTE_STALL, BY_NODE, "Retrying job complete RPC for %i"},
    {NOTE_STALL, BY_NODE, "failed getting address for parent NodeName"},
    {NOTE_UNKILLABLE, BY_NODE, "*** %i STEPD TERMINATED ON %h AT ~DUE TO JOB NOT ENDING"},
    {NOTE_UNKILLABLE, BY_NODE, "Unable to destroy container"},

    {NOTE_OOM, BY_NODE | BY_JOB, "Detected %n oom-kill event~ in %i"},
    {NOTE_OOM, BY_NODE | BY_JOB, "Detected %n oom_kill event~ in %i"},
    {NOTE_OOM, BY_NODE, "task %n (%n) Out Of Memory"},
    {NOTE_OOM, BY_NODE | BY_JOB, "StepId=%i exceeded ~memory limit~being killed"},
    {NOTE_OOM, BY_NODE | BY_JOB, "Step %i exceeded ~memory limit~being killed"},
    {NOTE_OOM, BY_NODE | BY_JOB, "Job %i exceeded ~memory limit~being killed"},
    {NOTE_OOM, BY_KERNEL, "oom-kill:constraint=~task_memcg=%c"},
    {NOTE_OOM, BY_KERNEL, "Task in %c~ killed as a result of limit"},
    {NOTE_OOM, BY_KERNEL, "Memory cgroup out of memory: Kill"},
    {NOTE_OOM, BY_KERNEL, "Out of memory: Kill"},
    {NOTE_KILLED, BY_JOB, "Killed$"},
    {NOTE_KILLED, BY_JOB, "line %n: %n Killed"},
    {NOTE_KILLED, BY_JOB, "task %n: Killed$"},
    {NOTE_KILLED, BY_JOB, "tasks ~: Killed$"},

    {NOTE_SLURM_THREAD_LIMIT, BY_NODE, "pthread_create"},
    {NOTE_SLURM_THREAD_LIMIT, BY_NODE, "threadpool_create() failed"},
    {NOTE_SLURM_THREAD_LIMIT, BY_NODE, "fork: ~" NO_THREADS},
    {NOTE_SLURM_THREAD_LIMIT, BY_NODE, "child fork: " NO_THREADS},
    {NOTE_SLURM_THREAD_LIMIT, BY_NODE, "Unable to fork grandchild"},
    {NOTE_THREAD_LIMIT, BY_JOB, "fork: ~" NO_THREADS},
    {NOTE_THREAD_LIMIT, BY_KERNEL, "fork rejected by pids controller in %c"},
    {NOTE_THREAD_LIMIT, BY_JOB, "OpenBLAS blas_thread_init: pthread_create"},
    {NOTE_THREAD_LIMIT, BY_JOB, "can't start new thread"},
    {NOTE_THREAD_LIMIT, BY_JOB, "Thread creation failed: " NO_THREADS},

    {NOTE_NOT_LAUNCHED, BY_NODE, "JobId=%i already killed, do not launch"},
    {NOTE_NOT_LAUNCHED, BY_NODE, "Job %i already killed, do not launch"},
    {NOTE_NOT_LAUNCHED, BY_NODE, "JobId=%i prolog failed status="},
    {NOTE_NOT_LAUNCHED, BY_NODE, "[job %i] prolog failed status="},

    {NOTE_LAUNCH_FAILED, BY_NODE, "execve(): "},
    {NOTE_LAUNCH_FAILED, BY_NODE, "Could not open std"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "IO setup failed"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "job_manager exiting abnormally"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "exiting abnormally"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "Can't turn accounting frequency off"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "Can't set frequency to"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "Invalid job credential from"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "slurmstepd return code"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "exec of slurmstepd failed"},
    {NOTE_LAUNCH_FAILED, BY_NODE, "*** %i STEPD TERMINATED ON %h AT ~DUE TO JOB NOT RUNNING"},

    {NOTE_GATHER_FAILED, BY_NODE, "invalid pid given"},
    {NOTE_GATHER_FAILED, BY_NODE, "Could not find task_"},
    {NOTE_GATHER_FAILED, BY_NODE, "Cannot get cgroup accounting data"},
    {NOTE_GATHER_FAILED, BY_NODE, "Cannot parse "},
    {NOTE_GATHER_FAILED, BY_NODE, "unable to instan~cgroup"},
    {NOTE_GATHER_FAILED, BY_NODE, "There's an issue initializing memory or cpu controller"},
    {NOTE_GATHER_FAILED, BY_NODE, "Controller memory is not enabled"},
    {NOTE_GATHER_FAILED, BY_NODE, "Controller cpu is not enabled"},
    {NOTE_GPU_FAILED, BY_NODE, "NVML: Failed to get "},
    {NOTE_GPU_FAILED, BY_NODE, "RSMI: Failed to get usage"},
    {NOTE_SAMPLING_OFF, BY_NODE, "jobacct_gather dynamic logging disabled"},

    {NOTE_ENERGY_FAILED, BY_NODE, "_get_latest_stats: unable to open"},
    {NOTE_ENERGY_FAILED, BY_NODE, "_rpc_acct_gather_energy: Too many pending requests"},
    {NOTE_ENERGY_FAILED, BY_NODE, "can't get info from slurmd"},
    {NOTE_ENERGY_FAILED, BY_NODE, "Can't get energy data"},
    {NOTE_ENERGY_FAILED, BY_NODE, "MSR register problem"},
    {NOTE_ENERGY_FAILED, BY_NODE, "CPU %n doesn't support MSRs"},
    {NOTE_ENERGY_FAILED, BY_NODE, "ipmi_monitoring_"},
    {NOTE_ENERGY_FAILED, BY_NODE, "ipmi read an empty value"},
    {NOTE_ENERGY_FAILED, BY_NODE, "Configured sensor is not in Watt"},
    {NOTE_ENERGY_FAILED, BY_NODE, "Power sensor not found"},
    {NOTE_ENERGY_FAILED, BY_NODE, "IPMI failure detected"},
    {NOTE_ENERGY_FAILED, BY_NODE, "get DCMI power reading failed"},
    {NOTE_ENERGY_FAILED, BY_NODE, "could not read XCC ipmi values"},
    {NOTE_ENERGY_FAILED, BY_NODE, "Invalid ipmi response length"},

    {NOTE_NODE_FAILED, BY_NODE, "*** %i~DUE TO NODE ~FAILURE"},
    {NOTE_CANCELLED, BY_NODE | BY_JOB, "*** %i~CANCELLED AT"},
    /* srun says why it is about to kill the tasks. */
    {NOTE_CANCELLED, BY_JOB, "First task exited %ns ago"},
    {NOTE_CANCELLED, BY_JOB, "forcing job termination"},
    {NOTE_CANCELLED, BY_JOB, "sending Ctrl-C to"},
    {NOTE_CANCELLED, BY_JOB, "Node failure on "},
    {NOTE_SLURMD_STARTED, BY_NODE, "slurmd version %n.%n.%n"},
    {NOTE_BOOTED, BY_NODE, "CPUs=~Uptime=%n"},
    {NOTE_SLURMD_FATAL, BY_NODE, "slurmd initialization failed"},
    {NOTE_CLOCK_REJECTED, BY_NODE, "Munge decode failed: Rewound credential"},

    {NOTE_NODE_FAILED, BY_HEAD, "Killing %i~ on failed node %h"},
    {NOTE_NODE_FAILED, BY_HEAD, "requeue job %i due to failure of node %h"},
    {NOTE_NODE_FAILED, BY_HEAD, "Removing failed node %h from %i"},
    {NOTE_NODE_FAILED, BY_HEAD, "Nodes %h not responding, setting DOWN"},
    {NOTE_NODE_FAILED, BY_HEAD, "Node %h unexpectedly rebooted"},
    {NOTE_REPORT_DISCARDED, BY_HEAD, "step_partial_comp: %i"},
    {NOTE_RECORDS_DROPPED, BY_HEAD, "purge %n ~records"},
    {NOTE_RECORDS_DROPPED, BY_HEAD, "agent queue is full"},
    {NOTE_RECORDS_DROPPED, BY_HEAD, "mysql_query failed"},
    {NOTE_RECORDS_DROPPED, BY_HEAD, "couldn't add %i at step"},

    {NOTE_EXTRACT_BEGINS, BY_NODE, EXTRACT_BEGINS "$"},
    {NOTE_EXTRACT_ENDS, BY_NODE, EXTRACT_ENDS "$"},
};

/* Chains of the rows that begin with the same four characters. A link is a row's number plus 1.
 * With a search through the table, an audit of 2 GB of logs takes 5.0 CPU-seconds, not 3.3. */
enum { CHAIN_BYTES = 4, HASH_BITS = 12 };
static uint8_t first_row[1 << HASH_BITS];
static uint8_t next_row[G_N_ELEMENTS(messages)];
static uint8_t plain_length[G_N_ELEMENTS(messages)]; /* of the text that the pattern starts with */
G_STATIC_ASSERT(G_N_ELEMENTS(messages) < UINT8_MAX);

static inline uint8_t *chain_of(const char *text)
{
    uint32_t word = 0;
    memcpy(&word, text, sizeof word);
    return &first_row[word * 0x9e3779b1U >> (32 - HASH_BITS)];
}

__attribute__((constructor)) static void index_messages(void)
{
    for (size_t row = G_N_ELEMENTS(messages); row-- > 0;) {
        uint8_t *first = chain_of(messages[row].pattern);
        next_row[row] = *first;
        plain_length[row] = (uint8_t)strcspn(messages[row].pattern, "%~$");
        *first = (uint8_t)(row + 1);
    }
}

static bool match_here(Slice text, Writer writer, Message *message)
{
    for (unsigned link = *chain_of(text.at); link; link = next_row[link - 1]) {
        const char *pattern = messages[link - 1].pattern;
        size_t plain = plain_length[link - 1];
        if (text.len >= plain && text.at[plain - 1] == pattern[plain - 1] &&
            (messages[link - 1].writers & writer) && memcmp(text.at, pattern, plain) == 0 &&
            pattern_match(pattern + plain, (Slice){text.at + plain, text.len - plain}, message)) {
            message->kind = messages[link - 1].kind;
            return true;
        }
    }
    return false;
}

/* Moves past one `word: `. */
static bool take_lead_word(Slice *text)
{
    const char *space = memchr(text->at, ' ', text->len);
    if (!space || space - text->at < 2 || space[-1] != ':' || space[-2] == ')')
        return false;
    slice_skip(text, (size_t)(space - text->at));
    slice_take_spaces(text);
    return true;
}

bool message_recognise(const LogLine *line, Message *message)
{
    *message = (Message){.job = line->job, .step = line->step};
    Slice text = line->message;
    bool fatal = false;
    bool found = false;
    while (text.len > CHAIN_BYTES && !(found = match_here(text, line->writer, message))) {
        fatal |= slice_starts(text, "fatal: ");
        if (!take_lead_word(&text))
            break;
    }
    if (found && message->kind == NOTE_LAUNCH && message->step == STEP_NONE)
        message->step = STEP_BATCH;
    /* Only the steps that survive can write this, so it is taken for the whole job. */
    if (found && message->kind == NOTE_NODE_FAILED)
        message->step = STEP_NONE;
    if (!fatal || line->writer != BY_NODE || (found && line->by_stepd))
        return found;
    message->kind = line->by_stepd ? NOTE_STEPD_FATAL : NOTE_SLURMD_FATAL;
    return true;
}
