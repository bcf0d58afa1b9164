/* Lines of one text file, whatever its compression and line ends. One thread per reader. */
#pragma once
#include "util/slice.h"

enum { READER_MAX_LINE = 4 << 20 };

typedef struct reader Reader;

/* "-" is standard input. Returns NULL and sets error when path cannot be read. */
Reader *reader_open(const char *path, GError **error);
/* Takes over fd; name is for messages. */
Reader *reader_open_fd(int fd, const char *name, GError **error);
/* Lends the next line, without its end, until the next call; line->at is NULL at the end.
 * A damaged file is an error, never an early end: silence is evidence too. */
bool reader_next(Reader *reader, Slice *line, GError **error);
/* Whether the line before the last is still where it was lent, as it nearly always is. */
bool reader_keeps_previous(const Reader *reader);
const char *reader_name(const Reader *reader);

/* The size of a plain file, in which one can seek; -1 for a pipe or a compressed file. */
int64_t reader_size(const Reader *reader);
/* Where the next line begins. */
int64_t reader_tell(const Reader *reader);
void reader_seek(Reader *reader, int64_t offset);
/* Makes an unread pipe or compressed file seekable, through a private temporary copy. */
bool reader_make_seekable(Reader *reader, GError **error);

void reader_free(Reader *reader); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)
