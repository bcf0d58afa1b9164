#include "logs/match/unmatched.h"

static int event_compare(const void *left, const void *right)
{
    const Event *a = left;
    const Event *b = right;
    RETURN_UNLESS_EQUAL(step_key(a->job, a->step), step_key(b->job, b->step));
    RETURN_UNLESS_EQUAL(a->time, b->time);
    return a->is_done - b->is_done;
}

static bool is_of_interest(const Logs *logs, const PlacedLog *placed, const Event *event)
{
    const Window *window = &logs->request.window;
    if (!logs_is_audited(logs, event->job))
        return !logs->request.job_ids && event->time + (int64_t)CLOCK_SLACK_S >= window->since &&
               event->time < window->until + CLOCK_SLACK_S && placed->node != NO_NODE;
    if (!placed->unplaced)
        return true;
    const IndexedStep *step = logs_find_step(logs, event->job, event->step, event->time);
    return step && !indexed_nodes(logs->index, step)->count;
}

void unmatched_filter(const Logs *logs, const PlacedLog *placed, GArray *events)
{
    guint kept = 0;
    for (guint i = 0; i < events->len; i++) {
        Event event = g_array_index(events, Event, i);
        if (is_of_interest(logs, placed, &event))
            g_array_index(events, Event, kept++) = event;
    }
    g_array_set_size(events, kept);
    g_array_sort(events, event_compare);
}

static Unmatched *unmatched_new(const Logs *logs, const PlacedLog *placed, const Event *event,
                                const char *name)
{
    const NodeLog *node = logs_node(logs, placed->node);
    Unmatched *unmatched = g_new(Unmatched, 1);
    *unmatched = (Unmatched){
        .job = event->job,
        .step = event->step,
        .cluster = placed->node == NO_NODE ? 0 : node_cluster(logs->index, placed->node),
        .trusted = node->step_count > 0,
        .on_nodes = g_array_sized_new(FALSE, FALSE, sizeof(StepOnNode), 1)};
    g_array_append_val(
        unmatched->on_nodes,
        ((StepOnNode){.node = name, .number = placed->node, .file = placed->log->file}));
    return unmatched;
}

void unmatched_add(Logs *logs, const PlacedLog *placed, const char *name, const GArray *events)
{
    Unmatched *unmatched = NULL;
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        if (!unmatched || unmatched->job != event->job || unmatched->step != event->step)
            g_ptr_array_add(logs->unmatched, unmatched = unmatched_new(logs, placed, event, name));
        StepOnNode *on_node = &g_array_index(unmatched->on_nodes, StepOnNode, 0);
        *(event->is_done ? &on_node->done : &on_node->launch) = event->time;
    }
}

static int unmatched_order(const void *left, const void *right)
{
    const Unmatched *a = *(const Unmatched *const *)left;
    const Unmatched *b = *(const Unmatched *const *)right;
    RETURN_UNLESS_EQUAL(step_key(a->job, a->step), step_key(b->job, b->step));
    return strverscmp(g_array_index(a->on_nodes, StepOnNode, 0).node,
                      g_array_index(b->on_nodes, StepOnNode, 0).node);
}

static void absorb(Unmatched *unmatched, const Unmatched *other)
{
    StepOnNode on_node = g_array_index(other->on_nodes, StepOnNode, 0);
    StepOnNode *last =
        &g_array_index(unmatched->on_nodes, StepOnNode, unmatched->on_nodes->len - 1);
    if (last->node == on_node.node && last->number == on_node.number) {
        last->launch = MAX(last->launch, on_node.launch);
        last->done = MAX(last->done, on_node.done);
    } else {
        g_array_append_val(unmatched->on_nodes, on_node);
    }
    unmatched->cluster = unmatched->trusted ? unmatched->cluster : other->cluster;
    unmatched->trusted |= other->trusted;
}

static void sum_up(Unmatched *unmatched)
{
    for (guint i = 0; i < unmatched->on_nodes->len; i++) {
        StepOnNode *on_node = &g_array_index(unmatched->on_nodes, StepOnNode, i);
        /* Such a line ended an earlier run. */
        on_node->done = on_node->done < on_node->launch ? 0 : on_node->done;
        if (on_node->launch && (!unmatched->launch || on_node->launch < unmatched->launch))
            unmatched->launch = on_node->launch;
        unmatched->done = MAX(unmatched->done, on_node->done);
    }
}

void unmatched_settle(Logs *logs)
{
    GPtrArray *all = logs->unmatched;
    g_ptr_array_sort(all, unmatched_order);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        Unmatched *unmatched = g_steal_pointer(&all->pdata[i]);
        Unmatched *last = kept ? all->pdata[kept - 1] : NULL;
        if (last && last->job == unmatched->job && last->step == unmatched->step) {
            absorb(last, unmatched);
            unmatched_free(unmatched);
        } else {
            all->pdata[kept++] = unmatched;
        }
    }
    g_ptr_array_set_size(all, (gint)kept);
    for (guint i = 0; i < kept; i++)
        sum_up(all->pdata[i]);
}

void unmatched_free(Unmatched *unmatched)
{
    if (!unmatched)
        return;
    g_array_unref(unmatched->on_nodes);
    g_free(unmatched);
}
