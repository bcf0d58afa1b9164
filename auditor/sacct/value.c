#include "sacct/value.h"

#include "util/wallclock.h"

enum {
    MAX_NUMBER_TEXT = 32,
    MIN_EPOCH = 100000000, /* smaller numbers are a spreadsheet's days, or something else */
    OUT_OF_MEMORY_SIGNAL = 125,
};
/* Below Slurm's NO_VAL64. */
#define LARGEST_VALUE (UINT64_MAX - 2)

static inline bool take_point(Slice *text)
{
    return slice_take(text, ".") || slice_take(text, ",");
}

static uint64_t whole(double value)
{
    return value < (double)LARGEST_VALUE ? (uint64_t)value : LARGEST_VALUE;
}

/* A spreadsheet writes twelve digits or more as `1.84467E+19`. */
static bool read_scientific(Slice cell, CellValue *parsed)
{
    char text[MAX_NUMBER_TEXT] = {0};
    if (cell.len >= sizeof text || !slice_find(cell, "E+"))
        return false;
    memcpy(text, cell.at, cell.len);
    char *end = NULL;
    double value = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
    *parsed = (CellValue){.value = whole(value), .slack = whole(value / 200)};
    return end == text + cell.len;
}

/* 0 unless text is a unit or nothing. */
static inline uint64_t unit_of(Slice text, uint64_t base)
{
    if (text.len != 1)
        return text.len == 0;
    uint64_t unit = base;
    for (const char *letter = "KMGTPE"; *letter; letter++, unit *= base) {
        if (*letter == (text.at[0] & ~('a' - 'A')))
            return unit;
    }
    return 0;
}

static inline bool read_quantity(Slice cell, uint64_t base, CellValue *parsed)
{
    Slice rest = cell;
    uint64_t number = 0;
    uint64_t fraction = 0;
    if (!slice_take_number(&rest, &number))
        return false;
    size_t decimals = 0;
    if (take_point(&rest)) {
        decimals = rest.len;
        slice_take_number(&rest, &fraction);
        decimals -= rest.len;
    }
    uint64_t unit = unit_of(rest, base);
    /* sacct prints two decimals; three are a spreadsheet's thousands, or may be. */
    if (unit && decimals <= 2) {
        if (__builtin_mul_overflow(number, unit, &parsed->value))
            parsed->value = LARGEST_VALUE;
        parsed->slack = decimals ? unit / 200 : 0;
        if (decimals) {
            uint64_t part =
                unit == 1
                    ? 0
                    : whole((double)(fraction * (decimals == 1 ? 10 : 1)) * (double)unit / 100);
            /* `0.00M` is a small amount: true zero is printed as `0`. */
            parsed->value = number || fraction ? MIN(parsed->value, LARGEST_VALUE - part) + part
                                               : parsed->slack;
        }
        return true;
    }
    if (slice_is(rest, "+")) {
        *parsed = (CellValue){.value = CLAMP(number, 1, LARGEST_VALUE), .slack = SLACK_UNBOUNDED};
        return true;
    }
    /* Some releases print "no value" as `16?`. */
    return slice_is(rest, "?") || read_scientific(cell, parsed);
}

static bool read_size(Slice cell, CellValue *parsed)
{
    return read_quantity(cell, 1024, parsed);
}

static bool read_energy(Slice cell, CellValue *parsed)
{
    if (!read_quantity(cell, 1000, parsed))
        return false;
    if (parsed->value > LARGEST_VALUE || parsed->value == UINT32_MAX - 1)
        parsed->value = ABSENT;
    return true;
}

static bool read_time(Slice cell, CellValue *parsed)
{
    int64_t wall = 0;
    int32_t offset = 0;
    uint64_t number = 0;
    if (wall_take_iso(&cell, &wall)) {
        if (take_point(&cell))
            slice_take_number(&cell, &number);
        parsed->local = !cell.len || !wall_take_offset(&cell, &offset);
        /* A time that was never set is 0, whatever zone it is printed in. */
        if (wall > DAY)
            parsed->value = (uint64_t)(wall - offset);
        return cell.len == 0;
    }
    if (!slice_to_number(cell, &number))
        return slice_is_nocase(cell, "Unknown") || slice_is_nocase(cell, "None");
    parsed->value = number;
    return number >= MIN_EPOCH && number <= UINT32_MAX;
}

static bool is_no_length(Slice cell)
{
    return slice_is_nocase(cell, "UNLIMITED") || slice_is_nocase(cell, "INVALID") ||
           slice_starts(cell, "Partition");
}

