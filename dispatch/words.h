/* The memory that a witness compares. */
#ifndef GK_DISPATCH_WORDS_H
#define GK_DISPATCH_WORDS_H

#include "base/runtime.h"

typedef struct gk_word {
    const uint64_t *address;
    uint64_t mask;
    uint64_t value; /* Zero outside the mask. */
} gk_word;

/* A word is read only if all before it hold, because they are what proves its memory alive. */
bool gk_words_hold(const gk_word *words, size_t count);

/* A word without its mask. The bits outside that seldom change either, so comparing all of them
 * almost always settles it, with a third less to read. */
typedef struct gk_whole_word {
    const uint64_t *address;
    uint64_t bits;
} gk_whole_word;

/* The table with which to compare many `words`, which hold now. NULL where they are too few for
 * it to pay, or memory ran out. */
gk_whole_word *gk_words_widen(const gk_runtime *runtime, const gk_word *words, size_t count);

/* gk_words_hold(), through that table. */
bool gk_whole_words_hold(const gk_whole_word *whole, const gk_word *words, size_t count);

#endif
