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
