#include "util/reader.h"

#include "util/decoder.h"
#include "util/error.h"
#include "util/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads start small after each seek, because most seeks are probes. */
enum { FIRST_READ = 2048, BUFFER_SIZE = 1 << 16 };

struct reader {
    char *name;
    int fd;
    Decoder *decoder;
    int64_t size;
    int64_t offset; /* of the first byte after the buffered ones */
    size_t read_size;
    bool ended;
    bool moved; /* the buffer, since the last line but one was lent */
    char line_end;
    char *buffer;
    size_t capacity;
    Slice unread;
};

static bool fill(Reader *reader, GError **error)
{
    size_t kept = reader->unread.len;
    if (kept > READER_MAX_LINE)
        return fail(error, "cannot read %s: a line is over %d MiB long", reader->name,
                    READER_MAX_LINE >> 20);
    reader->moved = true;
    memmove(reader->buffer, reader->unread.at, kept);
    if (kept > reader->capacity / 2)
        reader->buffer = g_realloc(reader->buffer, reader->capacity *= 2);
    reader->unread.at = reader->buffer;

    char *free_space = reader->buffer + kept;
    size_t room = MIN(reader->capacity - kept, reader->read_size);
    ssize_t count = reader->decoder     ? decoder_read(reader->decoder, free_space, room, error)
                    : reader->size >= 0 ? pread(reader->fd, free_space, room, reader->offset)
                                        : read(reader->fd, free_space, room);
    if (count < 0 && !reader->decoder)
        return fail_errno(error, "read", reader->name);
    if (count < 0) {
        g_prefix_error(error, "cannot read %s: ", reader->name);
        return false;
    }
    reader->read_size = MIN(reader->read_size * 4, READER_MAX_LINE);
    reader->unread.len += (size_t)count;
    reader->offset += count;
    reader->ended = count == 0;
    return true;
}

static bool fill_to(Reader *reader, size_t count, GError **error)
{
    while (reader->unread.len < count && !reader->ended) {
        if (!fill(reader, error))
            return false;
    }
    return true;
}

Reader *reader_open_fd(int fd, const char *name, GError **error)
{
    g_autoptr(Reader) reader = g_new(Reader, 1);
    char *buffer = g_malloc(BUFFER_SIZE);
    struct stat status = {0};
    bool plain = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    *reader = (Reader){.name = g_strdup(name),
                       .fd = fd,
                       .size = -1,
                       .read_size = FIRST_READ,
                       .line_end = '\n',
                       .buffer = buffer,
                       .capacity = BUFFER_SIZE,
                       .unread = {buffer, 0}};
    if (!fill_to(reader, DECODER_MAGIC_SIZE, error))
        return NULL;
    /* /dev/zero and its kind never end. */
    if (!plain && reader->unread.len && S_ISCHR(status.st_mode) && !isatty(fd)) {
        fail(error, "cannot read %s: it is a device; name a file", name);
        return NULL;
    }
    reader->decoder = decoder_open(fd, reader->unread);
    if (reader->decoder) {
        reader_seek(reader, 0);
        if (!fill_to(reader, DECODER_MAGIC_SIZE, error))
            return NULL;
    } else if (plain && lseek(fd, 0, SEEK_CUR) == reader->offset) {
        reader->size = status.st_size;
    }
    slice_take(&reader->unread, "\xef\xbb\xbf");
    if (!slice_find(reader->unread, "\n") && slice_find(reader->unread, "\r"))
        reader->line_end = '\r';
    return g_steal_pointer(&reader);
}

Reader *reader_open(const char *path, GError **error)
{
    bool is_input = strcmp(path, "-") == 0;
    const char *name = is_input ? "standard input" : path;
    int fd = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_errno(error, "read", name);
        return NULL;
    }
    return reader_open_fd(fd, name, error);
}

bool reader_next(Reader *reader, Slice *line, GError **error)
{
    Slice *unread = &reader->unread;
    reader->moved = false;
    for (;;) {
        /* logrotate's copytruncate and crashes leave runs of NUL bytes. */
        while (unread->len && unread->at[0] == '\0')
            slice_skip(unread, 1);
        const char *end = memchr(unread->at, reader->line_end, unread->len);
        if (end || reader->ended) {
            *line = (Slice){unread->len ? unread->at : NULL,
                            end ? (size_t)(end - unread->at) : unread->len};
            slice_skip(unread, line->len + (end != NULL));
            while (line->len && line->at[line->len - 1] == '\r')
                line->len--;
            return true;
        }
        if (!fill(reader, error))
            return false;
    }
}

bool reader_keeps_previous(const Reader *reader)
{
    return !reader->moved;
}

const char *reader_name(const Reader *reader)
{
    return reader->name;
}

int64_t reader_size(const Reader *reader)
{
    return reader->size;
}

int64_t reader_tell(const Reader *reader)
{
    return reader->offset - (int64_t)reader->unread.len;
}

void reader_seek(Reader *reader, int64_t offset)
{
    int64_t ahead = offset - reader_tell(reader);
    if (reader->size >= 0 && ahead >= 0 && (size_t)ahead <= reader->unread.len) {
        slice_skip(&reader->unread, (size_t)ahead);
        return;
    }
    reader->unread.len = 0;
    reader->offset = offset;
    reader->read_size = FIRST_READ;
    reader->ended = false;
}

static bool copy_rest(Reader *reader, FILE *copy, GError **error)
{
    do {
        if (fwrite(reader->unread.at, 1, reader->unread.len, copy) != reader->unread.len)
            break;
        reader->unread.len = 0;
        if (!fill(reader, error))
            return false;
    } while (!reader->ended);
    return (!ferror(copy) && fflush(copy) == 0) ||
           fail_errno(error, "keep a temporary copy of", reader->name);
}

bool reader_make_seekable(Reader *reader, GError **error)
{
    if (reader->size >= 0)
        return true;
    int fd = temporary_open(error);
    if (fd < 0)
        return false;
    FILE *copy = fdopen(fd, "w");
    bool copied = copy_rest(reader, copy, error);
    g_clear_pointer(&reader->decoder, decoder_free);
    close(reader->fd);
    reader->fd = dup(fd);
    reader_seek(reader, 0);
    reader->size = ftello(copy);
    (void)fclose(copy);
    return copied;
}

void reader_free(Reader *reader)
{
    if (!reader)
        return;
    decoder_free(reader->decoder);
    close(reader->fd);
    g_free(reader->buffer);
    g_free(reader->name);
    g_free(reader);
}
