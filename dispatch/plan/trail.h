/* A trail: cache lines of the library's own that the next check is likely to read.
 *
 * A model's work empties the caches between checks. A check reaches each of its tables through a
 * pointer in the one before, so it would wait for memory once for each. Prefetched together at its
 * start, they all arrive in one such wait. The addresses are never read, so they may dangle. */
#ifndef GK_DISPATCH_PLAN_TRAIL_H
#define GK_DISPATCH_PLAN_TRAIL_H

#include "dispatch/plan/run.h"

/* Zero it to begin. */
typedef struct gk_trail {
    size_t count;
    const gk_site *rotating; /* A site whose witnesses take turns, or NULL. */
    const void *lines[GK_TRAIL_MAX_LINES];
} gk_trail;

static inline void gk_prefetch(const void *address, size_t size) {
    for (size_t at = 0; at < size; at += GK_LINE_SIZE) {
        __builtin_prefetch((const void *)((uintptr_t)address + at));
    }
}

static inline void gk_trail_prefetch(const gk_trail *trail) {
    for (size_t i = 0; i < trail->count; i++) {
        __builtin_prefetch(trail->lines[i]);
    }
    if (trail->rotating) {
        const gk_prefetch_hint *next = &trail->rotating->next;
        size_t size =
            next->word_bytes < GK_TRAIL_MAX_WORD_BYTES ? next->word_bytes : GK_TRAIL_MAX_WORD_BYTES;
        gk_prefetch(next->witness, sizeof(gk_witness) + GK_LINE_SIZE);
        gk_prefetch(next->evidence, 1);
        gk_prefetch(next->words, size);
    }
}

/* Each of these adds as much as there is room for. */

void gk_trail_add(gk_trail *trail, const void *address, size_t size);

/* What `run` reads to carry out the op `index`. */
void gk_trail_add_op(gk_trail *trail, const gk_run *run, uint32_t index);

/* Start again with what `run` has read, which has just passed with the witnesses of `sites`. */
void gk_trail_follow_run(gk_trail *trail, const gk_run *run, const gk_sites *sites);

#endif
