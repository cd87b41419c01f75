/* Loaded by bare_loop.py. */
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* The nanoseconds that it takes to read `count` words. */
__attribute__((visibility("default"))) int64_t read_words(const volatile uint64_t *const *words,
                                                          size_t count) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        (void)*words[i];
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;
}
