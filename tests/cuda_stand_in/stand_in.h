/* A stand-in for the CUDA driver, built as libcuda.so.1. It has one GPU, runs no kernels, and keeps
 * the books that a test of sharing wants to read. Load it before guardkit looks for a driver. The
 * processes that are forked after that share its memory, its events and its books. */
#ifndef GK_TESTS_CUDA_STAND_IN_H
#define GK_TESTS_CUDA_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>

/* A stream is a number below this, cast to a pointer. Each belongs to one process. */
enum { STAND_IN_STREAMS = 4 };

typedef struct stand_in_books {
    /* If set, called at the start of each wait for a stream or the context. */
    void (*before_waiting)(void);
    /* Work is queued by adding one, and finishes only when someone waits for its stream. */
    atomic_int queued[STAND_IN_STREAMS];
    atomic_int finished[STAND_IN_STREAMS];
    atomic_int stream_waits[STAND_IN_STREAMS];
    atomic_int context_waits;
    atomic_int interprocess_events; /* That exist now. */
    atomic_int open_allocations;
    atomic_int events_destroyed_too_soon; /* While a stream had yet to pass its wait for one. */
    atomic_bool expandable_segments;      /* New memory cannot be exported. */
} stand_in_books;

stand_in_books *stand_in_open_books(void);

#endif
