/* The words of Slurm's and audit's own messages, and what each says of its neighbours. */
#pragma once
#include "util/slice.h"

/* One for each section of vocabulary.txt. */
typedef enum {
    WORD_KNOWN = 1 << 0,
    WORD_LINK = 1 << 1,
    WORD_BEFORE_FIGURE = 1 << 2,
    WORD_AFTER_FIGURE = 1 << 3,
    WORD_BETWEEN_FIGURES = 1 << 4,
    WORD_BEFORE_NAME = 1 << 5,
    WORD_BEFORE_PATH = 1 << 6,
    WORD_PREFIX = 1 << 7,
} WordRole;

typedef struct vocabulary Vocabulary;

Vocabulary *vocabulary_new(void);
/* A set of WordRole; 0 for a word that is not known. The character after word must be readable. */
unsigned vocabulary_roles(const Vocabulary *vocabulary, Slice word);
/* The longest entry of several words that text begins with; empty if there is none. */
Slice vocabulary_phrase(const Vocabulary *vocabulary, const char *text);
void vocabulary_free(Vocabulary *vocabulary);
