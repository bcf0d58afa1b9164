#include "logs/match/store.h"

#include "util/compare.h"
#include "util/sort.h"

enum {
    ID_BITS = 1 << 23,
    NEIGHBOURS = 500,
    OLDEST_OPEN_S = 30 * DAY, /* how far back logs are read for a job that is still open */
};

bool store_is_audited(const Logs *logs, uint32_t job_id)
{
    return logs->audited_ids[job_id % ID_BITS / 8] >> job_id % 8 & 1;
}

static void mark_audited(Logs *logs, uint32_t job_id)
{
    logs->audited_ids[job_id % ID_BITS / 8] |= (uint8_t)(1U << job_id % 8);
}

static void add_logged_steps(Logs *logs, const IndexedJob *job, uint32_t index, int64_t from)
{
    const IndexedStep *step = indexed_step(logs->step_index, index);
    const NodeSet *set = indexed_nodes(logs->step_index, step);
    for (uint32_t i = 0; i < set->count; i++) {
        NodeLog *node = &logs->nodes[set->nodes[i]];
        g_assert(node->steps);
        /* No line announces an extern step. */
        node->steps[node->step_count++] =
            (LoggedStep){index, step->id == STEP_EXTERN ? TIME_UNDATED : 0, 0};
        if (job->role != JOB_AUDITED)
            continue;
        node->from = node->audited ? MIN(node->from, from) : from;
        node->last_launch = MAX(node->last_launch, step->start);
        node->cluster = job->cluster;
        node->audited = true;
    }
    if (job->role == JOB_AUDITED)
        logs->to = MAX(logs->to, (int64_t)step->end);
}

static void index_job(Logs *logs, uint32_t index)
{
    const IndexedJob *job = indexed_job(logs->step_index, index);
    const Window *window = &logs->request.window;
    int64_t as_of = MIN(window->until, logs->audit->now);
    uint32_t end = step_index_steps_end(logs->step_index, index);
    int64_t from = job->start ? job->start : job->end;
    if (job->first_step < end && indexed_step(logs->step_index, job->first_step)->start)
        from = MIN(from, indexed_step(logs->step_index, job->first_step)->start);
    if (!job->end && window->since)
        from = MAX(from, window->since - OLDEST_OPEN_S);
    if (job->role == JOB_AUDITED && from) {
        mark_audited(logs, job->id);
        logs->from = MIN(logs->from, from);
        logs->to = MAX(logs->to, job->undated ? NO_LIMIT : job->end ? job->end : as_of);
    }
    for (uint32_t step = job->first_step; job->id && step < end; step++)
        add_logged_steps(logs, job, step, from);
}

