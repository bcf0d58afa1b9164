#include "report/explain/timeline.h"

#include "model/log_facts.h"
#include "slurm/hostlist.h"
#include "util/text.h"
#include "util/wallclock.h"

enum {
    MARGIN_S = 5 * MINUTE, /* around the job, for clocks that are off and for clean-up */
    TOGETHER_S = 2,        /* the same line on several nodes within this is shown once */
    LOOK_BACK = 50,
};

typedef struct {
    int64_t time;
    int32_t step;
    const char *text;
    GPtrArray *nodes; /* NULL for what the rows say */
    size_t routine_before;
} Moment;

static void moment_clear(void *moment)
{
    g_clear_pointer(&((Moment *)moment)->nodes, g_ptr_array_unref);
}

static void add_row_moment(GArray *moments, int64_t time, int32_t step, const char *text)
{
    if (time)
        g_array_append_val(moments, ((Moment){.time = time, .step = step, .text = text}));
}

/* Launches differ only in the address and port of the request. */
static bool reads_alike(const char *a, const char *b)
{
    const char *from = strstr(a, " request from");
    return from ? strncmp(a, b, (size_t)(from - a) + 1) == 0 : a == b;
}

static void add_line(GArray *moments, const TimelineLine *line, size_t *routine)
{
    for (guint i = moments->len; i-- > 0 && i + LOOK_BACK >= moments->len;) {
        Moment *moment = &g_array_index(moments, Moment, i);
        if (moment->time + TOGETHER_S >= line->time && moment->step == line->step &&
            reads_alike(moment->text, line->text)) {
            g_ptr_array_add(moment->nodes, (char *)line->node);
            return;
        }
    }
    Moment moment = {line->time, line->step, line->text, g_ptr_array_new(), *routine};
    g_ptr_array_add(moment.nodes, (char *)line->node);
    g_array_append_val(moments, moment);
    *routine = 0;
}

static bool is_shown(const Row *rows, size_t count, int32_t step)
{
    return count > 1 || step == STEP_NONE || step == rows->step.id;
}

/* Returns the count of routine lines after the last one that is shown. */
static size_t add_lines(GArray *moments, const GArray *timeline, const Row *rows, size_t count)
{
    const Job *job = rows->job;
    int64_t from = job->undated ? 0 : job->start;
    int64_t to = job->undated || !job->end ? NO_LIMIT : job->end;
    for (size_t i = 0; i < count; i++)
        to = MAX(to, rows[i].step.end);
    g_autoptr(GPtrArray) nodes = job->nodes ? hostlist_expand(job->nodes, NULL) : NULL;
    int64_t last_own = job->end;
    for (guint i = 0; i < timeline->len; i++) {
        const TimelineLine *line = &g_array_index(timeline, TimelineLine, i);
        last_own = line->job == job->id ? MAX(last_own, line->time) : last_own;
    }
    size_t routine = 0;
    for (guint i = 0; i < timeline->len; i++) {
        const TimelineLine *line = &g_array_index(timeline, TimelineLine, i);
        bool in_time = line->time == TIME_UNDATED ||
                       (line->time + MARGIN_S >= from && line->time <= to + MARGIN_S);
        bool is_ours =
            line->job ? line->job == job->id
                      : nodes && line->time >= from && line->time <= MIN(to, last_own) &&
                            g_ptr_array_find_with_equal_func(nodes, line->node, g_str_equal, NULL);
        if (!in_time || !is_ours || !is_shown(rows, count, line->step))
            continue;
        /* An error that decides nothing may still help a person. */
        if (line->routine && !g_str_has_prefix(line->text, "error: "))
            routine++;
        else
            add_line(moments, line, &routine);
    }
    return routine;
}

static int moment_compare(const void *a, const void *b)
{
    return COMPARE(((const Moment *)a)->time, ((const Moment *)b)->time);
}

static void append_fold(GString *out, size_t routine)
{
    if (routine)
        g_string_append_printf(out, "  %21s(%s)\n", "", COUNT_TEXT(routine, "routine line"));
}

void timeline_append(GString *out, const GArray *timeline, const Row *rows, size_t count,
                     Aliases *aliases)
{
    g_autoptr(GArray) moments = ARRAY_OF(Moment);
    g_array_set_clear_func(moments, moment_clear);
    size_t routine = add_lines(moments, timeline, rows, count);
    if (!rows->job->undated) {
        Moment start = {.time = rows->job->start, .step = STEP_NONE, .text = "the job starts"};
        g_array_prepend_vals(moments, &start, start.time != 0);
        for (size_t i = 0; i < count; i++)
            add_row_moment(moments,
                           rows[i].verdict.findings & BIT(MISSING_STEP) ? 0 : rows[i].step.end,
                           rows[i].step.id, "the step's row is closed");
        add_row_moment(moments, rows->job->end, STEP_NONE, "the job ends");
    }
    g_array_sort(moments, moment_compare);
    for (guint i = 0; i < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        g_autofree char *nodes =
            moment->nodes ? hostlist_compress(moment->nodes) : g_strdup("(accounting)");
        bool has_step = moment->step != STEP_NONE;
        append_fold(out, moment->routine_before);
        g_string_append_printf(out, "  %-19s  %-14s %s%s%s%s\n",
                               moment->time == TIME_UNDATED ? "(no date)" : TIME_TEXT(moment->time),
                               alias_text(aliases, nodes), has_step ? "[" : "",
                               STEP_LABEL(moment->step), has_step ? "] " : "",
                               moment->nodes ? alias_text(aliases, moment->text) : moment->text);
    }
    append_fold(out, routine);
}
