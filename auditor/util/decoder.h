/* The bytes of a compressed or UTF-16 file, known by how the file begins. */
#pragma once
#include "util/slice.h"

#include <sys/types.h>

enum { DECODER_MAGIC_SIZE = 6 };

typedef struct decoder Decoder;

/* Whether a file that begins with head needs decoding. */
bool decoder_knows(Slice head);
/* head is what was already read from fd. NULL when the file needs no decoding. */
Decoder *decoder_open(int fd, Slice head);
/* The count of bytes, 0 at the end, or -1. A cut or damaged stream is an error. */
ssize_t decoder_read(Decoder *decoder, char *out, size_t size, GError **error);
void decoder_free(Decoder *decoder); /* accepts NULL */
