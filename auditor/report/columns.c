#include "report/columns.h"

#include "util/text.h"
#include "util/wallclock.h"

static const char *number(Amount value, Cell *cell)
{
    if (value == ABSENT)
        return NULL;
    char *at = &cell->text[CELL_SIZE - 1];
    *at = '\0';
    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    return at;
}

static const char *number_if(bool known, Amount value, Cell *cell)
{
    return number(known ? value : ABSENT, cell);
}

static const char *moment(const Row *row, int64_t epoch, Cell *cell)
{
    return epoch && !row->job->undated ? time_format(epoch, cell->text) : NULL;
}

static const char *finding_names(Findings findings, Cell *cell)
{
    g_autofree char *names = findings_text(findings);
    g_strlcpy(cell->text, names, CELL_SIZE);
    return cell->text;
}

static bool has_step(const Row *row)
{
    return row->step.id != STEP_NONE;
}

static bool has_elapsed(const Row *row)
{
    return row->step.start && row->step.end;
}

/* A row without a step stands for its job, unless the logs tell where it ran. */
static bool has_own_nodes(const Row *row)
{
    return has_step(row) || row->step.nodes;
}

static uint32_t node_count(const Row *row)
{
    return has_own_nodes(row) ? row->step.node_count : row->job->node_count;
}

/* Rounded up, since 0 is kept for "recorded as zero". */
static Amount whole_seconds(Amount us)
{
    return us == ABSENT ? ABSENT : us / G_USEC_PER_SEC + (us % G_USEC_PER_SEC != 0);
}

/* Name, type, value and meaning. Users' scripts count on the order: add at the end. */
#define COLUMNS(X)                                                                                 \
    X(cluster, TEXT, row->cluster, "The cluster's name")                                           \
    X(job_id, NUMBER, number(row->job->id, cell), "The raw job id")                                \
    X(step, TEXT, has_step(row) ? step_label(row->step.id, cell->text) : NULL,                     \
      "A number, batch, extern or interactive; blank for a job with no step to report")            \
    X(severity, TEXT, severity_name(row->verdict.severity),                                        \
      "error (usage is lost or wrong), warning (suspicious) or info (expected)")                   \
    X(findings, TEXT, finding_names(row->verdict.findings, cell),                                  \
      "All that apply, separated by spaces")                                                       \
    X(cause, TEXT, cause_info[row->verdict.cause].name,                                            \
      "The most specific cause that the evidence supports")                                        \
    X(log_check, TEXT, log_check_name(row->verdict.log_check),                                     \
      "confirmed, clean, incomplete or not_checked")                                               \
    X(suspect_nodes, TEXT, row->verdict.suspect_nodes, "Hostlist of the nodes to look at")         \
    X(job_ref, TEXT, row->job->ref ? row->job->ref : number(row->job->id, cell),                   \
      "The job as sacct spells it, such as 100_7 or 200+1")                                        \
    X(user, TEXT, row->job->user, "The job's user")                                                \
    X(account, TEXT, row->job->account, "The job's account")                                       \
    X(partition, TEXT, row->job->partition, "The job's partition")                                 \
    X(job_name, TEXT, row->job->name, "The job's name")                                            \
    X(step_name, TEXT, row->step.name, "The step's name")                                          \
    X(job_state, TEXT, state_name(row->job->state), "The job's state as stored")                   \
    X(step_state, TEXT, state_name(row->step.state), "The step's state as stored")                 \
    X(node_count, NUMBER, number_if(node_count(row), node_count(row), cell),                       \
      "How many nodes the step ran on")                                                            \
    X(nodes, TEXT, has_own_nodes(row) ? row->step.nodes : row->job->nodes,                         \
      "Hostlist of the step's nodes")                                                              \
    X(step_start, TIME, moment(row, row->step.start, cell), "When the step began")                 \
    X(step_end, TIME, moment(row, row->step.end, cell), "When it ended; blank while it is open")   \
    X(job_end, TIME, moment(row, row->job->end, cell), "When its job ended")                       \
    X(elapsed_s, NUMBER, number_if(has_elapsed(row), (Amount)step_elapsed(&row->step), cell),      \
      "Seconds that the step ran, less time suspended")                                            \
    X(late_s, NUMBER,                                                                              \
      number_if(row->step.end && row->job->end, (Amount)MAX(row->step.end - row->job->end, 0),     \
                cell),                                                                             \
      "Seconds by which the step outlasted its job")                                               \
    X(max_rss_bytes, NUMBER, number(row->step.usage[METRIC_MEMORY], cell),                         \
      "Peak memory of the largest task")                                                           \
    X(energy_joules, NUMBER, number(row->step.usage[METRIC_ENERGY], cell), "Energy as recorded")   \
    X(disk_read_bytes, NUMBER, number(row->step.usage[METRIC_DISK], cell), "Bytes read")           \
    X(disk_write_bytes, NUMBER, number(row->step.usage[METRIC_DISK_WRITE], cell), "Bytes written") \
    X(cpu_s, NUMBER, number(whole_seconds(row->step.usage[METRIC_CPU]), cell),                     \
      "CPU seconds used, rounded up")                                                              \
    X(alloc_cpu_s, NUMBER,                                                                         \
      number_if(has_elapsed(row) && row->step.cpus,                                                \
                (Amount)step_elapsed(&row->step) * row->step.cpus, cell),                          \
      "Allocated CPUs times elapsed seconds; steps of a job overlap, so do not add these up")      \
    X(evidence, TEXT, row->verdict.evidence, "The deciding log line, or what is absent and where") \
    X(evidence_file, TEXT, row->verdict.evidence_file, "The log that holds the evidence")          \
    X(advice, TEXT, row->verdict.advice, "What to do next")                                        \
    X(incident, NUMBER, number_if(row->incident, row->incident, cell),                             \
      "The number of the step's incident in this run's summary")                                   \
    X(estimated_missing_joules, NUMBER, number(row->missing_joules, cell),                         \
      "An estimate, from the nodes' usual draw, of the energy that went unrecorded")               \
    X(shared_nodes, TEXT, row->shared_nodes ? "yes" : NULL,                                        \
      "yes where another job ran on the step's nodes, so that the estimate covers it too")

#define DEFINE_VALUE(name, type, value, meaning)                                                   \
    static const char *value_of_##name(const Row *row, Cell *cell G_GNUC_UNUSED)                   \
    {                                                                                              \
        return (value);                                                                            \
    }
COLUMNS(DEFINE_VALUE)

#define DESCRIBE(name, type, value, meaning) {#name, COLUMN_##type, value_of_##name, (meaning)},
const Column columns[] = {COLUMNS(DESCRIBE)};
const size_t column_count = G_N_ELEMENTS(columns);

const Column *report_column(const char *name)
{
    for (size_t i = 0; i < column_count; i++) {
        if (g_str_equal(columns[i].name, name))
            return &columns[i];
    }
    return NULL;
}

Slice column_text(const Column *column, const Row *row, Cell *cell)
{
    const char *text = column->value(row, cell);
    if (!text)
        return slice_of("");
    const char *end = text;
    while (*end >= ' ' && *end <= '~')
        end++;
    if (!*end)
        return (Slice){text, (size_t)(end - text)};
    cell_clear(cell);
    cell->repaired = text_printable(text);
    return slice_of(cell->repaired);
}

void cell_clear(Cell *cell)
{
    g_clear_pointer(&cell->repaired, g_free);
}
