#include "books/cost.h"

#include <math.h>

/* What one faulty step cost, or the dearest of several that overlap. */
typedef struct {
    int64_t start, end;
    double cpu_s, node_s, joules;
    double spoiled_cpu_s[METRIC_COUNT];
} Loss;

static guint cost_hash(const void *cost)
{
    return g_str_hash(((const Cost *)cost)->account);
}

static gboolean cost_equal(const void *left, const void *right)
{
    const Cost *a = left;
    const Cost *b = right;
    return a->cluster == b->cluster && strcmp(a->account, b->account) == 0;
}

CostBook cost_book_new(Audit *audit)
{
    return (CostBook){audit, g_hash_table_new(cost_hash, cost_equal)};
}

static Cost *cost_of(CostBook *book, const char *cluster, const Job *job)
{
    Cost key = {.cluster = cluster, .account = job->account ? job->account : ""};
    Cost *cost = g_hash_table_lookup(book->by_account, &key);
    if (!cost) {
        cost = g_new(Cost, 1);
        *cost = (Cost){.cluster = cluster, .account = audit_keep(book->audit, key.account)};
        g_ptr_array_add(book->audit->costs, cost);
        g_hash_table_add(book->by_account, cost);
    }
    return cost;
}

static double job_seconds(const Job *job)
{
    return (double)step_elapsed(&(Step){.start = job->start,
                                        .suspended_s = job->suspended_s,
                                        .end = !job->start ? 0
                                               : job->end  ? job->end
                                                           : job->as_of});
}

void cost_add_job(CostBook *book, const char *cluster, const Job *job)
{
    Metrics measured = job_measured(job);
    Cost *cost = cost_of(book, cluster, job);
    double seconds = job_seconds(job);
    cost->cpu_s += seconds * job->cpus;
    cost->node_s += seconds * job->node_count;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cost->trusted_cpu_s[metric] += (measured >> metric & 1) * seconds * job->cpus;
}

static Loss loss_of(const Row *row)
{
    const Job *job = row->job;
    Loss loss = {.joules = row->missing_joules == ABSENT ? 0 : (double)row->missing_joules};
    row_period(row, &loss.start, &loss.end);
    loss.end = row->step.end || job->end ? loss.end : MAX(job->as_of, loss.start);
    double seconds = (double)(loss.end - loss.start);
    uint32_t nodes = row->step.node_count ? row->step.node_count : job->node_count;
    loss.node_s = seconds * nodes;
    loss.cpu_s = row->step.cpus ? seconds * row->step.cpus
                                : loss.node_s * job->cpus / MAX(job->node_count, 1);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        loss.spoiled_cpu_s[metric] = (row->verdict.spoiled >> metric & 1) * loss.cpu_s;
    return loss;
}

static int loss_compare(const void *a, const void *b)
{
    RETURN_UNLESS_EQUAL(((const Loss *)a)->start, ((const Loss *)b)->start);
    return COMPARE(((const Loss *)b)->end, ((const Loss *)a)->end);
}

static double sum(double a, double b)
{
    return a + b;
}

static void combine(Loss *into, const Loss *other, double (*how)(double, double))
{
    into->end = MAX(into->end, other->end);
    into->cpu_s = how(into->cpu_s, other->cpu_s);
    into->node_s = how(into->node_s, other->node_s);
    into->joules = how(into->joules, other->joules);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        into->spoiled_cpu_s[metric] =
            how(into->spoiled_cpu_s[metric], other->spoiled_cpu_s[metric]);
}

/* Steps that overlap share their CPUs and their nodes' energy, so only the dearest counts. */
static Loss total_loss(GArray *losses)
{
    g_array_sort(losses, loss_compare);
    Loss total = {0};
    Loss overlapping = {0};
    for (guint i = 0; i < losses->len; i++) {
        const Loss *loss = &g_array_index(losses, Loss, i);
        if (loss->start >= overlapping.end) {
            combine(&total, &overlapping, sum);
            overlapping = (Loss){0};
        }
        combine(&overlapping, loss, fmax);
    }
    combine(&total, &overlapping, sum);
    return total;
}

static void add_job_faults(CostBook *book, const Row *rows, size_t count)
{
    g_autoptr(GArray) losses = ARRAY_OF(Loss);
    for (size_t i = 0; i < count; i++) {
        Loss loss = loss_of(&rows[i]);
        if (rows[i].verdict.spoiled)
            g_array_append_val(losses, loss);
    }
    if (!losses->len)
        return;
    const Job *job = rows->job;
    Metrics measured = job_measured(job);
    /* A runaway job goes on being billed. */
    if (!job->end)
        cost_add_job(book, rows->cluster, job);
    Loss total = total_loss(losses);
    Cost *cost = cost_of(book, rows->cluster, job);
    double job_cpu_s = job_seconds(job) * job->cpus;
    cost->wrong_cpu_s += fmin(total.cpu_s, job_cpu_s);
    cost->wrong_node_s += fmin(total.node_s, job_seconds(job) * job->node_count);
    cost->missing_joules += total.joules;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cost->trusted_cpu_s[metric] -=
            (measured >> metric & 1) * fmin(total.spoiled_cpu_s[metric], job_cpu_s);
}

void cost_add_faults(CostBook *book)
{
    for (size_t first = 0, count = 0; first < book->audit->rows->len; first += count) {
        count = audit_rows_of_job(book->audit, first);
        add_job_faults(book, audit_row(book->audit, first), count);
    }
}

Amount cost_missing_joules(const Row *row, double watts, int64_t seconds)
{
    if (!(row->verdict.spoiled & BIT(METRIC_ENERGY)) || watts == 0)
        return ABSENT;
    bool is_usable = row->step.usage[METRIC_ENERGY] != ABSENT &&
                     !(row->verdict.findings & BIT(IMPOSSIBLE_VALUE));
    return (Amount)fmax(
        watts * (double)seconds - (is_usable ? (double)row->step.usage[METRIC_ENERGY] : 0), 0);
}

void cost_book_clear(CostBook *book)
{
    g_clear_pointer(&book->by_account, g_hash_table_unref);
}
