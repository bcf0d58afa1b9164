#include "sacct/fit.h"

enum {
    MAX_SPAN = 64, /* pieces in one cell of text */
};

/* A guess at what kind of row it is. */
typedef struct {
    bool step;
    Filled sampled;
    bool spans;
} Shape;

/* For words, from the usual to the rare. The first group with any fit decides. */
static const struct {
    size_t count;
    Shape shapes[3];
} word_shapes[] = {
    {3, {{false, NEVER, false}, {true, ALWAYS, false}, {true, NEVER, false}}},
    {1, {{true, MAYBE, false}}},
    {3, {{false, NEVER, true}, {true, ALWAYS, true}, {true, NEVER, true}}},
    {2, {{false, MAYBE, true}, {true, MAYBE, true}}},
};

typedef struct {
    const Layout *layout;
    const Slice *pieces;
    size_t count;
    Shape shape;
    bool *reached;  /* [column][piece]: the columns before it can take the pieces before it */
    bool *finishes; /* and those from it on can take the rest */
} Search;

static size_t position(const Search *search, size_t column, size_t piece)
{
    return column * (search->count + 1) + piece;
}

static Slice joined(const Search *search, size_t piece, size_t taken)
{
    if (!taken)
        return slice_of("");
    Slice first = search->pieces[piece];
    Slice last = search->pieces[piece + taken - 1];
    return slice_trim((Slice){first.at, (size_t)(last.at - first.at) + last.len});
}

static bool id_suits(Slice cell, bool step)
{
    ListedId id;
    return listed_id_read(cell, &id) && (id.dot ? step : !step || id.cut);
}

static bool can_take(const Search *search, size_t index, size_t piece, size_t taken)
{
    const ListedColumn *column = search->layout->columns[index];
    Slice cell = joined(search, piece, taken);
    CellValue parsed = {.value = ABSENT};
    if (search->layout->separator_len) {
        if (!cell.len)
            return taken > 0 && column->kind != &cell_id;
        return column->kind->read(cell, &parsed);
    }
    Filled filled = search->shape.step ? column->on_step : column->on_job;
    if (filled == SAMPLED)
        filled = search->shape.sampled;
    if (!taken || filled == NEVER)
        return !taken && filled != ALWAYS;
    return column->kind == &cell_id ? id_suits(cell, search->shape.step)
                                    : column->kind->read(cell, &parsed);
}

static size_t most_taken(const Search *search, size_t column, size_t piece)
{
    const CellKind *kind = search->layout->columns[column]->kind;
    size_t most = !kind->spans || !search->shape.spans ? 1
                  : kind == &cell_text                 ? MAX_SPAN
                                                       : MAX_PIECES;
    return MIN(most, search->count - piece);
}

static void search_forward(Search *search)
{
    search->reached[0] = true;
    for (size_t column = 0; column < search->layout->count; column++) {
        for (size_t piece = 0; piece <= search->count; piece++) {
            if (!search->reached[position(search, column, piece)])
                continue;
            for (size_t taken = 0; taken <= most_taken(search, column, piece); taken++) {
                bool *next = &search->reached[position(search, column + 1, piece + taken)];
                *next = *next || can_take(search, column, piece, taken);
            }
        }
    }
}

/* How many pieces the column takes, the most or the fewest, on a way to the end; else -1. */
static int choose(const Search *search, size_t column, size_t piece, bool greedy)
{
    size_t most = most_taken(search, column, piece);
    for (size_t i = 0; i <= most; i++) {
        size_t taken = greedy ? most - i : i;
        if (search->finishes[position(search, column + 1, piece + taken)] &&
            can_take(search, column, piece, taken))
            return (int)taken;
    }
    return -1;
}

static bool search_backward(Search *search)
{
    size_t columns = search->layout->count;
    /* Empty pieces may be left over. */
    size_t used = search->count;
    while (used && !slice_trim(search->pieces[used - 1]).len)
        used--;
    for (; used <= search->count; used++)
        search->finishes[position(search, columns, used)] = true;
    for (size_t column = columns; column-- > 0;) {
        for (size_t piece = 0; piece <= search->count; piece++) {
            size_t at = position(search, column, piece);
            search->finishes[at] = search->reached[at] && choose(search, column, piece, false) >= 0;
        }
    }
    return search->finishes[0];
}

static void walk(const Search *search, bool greedy, Slice *cells)
{
    size_t piece = 0;
    for (size_t column = 0; column < search->layout->count; column++) {
        size_t taken = (size_t)choose(search, column, piece, greedy);
        cells[column] = joined(search, piece, taken);
        piece += taken;
    }
}

static bool agree(const Search *search, const Slice *a, const Slice *b)
{
    const Bindings *bindings = &search->layout->bindings;
    /* Nothing reads the totals on the line of a job. */
    bool has_usage = search->shape.step || search->shape.sampled != NEVER;
    for (const Binding *bound = bindings->list; bound < bindings->list + bindings->count; bound++) {
        if (bound->slot >= SLOT_FIRST_DECISIVE && (has_usage || bound->slot < SLOT_FIRST_USAGE) &&
            !slice_equal(a[bound->cell], b[bound->cell]))
            return false;
    }
    return true;
}

/* Every fit lies between the one whose columns take the most and the one with the fewest. */
static Fit fit_shape(Search *search, Fit so_far, Slice *cells)
{
    size_t size = position(search, search->layout->count + 1, 0);
    g_autofree bool *marks = g_new0(bool, 2 * size);
    search->reached = marks;
    search->finishes = marks + size;
    search_forward(search);
    if (!search_backward(search))
        return so_far;
    Slice other[MAX_COLUMNS];
    walk(search, false, so_far ? other : cells);
    if (so_far && !agree(search, cells, other))
        return FIT_SEVERAL;
    walk(search, true, other);
    return agree(search, cells, other) ? FIT_ONE : FIT_SEVERAL;
}

Fit fit_pieces(const Layout *layout, const Slice *pieces, size_t count, Slice *cells)
{
    Search search = {layout, pieces, count, {true, MAYBE, true}, NULL, NULL};
    if (count > MAX_PIECES)
        return FIT_NONE;
    if (layout->separator_len)
        return count < layout->count ? FIT_NONE : fit_shape(&search, FIT_NONE, cells);
    Fit fit = FIT_NONE;
    for (size_t group = 0; group < G_N_ELEMENTS(word_shapes) && !fit; group++) {
        for (size_t i = 0; i < word_shapes[group].count && fit != FIT_SEVERAL; i++) {
            search.shape = word_shapes[group].shapes[i];
            fit = fit_shape(&search, fit, cells);
        }
    }
    return fit;
}
