#include "sacct/row.h"

#include "sacct/fit.h"
#include "util/error.h"
#include "util/text.h"

enum {
    MAX_ROW_LINES = 256, /* a submit line can hold a script */
    MAX_NAME_LINES = 3,
    MAX_TITLE_LINES = 100,
    MAX_QUOTED = 60,
    MAX_COMPLAINT = 200,
};

#define SAVE_AGAIN "save the output of `sacct -P` unchanged"

typedef enum {
    LINE_ROW,
    LINE_MISFIT,
    LINE_BAD_CELL,
    LINE_AMBIGUOUS,
} Outcome;

static inline Slice trimmed(Slice cell)
{
    bool padded = cell.len && (cell.at[0] <= ' ' || cell.at[cell.len - 1] <= ' ');
    return padded ? slice_trim(cell) : cell;
}

static bool read_ids(ListedRows *rows)
{
    ListedRow *row = &rows->row;
    const Bindings *bindings = &rows->layout.bindings;
    rows->bad = &bindings->list[bindings->from[SLOT_ID]];
    Slice first = row->text[rows->bad->slot];
    if (!listed_id_read(first, &row->id))
        return false;
    if (!bindings_have(bindings, SLOT_RAW_ID) || slice_equal(row->text[SLOT_RAW_ID], first)) {
        row->raw = row->id;
        return true;
    }
    rows->bad++;
    return listed_id_read(row->text[SLOT_RAW_ID], &row->raw);
}

static Outcome read_cells(ListedRows *rows, const Slice *cells)
{
    ListedRow *row = &rows->row;
    const Bindings *bindings = &rows->layout.bindings;
    const Binding *bound = bindings->list;
    for (const Binding *end = bound + bindings->from[SLOT_FIRST_NUMBER]; bound < end; bound++)
        row->text[bound->slot] = trimmed(cells[bound->cell]);
    if (!read_ids(rows))
        return LINE_BAD_CELL;
    if (row->id.dot)
        bound = bindings->list + bindings->from[SLOT_FIRST_OF_STEPS];
    for (const Binding *end = bindings->list + bindings->count; bound < end; bound++) {
        Slice cell = trimmed(cells[bound->cell]);
        if (bound->key)
            cell = cell_tres_value(cell, bound->key);
        CellValue *number = &row->number[bound->slot];
        *number = (CellValue){.value = ABSENT};
        if (cell.len && !bound->kind->read(cell, number)) {
            row->text[bound->slot] = cell;
            rows->bad = bound;
            return LINE_BAD_CELL;
        }
    }
    return LINE_ROW;
}

static Outcome read_fitted(ListedRows *rows, size_t count, Outcome otherwise)
{
    Fit fit = fit_pieces(&rows->layout, rows->pieces, count, rows->cells);
    if (fit == FIT_ONE)
        return read_cells(rows, rows->cells);
    return fit == FIT_SEVERAL ? LINE_AMBIGUOUS : otherwise;
}

static size_t split_line(ListedRows *rows, Slice text)
{
    const Layout *layout = &rows->layout;
    if (!layout->separator_len)
        return split_words(text, rows->pieces);
    size_t count = 0;
    rows->unclosed = false;
    /* sacct itself quotes nothing, so a stray quote is part of a name. */
    if (layout->spreadsheet && memchr(text.at, '"', text.len))
        count =
            split_quoted(layout->separator[0], text, rows->unquoted, rows->pieces, &rows->unclosed);
    return count ? count : split_separated(layout->separator, text, rows->pieces);
}

static Outcome read_line(ListedRows *rows, Slice text)
{
    const Layout *layout = &rows->layout;
    if (!layout->separator_len) {
        bool in_columns = layout->ruled && layout_split(layout, text, rows->cells);
        Outcome outcome = in_columns ? read_cells(rows, rows->cells) : LINE_MISFIT;
        return in_columns ? outcome : read_fitted(rows, split_line(rows, text), LINE_MISFIT);
    }
    size_t count = split_line(rows, text);
    if (count > MAX_PIECES || rows->unclosed)
        return LINE_MISFIT;
    for (size_t i = 0; i < layout->trailing && count > layout->count; i++)
        count -= trimmed(rows->pieces[count - 1]).len == 0;
    return count == layout->count ? read_cells(rows, rows->pieces)
                                  : read_fitted(rows, count, LINE_MISFIT);
}

/* Blank lines, dashes and a spreadsheet's empty rows. */
static bool says_nothing(Slice line)
{
    for (size_t i = 0; i < line.len; i++) {
        if (g_ascii_isalnum(line.at[i]))
            return false;
    }
    return true;
}

/* Whether a line that is not a row may be a damaged one, or the start of one. */
static bool resembles_row(ListedRows *rows, Slice line)
{
    const Layout *layout = &rows->layout;
    size_t count = split_line(rows, line);
    if (layout->separator_len && count > layout->count / 2 + 1)
        return true;
    size_t id_cell = bindings_id_cell(&layout->bindings);
    for (size_t i = layout->separator_len ? id_cell : 0; i <= id_cell && i < count; i++) {
        if (count > 1 && count <= MAX_PIECES &&
            listed_id_read(slice_trim(rows->pieces[i]), &(ListedId){0}))
            return true;
    }
    return false;
}

