/* The memory that a witness compares. */
#ifndef GK_DISPATCH_WORDS_H
#define GK_DISPATCH_WORDS_H

#include <guardkit/error.h>

typedef struct gk_word {
    const uint64_t *address;
    uint64_t mask;
    uint64_t value; /* Zero outside the mask. */
} gk_word;

/* A word is read only if all before it hold, because they are what proves its memory alive. */
bool gk_words_hold(const gk_word *words, size_t count);

#endif
