/* Scenes for the rules and the diagnosis: one step in its job, its cluster and its logs, and what
 * audit should make of it. Each macro's arguments replace healthy defaults. */
#pragma once
#include "diagnose/verdict.h"
#include "rows.h"
#include "rules/rules.h"
#include "rules/sensors.h"

/* A job of one step, which the rules learn from. */
typedef struct {
    unsigned times;
    bool past; /* from before the window */
    uint32_t cluster;
    Step step;
} Neighbour;

typedef struct {
    const char *why;
    Step earlier, step, later; /* the job's steps; the other two count if they have a start */
    Job job;
    Site site;
    Fields fields;
    Capacity capacity; /* of n1 */
    bool no_history;   /* otherwise n1 and n2 have had every figure, before the window */
    Neighbour others[6];
    StepOnNode logs[4]; /* by rank */
    Note notes[4];
    StepOnNode first_node;
    bool by_stepmgr, nodes_unlisted;
    int64_t job_over;
    bool rowless;
    Absence absence;

    Findings faults;
    Cause cause; /* an excuse, or with DIAGNOSED the cause of the faults */
    /* These are checked where they are set. */
    Certainty certainty;
    Severity severity;
    Metrics spoiled;
    const char *check, *suspects;
    const char *evidence, *advice; /* a part of it, which a $ ties to the end */
} Scene;

#define SCENE(text, ...)                                                                           \
    {                                                                                              \
        .why = (text), .step = STEP(), .job = JOB(), .site = SITE(), .fields = FIELD_ALL,          \
        __VA_ARGS__                                                                                \
    }
#define QUIET SCENE
#define FAULT(text, findings, ...) SCENE(text, .faults = (findings), __VA_ARGS__)
#define EXCUSED(text, excuse, ...)                                                                 \
    SCENE(text, .cause = (excuse), .certainty = EXPECTED, __VA_ARGS__)
#define GUESSED(text, excuse, ...)                                                                 \
    SCENE(text, .cause = (excuse), .certainty = INFERRED, __VA_ARGS__)
#define DIAGNOSED(text, reason, findings, ...) FAULT(text, findings, .cause = (reason), __VA_ARGS__)

#define LISTING_WITHOUT(lacking) .fields = (FIELD_ALL & ~FIELD_RAW_ROWS & ~(lacking))
#define NO_SAMPLE (BIT(ZERO_RSS) | BIT(ZERO_DISK))
#define NO_USAGE (NO_SAMPLE | BIT(ZERO_ENERGY))
#define PARTIAL BIT(PARTIAL_USAGE)
#define LATE BIT(ENDS_AFTER_JOB)
#define UNCLOSED BIT(NEVER_ENDED)

#define OTHERS(count, ...)                                                                         \
    {                                                                                              \
        .times = (count), .step = STEP(__VA_ARGS__)                                                \
    }
#define PAST(...)                                                                                  \
    {                                                                                              \
        .times = 1, .past = true, .step = STEP(HOURS(-99), __VA_ARGS__)                            \
    }
#define HEALTHY OTHERS(1, HOURS(-9))
#define DEAD_N2(later) OTHERS(1, N2, ENERGY(0), HOURS(later))
#define WELL_N2(later) OTHERS(1, N2, HOURS(later))

/* What one node's log shows of the step. */
#define LOGGED(outcome, ...)                                                                       \
    {                                                                                              \
        .file = "slurmd.log", .fate = (outcome), .covered = true, .lossless = true,                \
        .launch = START, __VA_ARGS__                                                               \
    }
#define DONE(when, ...) LOGGED(FATE_FINISHED, .done = (when), __VA_ARGS__)
#define SILENT LOGGED(FATE_SILENT)
#define STOPS LOGGED(FATE_UNFINISHED)
#define NO_LOG                                                                                     \
    {                                                                                              \
        .fate = FATE_UNKNOWN                                                                       \
    }
#define PEER(second) .logs = {DONE(END), second}

/* The logs keep each node's name once, so equal names are equal pointers. */
static const char n1[] = "n1";
#define STEP_NOTE(what, ...)                                                                       \
    {                                                                                              \
        .kind = (what), .job = 7, .node = n1, .text = "the line", .file = "slurmd.log",            \
        .last = END, __VA_ARGS__                                                                   \
    }
#define JOB_NOTE(what, ...) STEP_NOTE(what, .step = STEP_NONE, .node = NULL, __VA_ARGS__)
#define NODE_NOTE(what, ...) STEP_NOTE(what, .job = 0, __VA_ARGS__)

