#include "scratch.h"
#include "util/reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/socket.h>

/* The lines, each with a newline; NULL after an error. */
static char *drain(Reader *opened)
{
    g_autoptr(Reader) reader = opened;
    g_autoptr(GString) text = g_string_new(NULL);
    for (Slice line; reader && reader_next(reader, &line, NULL);) {
        if (!line.at)
            return g_strdup(text->str);
        g_string_append_c(g_string_append_len(text, line.at, (gssize)line.len), '\n');
    }
    return NULL;
}

static char *read_bytes(const void *bytes, size_t size)
{
    return drain(reader_open(scratch_write_bytes("file", bytes, size), NULL));
}

/* Through a socket that gives the first `split` bytes in one read, and then the rest. */
static char *read_in_two(const char *bytes, size_t size, size_t split)
{
    int ends[2];
    ck_assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    ck_assert(write(ends[1], bytes, split) > 0 && write(ends[1], bytes + split, size - split) > 0);
    close(ends[1]);
    return drain(reader_open_fd(ends[0], "socket", NULL));
}

#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }
static const struct {
    Slice bytes;
    const char *lines;
} texts[] = {
    {BYTES(""), ""},
    {BYTES("a\n\nb"), "a\n\nb\n"},
    {BYTES("a\r\nb\r\n"), "a\nb\n"},
    {BYTES("a\rb\r"), "a\nb\n"},
    {BYTES("\xef\xbb\xbfx\n"), "x\n"},
    {BYTES("\0\0\0x\n\0\0"), "x\n"},
    {BYTES("\xff\xfex\0\r\0\n\0\xe4\0"), "x\nä\n"},
    {BYTES("\xfe\xff\0x\0\n"), "x\n"},
    {BYTES("\xff\xfex\0y"), NULL},
};

START_TEST(line_ends_marks_and_holes_are_not_text)
{
    g_autofree char *lines = read_bytes(texts[_i].bytes.at, texts[_i].bytes.len);
    ck_assert_pstr_eq(lines, texts[_i].lines);
}
END_TEST

static const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
                              ARCHIVE_FILTER_LZIP, ARCHIVE_FILTER_LZ4,   ARCHIVE_FILTER_ZSTD};

static void append_packed(GString *out, int filter, const char *text)
{
    size_t room = strlen(text) + 1000;
    size_t used = 0;
    g_autofree char *packed = g_malloc(room);
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_add_filter(archive, filter);
    archive_write_set_format_raw(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_memory(archive, packed, room, &used);
    archive_write_header(archive, entry);
    archive_write_data(archive, text, strlen(text));
    ck_assert_int_eq(archive_write_free(archive), ARCHIVE_OK);
    archive_entry_free(entry);
    g_string_append_len(out, packed, (gssize)used);
}

static char *some_lines(unsigned count)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "[%u.0] done with job\n", i * 2654435761U);
    return g_string_free(text, FALSE);
}

START_TEST(joined_packed_files_are_read_to_the_end)
{
    g_autofree char *text = some_lines(20000);
    g_autofree char *twice = g_strconcat(text, text, NULL);
    g_autoptr(GString) packed = g_string_new(NULL);
    append_packed(packed, filters[_i], text);
    append_packed(packed, filters[_i], text);
    g_autofree char *lines = read_bytes(packed->str, packed->len);
    ck_assert(g_strcmp0(lines, twice) == 0);
}
END_TEST

START_TEST(a_packed_file_cut_anywhere_is_an_error)
{
    g_autofree char *text = some_lines(20);
    g_autoptr(GString) packed = g_string_new(NULL);
    append_packed(packed, filters[_i], text);
    size_t first = packed->len;
    append_packed(packed, filters[_i], text);
    for (size_t size = 5; size < packed->len; size++) {
        g_autofree char *lines = read_bytes(packed->str, size);
        ck_assert_msg(!lines || size == first, "cut at %zu; the first ends at %zu", size, first);
    }
}
END_TEST

START_TEST(a_flipped_bit_is_an_error_or_changes_nothing)
{
    g_autofree char *text = some_lines(20);
    g_autoptr(GString) packed = g_string_new(NULL);
    append_packed(packed, filters[_i], text);
    for (size_t at = 5; at < packed->len; at++) {
        packed->str[at] ^= 4;
        g_autofree char *lines = read_bytes(packed->str, packed->len);
        ck_assert_msg(!lines || strcmp(lines, text) == 0, "byte %zu", at);
        packed->str[at] ^= 4;
    }
}
END_TEST

START_TEST(gzip_may_have_any_header_and_padding_and_arrive_in_any_pieces)
{
    static const char fields[] = "\3\0abcname\0comment";
    g_autoptr(GString) member = g_string_new(NULL);
    append_packed(member, ARCHIVE_FILTER_GZIP, "line\n");
    member->str[3] = 4 | 8 | 16;
    g_string_insert_len(member, 10, fields, sizeof fields);
    g_autoptr(GString) packed = g_string_new_len(member->str, (gssize)member->len);
    g_string_append_len(packed, member->str, (gssize)member->len);
    g_string_append_len(packed, "\0\0\0", 3);
    for (size_t split = 1; split < packed->len; split++) {
        g_autofree char *lines = read_in_two(packed->str, packed->len, split);
        ck_assert_msg(g_strcmp0(lines, "line\nline\n") == 0, "split at %zu", split);
    }
}
END_TEST

START_TEST(skippable_frames_may_come_first_and_arrive_in_any_pieces)
{
    static const char frames[] = "\x50*M\x18\4\0\0\0abcd\x5f*M\x18\0\0\0\0";
    g_autoptr(GString) packed = g_string_new(NULL);
    for (int i = 0; i < 2; i++) {
        g_string_append_len(packed, frames, sizeof frames - 1);
        append_packed(packed, ARCHIVE_FILTER_ZSTD, "line\n");
    }
    for (size_t split = 1; split < packed->len; split++) {
        g_autofree char *lines = read_in_two(packed->str, packed->len, split);
        ck_assert_msg(g_strcmp0(lines, "line\nline\n") == 0, "split at %zu", split);
    }
    for (size_t size = 4; size < packed->len / 2; size++)
        ck_assert_msg(!read_bytes(packed->str, size), "cut at %zu", size);
}
END_TEST

START_TEST(a_packed_file_can_be_made_seekable)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    append_packed(packed, filters[_i], "one\ntwo\n");
    Reader *reader = reader_open(scratch_write_bytes("file", packed->str, packed->len), NULL);
    ck_assert(reader_make_seekable(reader, NULL));
    reader_seek(reader, 4);
    g_autofree char *lines = drain(reader);
    ck_assert_pstr_eq(lines, "two\n");
}
END_TEST

void add_tests(TCase *tests)
{
    USE_SCRATCH(tests);
    ADD_TABLE(tests, line_ends_marks_and_holes_are_not_text, texts);
    ADD_TABLE(tests, joined_packed_files_are_read_to_the_end, filters);
    ADD_TABLE(tests, a_packed_file_cut_anywhere_is_an_error, filters);
    /* libarchive writes zstd without a checksum. */
    tcase_add_loop_test(tests, a_flipped_bit_is_an_error_or_changes_nothing, 0,
                        G_N_ELEMENTS(filters) - 1);
    tcase_add_test(tests, gzip_may_have_any_header_and_padding_and_arrive_in_any_pieces);
    tcase_add_test(tests, skippable_frames_may_come_first_and_arrive_in_any_pieces);
    ADD_TABLE(tests, a_packed_file_can_be_made_seekable, filters);
}
