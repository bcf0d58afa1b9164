#include "util/decoder.h"

#include "util/error.h"

#include <archive.h>
#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

enum { INPUT_SIZE = 1 << 16, MAX_RATIO = 1000, RATIO_FREE_BYTES = 256 << 20 };

typedef ssize_t Decode(Decoder *decoder, char *out, size_t size, GError **error);

struct decoder {
    Decode *decode;
    int fd;
    uint64_t bytes_in, bytes_out;
    struct inflate_state *gzip;
    struct isal_gzip_header gzip_header;
    struct archive *archive;
    GIConv utf16;
    Slice pending; /* input not yet decoded */
    char input[INPUT_SIZE];
};

/* Adds to the pending input. Returns as read(2) does. */
static ssize_t refill(Decoder *decoder, GError **error)
{
    size_t kept = decoder->pending.len;
    memmove(decoder->input, decoder->pending.at, kept);
    ssize_t count = read(decoder->fd, decoder->input + kept, INPUT_SIZE - kept);
    if (count < 0) {
        fail(error, "%s", g_strerror(errno));
        return -1;
    }
    decoder->pending = (Slice){decoder->input, kept + (size_t)count};
    decoder->bytes_in += (uint64_t)count;
    return count;
}

/* Leaves fewer than count bytes pending only at the end of the input. */
static bool refill_to(Decoder *decoder, size_t count, GError **error)
{
    ssize_t added = 1;
    while (added > 0 && decoder->pending.len < count)
        added = refill(decoder, error);
    return added >= 0;
}

static ssize_t damaged(GError **error, const char *how)
{
    fail(error, "%s", how);
    return -1;
}

/* ISA-L is three times as fast as zlib, and checks the CRC, which libarchive does not. */
static ssize_t decode_gzip(Decoder *decoder, char *out, size_t size, GError **error)
{
    if (!decoder->gzip) {
        decoder->gzip = g_new(struct inflate_state, 1);
        decoder->gzip->block_state = ISAL_BLOCK_FINISH;
    }
    struct inflate_state *state = decoder->gzip;
    for (;;) {
        ssize_t added = decoder->pending.len ? 1 : refill(decoder, error);
        if (added < 0)
            return -1;
        if (state->block_state == ISAL_BLOCK_FINISH) {
            if (added == 0)
                return 0;
            /* Tapes and some copies pad a file with zeros, which gzip passes over too. */
            if (decoder->pending.at[0] == '\0') {
                slice_skip(&decoder->pending, 1);
                continue;
            }
            isal_inflate_init(state); /* one file can hold several members */
            state->crc_flag = ISAL_GZIP_NO_HDR_VER;
            decoder->gzip_header = (struct isal_gzip_header){0};
        }
        state->next_in = (uint8_t *)decoder->pending.at;
        state->avail_in = (uint32_t)decoder->pending.len;
        state->next_out = (uint8_t *)out;
        state->avail_out = (uint32_t)size;
        /* isal_inflate can skip a header too, but loses its place in one that spans two reads. */
        int status = state->wrapper_flag ? isal_inflate(state)
                                         : isal_read_gzip_header(state, &decoder->gzip_header);
        if (status < 0)
            return damaged(error, status == ISAL_INCORRECT_CHECKSUM ? "it fails its gzip checksum"
                                                                    : "its gzip data is damaged");
        slice_skip(&decoder->pending, decoder->pending.len - state->avail_in);
        if (state->avail_out < size)
            return (ssize_t)(size - state->avail_out);
        if (added == 0 && state->block_state != ISAL_BLOCK_FINISH)
            return damaged(error, "its gzip data is cut short");
    }
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **block)
{
    Decoder *decoder = context;
    g_autoptr(GError) error = NULL;
    if (!decoder->pending.len && refill(decoder, &error) < 0) {
        archive_set_error(archive, EIO, "%s", error->message);
        return -1;
    }
    Slice given = decoder->pending;
    slice_skip(&decoder->pending, given.len);
    *block = given.at;
    return (la_ssize_t)given.len;
}

/* A libarchive that was built without a filter's library warns, and would run a program instead. */
static void add_built_in_filters(struct archive *archive)
{
    static int (*const filters[])(struct archive *) = {
        archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_filter_lz4,  archive_read_support_filter_bzip2,
        archive_read_support_filter_lzip, archive_read_support_filter_lzma};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        struct archive *trial = archive_read_new();
        if (filters[i](trial) == ARCHIVE_OK)
            filters[i](archive);
        archive_read_free(trial);
    }
}