/* A scene after the first pass. */
typedef struct {
    GHashTable *capacities;
    StepIndex *index;
    GPtrArray *baselines;
    Assumptions *assumptions;
    LogSigns asked;
    Step steps[3];
    size_t own; /* the scene's step, among these and in the index */
} Surveyed;

/* Like the database, it leaves names and submit lines for the second look. */
static inline LogSigns survey_job(Surveyed *all, Job job, bool past)
{
    Step steps[G_N_ELEMENTS(all->steps)];
    for (size_t i = 0; i < job.step_count; i++) {
        steps[i] = job.steps[i];
        steps[i].name = steps[i].submit_line = NULL;
    }
    job.steps = steps;
    job.submit_line = NULL;
    Baseline *baseline = all->baselines->pdata[job.cluster];
    JobLook look = {
        .job = &job, .baseline = baseline, .assumptions = past ? NULL : all->assumptions};
    if (!past)
        step_index_add_job(all->index, &job, JOB_AUDITED);
    for (size_t i = 0; i < job.step_count; i++) {
        IndexedStep row = step_index_describe(all->index, &job, &steps[i]);
        rules_first_look(&look, &steps[i], &row);
        if (!past)
            step_index_add_step(all->index, row);
        baseline_observe(baseline, &steps[i], &row, past);
    }
    return look.asked;
}

static inline void survey_others(Surveyed *all, const Neighbour *others, size_t count)
{
    for (const Neighbour *other = others; other < others + count; other++) {
        Step step = other->step;
        Job job = JOB(.start = step.start - (START - JOB_START), .end = step.end,
                      .cluster = other->cluster, .steps = &step, .step_count = 1);
        for (unsigned n = 0; n < other->times; n++)
            survey_job(all, job, other->past);
    }
}

static inline Job job_of(const Scene *scene, Surveyed *all)
{
    Job job = scene->job;
    job.steps = all->steps;
    job.step_count = all->own + 1 + (scene->later.start != 0);
    return job;
}

static inline Surveyed survey_scene(const Scene *scene)
{
    static const Neighbour history[] = {PAST(), PAST(N2), PAST(EXTERN)};
    Surveyed all = {g_hash_table_new(g_str_hash, g_str_equal),
                    step_index_new(),
                    g_ptr_array_new_with_free_func((GDestroyNotify)baseline_free),
                    assumptions_new(),
                    .steps = {scene->earlier},
                    .own = scene->earlier.start != 0};
    all.steps[all.own] = scene->step;
    all.steps[all.own + 1] = scene->later;
    g_hash_table_insert(all.capacities, "n1", (void *)&scene->capacity);
    for (int cluster = 0; cluster < 2; cluster++) {
        step_index_add_cluster(all.index, all.capacities);
        g_ptr_array_add(all.baselines, baseline_new(&scene->site, scene->fields, all.index));
    }
    all.asked = survey_job(&all, job_of(scene, &all), false);
    survey_others(&all, scene->others, G_N_ELEMENTS(scene->others));
    survey_others(&all, history, scene->no_history ? 0 : G_N_ELEMENTS(history));
    for (guint i = 0; i < all.baselines->len; i++)
        baseline_settle(all.baselines->pdata[i]);
    sensors_settle(all.baselines, all.index);
    return all;
}

static inline void surveyed_clear(Surveyed *all)
{
    g_array_unref(all->assumptions);
    g_ptr_array_unref(all->baselines);
    step_index_free(all->index);
    g_hash_table_unref(all->capacities);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Surveyed, surveyed_clear)

static inline LogFacts log_facts_of(const Scene *scene, const StepInCluster *at)
{
    LogFacts facts = {.all_nodes = at->nodes->count && !scene->nodes_unlisted && !scene->rowless,
                      .on_nodes = ARRAY_OF(StepOnNode),
                      .notes = g_ptr_array_new(),
                      .by_stepmgr = scene->by_stepmgr,
                      .first_node = scene->first_node,
                      .job_over = scene->job_over};
    for (uint32_t rank = 0; rank < at->nodes->count; rank++) {
        /* The last entry stands for all the nodes of a wider step. */
        StepOnNode on_node = scene->logs[MIN(rank, G_N_ELEMENTS(scene->logs) - 1)];
        on_node.node = node_name(at->baseline->index, at->nodes->nodes[rank]);
        facts.checked |= on_node.fate != FATE_UNKNOWN;
        g_array_append_val(facts.on_nodes, on_node);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scene->notes) && scene->notes[i].text; i++)
        g_ptr_array_add(facts.notes, (void *)&scene->notes[i]);
    log_facts_sum_up(&facts, &scene->job, &scene->step);
    return facts;
}

