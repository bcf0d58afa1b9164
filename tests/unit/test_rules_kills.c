/* unrecorded_oom and hit_thread_limit. */
#include "scene.h"

#define OOM(text, ...)                                                                             \
    DIAGNOSED(text, OOM_KILL, BIT(UNRECORDED_OOM), .severity = SEVERITY_WARNING, __VA_ARGS__)
#define KERNEL_KILL(when) NODE_NOTE(NOTE_OOM, .last = (when))
#define JOB_FAILED .job = JOB(.state = STATE_FAILED)

static const Scene kills[] = {
    OOM("slurmd names the step", .notes = {STEP_NOTE(NOTE_OOM)}, .check = "confirmed"),
    QUIET("its state says so", .step = STEP(.state = STATE_OUT_OF_MEMORY),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    QUIET("its state is not listed", .step = STEP(.state = STATE_UNKNOWN),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    QUIET("it is still running", .step = STEP(OPEN), .job = JOB(RUNNING),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    QUIET("an extern step repeats its job's kill", .step = STEP(EXTERN),
          .notes = {STEP_NOTE(NOTE_OOM)}),
    OOM("the job had a kill, and this step was killed", .step = STEP(KILLED),
        .notes = {JOB_NOTE(NOTE_OOM)}),
    OOM("a shell gave status 137 for it", .step = STEP(.exit_code = 137 << 8),
        .notes = {JOB_NOTE(NOTE_OOM)}),
    QUIET("the job had a kill, and this step ended well", .notes = {JOB_NOTE(NOTE_OOM)}),
    OOM("`Killed` in a failed job hit its script", .step = STEP(BATCH, FAILED), .later = STEP(),
        JOB_FAILED, .notes = {JOB_NOTE(NOTE_KILLED)}),
    QUIET("`Killed` in a job that succeeded", .step = STEP(BATCH),
          .notes = {JOB_NOTE(NOTE_KILLED)}),
    QUIET("it hit a step, and not the script", .step = STEP(BATCH, FAILED), .later = STEP(KILLED),
          JOB_FAILED, .notes = {JOB_NOTE(NOTE_KILLED)}),
    QUIET("it hit a step that records it", .step = STEP(BATCH),
          .later = STEP(.state = STATE_OUT_OF_MEMORY, .exit_code = EXIT_OUT_OF_MEMORY),
          .notes = {JOB_NOTE(NOTE_OOM)}),
    QUIET("the time limit killed the job", .step = STEP(KILLED), .job = JOB(.state = STATE_TIMEOUT),
          .notes = {JOB_NOTE(NOTE_KILLED)}),
    QUIET("scancel killed the step", .step = STEP(KILLED), JOB_FAILED,
          .notes = {JOB_NOTE(NOTE_KILLED), STEP_NOTE(NOTE_CANCELLED)}),
    QUIET("srun itself sent the signal", .step = STEP(KILLED), JOB_FAILED,
          .notes = {JOB_NOTE(NOTE_KILLED), JOB_NOTE(NOTE_CANCELLED)}),
    OOM("the kernel killed something just before", .step = STEP(KILLED),
        .notes = {KERNEL_KILL(END - 60), KERNEL_KILL(START)}),
    OOM("the kernel's last kill counts", .step = STEP(KILLED),
        .notes = {KERNEL_KILL(START), KERNEL_KILL(END)}),
    QUIET("the kernel killed something long before", .step = STEP(KILLED),
          .notes = {KERNEL_KILL(END - 61)}),
    QUIET("the kernel killed someone else's process", .step = STEP(FAILED),
          .notes = {KERNEL_KILL(END)}),
};
SCENE_TEST(a_kill_is_pinned_on_the_step_that_it_hit, kills)

#define THREADS(text, ...)                                                                         \
    DIAGNOSED(text, THREAD_LIMIT, BIT(HIT_THREAD_LIMIT), .step = STEP(FAILED),                     \
              .advice = "OMP_NUM_THREADS", __VA_ARGS__)

static const Scene threads[] = {
    THREADS("the kernel names the step", .notes = {STEP_NOTE(NOTE_THREAD_LIMIT)}),
    THREADS("the job's output has the refusal", .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
    THREADS("slurmstepd itself could make no thread", .notes = {STEP_NOTE(NOTE_SLURM_THREAD_LIMIT)},
            .advice = "Slurm itself could start no thread"),
    QUIET("it carried on with fewer", .notes = {STEP_NOTE(NOTE_THREAD_LIMIT)}),
    QUIET("the refusal in the output hurt no step", .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
    QUIET("it is still running", .step = STEP(OPEN), .job = JOB(RUNNING),
          .notes = {STEP_NOTE(NOTE_THREAD_LIMIT)}),
    QUIET("an extern step runs no program", .step = STEP(EXTERN, FAILED),
          .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
    QUIET("the script failed because its step did", .step = STEP(BATCH, FAILED),
          .later = STEP(FAILED), .notes = {JOB_NOTE(NOTE_THREAD_LIMIT)}),
};
SCENE_TEST(a_thread_limit_counts_only_where_the_step_failed, threads)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_kill_is_pinned_on_the_step_that_it_hit, kills);
    ADD_TABLE(tests, a_thread_limit_counts_only_where_the_step_failed, threads);
}