/* What is left of `D-HH:MM:SS` in a narrow column: a last part of one digit is worth nothing. */
static bool read_cut_span(Slice cell, CellValue *parsed)
{
    static const uint64_t units[] = {DAY, HOUR, MINUTE};
    uint64_t number = 0;
    uint64_t seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        Slice before = cell;
        bool is_whole = slice_take_number(&cell, &number) && number <= UINT32_MAX &&
                        (i == 0 ? slice_take(&cell, "-") : before.len - cell.len == 2);
        if (!is_whole)
            return i > 0;
        slice_take(&cell, ":");
        seconds += number * units[i];
        *parsed = (CellValue){.value = seconds, .slack = units[i]};
    }
    return true;
}

static bool read_span(Slice cell, CellValue *parsed)
{
    Slice rest = cell;
    int64_t clock = 0;
    if (cell.len == 8 && wall_take_time_of_day(&rest, &clock)) {
        parsed->value = (uint64_t)clock;
        return true;
    }
    uint64_t days = 0;
    uint64_t hours = 0;
    uint64_t minutes = 0;
    uint64_t seconds = 0;
    if (!slice_take_number(&rest, &hours))
        return is_no_length(cell);
    if (cell_is_cut(cell))
        return read_cut_span(cell, parsed);
    if (slice_take(&rest, "-")) {
        days = hours;
        if (!slice_take_number(&rest, &hours))
            return false;
    }
    if (!slice_take(&rest, ":") || !slice_take_number(&rest, &minutes) || !slice_take(&rest, ":") ||
        !slice_to_number(rest, &seconds))
        return false;
    parsed->value = days * DAY + hours * HOUR + minutes * MINUTE + seconds;
    return days <= UINT32_MAX && hours <= UINT32_MAX && minutes < 60 && seconds < 60;
}

static bool read_seconds(Slice cell, CellValue *parsed)
{
    if (!slice_to_number(cell, &parsed->value))
        return is_no_length(cell);
    return parsed->value <= UINT32_MAX;
}

static bool read_minutes(Slice cell, CellValue *parsed)
{
    bool valid = read_seconds(cell, parsed);
    if (parsed->value != ABSENT)
        parsed->value *= MINUTE;
    return valid;
}

/* Under an hour it is `MM:SS.mmm`, and zero is `00:00:00`. */
static bool read_cpu(Slice cell, CellValue *parsed)
{
    Slice rest = cell;
    uint64_t minutes = 0;
    uint64_t seconds = 0;
    if (slice_take_number(&rest, &minutes) && slice_take(&rest, ":") &&
        slice_take_number(&rest, &seconds) && take_point(&rest)) {
        uint64_t micro = (minutes * MINUTE + seconds) * G_USEC_PER_SEC;
        uint64_t scale = G_USEC_PER_SEC;
        for (; rest.len && g_ascii_isdigit(rest.at[0]); slice_skip(&rest, 1))
            micro += (uint64_t)(rest.at[0] - '0') * (scale /= 10);
        parsed->value = MAX(micro, 1);
        return rest.len == 0 && minutes < 60 && seconds < 60;
    }
    if (!read_span(cell, parsed))
        return false;
    if (parsed->value != ABSENT)
        parsed->value = whole((double)parsed->value * G_USEC_PER_SEC);
    return true;
}

static bool read_state(Slice cell, CellValue *parsed)
{
    parsed->value = state_of_name(cell);
    if (parsed->value != STATE_UNKNOWN)
        return true;
    /* Such as COMPLETING, or one of a later release. */
    cell.len -= cell_is_cut(cell);
    for (size_t i = 0; i < cell.len; i++) {
        if (!g_ascii_isupper(cell.at[i]) && cell.at[i] != '_')
            return false;
    }
    return cell.len > 3;
}

static bool read_exit(Slice cell, CellValue *parsed)
{
    uint64_t status = 0;
    uint64_t signal = 0;
    if (!slice_take_number(&cell, &status) || !slice_take(&cell, ":") ||
        !slice_take_number(&cell, &signal))
        return false;
    parsed->value = signal == OUT_OF_MEMORY_SIGNAL ? EXIT_OUT_OF_MEMORY
                                                   : (status & 0xff) << 8 | (signal & 0x7f);
    /* A spreadsheet takes it for a time of day, and may add the seconds. */
    return cell.len == 0 || slice_is(cell, ":00");
}

static bool has_any(Slice cell, const char *marks)
{
    for (; *marks; marks++) {
        if (memchr(cell.at, *marks, cell.len))
            return true;
    }
    return false;
}

static bool is_id(Slice cell, G_GNUC_UNUSED CellValue *parsed)
{
    return listed_id_read(cell, &(ListedId){0});
}