/* Data whose header no filter knows would be passed on as it is. */
static bool open_archive(Decoder *decoder)
{
    struct archive *archive = decoder->archive = archive_read_new();
    struct archive_entry *entry = NULL;
    add_built_in_filters(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive_read_open(archive, decoder, NULL, feed_archive, NULL) == ARCHIVE_OK &&
           archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE &&
           archive_read_next_header(archive, &entry) >= ARCHIVE_OK;
}

static ssize_t decode_archive(Decoder *decoder, char *out, size_t size, GError **error)
{
    ssize_t count = -1;
    if (decoder->archive || open_archive(decoder))
        count = archive_format(decoder->archive) == ARCHIVE_FORMAT_EMPTY
                    ? 0
                    : archive_read_data(decoder->archive, out, size);
    /* libarchive takes a further stream whose header is cut or damaged for the end. */
    if (count == 0 && (uint64_t)archive_filter_bytes(decoder->archive, -1) < decoder->bytes_in)
        return damaged(error, "its compressed data is damaged or cut short");
    if (count >= 0)
        return count;
    const char *reason = archive_error_string(decoder->archive);
    fail(error, "its compressed data is damaged or cut short (%s)",
         reason ? reason : "or this host's libarchive cannot unpack it");
    return -1;
}

static bool is_skippable_frame(Slice data)
{
    return data.len >= 4 && (data.at[0] & 0xf0) == 0x50 && memcmp(data.at + 1, "*M\x18", 3) == 0;
}

/* pzstd begins with a frame that holds no data, by which older libarchives do not know zstd. */
static ssize_t decode_after_skippable(Decoder *decoder, char *out, size_t size, GError **error)
{
    uint32_t header[2]; /* the magic number and the length of what follows */
    for (uint64_t left = 0;;) {
        if (!refill_to(decoder, sizeof header, error))
            return -1;
        if (decoder->pending.len < sizeof header)
            return damaged(error, "its compressed data is cut short");
        if (!left && !is_skippable_frame(decoder->pending))
            break;
        if (!left) {
            memcpy(header, decoder->pending.at, sizeof header);
            left = sizeof header + GUINT32_FROM_LE(header[1]);
        }
        size_t count = MIN(left, decoder->pending.len);
        slice_skip(&decoder->pending, count);
        decoder->bytes_in -= count;
        left -= count;
    }
    decoder->decode = decode_archive;
    return decode_archive(decoder, out, size, error);
}

/* What PowerShell's `>` and Excel's "Unicode text" write. */
static ssize_t decode_utf16(Decoder *decoder, char *out, size_t size, GError **error)
{
    if (!decoder->utf16)
        decoder->utf16 = g_iconv_open("UTF-8", "UTF-16");
    gsize room = size;
    while (room == size) {
        if (!refill_to(decoder, DECODER_MAGIC_SIZE, error))
            return -1;
        size_t before = decoder->pending.len;
        if (before == 0)
            break;
        g_iconv(decoder->utf16, (char **)&decoder->pending.at, &decoder->pending.len, &out, &room);
        if (decoder->pending.len == before)
            return damaged(error, "its UTF-16 text is damaged");
    }
    return (ssize_t)(size - room);
}

#define MAGIC(bytes)                                                                               \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

/* compress and `lz4 -l` are left out: they mark no end, so a cut file would pass for a whole one.
 */
static const struct {
    Slice magic;
    Decode *decode;
} codecs[] = {
    {MAGIC("\x1f\x8b"), decode_gzip},
    {MAGIC("\xfd\x37zXZ"), decode_archive},
    {MAGIC("\x28\xb5\x2f\xfd"), decode_archive}, /* zstd */
    {MAGIC("\x04\x22\x4d\x18"), decode_archive}, /* lz4 */
    {MAGIC("\x5d\0\0"), decode_archive},         /* lzma */
    {MAGIC("LZIP"), decode_archive},
    {MAGIC("BZh"), decode_archive},
    {MAGIC("\xff\xfe"), decode_utf16},
    {MAGIC("\xfe\xff"), decode_utf16},
};

static Decode *find_codec(Slice head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(codecs); i++) {
        Slice magic = codecs[i].magic;
        if (slice_equal((Slice){head.at, MIN(head.len, magic.len)}, magic))
            return codecs[i].decode;
    }
    return is_skippable_frame(head) ? decode_after_skippable : NULL;
}

bool decoder_knows(Slice head)
{
    return find_codec(head) != NULL;
}

Decoder *decoder_open(int fd, Slice head)
{
    if (!decoder_knows(head))
        return NULL;
    Decoder *decoder = g_malloc(sizeof *decoder);
    memset(decoder, 0, offsetof(Decoder, input));
    decoder->decode = find_codec(head);
    decoder->fd = fd;
    decoder->bytes_in = head.len;
    decoder->pending = (Slice){memcpy(decoder->input, head.at, head.len), head.len};
    return decoder;
}

ssize_t decoder_read(Decoder *decoder, char *out, size_t size, GError **error)
{
    if (decoder->bytes_out > MAX(RATIO_FREE_BYTES, decoder->bytes_in * MAX_RATIO)) {
        fail(error, "it unpacks to over %d times its size, which no log does", MAX_RATIO);
        return -1;
    }
    ssize_t count = decoder->decode(decoder, out, size, error);
    decoder->bytes_out += (uint64_t)MAX(count, 0);
    return count;
}

void decoder_free(Decoder *decoder)
{
    if (!decoder)
        return;
    g_free(decoder->gzip);
    if (decoder->archive)
        archive_read_free(decoder->archive);
    if (decoder->utf16)
        g_iconv_close(decoder->utf16);
    g_free(decoder);
}
