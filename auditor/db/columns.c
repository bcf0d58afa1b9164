#include "db/columns.h"

#include "slurm/tres.h"
#include "util/wallclock.h"

#include <inttypes.h>
#include <math.h>
#include <pwd.h>

#define NO_VAL 4294967294U
#define FIELD(type) (*(type *)target->field)

static void read_key(const Cell *cell, const Target *target)
{
    FIELD(uint64_t) = cell->number;
}

static void read_count(const Cell *cell, const Target *target)
{
    FIELD(uint32_t) = (uint32_t)cell->number;
}

static void read_time(const Cell *cell, const Target *target)
{
    FIELD(int64_t) = (int64_t)MIN(cell->number, UINT32_MAX);
}

static void read_flag(const Cell *cell, const Target *target)
{
    FIELD(bool) = cell->number != 0;
}

static void read_text(const Cell *cell, const Target *target)
{
    if (cell->text.len)
        FIELD(char *) =
            g_string_chunk_insert_len(target->strings, cell->text.at, (gssize)cell->text.len);
}

static void read_state(const Cell *cell, const Target *target)
{
    FIELD(State) = state_of_row((uint32_t)cell->number);
}

static void read_limit(const Cell *cell, const Target *target)
{
    FIELD(int64_t) = cell->number < NO_VAL ? (int64_t)cell->number * MINUTE : 0;
}

static void read_cpus(const Cell *cell, const Target *target)
{
    Amount cpus = tres_find(cell->text, TRES_CPU);
    FIELD(uint32_t) = cpus == ABSENT ? 0 : (uint32_t)cpus;
}

