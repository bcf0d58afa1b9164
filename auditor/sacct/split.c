#include "sacct/split.h"

#include <csv.h>

/* Cells are too short for memchr. This has no branch that depends on the text. */
static size_t split_at_byte(char separator, Slice line, Slice *pieces)
{
    size_t ends[MAX_PIECES + 1];
    size_t count = 0;
    for (size_t i = 0; i < line.len && count < MAX_PIECES; i++) {
        ends[count] = i;
        count += line.at[i] == separator;
    }
    ends[count] = line.len;
    for (size_t i = 0, begin = 0; i <= count && i < MAX_PIECES; begin = ends[i++] + 1)
        pieces[i] = (Slice){line.at + begin, ends[i] - begin};
    return count + 1;
}

size_t split_separated(const char *separator, Slice line, Slice *pieces)
{
    size_t len = strlen(separator);
    if (len == 1)
        return split_at_byte(separator[0], line, pieces);
    for (size_t count = 0; count < MAX_PIECES; count++) {
        const char *end = slice_find(line, separator);
        pieces[count] = (Slice){line.at, end ? (size_t)(end - line.at) : line.len};
        if (!end)
            return count + 1;
        slice_skip(&line, pieces[count].len + len);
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

size_t split_quoted(char separator, Slice line, GString *buffer, Slice *pieces, bool *unclosed)
{
    g_string_set_size(buffer, line.len + 1);
    Unquoted kept = {buffer->str, separator, pieces, 0};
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
