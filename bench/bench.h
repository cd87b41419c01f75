/* What the C benchmarks share. */
#ifndef GK_BENCH_BENCH_H
#define GK_BENCH_BENCH_H

#include <guardkit/error.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static gk_error error = GK_ERROR_INIT;

static inline void must(gk_status status) {
    if (status != GK_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static inline double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#endif
