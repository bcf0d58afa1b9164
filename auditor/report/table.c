/* The chief columns, aligned for a terminal. */
#include "report/columns.h"
#include "report/format.h"

#include <sys/ioctl.h>

/* From left to right. Where the terminal is too narrow, the highest rank is left out first. */
static const struct {
    const char *column, *title;
    int rank;
} shown[] = {
    {"incident", "#", 2},  {"cluster", "CLUSTER", 0},       {"job_id", "JOB", 0},
    {"step", "STEP", 0},   {"severity", "SEVERITY", 1},     {"findings", "FINDINGS", 0},
    {"cause", "CAUSE", 0}, {"suspect_nodes", "SUSPECT", 0}, {"log_check", "LOGS", 3},
    {"user", "USER", 4},   {"step_end", "ENDED", 5},        {"job_name", "NAME", 6},
};

enum { SHOWN = G_N_ELEMENTS(shown), GUTTER = 2, MAX_WIDTH = 40 };

typedef struct {
    const Column *columns[SHOWN];
    int widths[SHOWN]; /* 0 for one that is left out */
} Layout;

static int char_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

static int text_width(const char *text)
{
    int width = 0;
    for (; *text && width <= MAX_WIDTH; text = g_utf8_next_char(text))
        width += char_width(text);
    return width;
}

static int column_width(const Audit *audit, const Column *column, const char *title)
{
    g_auto(Cell) cell = {0};
    int width = 0;
    for (guint i = 0; i < audit->rows->len; i++) {
        int needed = text_width(column_text(column, audit_row(audit, i), &cell).at);
        width = MAX(width, needed);
    }
    bool idle = !width || (column == report_column("cluster") && audit->clusters->len < 2);
    return idle ? 0 : CLAMP(width, (int)strlen(title), MAX_WIDTH);
}

static void layout_fit(Layout *layout, int room)
{
    int total = -GUTTER;
    for (int i = 0; i < SHOWN; i++)
        total += layout->widths[i] ? layout->widths[i] + GUTTER : 0;
    for (int rank = SHOWN; rank > 0; rank--) {
        for (int i = 0; i < SHOWN && total > room; i++) {
            if (shown[i].rank == rank && layout->widths[i]) {
                total -= layout->widths[i] + GUTTER;
                layout->widths[i] = 0;
            }
        }
    }
}

static void append_padded(GString *line, const char *text, int width)
{
    bool cut = text_width(text) > width;
    for (; *text && char_width(text) <= width - cut; text = g_utf8_next_char(text)) {
        g_string_append_unichar(line, g_utf8_get_char(text));
        width -= char_width(text);
    }
    g_string_append_printf(line, "%-*s", width + GUTTER, cut ? "+" : "");
}

/* The titles, for a row of NULL. */
static void write_line(FILE *out, const Layout *layout, const Row *row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_auto(Cell) cell = {0};
    for (int i = 0; i < SHOWN; i++) {
        if (layout->widths[i])
            append_padded(line,
                          row ? column_text(layout->columns[i], row, &cell).at : shown[i].title,
                          layout->widths[i]);
    }
    fprintf(out, "%s\n", g_strchomp(line->str));
}

static void write_table(FILE *out, const Audit *audit, const Dialect *dialect G_GNUC_UNUSED)
{
    if (!audit->rows->len)
        return;
    Layout layout;
    for (int i = 0; i < SHOWN; i++) {
        layout.columns[i] = report_column(shown[i].column);
        layout.widths[i] = column_width(audit, layout.columns[i], shown[i].title);
    }
    struct winsize terminal = {0};
    if (ioctl(fileno(out), TIOCGWINSZ, &terminal) == 0 && terminal.ws_col)
        layout_fit(&layout, terminal.ws_col);
    write_line(out, &layout, NULL);
    for (guint i = 0; i < audit->rows->len && !ferror(out); i++)
        write_line(out, &layout, audit_row(audit, i));
    fputc('\n', out);
}

const Format table_format = {"table", write_table, false};
