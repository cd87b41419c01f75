/* Words: the memory that a witness compares, for state that changes without notice. A word holds
 * while the masked bits at its address have the value that was recorded. */
#ifndef GK_DISPATCH_WITNESS_WORDS_H
#define GK_DISPATCH_WITNESS_WORDS_H

#include "base/runtime.h"
#include "dispatch/tuning.h"

typedef struct gk_word {
    const uint64_t *address;
    uint64_t mask;
    uint64_t value; /* Zero outside the mask. */
} gk_word;

/* A word without its mask, which is a third less to read. The bits outside a mask seldom change
 * either, so all 64 are compared first, and the mask is read only if they differ. */
typedef struct gk_whole_word {
    const uint64_t *address;
    uint64_t bits;
} gk_whole_word;

/* Words in the order in which they were noted. One is read only if all before it hold: an earlier
 * word may be the pointer that proves a later one's memory to be alive. */
typedef struct gk_words {
    gk_word *items;
    gk_whole_word *whole; /* The same words without masks, if they are many; else NULL. */
    uint32_t count;
    bool is_under_lock; /* The host's lock keeps other threads from writing them during a check. */
} gk_words;

bool gk_masked_words_hold(const gk_word *words, size_t count);
bool gk_whole_words_hold(const gk_whole_word *whole, const gk_word *words, size_t count);

/* The same by acquire loads. */
bool gk_words_hold_in_order(const gk_words *words);

/* A word's address is stored, not derived from the word before, so a weakly ordered processor such
 * as ARM may read it first. If another thread is writing, a check could then pair a pointer with
 * what its target held earlier: a state that never was. x86 keeps loads in order by itself. */
static inline bool gk_words_need_acquire(const gk_words *words) {
#ifdef __x86_64__
    (void)words;
    return false;
#else
    return !words->is_under_lock;
#endif
}

static inline bool gk_words_hold(const gk_words *words) {
    if (gk_words_need_acquire(words)) {
        return gk_words_hold_in_order(words);
    }
    return words->whole ? gk_whole_words_hold(words->whole, words->items, words->count)
                        : gk_masked_words_hold(words->items, words->count);
}

/* Make `words->whole`, if they are many and memory allows. The words must hold at the time. */
void gk_words_widen(const gk_runtime *runtime, gk_words *words);

void gk_words_clear(const gk_runtime *runtime, gk_words *words);

#endif