/* A user without an association is not named in the database. */
static void read_user(const Cell *cell, const Target *target)
{
    Job *job = target->row;
    read_text(cell, target);
    if (job->user)
        return;
    char buffer[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(job->uid, &entry, buffer, sizeof buffer, &found);
    if (!found)
        g_snprintf(buffer, sizeof buffer, "%" PRIu32, job->uid);
    job->user = g_string_chunk_insert(target->strings, found ? found->pw_name : buffer);
}

static void read_parent(const Cell *cell, const Target *target)
{
    if (cell->number && cell->number < NO_VAL)
        FIELD(uint32_t) = (uint32_t)cell->number;
}

#define JOB(member) offsetof(Job, member)
#define COMPONENT(id, offset)                                                                      \
    "IF(" id " BETWEEN 1 AND 4294967293, CONCAT(" id ", '+', " offset "), '')"

const DbColumn job_columns[] = {
    {"job_db_inx", LEVEL_SURVEY, read_key, JOB(key), NULL},
    {"id_job", LEVEL_SURVEY, read_count, JOB(id), NULL},
    {"state", LEVEL_SURVEY, read_state, JOB(state), NULL},
    {"time_start", LEVEL_SURVEY, read_time, JOB(start), NULL},
    {"time_end", LEVEL_SURVEY, read_time, JOB(end), NULL},
    {"time_suspended", LEVEL_SURVEY, read_time, JOB(suspended_s), NULL},
    {"timelimit", LEVEL_SURVEY, read_limit, JOB(limit_s), NULL},
    {"nodes_alloc", LEVEL_SURVEY, read_count, JOB(node_count), NULL},
    {"account", LEVEL_SURVEY, read_text, JOB(account), NULL},
    {"?cpus_alloc", LEVEL_SURVEY, read_count, JOB(cpus), NULL}, /* to 14.11 */
    {"?tres_alloc", LEVEL_SURVEY, read_cpus, JOB(cpus), NULL},
    {"id_user", LEVEL_LABELS, read_count, JOB(uid), NULL},
    {"id_assoc", LEVEL_LABELS, read_user, JOB(user),
     "(SELECT a.`user` FROM {{assoc}} a WHERE a.id_assoc = j.id_assoc)"},
    {"partition", LEVEL_LABELS, read_text, JOB(partition), "`partition`"},
    {"nodelist", LEVEL_LABELS, read_text, JOB(nodes), NULL},
    {"?id_array_job", LEVEL_LABELS, read_parent, JOB(parent), NULL},
    {"?id_array_job", LEVEL_LABELS, read_text, JOB(ref),
     "IF(id_array_job > 0 AND id_array_task < 4294967294,"
     " CONCAT(id_array_job, '_', id_array_task), '')"},
    {"?pack_job_id", LEVEL_LABELS, read_parent, JOB(parent), NULL}, /* 17.11 to 19.05 */
    {"?pack_job_id", LEVEL_LABELS, read_text, JOB(ref),
     COMPONENT("pack_job_id", "pack_job_offset")},
    {"?het_job_id", LEVEL_LABELS, read_parent, JOB(parent), NULL},
    {"?het_job_id", LEVEL_LABELS, read_text, JOB(ref), COMPONENT("het_job_id", "het_job_offset")},
    {"time_submit", LEVEL_FULL, read_time, JOB(submit), NULL},
    {"job_name", LEVEL_FULL, read_text, JOB(name), NULL},
    {"?submit_line", LEVEL_FULL, read_text, JOB(submit_line), NULL},
    {"state", LEVEL_FULL, read_flag, JOB(resized),
     "EXISTS(SELECT 1 FROM {{jobs}} r WHERE r.id_job = j.id_job AND r.state = 8192"
     " AND r.time_end <= j.time_submit)"},
    /* The end of such a job is backdated to the start of its suspension. */
    {"time_suspended", LEVEL_FULL, read_flag, JOB(ended_suspended),
     "time_suspended > 0 AND EXISTS(SELECT 1 FROM {{suspend}} s WHERE s.job_db_inx = j.job_db_inx"
     " AND s.time_start + 1 >= j.time_end AND s.time_start <= j.time_end + 1)"},
    {0},
};

static void read_nothing(const Cell *cell G_GNUC_UNUSED, const Target *target G_GNUC_UNUSED)
{
}

static void read_step_id(const Cell *cell, const Target *target)
{
    FIELD(int32_t) = step_id_of_row((int32_t)cell->number);
}

static void read_cpu_seconds(const Cell *cell, const Target *target)
{
    FIELD(Amount) += cell->number == NO_VAL ? 0 : cell->number * G_USEC_PER_SEC;
}

static void read_cpu_microseconds(const Cell *cell, const Target *target)
{
    FIELD(Amount) += cell->number == NO_VAL ? 0 : cell->number;
}

/* A column that is an integer in some releases and a double in others. */
static Amount old_metric(const Cell *cell, double unit)
{
    double value = cell->number ? (double)cell->number : cell->real;
    if (value == NO_VAL || value == NO_VAL + 1.0 || !(value >= 0 && value * unit < 0x1p64))
        return ABSENT;
    return (Amount)ceil(value * unit);
}

static void read_energy(const Cell *cell, const Target *target)
{
    /* A counter that ran backwards gives a value just below 2^64, which a double would round. */
    FIELD(Amount) = cell->number > UINT32_MAX ? amount_of_row(cell->number) : old_metric(cell, 1);
}

static void read_kibibytes(const Cell *cell, const Target *target)
{
    FIELD(Amount) = old_metric(cell, 1 << 10);
}

static void read_mebibytes(const Cell *cell, const Target *target)
{
    FIELD(Amount) = old_metric(cell, 1 << 20);
}

/* With no report at all, the zeros in the columns before this one are only their defaults. */
static void read_least_cpu(const Cell *cell, const Target *target)
{
    Step *step = target->row;
    if (cell->number == NO_VAL && !has_value(step->max_rss))
        step->max_rss = step->ave_rss = step->disk_read = step->disk_write = ABSENT;
}

static void read_usage_maxima(const Cell *cell, const Target *target)
{
    Step *step = target->row;
    step->sampled_cpu_ms = tres_find(cell->text, TRES_CPU);
    step->max_rss = tres_find(cell->text, TRES_MEMORY);
    step->disk_read = tres_find(cell->text, TRES_DISK);
}

static void read_usage_memory(const Cell *cell, const Target *target)
{
    FIELD(Amount) = tres_find(cell->text, TRES_MEMORY);
}

static void read_usage_disk(const Cell *cell, const Target *target)
{
    FIELD(Amount) = tres_find(cell->text, TRES_DISK);
}

#define STEP(member) offsetof(Step, member)

const DbColumn step_columns[] = {
    {"job_db_inx", LEVEL_SURVEY, read_nothing, 0, NULL},
    {"id_step", LEVEL_SURVEY, read_step_id, STEP(id), NULL},
    {"state", LEVEL_SURVEY, read_state, STEP(state), NULL},
    {"exit_code", LEVEL_SURVEY, read_count, STEP(exit_code), NULL},
    {"time_start", LEVEL_SURVEY, read_time, STEP(start), NULL},
    {"time_end", LEVEL_SURVEY, read_time, STEP(end), NULL},
    {"time_suspended", LEVEL_FULL, read_time, STEP(suspended_s), NULL},
    {"task_cnt", LEVEL_SURVEY, read_count, STEP(tasks), NULL},
    {"nodelist", LEVEL_SURVEY, read_text, STEP(nodes), NULL},
    {"user_sec", LEVEL_SURVEY, read_cpu_seconds, STEP(cpu_us), NULL},
    {"sys_sec", LEVEL_SURVEY, read_cpu_seconds, STEP(cpu_us), NULL},
    {"user_usec", LEVEL_SURVEY, read_cpu_microseconds, STEP(cpu_us), NULL},
    {"sys_usec", LEVEL_FULL, read_cpu_microseconds, STEP(cpu_us), NULL},
    {"consumed_energy", LEVEL_SURVEY, read_energy, STEP(energy), NULL},
    /* To 17.11. */
    {"?max_rss", LEVEL_SURVEY, read_kibibytes, STEP(max_rss), NULL},
    {"?ave_rss", LEVEL_SURVEY, read_kibibytes, STEP(ave_rss), NULL},
    {"?max_disk_read", LEVEL_SURVEY, read_mebibytes, STEP(disk_read), NULL},
    {"?max_disk_write", LEVEL_FULL, read_mebibytes, STEP(disk_write), NULL},
    {"?min_cpu", LEVEL_SURVEY, read_least_cpu, 0, NULL},
    /* From 18.08. */
    {"?tres_usage_in_max", LEVEL_SURVEY, read_usage_maxima, 0, NULL},
    {"?tres_usage_in_ave", LEVEL_SURVEY, read_usage_memory, STEP(ave_rss), NULL},
    {"?tres_usage_in_min", LEVEL_SURVEY, read_usage_memory, STEP(min_rss), NULL},
    {"?tres_usage_out_max", LEVEL_FULL, read_usage_disk, STEP(disk_write), NULL},
    {"nodes_alloc", LEVEL_FULL, read_count, STEP(node_count), NULL},
    {"step_name", LEVEL_FULL, read_text, STEP(name), NULL},
    {"?cpus_alloc", LEVEL_FULL, read_count, STEP(cpus), NULL},
    {"?tres_alloc", LEVEL_FULL, read_cpus, STEP(cpus), NULL},
    {"?submit_line", LEVEL_FULL, read_text, STEP(submit_line), NULL},
    {0},
};