static bool is_word(Slice cell, G_GNUC_UNUSED CellValue *parsed)
{
    return !has_any(cell, "\n");
}

static bool is_text(G_GNUC_UNUSED Slice cell, G_GNUC_UNUSED CellValue *parsed)
{
    return true;
}

static bool is_nodes(Slice cell, G_GNUC_UNUSED CellValue *parsed)
{
    int depth = 0;
    bool named = false;
    for (size_t i = 0; i < cell.len; i++) {
        depth += (cell.at[i] == '[') - (cell.at[i] == ']');
        /* Each host has a name, which keeps a neighbouring number out of the list. */
        if (cell.at[i] == ',' && depth == 0 && !named)
            return false;
        named = cell.at[i] == ',' && depth == 0 ? false : named || g_ascii_isalpha(cell.at[i]);
    }
    return slice_starts(cell, "None ") ||
           (!has_any(cell, " \t\n|;:=") && (cell_is_cut(cell) || (depth == 0 && named)));
}

static bool is_tres(Slice cell, G_GNUC_UNUSED CellValue *parsed)
{
    if (has_any(cell, " \t\n|;") || cell.at[cell.len - 1] == ',')
        return false;
    while (cell.len) {
        Slice item = slice_take_until(&cell, ',');
        if (!slice_find(item, "=") && !cell_is_cut(item))
            return false;
    }
    return true;
}

const CellKind cell_size = {read_size, "a number like 2048, 512K or 1.50G", false};
const CellKind cell_energy = {read_energy, "a number like 2048 or 1.50M", false};
const CellKind cell_time = {
    read_time, "a time like 2024-05-31T23:59:00 or epoch seconds (SLURM_TIME_FORMAT=%s)", false};
const CellKind cell_span = {read_span, "a length of time like 1-02:03:04", false};
const CellKind cell_seconds = {read_seconds, "a number of seconds", false};
const CellKind cell_minutes = {read_minutes, "a number of minutes", false};
const CellKind cell_cpu = {read_cpu, "a CPU time like 02:03:04 or 03:04.567", false};
const CellKind cell_state = {read_state, "a state like COMPLETED", false};
const CellKind cell_exit = {read_exit, "an exit code like 1:0", false};
const CellKind cell_id = {is_id, "an id like 123, 123.batch or 123_4.0", false};
const CellKind cell_word = {is_word, NULL, false};
const CellKind cell_text = {is_text, NULL, true};
const CellKind cell_nodes = {is_nodes, NULL, true};
const CellKind cell_tres = {is_tres, NULL, true};

Slice cell_tres_value(Slice list, const char *key)
{
    while (list.len) {
        Slice item = slice_take_until(&list, ',');
        if (slice_equal(slice_take_until(&item, '='), (Slice){key, strlen(key)}) &&
            !cell_is_cut(item))
            return item;
    }
    return list;
}

static bool take_task(Slice *text, ListedId *id)
{
    uint64_t task = 0;
    if (!text->len || (text->at[0] != '_' && text->at[0] != '+'))
        return true;
    id->mark = text->at[0];
    slice_skip(text, 1);
    if (slice_take(text, "[")) {
        /* Tasks that have not started. sacct cuts a long list of them even with -P. */
        while (text->len && text->at[0] && strchr("0123456789,-%:.]", text->at[0]))
            slice_skip(text, 1);
        id->task = UINT32_MAX;
        return true;
    }
    bool found = slice_take_number(text, &task);
    id->task = (uint32_t)task;
    return found ? task < UINT32_MAX : id->cut && !text->len;
}

static bool read_step(Slice text, ListedId *id)
{
    uint64_t component = 0;
    int32_t step = STEP_NONE;
    id->step = text;
    if (!step_id_take(&text, &step))
        return id->cut && !has_any(text, " \t\n|,;");
    id->step.len -= text.len;
    id->component = slice_take(&text, "+");
    if (!id->cut || id->component || step <= 0)
        id->step_id = step;
    return step != STEP_NONE && (text.len == 0 || slice_to_number(text, &component));
}

bool listed_id_read(Slice cell, ListedId *id)
{
    *id = (ListedId){.step = slice_of(""), .step_id = STEP_NONE, .cut = cell_is_cut(cell)};
    cell.len -= id->cut;
    Slice rest = cell;
    uint64_t number = 0;
    if (!slice_take_number(&rest, &number) || number > UINT32_MAX || !take_task(&rest, id))
        return false;
    id->number = (uint32_t)number;
    id->job = (Slice){cell.at, cell.len - rest.len};
    if (!rest.len)
        return true;
    id->dot = rest.at[0];
    return take_point(&rest) && read_step(rest, id);
}
