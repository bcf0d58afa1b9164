#include "sacct/layout.h"

#include "util/error.h"

static bool has_id(const Layout *layout)
{
    return bindings_have(&layout->bindings, SLOT_ID) ||
           bindings_have(&layout->bindings, SLOT_RAW_ID);
}

static void bind_columns(Layout *layout)
{
    bindings_init(&layout->bindings, layout->columns, layout->count, !layout->separator_len);
}

void layout_set_separator(Layout *layout, Slice separator)
{
    layout->separator_len = slice_is(separator, " ") ? 0 : separator.len;
    memcpy(layout->separator, separator.at, layout->separator_len);
    layout->separator[layout->separator_len] = '\0';
    layout->spreadsheet = separator.len == 1 && strchr(",;\t", separator.at[0]);
    bind_columns(layout);
}

/* The marks between the id's name and its neighbour, without padding and quotes. */
static bool find_separator(Slice line, Slice *separator)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(
            &pattern,
            g_regex_new("(?|job[ _]?id(?:[ _]?raw)?[ \"]*+([^a-z0-9 \"\\0]{0,15}+)"
                        "[^a-z0-9]*+[a-z]|"
                        "([^a-z0-9 \"\\0]{0,15}+)[ \"]{0,99}+job[ _]?id(?:[ _]?raw)?[^a-z0-9]*+$)",
                        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    int from = 0;
    int to = 0;
    if (!g_regex_match_full(pattern, line.at, (gssize)line.len, 0, 0, &match, NULL) ||
        !g_match_info_fetch_pos(match, 1, &from, &to))
        return false;
    *separator = (Slice){line.at + from, (size_t)(to - from)};
    /* `,,` is an empty column, and a no-break space is padding. */
    if (separator->len > 1 && separator->at[0] == separator->at[1])
        separator->len = 1;
    if (slice_starts(*separator, NO_BREAK_SPACE))
        separator->len = 0;
    return true;
}

bool layout_of_header(Layout *layout, Slice line, const char *separator)
{
    Slice marks = slice_of(separator);
    /* The command that made the listing names the same columns. */
    if (!line.len || slice_find(line, "sacct ") || (!separator && !find_separator(line, &marks)))
        return false;
    *layout = (Layout){0};
    layout_set_separator(layout, marks);
    layout->spreadsheet |= layout->separator_len == 1 && line.at[0] == '"';

    Slice names[MAX_PIECES];
    size_t count = layout->separator_len ? split_separated(layout->separator, line, names)
                                         : split_words(line, names);
    if (count > MAX_COLUMNS)
        return false;
    size_t named = 0;
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        layout->columns[i] = column_find(names[i]);
        known += layout->columns[i] != &column_unknown;
        if (slice_trim(names[i]).len && !slice_is(names[i], "\"\"")) {
            layout->count = i + 1;
            named++;
        }
    }
    layout->trailing = count - layout->count;
    bind_columns(layout);
    return has_id(layout) && known >= 2 && known * 4 > named;
}

bool layout_of_fields(Layout *layout, const char *fields, GError **error)
{
    *layout = (Layout){0};
    g_auto(GStrv) names = g_strsplit_set(fields, ",| \t\n", -1);
    for (char **name = names; *name; name++) {
        if (layout->count == MAX_COLUMNS)
            return fail(error, "--sacct-fields names more than %d columns", MAX_COLUMNS);
        if (**name)
            layout->columns[layout->count++] = column_find(slice_of(*name));
    }
    bind_columns(layout);
    return has_id(layout) ||
           fail(error, "--sacct-fields has no JobID or JobIDRaw; give it the list of columns "
                       "that sacct was given");
}

void layout_rule(Layout *layout, Slice line)
{
    Slice dashes[MAX_PIECES];
    if (layout->separator_len || split_words(line, dashes) != layout->count)
        return;
    for (size_t i = 0; i < layout->count; i++) {
        if (dashes[i].at[0] != '-')
            return;
        layout->edges[i].from = (size_t)(dashes[i].at - line.at);
        layout->edges[i].to = layout->edges[i].from + dashes[i].len;
    }
    layout->ruled = true;
}

bool layout_same_columns(const Layout *a, const Layout *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (a->columns[i] != b->columns[i])
            return false;
    }
    return a->count == b->count && strcmp(a->separator, b->separator) == 0;
}

static Slice part_of(Slice line, size_t from, size_t to)
{
    from = MIN(from, line.len);
    return (Slice){line.at + from, MIN(to, line.len) - from};
}

size_t layout_split(const Layout *layout, Slice line, Slice *pieces)
{
    size_t gap = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const ListedColumn *column = layout->columns[i];
        size_t from = layout->edges[i].from;
        size_t to = layout->edges[i].to;
        Slice cell = pieces[i] = slice_trim(part_of(line, from, to));
        /* sacct pads on one side only, and an editor may have taken the blanks off the end. */
        bool aligned = !cell.len || cell.at == line.at + from || cell.at + cell.len == line.at + to;
        bool missing = line.len <= from && column->on_job == ALWAYS && column->on_step == ALWAYS;
        if (slice_trim(part_of(line, gap, from)).len || missing ||
            (!aligned && column->kind != &cell_text))
            return 0;
        gap = to;
    }
    return slice_trim(part_of(line, gap, line.len)).len ? 0 : layout->count;
}
