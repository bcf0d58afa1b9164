#include "sacct/id.h"

static bool job_part_is_cut(const ListedId *id)
{
    return id->cut && !id->dot;
}

static bool has_job_labels(const ListedRow *row)
{
    return row->text[SLOT_USER].len || row->text[SLOT_PARTITION].len || listed_has(row, SLOT_UID);
}

/* The special step whose label begins with stem, or STEP_NONE. */
static int32_t step_starting(Slice stem)
{
    static const int32_t special[] = {STEP_BATCH, STEP_EXTERN, STEP_INTERACTIVE};
    for (size_t i = 0; stem.len && i < G_N_ELEMENTS(special); i++) {
        Slice label = slice_of(STEP_LABEL(special[i]));
        if (stem.len <= label.len && memcmp(label.at, stem.at, stem.len) == 0)
            return special[i];
    }
    return STEP_NONE;
}

static int32_t step_named(const ListedRow *row)
{
    Slice name = row->text[SLOT_NAME];
    bool cut = cell_is_cut(name);
    name.len -= cut;
    int32_t id = step_starting(name);
    return cut || slice_is(name, STEP_LABEL(id)) ? id : STEP_NONE;
}

/* For a row whose id does not tell. expected is the answer where the other cells do not either. */
static bool looks_like_step(const JobBuilder *builder, bool expected)
{
    const ListedRow *row = &builder->rows->row;
    const Job *job = &builder->job;
    if (has_job_labels(row))
        return false;
    if (job->user || job->partition || listed_has_usage(row) || step_named(row) != STEP_NONE)
        return true;
    return expected && !listed_has(row, SLOT_LIMIT);
}

bool id_is_step(const ListedRow *row)
{
    if (row->id.dot || row->raw.dot)
        return true;
    return row->id.cut && row->raw.cut && !has_job_labels(row) &&
           (listed_has_usage(row) || step_named(row) != STEP_NONE);
}

/* A spreadsheet writes `123.0` as `123`. Only a job that ran again has a second line. */
static bool is_bare_step_zero(const JobBuilder *builder)
{
    State state = builder->job.state;
    bool may_run_again = state == STATE_REQUEUED || state == STATE_RESIZING ||
                         state == STATE_NODE_FAIL || state == STATE_PREEMPTED;
    return builder->rows->layout.spreadsheet && builder->has_line && builder->last_number < 0 &&
           !builder->rows->row.id.mark && looks_like_step(builder, !may_run_again);
}

bool id_continues_job(const JobBuilder *builder)
{
    const ListedRow *row = &builder->rows->row;
    Slice ref = builder->ref;
    Slice listed = row->id.job;
    bool same = slice_equal(listed, ref);
    if (job_part_is_cut(&row->id))
        same = listed.len <= ref.len && memcmp(listed.at, ref.at, listed.len) == 0;
    if (!same ||
        (!row->raw.mark && !job_part_is_cut(&row->raw) && row->raw.number != builder->job.id))
        return false;
    if (row->id.dot || row->raw.dot)
        return true;
    if (row->id.cut && row->raw.cut)
        return looks_like_step(builder, !builder->ref_cut);
    return is_bare_step_zero(builder);
}

/* The first number after the last one that begins with stem, and that would have been cut. */
static int32_t next_starting(Slice stem, int32_t last)
{
    uint64_t low = 0;
    if (!slice_to_number(stem, &low) || low == 0)
        return last + (last < INT32_MAX);
    for (uint64_t width = 100; low <= INT32_MAX / width; width *= 10) {
        if ((low + 1) * width > (uint64_t)last + 1)
            return (int32_t)MAX(low * width, (uint64_t)last + 1);
    }
    return (int32_t)MIN(low, INT32_MAX);
}

/* sacct lists batch, then extern, which both last as long as the job, then the others in order. */
static int32_t guess_step(JobBuilder *builder, Slice stem, const Times *times)
{
    const Job *job = &builder->job;
    bool named = bindings_have(&builder->rows->layout.bindings, SLOT_NAME);
    bool spans_job = times->start <= job->start && (!times->end || times->end >= job->end);
    builder->repairs.guessed_ids++;
    if (!stem.len && !named && spans_job && builder->last_number < 0 && job->step_count < 2)
        return job->step_count ? STEP_EXTERN : STEP_BATCH;
    return next_starting(stem, builder->last_number);
}

/* A spreadsheet writes `123.10` as `123.1`, which then comes where step 10 should. */
static int32_t restore_zeros(JobBuilder *builder, int32_t id)
{
    int64_t restored = id;
    while (restored > 0 && restored <= builder->last_number)
        restored *= 10;
    if (restored == id || restored > INT32_MAX || restored - 1 != builder->last_number)
        return id;
    builder->repairs.restored_ids++;
    return (int32_t)restored;
}

int32_t id_of_step(JobBuilder *builder, const Times *times)
{
    const ListedRow *row = &builder->rows->row;
    int32_t id = row->id.step_id != STEP_NONE ? row->id.step_id : row->raw.step_id;
    if (id != STEP_NONE)
        return builder->rows->layout.spreadsheet ? restore_zeros(builder, id) : id;
    if (!row->id.cut) {
        builder->repairs.restored_ids++;
        return 0;
    }
    Slice stem = row->id.step.len > row->raw.step.len ? row->id.step : row->raw.step;
    id = stem.len ? step_starting(stem) : step_named(row);
    return id != STEP_NONE ? id : guess_step(builder, stem, times);
}
