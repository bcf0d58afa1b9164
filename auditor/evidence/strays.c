#include "evidence/strays.h"

#include "util/compare.h"

static int event_compare(const void *left, const void *right)
{
    const Event *a = left;
    const Event *b = right;
    RETURN_UNLESS_EQUAL(step_key(a->job, a->step), step_key(b->job, b->step));
    RETURN_UNLESS_EQUAL(a->time, b->time);
    return a->is_done - b->is_done;
}

static bool is_of_interest(Evidence *evidence, const Stream *stream, const Event *event)
{
    const Window *window = &evidence->request.window;
    if (!store_is_audited(evidence, event->job))
        return !evidence->request.job_ids &&
               event->time + (int64_t)CLOCK_SLACK_S >= window->since &&
               event->time < window->until + CLOCK_SLACK_S && stream->node != NO_NODE;
    if (!stream->unplaced)
        return true;
    const StepFacts *step = store_find_step(evidence, event->job, event->step, event->time);
    return step && !ledger_nodes(evidence->ledger, step)->count;
}

void strays_sift(Evidence *evidence, const Stream *stream, GArray *events)
{
    guint kept = 0;
    for (guint i = 0; i < events->len; i++) {
        Event event = g_array_index(events, Event, i);
        if (is_of_interest(evidence, stream, &event))
            g_array_index(events, Event, kept++) = event;
    }
    g_array_set_size(events, kept);
    g_array_sort(events, event_compare);
}

static Stray *stray_new(const Evidence *evidence, const Stream *stream, const Event *event,
                        const char *name)
{
    const NodeLog *node = &evidence->nodes[MIN(stream->node, evidence->node_count)];
    Stray *stray = g_new(Stray, 1);
    *stray = (Stray){.job = event->job,
                     .step = event->step,
                     .cluster = node->cluster,
                     .trusted = node->visit_count > 0,
                     .traces = g_array_sized_new(FALSE, FALSE, sizeof(Trace), 1)};
    g_array_append_val(stray->traces, ((Trace){.node = name, .file = stream->file}));
    return stray;
}

void strays_add(Evidence *evidence, const Stream *stream, const char *name, const GArray *events)
{
    Stray *stray = NULL;
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        if (!stray || stray->job != event->job || stray->step != event->step)
            g_ptr_array_add(evidence->strays, stray = stray_new(evidence, stream, event, name));
        Trace *trace = &g_array_index(stray->traces, Trace, 0);
        *(event->is_done ? &trace->done : &trace->launch) = event->time;
    }
}

static int stray_order(const void *left, const void *right)
{
    const Stray *a = *(const Stray *const *)left;
    const Stray *b = *(const Stray *const *)right;
    RETURN_UNLESS_EQUAL(step_key(a->job, a->step), step_key(b->job, b->step));
    return strverscmp(g_array_index(a->traces, Trace, 0).node,
                      g_array_index(b->traces, Trace, 0).node);
}

static void absorb(Stray *stray, const Stray *other)
{
    Trace trace = g_array_index(other->traces, Trace, 0);
    Trace *last = &g_array_index(stray->traces, Trace, stray->traces->len - 1);
    if (last->node == trace.node) {
        last->launch = MAX(last->launch, trace.launch);
        last->done = MAX(last->done, trace.done);
    } else {
        g_array_append_val(stray->traces, trace);
    }
    stray->cluster = stray->trusted ? stray->cluster : other->cluster;
    stray->trusted |= other->trusted;
}

static void sum_up(Stray *stray)
{
    for (guint i = 0; i < stray->traces->len; i++) {
        Trace *trace = &g_array_index(stray->traces, Trace, i);
        /* Such a line ended an earlier run. */
        trace->done = trace->done < trace->launch ? 0 : trace->done;
        if (trace->launch && (!stray->launch || trace->launch < stray->launch))
            stray->launch = trace->launch;
        stray->done = MAX(stray->done, trace->done);
    }
}

void strays_settle(Evidence *evidence)
{
    GPtrArray *strays = evidence->strays;
    g_ptr_array_sort(strays, stray_order);
    guint kept = 0;
    for (guint i = 0; i < strays->len; i++) {
        Stray *stray = g_steal_pointer(&strays->pdata[i]);
        Stray *last = kept ? strays->pdata[kept - 1] : NULL;
        if (last && last->job == stray->job && last->step == stray->step) {
            absorb(last, stray);
            stray_free(stray);
        } else {
            strays->pdata[kept++] = stray;
        }
    }
    g_ptr_array_set_size(strays, (gint)kept);
    for (guint i = 0; i < kept; i++)
        sum_up(strays->pdata[i]);
}

void stray_free(Stray *stray)
{
    if (!stray)
        return;
    g_array_unref(stray->traces);
    g_free(stray);
}
