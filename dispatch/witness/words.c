#include "dispatch/witness/words.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define READ_MASKED_BYTES_ONLY
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define READ_MASKED_BYTES_ONLY
#endif

/* An aligned word never crosses a page, so its other bytes are safe to read. Sanitizers would
 * object to them, and must still see a read of freed memory. */
static inline uint64_t read_word(const gk_word *word) {
#ifdef READ_MASKED_BYTES_ONLY
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++) {
        if (((const unsigned char *)&word->mask)[i]) {
            ((unsigned char *)&bits)[i] =
                __atomic_load_n((const unsigned char *)word->address + i, __ATOMIC_ACQUIRE);
        }
    }
    return bits;
#else
    return *(const volatile uint64_t *)word->address;
#endif
}

bool gk_masked_words_hold(const gk_word *words, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if ((read_word(&words[i]) & words[i].mask) != words[i].value) {
            return false;
        }
    }
    return true;
}

bool gk_words_hold_in_order(const gk_words *words) {
    const gk_word *items = words->items;
    for (size_t i = 0, count = words->count; i < count; i++) {
        if (i + GK_WORD_LOOKAHEAD < count) {
            __builtin_prefetch(items[i + GK_WORD_LOOKAHEAD].address);
        }
#ifdef READ_MASKED_BYTES_ONLY
        uint64_t bits = read_word(&items[i]);
#else
        uint64_t bits = __atomic_load_n(items[i].address, __ATOMIC_ACQUIRE);
#endif
        if ((bits & items[i].mask) != items[i].value) {
            return false;
        }
    }
    return true;
}

void gk_words_widen(const gk_runtime *runtime, gk_words *words) {
    size_t count = words->count;
    bool pays = count >= GK_WORD_LOOKAHEAD && !gk_words_need_acquire(words);
    gk_whole_word *whole = pays ? gk_allocate(runtime, count, sizeof *whole, NULL) : NULL;
    for (size_t i = 0; whole && i < count; i++) {
        const gk_word *word = &words->items[i];
        whole[i] = (gk_whole_word){word->address, word->value | (read_word(word) & ~word->mask)};
    }
    words->whole = whole;
}

void gk_words_clear(const gk_runtime *runtime, gk_words *words) {
    gk_free(runtime, words->items);
    gk_free(runtime, words->whole);
}

static inline bool whole_word_holds(const gk_whole_word *whole, const gk_word *word) {
#ifdef READ_MASKED_BYTES_ONLY
    uint64_t bits = read_word(word);
#else
    uint64_t bits = *(const volatile uint64_t *)whole->address;
#endif
    return __builtin_expect(bits == whole->bits, 1) || (bits & word->mask) == word->value;
}

/* A model's own work empties the caches between checks. The comparisons must stay in order, but a
 * prefetch cannot fault, so those run ahead. */
bool gk_whole_words_hold(const gk_whole_word *whole, const gk_word *words, size_t count) {
    size_t i = 0;
#pragma GCC unroll 4
    for (size_t ahead = 0; ahead < GK_WORD_LOOKAHEAD; ahead++) {
        __builtin_prefetch(whole[ahead].address);
    }
#pragma GCC unroll 4
    for (; i < count - GK_WORD_LOOKAHEAD; i++) {
        __builtin_prefetch(whole[i + GK_WORD_LOOKAHEAD].address);
        if (!whole_word_holds(&whole[i], &words[i])) {
            return false;
        }
    }
#pragma GCC unroll 4
    for (; i < count; i++) {
        if (!whole_word_holds(&whole[i], &words[i])) {
            return false;
        }
    }
    return true;
}