static void allocate_logged_steps(Logs *logs)
{
    const StepIndex *step_index = logs->step_index;
    g_autofree uint32_t *uses = g_new0(uint32_t, step_index->sets->len);
    for (guint i = 0; i < step_index->steps->len; i++)
        uses[indexed_step(step_index, i)->nodes]++;
    for (guint i = 0; i < step_index->sets->len; i++) {
        const NodeSet *set = step_index->sets->pdata[i];
        for (uint32_t rank = 0; rank < set->count; rank++)
            logs->nodes[set->nodes[rank]].step_count += uses[i];
    }
    for (NodeLog *node = logs->nodes; node < logs->nodes + logs->node_count; node++) {
        *node = (NodeLog){.steps = g_new(LoggedStep, node->step_count),
                          .gaps = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .unclaimed = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    }
}

void store_index(Logs *logs)
{
    const LogRequest *request = &logs->request;
    logs->node_count = logs->step_index->node_names->len;
    logs->nodes = g_new0(NodeLog, logs->node_count + 1);
    logs->audited_ids = g_malloc0(ID_BITS / 8);
    logs->from = request->window.since ? request->window.since : NO_LIMIT;
    logs->to = request->window.since ? MIN(request->window.until, logs->audit->now) : 0;
    allocate_logged_steps(logs);
    for (uint32_t job = 0; job < logs->step_index->jobs->len; job++)
        index_job(logs, job);
    for (guint i = 0; request->job_ids && i < request->job_ids->len; i++)
        mark_audited(logs, g_array_index(request->job_ids, uint32_t, i));
    /* Jobs that were asked for and have no row may have run at any time. */
    if (logs->from > logs->to) {
        logs->from = 0;
        logs->to = NO_LIMIT;
    }
}

int64_t store_step_end(const StepIndex *step_index, const IndexedStep *step)
{
    const IndexedJob *job = indexed_job(step_index, step->job);
    return step->end ? step->end : job->end > step->start ? job->end : NO_LIMIT;
}

static const GArray *jobs_by_id(Logs *logs)
{
    pthread_mutex_lock(&logs->lock);
    if (!logs->jobs_by_id) {
        logs->jobs_by_id = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        for (uint32_t i = 0; i < logs->step_index->jobs->len; i++) {
            uint64_t run = (uint64_t)indexed_job(logs->step_index, i)->id << 32 | i;
            g_array_append_val(logs->jobs_by_id, run);
        }
        sort_distinct(logs->jobs_by_id);
    }
    pthread_mutex_unlock(&logs->lock);
    return logs->jobs_by_id;
}

/* Steps are stored in order of id, so even a job with very many needs no long search. */
static const IndexedStep *find_in_job(const StepIndex *step_index, uint32_t job, int32_t id)
{
    const IndexedStep *first = indexed_step(step_index, indexed_job(step_index, job)->first_step);
    const IndexedStep *end = indexed_step(step_index, step_index_steps_end(step_index, job));
    for (const IndexedStep *step = id > 0 && id < end - first ? first + id : first; step < end;
         step++) {
        if (step->id == id)
            return step;
    }
    while (first < end && first->id != id)
        first++;
    return first < end ? first : NULL;
}

const IndexedStep *store_find_step(Logs *logs, uint32_t job_id, int32_t step, int64_t time)
{
    const GArray *index = jobs_by_id(logs);
    const IndexedStep *nearest = NULL;
    uint64_t key = (uint64_t)job_id << 32;
    for (guint i = array_lower_bound(index, &key, compare_uint64);
         i < index->len && g_array_index(index, uint64_t, i) >> 32 == job_id; i++) {
        const IndexedStep *found =
            find_in_job(logs->step_index, (uint32_t)g_array_index(index, uint64_t, i), step);
        if (found && (!nearest || ABS(found->start - time) < ABS(nearest->start - time)))
            nearest = found;
    }
    return nearest;
}

const LoggedStep *store_find_logged(const Logs *logs, uint32_t node, uint32_t step)
{
    const NodeLog *log = &logs->nodes[MIN(node, logs->node_count)];
    return log->step_count
               ? bsearch(&step, log->steps, log->step_count, sizeof(LoggedStep), compare_uint32)
               : NULL;
}

static int unmatched_compare(const void *key, const void *element)
{
    const Unmatched *unmatched = *(const Unmatched *const *)element;
    RETURN_UNLESS_EQUAL(*(const uint64_t *)key, step_key(unmatched->job, unmatched->step));
    return 0;
}

const Unmatched *store_find_unmatched(const Logs *logs, uint32_t job, int32_t step)
{
    uint64_t key = step_key(job, step);
    const GPtrArray *unmatched_steps = logs->unmatched_steps;
    const Unmatched *const *found =
        unmatched_steps->len ? bsearch(&key, (void *)unmatched_steps->pdata, unmatched_steps->len,
                                       sizeof(void *), unmatched_compare)
                             : NULL;
    return found ? *found : NULL;
}

static bool runs_beside(const StepIndex *step_index, const IndexedStep *step,
                        const LoggedStep *logged)
{
    const IndexedStep *other = indexed_step(step_index, logged->step);
    return other->job != step->job && other->start < store_step_end(step_index, step) &&
           step->start < store_step_end(step_index, other);
}

bool logs_is_shared(const Logs *logs, uint32_t index)
{
    const IndexedStep *step = indexed_step(logs->step_index, index);
    const NodeSet *set = indexed_nodes(logs->step_index, step);
    for (uint32_t rank = 0; !indexed_job(logs->step_index, step->job)->undated && rank < set->count;
         rank++) {
        const NodeLog *node = &logs->nodes[set->nodes[rank]];
        const LoggedStep *own = store_find_logged(logs, set->nodes[rank], index);
        /* The step index is roughly in order of submission, so such a job is a neighbour. */
        for (ptrdiff_t away = 1; own && away <= NEIGHBOURS; away++) {
            if ((away <= own - node->steps && runs_beside(logs->step_index, step, own - away)) ||
                (away < node->steps + node->step_count - own &&
                 runs_beside(logs->step_index, step, own + away)))
                return true;
        }
    }
    return false;
}
