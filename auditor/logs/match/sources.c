#include "logs/match/sources.h"

#include "logs/match/hosts.h"
#include "util/wallclock.h"

#define SEE_FORMATS "docs/logs.md lists the formats that audit reads"

/* What the groups of a source gave between them. */
typedef struct {
    bool was_read, failed, has_lines, has_text;
    int64_t last;
    bool has_slurmd_log;  /* going by the names */
    bool has_other_file;  /* the same */
    bool has_missed_log;  /* of a node that ran audited steps and is left without one */
    bool has_strange_log; /* a slurmd log of which no line was recognised */
} SourceYield;

static bool ends_before_window(const Logs *logs, int64_t last)
{
    return last != TIME_UNDATED && (!last || last + CLOCK_SLACK_S < logs->request.window.since);
}

/* A node that spent the whole window inside one step had nothing to log. */
static bool lacks_log(const Logs *logs, uint32_t number)
{
    const NodeLog *node = logs_node(logs, number);
    const Window *window = &logs->request.window;
    if (!node->audited || !ends_before_window(logs, node->last))
        return false;
    bool had_news = !node->last;
    for (uint32_t i = 0; !had_news && i < node->step_count; i++) {
        const IndexedStep *step = indexed_step(logs->index, node->steps[i].step);
        had_news = MAX(step->start, step->end) >= window->since && step->start < window->until;
    }
    return had_news;
}

static bool is_named_for_slurmd(const LogGroup *group)
{
    g_autofree char *name = g_path_get_basename(group->stem);
    return strstr(name, "slurmd") && writer_of_path(slice_of(name)) == BY_NODE;
}

static bool is_strange(const LogGroup *group)
{
    return group->gave.has_text && !group->gave.has_lines && !group->gave.failed;
}

static SourceYield add_up(const Logs *logs, const GPtrArray *groups)
{
    SourceYield sum = {0};
    for (guint i = 0; i < groups->len; i++) {
        const LogGroup *group = groups->pdata[i];
        if (!group->gave.was_read)
            continue;
        bool is_missed = lacks_log(logs, group->gave.node);
        bool is_slurmd_log = is_named_for_slurmd(group) || (group->node && is_missed);
        sum.was_read = true;
        sum.failed |= group->gave.failed;
        sum.has_lines |= group->gave.has_lines;
        sum.has_text |= group->gave.has_text;
        sum.last = MAX(sum.last, group->gave.last);
        sum.has_slurmd_log |= is_slurmd_log;
        sum.has_other_file |= !is_slurmd_log;
        sum.has_missed_log |= is_missed;
        sum.has_strange_log |= is_slurmd_log && is_strange(group);
    }
    return sum;
}

/* The log of the controller or the kernel, or a job's output, has no line of slurmd by nature. */
static bool gave_nothing(const Logs *logs, const LogSource *source, const SourceYield *sum)
{
    if (source->is_settled || sum->failed || (source->groups->len && !sum->was_read))
        return false;
    return ends_before_window(logs, sum->last) &&
           (!sum->has_lines || sum->has_slurmd_log || sum->last);
}

/* Nobody asked for the default logs, and a login node's have nothing to say. A shell makes a source
 * of each node's log, the idle ones too. */
static bool is_needed(const Logs *logs, const LogSource *source, const SourceYield *sum,
                      bool others_reach, bool some_node_lacks)
{
    bool only_complained =
        source->kind == LOGS_OF_COMMAND && !sum->has_lines && (sum->has_text || source->complaint);
    if (sum->has_missed_log || only_complained)
        return true;
    if (source->kind == LOGS_BY_DEFAULT)
        return sum->has_strange_log ||
               (sum->was_read && lacks_log(logs, host_find(logs, slice_of(g_get_host_name()))));
    if (!others_reach && !sum->last)
        return true;
    return some_node_lacks && (!others_reach || sum->has_other_file || !sum->has_slurmd_log);
}

static char *describe(const LogSource *source, const SourceYield *sum)
{
    if (sum->last)
        return g_strdup_printf("the logs of %s end at %s, before the window; check that they are "
                               "still being collected",
                               source->name, TIME_TEXT(sum->last));
    if (source->kind == LOGS_OF_COMMAND)
        return g_strdup_printf("%s printed no log line; try it by hand%s%s", source->name,
                               source->complaint ? ": " : "",
                               source->complaint ? source->complaint : "");
    if (sum->has_text)
        return g_strdup_printf("no line of slurmd was recognised in %s; " SEE_FORMATS,
                               source->name);
    return g_strdup_printf("%s holds no line of slurmd; give --logs the place where the logs "
                           "arrive, with the rotated files",
                           source->name);
}

/* Among logs that could be read, one that could not is not a stray file if it is a node's own. */
static void name_strange_logs(Logs *logs, const LogSource *source)
{
    for (guint i = 0; i < source->groups->len; i++) {
        const LogGroup *group = source->groups->pdata[i];
        if (is_strange(group) && (group->node || is_named_for_slurmd(group)) &&
            lacks_log(logs, group->gave.node))
            g_ptr_array_add(logs->failures,
                            g_strdup_printf("no line of slurmd was recognised in %s; " SEE_FORMATS,
                                            group->stem));
    }
}

void sources_check(Logs *logs)
{
    bool some_reach = !ends_before_window(logs, add_up(logs, logs->groups).last);
    bool some_node_lacks = false;
    for (uint32_t node = 0; node < logs->node_count; node++)
        some_node_lacks = some_node_lacks || lacks_log(logs, node);
    for (guint i = 0; i < logs->files->sources->len; i++) {
        const LogSource *source = logs->files->sources->pdata[i];
        SourceYield sum = add_up(logs, source->groups);
        if (gave_nothing(logs, source, &sum) &&
            is_needed(logs, source, &sum, some_reach, some_node_lacks))
            g_ptr_array_add(logs->failures, describe(source, &sum));
        else
            name_strange_logs(logs, source);
    }
}
