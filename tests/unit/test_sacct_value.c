#include "sacct/column.h"
#include "suite.h"

#define REFUSED (ABSENT - 1)

static const struct {
    const CellKind *kind;
    const char *cell;
    uint64_t value;
} cells[] = {
    {&cell_size, "0", 0},
    {&cell_size, "12554240", 12554240},
    {&cell_size, "1156K", 1156ULL << 10},
    {&cell_size, "2200m", 2200ULL << 20},
    {&cell_size, "1.50G", 3ULL << 29},
    {&cell_size, "1,5G", 3ULL << 29},
    {&cell_size, "27008625.50K", 27656832512},
    {&cell_size, "0.00M", 5242},
    {&cell_size, "2048.0", 2048},
    {&cell_size, "1.2E+11", 120000000000},
    {&cell_size, "27008625.+", 27008625},
    {&cell_size, "16?", ABSENT},
    {&cell_size, "1,234", REFUSED},
    {&cell_size, "1.234.567", REFUSED},
    {&cell_size, "12 kB", REFUSED},
    {&cell_size, "-5", REFUSED},
    {&cell_size, "#N/A", REFUSED},
    {&cell_energy, "2.42M", 2420000},
    {&cell_energy, "18446744072978103406", 18446744072978103406ULL},
    {&cell_energy, "18446744073709551614", ABSENT},
    {&cell_energy, "4294967294", ABSENT},
    {&cell_energy, "99999.99E", UINT64_MAX - 2},
    {&cell_time, "2024-01-01T00:00:10", 1704067210},
    {&cell_time, "2024-01-01 00:00:10.250", 1704067210},
    {&cell_time, "2024-01-01T01:00:10+01:00", 1704067210},
    {&cell_time, "1704067210", 1704067210},
    {&cell_time, "Unknown", ABSENT},
    {&cell_time, "None", ABSENT},
    {&cell_time, "1970-01-01T01:00:00", ABSENT},
    {&cell_time, "45292", REFUSED},
    {&cell_time, "1704067210000", REFUSED},
    {&cell_time, "01/02/2024 10:00", REFUSED},
    {&cell_time, "Ystday 10:00", REFUSED},
    {&cell_span, "01:02:03", 3723},
    {&cell_span, "1:02:03", 3723},
    {&cell_span, "2-00:00:01", 172801},
    {&cell_span, "12-06:48:+", 1061280},
    {&cell_span, "120-06:48+", 10392480},
    {&cell_span, "1200-06:4+", 103701600},
    {&cell_span, "UNLIMITED", ABSENT},
    {&cell_span, "Partition+", ABSENT},
    {&cell_span, "02:03", REFUSED},
    {&cell_span, "00:61:00", REFUSED},
    {&cell_seconds, "7164", 7164},
    {&cell_minutes, "400", 24000},
    {&cell_minutes, "Partition_Limit", ABSENT},
    {&cell_cpu, "00:00:00", 0},
    {&cell_cpu, "22:53.824", 1373824000},
    {&cell_cpu, "00:00.0", 1},
    {&cell_cpu, "1-00:00:01", 86401000000},
    {&cell_state, "CANCELLED by 1300204", STATE_CANCELLED},
    {&cell_state, "OUT_OF_ME+", STATE_OUT_OF_MEMORY},
    {&cell_state, "SPECIAL_EXIT", STATE_UNKNOWN},
    {&cell_state, "0:0", REFUSED},
    {&cell_exit, "0:9", 9},
    {&cell_exit, "3:0", 3 << 8},
    {&cell_exit, "0:125", EXIT_OUT_OF_MEMORY},
    {&cell_exit, "00:09:00", 9},
    {&cell_exit, "9", REFUSED},
};

START_TEST(cell_gives_its_value_or_is_refused)
{
    CellValue parsed = {.value = ABSENT};
    uint64_t value =
        cells[_i].kind->read(slice_of(cells[_i].cell), &parsed) ? parsed.value : REFUSED;
    ck_assert_msg(value == cells[_i].value, "%s gave %" G_GUINT64_FORMAT, cells[_i].cell, value);
}
END_TEST

static const struct {
    const char *cell;
    const char *job; /* NULL if it is no id */
    int32_t step;
} ids[] = {
    {"123", "123", STEP_NONE},
    {"123.10", "123", 10},
    {"123.interactive", "123", STEP_INTERACTIVE},
    {"100_7.batch", "100_7", STEP_BATCH},
    {"200+1.extern", "200+1", STEP_EXTERN},
    {"123.2+1", "123", 2},
    {"100_[8-20,30%4]", "100_[8-20,30%4]", STEP_NONE},
    {"705800.batc+", "705800", STEP_NONE},
    {"123456789.1+", "123456789", STEP_NONE},
    {"37403870_10+", "37403870_10", STEP_NONE},
    {"", NULL, 0},
    {"Total", NULL, 0},
    {"123.", NULL, 0},
    {"123_", NULL, 0},
    {"123.batchy", NULL, 0},
    {"4294967296", NULL, 0},
    {"1.2E+07", NULL, 0},
};

START_TEST(id_is_divided_into_job_and_step)
{
    ListedId id;
    bool valid = listed_id_read(slice_of(ids[_i].cell), &id);
    ck_assert_msg(valid == (ids[_i].job != NULL), "%s", ids[_i].cell);
    ck_assert_msg(!valid || (slice_is(id.job, ids[_i].job) && id.step_id == ids[_i].step), "%s",
                  ids[_i].cell);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, cell_gives_its_value_or_is_refused, cells);
    ADD_TABLE(tests, id_is_divided_into_job_and_step, ids);
}
