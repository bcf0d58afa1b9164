#include "sacct/split.h"

#include <csv.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK = 64
};

/* A bit for each of the BLOCK bytes that equals mark. Cells are too short for memchr to pay. */
static inline uint64_t find_marks(const char *at, char mark)
{
    uint64_t found = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (unsigned i = 0; i < BLOCK; i += sizeof(__m128i)) {
        __m128i same = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(at + i)), _mm_set1_epi8(mark));
        found |= (uint64_t)_mm_movemask_epi8(same) << i;
    }
#else
    for (unsigned i = 0; i < BLOCK; i++)
        found |= (uint64_t)(at[i] == mark) << i;
#endif
    return found;
}

/* The same for the block at offset, without reading past the line. */
static inline uint64_t find_marks_at(Slice line, size_t offset, char mark)
{
    if (offset + BLOCK <= line.len)
        return find_marks(line.at + offset, mark);
    if (line.len >= BLOCK)
        return find_marks(line.at + line.len - BLOCK, mark) >> (offset + BLOCK - line.len);
    char padded[BLOCK] = {0};
    memcpy(padded, line.at, line.len);
    return find_marks(padded, mark);
}

static size_t split_at_mark(Slice line, char mark, Slice *pieces)
{
    size_t count = 0;
    size_t from = 0;
    for (size_t block = 0; block < line.len; block += BLOCK) {
        if (count + BLOCK >= MAX_PIECES)
            return MAX_PIECES + 1;
        for (uint64_t marks = find_marks_at(line, block, mark); marks; marks &= marks - 1) {
            size_t to = block + (size_t)__builtin_ctzll(marks);
            pieces[count++] = (Slice){line.at + from, to - from};
            from = to + 1;
        }
    }
    pieces[count] = (Slice){line.at + from, line.len - from};
    return count + 1;
}

size_t split_separated(const Layout *layout, Slice line, Slice *pieces)
{
    if (layout->separator_len == 1)
        return split_at_mark(line, layout->separator[0], pieces);
    for (size_t count = 0; count < MAX_PIECES; count++) {
        pieces[count] = line;
        if (!slice_take_past(&line, layout->separator))
            return count + 1;
        pieces[count].len -= line.len + layout->separator_len;
    }
    return MAX_PIECES + 1;
}

typedef struct {
    char *next;
    char separator;
    Slice *pieces;
    size_t count;
} Unquoted;

static void keep_field(void *field, size_t len, void *context)
{
    Unquoted *kept = context;
    if (kept->count < MAX_PIECES) {
        kept->pieces[kept->count] = (Slice){kept->next, len};
        if (len)
            memcpy(kept->next, field, len);
        kept->next[len] = kept->separator;
        kept->next += len + 1;
    }
    kept->count++;
}

static int is_padding(unsigned char byte)
{
    return byte == ' ';
}

static int never_ends_row(G_GNUC_UNUSED unsigned char byte)
{
    return 0;
}

size_t split_quoted(const Layout *layout, Slice line, GString *buffer, Slice *pieces,
                    bool *unclosed)
{
    g_string_set_size(buffer, line.len + 1);
    Unquoted kept = {buffer->str, layout->separator[0], pieces, 0};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)kept.separator);
    csv_set_space_func(&parser, is_padding);
    csv_set_term_func(&parser, never_ends_row);
    csv_set_blk_size(&parser, line.len + 2);
    bool sound = csv_parse(&parser, line.at, line.len, keep_field, NULL, &kept) == line.len;
    *unclosed = sound && csv_fini(&parser, keep_field, NULL, &kept) != 0;
    if (*unclosed)
        keep_field(NULL, 0, &kept);
    csv_free(&parser);
    return sound ? kept.count : 0;
}

/* Web pages and mail pad with no-break spaces. */
static size_t blank_len(Slice text)
{
    return g_ascii_isspace(text.at[0]) ? 1 : slice_starts(text, NO_BREAK_SPACE) ? 2 : 0;
}

static Slice take_word(Slice *text)
{
    while (text->len && blank_len(*text))
        slice_skip(text, blank_len(*text));
    const char *from = text->at;
    while (text->len && !blank_len(*text))
        slice_skip(text, 1);
    return (Slice){from, (size_t)(text->at - from)};
}

static bool continues(Slice before, Slice word)
{
    if (slice_is(before, "CANCELLED"))
        return slice_is(word, "by") || slice_is(word, "by+") || slice_is(word, "b+");
    return slice_is(before, "CANCELLED by") ||
           (slice_is(before, "None") && slice_starts(word, "assi"));
}

size_t split_words(Slice line, Slice *pieces)
{
    size_t count = 0;
    for (Slice word = take_word(&line); word.len; word = take_word(&line)) {
        if (count && continues(pieces[count - 1], word))
            pieces[count - 1].len = (size_t)(line.at - pieces[count - 1].at);
        else if (count == MAX_PIECES)
            return MAX_PIECES + 1;
        else
            pieces[count++] = word;
    }
    return count;
}

static Slice part_of(Slice line, size_t from, size_t to)
{
    from = MIN(from, line.len);
    return (Slice){line.at + from, MIN(to, line.len) - from};
}

size_t split_ruled(const Layout *layout, Slice line, Slice *pieces)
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
