#include "evidence/store.h"

#include "util/compare.h"
#include "util/sort.h"

enum {
    ID_BITS = 1 << 23,
    NEIGHBOURS = 500,
    OLDEST_OPEN_S = 30 * DAY, /* how far back logs are read for a job that is still open */
};

bool store_is_audited(const Evidence *evidence, uint32_t job_id)
{
    return evidence->audited_ids[job_id % ID_BITS / 8] >> job_id % 8 & 1;
}

static void mark_audited(Evidence *evidence, uint32_t job_id)
{
    evidence->audited_ids[job_id % ID_BITS / 8] |= (uint8_t)(1U << job_id % 8);
}

static void add_visits(Evidence *evidence, const JobFacts *job, uint32_t index, int64_t from)
{
    const StepFacts *step = ledger_step(evidence->ledger, index);
    const NodeSet *set = ledger_nodes(evidence->ledger, step);
    for (uint32_t i = 0; i < set->count; i++) {
        NodeLog *node = &evidence->nodes[set->nodes[i]];
        g_assert(node->visits);
        /* No line announces an extern step. */
        node->visits[node->visit_count++] =
            (Visit){index, step->id == STEP_EXTERN ? TIME_UNDATED : 0, 0};
        if (job->role != JOB_AUDITED)
            continue;
        node->from = node->audited ? MIN(node->from, from) : from;
        node->last_launch = MAX(node->last_launch, step->start);
        node->cluster = job->cluster;
        node->audited = true;
    }
    if (job->role == JOB_AUDITED)
        evidence->to = MAX(evidence->to, (int64_t)step->end);
}

static void index_job(Evidence *evidence, uint32_t index)
{
    const JobFacts *job = ledger_job(evidence->ledger, index);
    const Window *window = &evidence->request.window;
    int64_t as_of = MIN(window->until, evidence->audit->now);
    uint32_t end = ledger_steps_end(evidence->ledger, index);
    int64_t from = job->start ? job->start : job->end;
    if (job->first_step < end && ledger_step(evidence->ledger, job->first_step)->start)
        from = MIN(from, ledger_step(evidence->ledger, job->first_step)->start);
    if (!job->end && window->since)
        from = MAX(from, window->since - OLDEST_OPEN_S);
    if (job->role == JOB_AUDITED && from) {
        mark_audited(evidence, job->id);
        evidence->from = MIN(evidence->from, from);
        evidence->to = MAX(evidence->to, job->undated ? NO_LIMIT : job->end ? job->end : as_of);
    }
    for (uint32_t step = job->first_step; job->id && step < end; step++)
        add_visits(evidence, job, step, from);
}