static inline bool gets_second_look(const Surveyed *all, const StepInCluster *at,
                                    const LogFacts *logs)
{
    LogSigns signs =
        (logs->job_over ? SIGN_JOB_OVER : 0) |
        (logs->count[FATE_SILENT] + logs->count[FATE_UNFINISHED] ? SIGN_UNFINISHED : 0);
    for (guint i = 0; i < logs->notes->len; i++) {
        const Note *note = logs->notes->pdata[i];
        signs |= SIGN_OF_NOTE(note->job ? ABOUT_JOB : ABOUT_NODES, note->kind);
    }
    return at->step->faulty || !assumptions_hold(all->assumptions, at) ||
           all->asked == ALWAYS_LOOK_AGAIN || (all->asked & signs);
}

static inline void assert_is(const char *why, const char *text, const char *wanted)
{
    ck_assert_msg(!wanted || strcmp(text ? text : "", wanted) == 0, "%s: '%s', not '%s'", why, text,
                  wanted);
}

static inline void assert_says(const char *why, const char *text, const char *part)
{
    g_autofree char *whole = g_strconcat(text ? text : "", "$", NULL);
    ck_assert_msg(!part || strstr(whole, part), "%s: no '%s' in '%s'", why, part, whole);
}

static inline void assert_findings(const char *why, Findings found, Findings wanted)
{
    g_autofree char *found_text = findings_text(found);
    g_autofree char *wanted_text = findings_text(wanted);
    assert_is(why, found_text, wanted_text);
}

static inline void assert_outcome(const Scene *scene, const Assessment *found,
                                  const Verdict *verdict)
{
    const char *why = scene->why;
    assert_findings(why, found->faults, scene->faults);
    ck_assert_msg((verdict->severity >= SEVERITY_WARNING) == (found->faults != 0), "%s", why);
    ck_assert_msg(verdict->cause == scene->cause || (scene->faults && !scene->cause),
                  "%s: '%s', not '%s'", why, cause_info[verdict->cause].name,
                  cause_info[scene->cause].name);
    ck_assert_msg(!scene->certainty || found->certainty == scene->certainty,
                  "%s: certainty %d, not %d", why, found->certainty, scene->certainty);
    ck_assert_msg(verdict->guess || scene->certainty != INFERRED, "%s: guessed", why);
    ck_assert_msg(!scene->spoiled || verdict->spoiled == scene->spoiled, "%s: spoiled", why);
    assert_is(why, severity_name(verdict->severity),
              scene->severity ? severity_name(scene->severity) : NULL);
    assert_is(why, log_check_name(verdict->log_check), scene->check);
    assert_is(why, verdict->suspect_nodes, scene->suspects);
    assert_says(why, verdict->evidence, scene->evidence);
    assert_says(why, verdict->advice, scene->advice);
}

static inline void assert_scene(const Scene *scene)
{
    g_auto(Surveyed) all = survey_scene(scene);
    Job job = job_of(scene, &all);
    const Step *step = &job.steps[all.own];
    StepInCluster at = step_in_cluster(all.baselines->pdata[0], indexed_step(all.index, all.own));
    g_auto(LogFacts) logs = log_facts_of(scene, &at);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 10);
    JobLook look = {.job = &job, .baseline = at.baseline, .reasons = texts};
    IndexedStep row = step_index_describe(all.index, &job, step);
    const Absence *absence = scene->rowless ? &scene->absence : NULL;
    Assessment found = rules_second_look(&look, step, &row, &logs, absence);

    g_autoptr(GPtrArray) sensors = NULL;
    for (uint32_t rank = 0; rank < at.nodes->count; rank++) {
        if (sensor_was_out(&at, rank))
            g_ptr_array_add(sensors = sensors ? sensors : g_ptr_array_new(),
                            (char *)step_on_node(&logs, rank)->node);
    }
    Verdict verdict =
        verdict_reach(&(JudgedStep){&job, step, &scene->site, &found, &logs, sensors}, texts);
    assert_outcome(scene, &found, &verdict);
    ck_assert_msg(!found.faults || absence || gets_second_look(&all, &at, &logs),
                  "%s: the first look would have passed it", scene->why);
}

/* A test that plays each scene of a table. */
#define SCENE_TEST(name, scenes)                                                                   \
    START_TEST(name)                                                                               \
    {                                                                                              \
        assert_scene(&(scenes)[_i]);                                                               \
    }                                                                                              \
    END_TEST