/* A newline in a name leaves a row on several lines. The first of them is in rows->record. */
static bool join_lines(ListedRows *rows, size_t limit, bool *joined, GError **error)
{
    GString *record = rows->record;
    size_t first_len = record->len;
    int64_t resume = reader_tell(rows->reader);
    for (size_t lines = 1; lines < limit && record->len < READER_MAX_LINE; lines++) {
        Slice line;
        if (!reader_next(rows->reader, &line, error))
            return false;
        if (!line.at || read_line(rows, line) == LINE_ROW)
            break;
        g_string_append_len(g_string_append_c(record, '\n'), line.at, (gssize)line.len);
        *joined = read_line(rows, (Slice){record->str, record->len}) == LINE_ROW;
        if (*joined)
            return true;
    }
    g_string_truncate(record, first_len);
    reader_seek(rows->reader, resume);
    return true;
}

static bool refuse_line(ListedRows *rows, Slice line, GError **error)
{
    int64_t offset = rows->row.offset;
    const Layout *layout = &rows->layout;
    Outcome outcome = read_line(rows, line);
    if (outcome == LINE_BAD_CELL) {
        Slice cell = rows->row.text[rows->bad->slot];
        g_autofree char *bytes = slice_dup((Slice){cell.at, MIN(cell.len, MAX_QUOTED)});
        g_autofree char *value = text_printable(bytes);
        return rows_fail(rows, offset, error, "%s is '%s', which is not %s; " SAVE_AGAIN,
                         layout->columns[rows->bad->cell]->name, value, rows->bad->kind->expected);
    }
    if (outcome == LINE_AMBIGUOUS)
        return rows_fail(rows, offset, error, "cannot tell which column each value is in, as %s",
                         layout->separator_len
                             ? "a name holds the separator; run sacct with another --delimiter"
                             : "the padding does not show the blank cells; " SAVE_AGAIN);
    if (rows->unclosed)
        return rows_fail(rows, offset, error, "a quote is never closed; " SAVE_AGAIN);
    return rows_fail(rows, offset, error, "the row has %s that do not fit the %s; " SAVE_AGAIN,
                     COUNT_TEXT(split_line(rows, line), "value"),
                     COUNT_TEXT(layout->count, "column"));
}

static bool names_have_lines(const Layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->columns[i]->kind == &cell_text)
            return true;
    }
    return false;
}

static void keep_complaint(ListedRows *rows, Slice line)
{
    if (!rows->complaint)
        rows->complaint = g_strndup(line.at, MIN(line.len, MAX_COMPLAINT));
}

static bool pass_over(ListedRows *rows, Remark remark)
{
    if (rows->skipped[remark].count++ == 0)
        rows->skipped[remark].first = rows->row.offset;
    return true;
}

/* Sets *is_row if line turns out to begin one; else the line is passed over or refused. */
static bool read_odd_line(ListedRows *rows, Slice line, Outcome outcome, bool *is_row,
                          GError **error)
{
    int64_t offset = rows->row.offset;
    const Layout *layout = &rows->layout;
    Layout header;
    if (says_nothing(line))
        return true;
    if (layout_of_header(&header, line, layout->separator_len ? layout->separator : " ") ||
        layout_of_header(&header, line, NULL)) {
        return offset < rows->body || layout_same_columns(layout, &header) ||
               rows_fail(rows, offset, error,
                         "a header with other columns begins another listing; audit each alone");
    }
    Remark remark = remark_of_line(line, offset >= rows->body);
    if (remark == REMARK_ERROR) {
        keep_complaint(rows, line);
        return pass_over(rows, remark);
    }
    g_string_append_len(g_string_truncate(rows->record, 0), line.at, (gssize)line.len);
    bool resembles = resembles_row(rows, line);
    if (outcome != LINE_AMBIGUOUS && names_have_lines(layout) &&
        (resembles || bindings_id_cell(&layout->bindings) > 0) &&
        !join_lines(rows, resembles && offset >= rows->body ? MAX_ROW_LINES : MAX_NAME_LINES,
                    is_row, error))
        return false;
    if (*is_row || (offset < rows->body && !resembles && remark == REMARK_HARMLESS))
        return true;
    if (offset >= rows->body && (resembles || outcome == LINE_AMBIGUOUS))
        return refuse_line(rows, (Slice){rows->record->str, rows->record->len}, error);
    return pass_over(rows, remark);
}

bool rows_next(ListedRows *rows, GError **error)
{
    for (bool is_row = false; !is_row;) {
        Slice line;
        rows->row.offset = reader_tell(rows->reader);
        if (!reader_next(rows->reader, &line, error))
            return false;
        if (!line.at) {
            rows->row.offset = -1;
            return true;
        }
        Outcome outcome = read_line(rows, line);
        is_row = outcome == LINE_ROW;
        if (!is_row && !read_odd_line(rows, line, outcome, &is_row, error))
            return false;
    }
    return true;
}

