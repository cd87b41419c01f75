/* The state that a witness rests on: its words, its watches and the objects that it holds.
 *
 * Evidence does not refer to a plan's ops, so plans can share it. The entries of a function mostly
 * guard the same model, and keep one copy between them. */
#ifndef GK_DISPATCH_WITNESS_EVIDENCE_H
#define GK_DISPATCH_WITNESS_EVIDENCE_H

#include "base/table.h"
#include "dispatch/witness/watches.h"
#include "dispatch/witness/words.h"

/* The watches point at their subscriptions, which therefore never move. */
typedef struct gk_subscription_block {
    struct gk_subscription_block *next;
    size_t count;
    size_t capacity;
    gk_subscription items[];
} gk_subscription_block;

/* Immutable once it is recorded, but for `stale` and what the lock of the watches protects. */
struct gk_evidence {
    atomic_bool stale; /* A watch has fired, so it will never hold again. */
    bool is_pooled;    /* It is in the watches' pool, where other plans can find it. */
    gk_words words;
    gk_subscription_block *subscriptions;
    gk_value *held; /* Small constants, retained so that their addresses are not reused. */
    size_t held_count;
    gk_watches *watches; /* Or NULL. */
    size_t sharers;      /* Besides its first owner. */
    uint64_t digest;     /* Of the words: its key in the pool. */
    UT_hash_handle hh;
};

static inline bool gk_evidence_is_stale(const gk_evidence *evidence) {
    return atomic_load_explicit(&evidence->stale, memory_order_acquire);
}

/* Take over `recorded`, and return the evidence to keep in its place: the same, or an equal one
 * that a plan with the same watches has already. Host code: as for releasing. */
gk_evidence *gk_evidence_share(const gk_runtime *runtime, gk_evidence *recorded);

/* Host code: disarm and release. */
void gk_evidence_release(const gk_runtime *runtime, gk_evidence *evidence);

#endif
