#include "dispatch/words.h"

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
            ((unsigned char *)&bits)[i] = ((const volatile unsigned char *)word->address)[i];
        }
    }
    return bits;
#else
    return *(const volatile uint64_t *)word->address;
#endif
}

bool gk_words_hold(const gk_word *words, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if ((read_word(&words[i]) & words[i].mask) != words[i].value) {
            return false;
        }
    }
    return true;
}

/* A model's own work empties the caches between checks, and a prefetch cannot fault. So it runs
 * this far ahead of the comparisons, which must stay in order. */
enum { LOOKAHEAD = 64 };

gk_whole_word *gk_words_widen(const gk_runtime *runtime, const gk_word *words, size_t count) {
    gk_whole_word *whole =
        count < LOOKAHEAD ? NULL : gk_allocate(runtime, count + LOOKAHEAD, sizeof *whole, NULL);
    for (size_t i = 0; whole && i < count; i++) {
        uint64_t others = read_word(&words[i]) & ~words[i].mask;
        whole[i] = (gk_whole_word){words[i].address, words[i].value | others};
        whole[count + i % LOOKAHEAD].address = &whole->bits; /* Somewhere cheap to prefetch. */
    }
    return whole;
}

bool gk_whole_words_hold(const gk_whole_word *whole, const gk_word *words, size_t count) {
    for (size_t i = 0; i < LOOKAHEAD; i++) {
        __builtin_prefetch(whole[i].address);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(whole[i + LOOKAHEAD].address);
#ifdef READ_MASKED_BYTES_ONLY
        uint64_t bits = read_word(&words[i]);
#else
        uint64_t bits = *(const volatile uint64_t *)whole[i].address;
#endif
        if (__builtin_expect(bits != whole[i].bits, 0) &&
            (bits & words[i].mask) != words[i].value) {
            return false;
        }
    }
    return true;
}
