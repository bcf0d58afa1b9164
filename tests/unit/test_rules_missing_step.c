#include "scene.h"

#define MISSING BIT(MISSING_STEP)
#define OLDEST(start, end) .oldest[0] = {start, end}, .oldest[1] = {start, end}
#define RAN(...)                                                                                   \
    .rowless = true, .absence = {.logged = {START, END},                                           \
                                 .job_began = JOB_START,                                           \
                                 .read_from = START - DAY,                                         \
                                 .first_lost = START,                                              \
                                 OLDEST(START - DAY, END - DAY),                                   \
                                 __VA_ARGS__}
#define NO_JOB_ROW .job = JOB(.start = 0, .end = 0, .state = STATE_UNKNOWN)

static const Scene scenes[] = {
    FAULT("older steps have their rows", MISSING, RAN(), .certainty = PROVEN,
          .spoiled = EVERY_METRIC),
    QUIET("the site stores no steps", RAN(), .site = SITE(.steps_unstored = true)),
    QUIET("it is past the steps that are stored", RAN(), .step = STEP(.id = 5),
          .site = SITE(.max_step_records = 5)),
    FAULT("it is the last that is stored", MISSING, RAN(), .step = STEP(.id = 4),
          .site = SITE(.max_step_records = 5)),
    QUIET("a listing may have been filtered", RAN(), LISTING_WITHOUT(0)),

    QUIET("a purge by start left only later steps", RAN(OLDEST(START + HOUR, END + HOUR))),
    QUIET("a purge by end left a longer, older step", RAN(OLDEST(START - DAY, END + HOUR))),
    FAULT("that step is left, and a shorter one too", MISSING,
          RAN(.oldest[0] = {START - DAY, END + HOUR})),
    FAULT("no purge stops between it and the oldest left", MISSING, .job = JOB(.start = START),
          RAN(OLDEST(START + 99, END + 99))),
    QUIET("older rows are gone too, as if deleted by hand", .job = JOB(.start = START),
          RAN(OLDEST(START + 99, END + 99), .first_lost = START - DAY)),
    QUIET("an extern step began with its purged job", .step = STEP(EXTERN),
          RAN(.job_began = START - 2 * DAY, .logged.end = 0), .job = JOB(.start = START - 2 * DAY)),
    FAULT("its end was never logged", MISSING, RAN(.logged.end = 0)),
    FAULT("its log has no dates", MISSING, RAN(.logged = {TIME_UNDATED, TIME_UNDATED})),
    FAULT("only its end is known, and its job has no row", MISSING, NO_JOB_ROW,
          RAN(.job_began = 0, .logged.start = 0, .read_from = START - HOUR),
          .certainty = SUSPECTED),
    QUIET("the same, with logs read from before the oldest row", NO_JOB_ROW,
          RAN(.job_began = 0, .logged.start = 0, .read_from = START - 2 * DAY)),
};
SCENE_TEST(a_step_without_a_row_is_missing_unless_slurm_keeps_none, scenes)

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, a_step_without_a_row_is_missing_unless_slurm_keeps_none, scenes);
}