static void allocate_visits(Evidence *evidence)
{
    const Ledger *ledger = evidence->ledger;
    g_autofree uint32_t *uses = g_new0(uint32_t, ledger->sets->len);
    for (guint i = 0; i < ledger->steps->len; i++)
        uses[ledger_step(ledger, i)->nodes]++;
    for (guint i = 0; i < ledger->sets->len; i++) {
        const NodeSet *set = ledger->sets->pdata[i];
        for (uint32_t rank = 0; rank < set->count; rank++)
            evidence->nodes[set->nodes[rank]].visit_count += uses[i];
    }
    for (NodeLog *node = evidence->nodes; node < evidence->nodes + evidence->node_count; node++) {
        *node = (NodeLog){.visits = g_new(Visit, node->visit_count),
                          .gaps = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .unclaimed = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    }
}

void store_index(Evidence *evidence)
{
    const LogRequest *request = &evidence->request;
    evidence->node_count = evidence->ledger->node_names->len;
    evidence->nodes = g_new0(NodeLog, evidence->node_count + 1);
    evidence->audited_ids = g_malloc0(ID_BITS / 8);
    evidence->from = request->window.since ? request->window.since : NO_LIMIT;
    evidence->to = request->window.since ? MIN(request->window.until, evidence->audit->now) : 0;
    allocate_visits(evidence);
    for (uint32_t job = 0; job < evidence->ledger->jobs->len; job++)
        index_job(evidence, job);
    for (guint i = 0; request->job_ids && i < request->job_ids->len; i++)
        mark_audited(evidence, g_array_index(request->job_ids, uint32_t, i));
    /* Jobs that were asked for and have no row may have run at any time. */
    if (evidence->from > evidence->to) {
        evidence->from = 0;
        evidence->to = NO_LIMIT;
    }
}

int64_t store_step_end(const Ledger *ledger, const StepFacts *step)
{
    const JobFacts *job = ledger_job(ledger, step->job);
    return step->end ? step->end : job->end > step->start ? job->end : NO_LIMIT;
}

static const GArray *jobs_by_id(Evidence *evidence)
{
    pthread_mutex_lock(&evidence->lock);
    if (!evidence->jobs_by_id) {
        evidence->jobs_by_id = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        for (uint32_t i = 0; i < evidence->ledger->jobs->len; i++) {
            uint64_t entry = (uint64_t)ledger_job(evidence->ledger, i)->id << 32 | i;
            g_array_append_val(evidence->jobs_by_id, entry);
        }
        sort_distinct(evidence->jobs_by_id);
    }
    pthread_mutex_unlock(&evidence->lock);
    return evidence->jobs_by_id;
}

/* Steps are stored in order of id, so even a job with very many needs no long search. */
static const StepFacts *find_in_job(const Ledger *ledger, uint32_t job, int32_t id)
{
    const StepFacts *first = ledger_step(ledger, ledger_job(ledger, job)->first_step);
    const StepFacts *end = ledger_step(ledger, ledger_steps_end(ledger, job));
    for (const StepFacts *step = id > 0 && id < end - first ? first + id : first; step < end;
         step++) {
        if (step->id == id)
            return step;
    }
    while (first < end && first->id != id)
        first++;
    return first < end ? first : NULL;
}

const StepFacts *store_find_step(Evidence *evidence, uint32_t job_id, int32_t step, int64_t time)
{
    const GArray *index = jobs_by_id(evidence);
    const StepFacts *nearest = NULL;
    uint64_t key = (uint64_t)job_id << 32;
    for (guint i = array_lower_bound(index, &key, compare_uint64);
         i < index->len && g_array_index(index, uint64_t, i) >> 32 == job_id; i++) {
        const StepFacts *found =
            find_in_job(evidence->ledger, (uint32_t)g_array_index(index, uint64_t, i), step);
        if (found && (!nearest || ABS(found->start - time) < ABS(nearest->start - time)))
            nearest = found;
    }
    return nearest;
}

const Visit *store_find_visit(const Evidence *evidence, uint32_t node, uint32_t step)
{
    const NodeLog *log = &evidence->nodes[MIN(node, evidence->node_count)];
    return log->visit_count
               ? bsearch(&step, log->visits, log->visit_count, sizeof(Visit), compare_uint32)
               : NULL;
}

static int stray_compare(const void *key, const void *element)
{
    const Stray *stray = *(const Stray *const *)element;
    RETURN_UNLESS_EQUAL(*(const uint64_t *)key, step_key(stray->job, stray->step));
    return 0;
}

const Stray *store_find_stray(const Evidence *evidence, uint32_t job, int32_t step)
{
    uint64_t key = step_key(job, step);
    const GPtrArray *strays = evidence->strays;
    const Stray *const *found = strays->len ? bsearch(&key, (void *)strays->pdata, strays->len,
                                                      sizeof(void *), stray_compare)
                                            : NULL;
    return found ? *found : NULL;
}

static bool runs_beside(const Ledger *ledger, const StepFacts *step, const Visit *visit)
{
    const StepFacts *other = ledger_step(ledger, visit->step);
    return other->job != step->job && other->start < store_step_end(ledger, step) &&
           step->start < store_step_end(ledger, other);
}

bool evidence_is_shared(const Evidence *evidence, uint32_t index)
{
    const StepFacts *step = ledger_step(evidence->ledger, index);
    const NodeSet *set = ledger_nodes(evidence->ledger, step);
    for (uint32_t rank = 0; !ledger_job(evidence->ledger, step->job)->undated && rank < set->count;
         rank++) {
        const NodeLog *node = &evidence->nodes[set->nodes[rank]];
        const Visit *own = store_find_visit(evidence, set->nodes[rank], index);
        /* The ledger is roughly in order of submission, so such a job is a neighbour. */
        for (ptrdiff_t away = 1; own && away <= NEIGHBOURS; away++) {
            if ((away <= own - node->visits && runs_beside(evidence->ledger, step, own - away)) ||
                (away < node->visits + node->visit_count - own &&
                 runs_beside(evidence->ledger, step, own + away)))
                return true;
        }
    }
    return false;
}