bool rows_seek(ListedRows *rows, int64_t offset, GError **error)
{
    if (rows->row.offset == offset)
        return true;
    reader_seek(rows->reader, offset);
    return rows_next(rows, error);
}

size_t rows_line_at(ListedRows *rows, int64_t offset)
{
    size_t number = 1;
    Slice line;
    rows->row.offset = -1;
    reader_seek(rows->reader, rows->begin);
    while (reader_tell(rows->reader) < offset && reader_next(rows->reader, &line, NULL) && line.at)
        number++;
    return number;
}

bool rows_fail(ListedRows *rows, int64_t offset, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s:%zu: %s", reader_name(rows->reader), rows_line_at(rows, offset), cause);
}

/* Whether line is a row of the columns that the user named, with any usual separator. */
static bool fits_fields(ListedRows *rows, Slice line, const char *delimiter)
{
    static const char *const usual[] = {"|", "\t", ";", ",", " "};
    Layout *layout = &rows->layout;
    for (size_t i = 0; i < (delimiter ? 1 : G_N_ELEMENTS(usual)); i++) {
        layout_set_separator(layout, slice_of(delimiter ? delimiter : usual[i]));
        layout->trailing = layout->separator_len && split_line(rows, line) == layout->count + 1;
        Outcome outcome = read_line(rows, line);
        if (outcome == LINE_ROW || outcome == LINE_AMBIGUOUS)
            return true;
    }
    return false;
}

/* The end of a command that was wrapped looks like a header, but the real one follows it. */
static bool read_under_header(ListedRows *rows, const char *delimiter, GError **error)
{
    for (;;) {
        Slice line;
        Layout next;
        rows->body = reader_tell(rows->reader);
        if (!reader_next(rows->reader, &line, error))
            return false;
        if (layout_of_header(&next, line, delimiter)) {
            rows->layout = next;
        } else if (!line.at || slice_trim(line).len) {
            layout_rule(&rows->layout, line);
            return true;
        }
    }
}

static bool refuse_layout(const ListedRows *rows, const ListingOptions *options, size_t lines,
                          GError **error)
{
    const char *name = reader_name(rows->reader);
    if (lines == 0)
        return fail(error, "nothing to audit: %s is empty", name);
    if (rows->complaint)
        return fail(error, "nothing to audit: %s holds an error in place of rows: %s", name,
                    rows->complaint);
    if (options->fields)
        return fail(error,
                    "%s: no row fits the %s of --sacct-fields; give it the list that sacct was "
                    "given, and --sacct-delimiter if sacct had --delimiter",
                    name, COUNT_TEXT(rows->layout.count, "column"));
    return fail(error,
                "%s: found no header with JobID or JobIDRaw and another column of sacct; if it was "
                "made with `sacct -n`, name its columns with --sacct-fields",
                name);
}

/* Sorting can put the header anywhere, so the whole listing is searched for it. */
static bool find_layout(ListedRows *rows, const ListingOptions *options, GError **error)
{
    size_t lines = 0;
    while (!options->fields || lines < MAX_TITLE_LINES) {
        Slice line;
        Layout header;
        rows->body = reader_tell(rows->reader);
        if (!reader_next(rows->reader, &line, error))
            return false;
        if (!line.at)
            break;
        if (says_nothing(line))
            continue;
        lines++;
        if (layout_of_header(&header, line, options->delimiter)) {
            rows->layout = header;
            return read_under_header(rows, options->delimiter, error);
        }
        if (options->fields && fits_fields(rows, line, options->delimiter))
            return true;
        if (lines <= MAX_TITLE_LINES && remark_of_line(line, false) == REMARK_ERROR)
            keep_complaint(rows, line);
    }
    return refuse_layout(rows, options, lines, error);
}

static void row_clear(ListedRow *row)
{
    *row = (ListedRow){.offset = -1};
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        row->number[slot].value = ABSENT;
}

ListedRows *rows_open(const ListingOptions *options, GError **error)
{
    if (options->delimiter && strlen(options->delimiter) >= MAX_SEPARATOR) {
        fail(error, "--sacct-delimiter is longer than %d bytes", MAX_SEPARATOR - 1);
        return NULL;
    }
    g_autoptr(ListedRows) rows = g_new0(ListedRows, 1);
    rows->record = g_string_new(NULL);
    rows->unquoted = g_string_new(NULL);
    if (options->fields && !layout_of_fields(&rows->layout, options->fields, error))
        return NULL;
    rows->reader = reader_open(options->path, error);
    if (!rows->reader || !reader_make_seekable(rows->reader, error))
        return NULL;
    rows->begin = reader_tell(rows->reader);
    if (!find_layout(rows, options, error))
        return NULL;
    row_clear(&rows->row);
    return g_steal_pointer(&rows);
}

void rows_free(ListedRows *rows)
{
    if (!rows)
        return;
    reader_free(rows->reader);
    g_free(rows->complaint);
    g_string_free(rows->record, TRUE);
    g_string_free(rows->unquoted, TRUE);
    g_free(rows);
}
