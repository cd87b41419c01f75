/* The memory that a witness compares. */
#ifndef GK_DISPATCH_WITNESS_WORDS_H
#define GK_DISPATCH_WITNESS_WORDS_H

#include "base/runtime.h"
#include "dispatch/tuning.h"

typedef struct gk_word {
    const uint64_t *address;
    uint64_t mask;
    uint64_t value; /* Zero outside the mask. */
} gk_word;

/* A word without its mask. The bits outside that seldom change either, so comparing all of them
 * almost always settles it, with a third less to read. */
typedef struct gk_whole_word {
    const uint64_t *address;
    uint64_t bits;
} gk_whole_word;

/* A word is read only if all before it hold, because they are what proves its memory alive. */
typedef struct gk_words {
    gk_word *items;
    gk_whole_word *whole; /* The same again, where they are enough for that to pay; or NULL. */
    size_t count;
} gk_words;

bool gk_masked_words_hold(const gk_word *words, size_t count);
bool gk_whole_words_hold(const gk_whole_word *whole, const gk_word *words, size_t count);

static inline bool gk_words_hold(const gk_words *words) {
    return words->whole ? gk_whole_words_hold(words->whole, words->items, words->count)
                        : gk_masked_words_hold(words->items, words->count);
}

/* Make `words->whole`, if that pays and memory allows. The words hold now. */
void gk_words_widen(const gk_runtime *runtime, gk_words *words);

void gk_words_clear(const gk_runtime *runtime, gk_words *words);

#endif
