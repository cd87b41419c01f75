/* A witness: the proof that part of a subtree passes for one value of its root. */
#ifndef GK_DISPATCH_WITNESS_H
#define GK_DISPATCH_WITNESS_H

#include "base/runtime.h"
#include "dispatch/watches.h"
#include "dispatch/words.h"

/* Ops that the witness does not cover, and the value that they work on. */
typedef struct gk_hole {
    gk_value input;
    uint32_t begin;
    uint32_t end;
} gk_hole;

/* A value that a skipped load would have left for the relations. */
typedef struct gk_export {
    gk_value value;
    uint32_t slot;
} gk_export;

/* The watches point at their subscriptions, which therefore never move. */
typedef struct gk_subscription_block {
    struct gk_subscription_block *next;
    size_t count;
    size_t capacity;
    gk_subscription items[];
} gk_subscription_block;

/* It owns none of the values but those in `held`: they are alive whenever it holds. */
typedef struct gk_witness {
    gk_value key;
    atomic_bool stale; /* A watch has fired, so it will never hold again. */
    bool is_shared;    /* Its plan has taken over the destroying of it. */
    uint32_t word_count;
    uint32_t hole_count;
    uint32_t export_count;
    uint32_t needed_count;
    gk_word *words;
    gk_whole_word *whole_words; /* Or NULL. */
    gk_hole *holes;
    gk_export *exports;
    gk_value *needed; /* The objects that a run retains for the holes and the relations. */
    uint32_t hits;
    uint32_t last_use; /* By the clock of its site. */
    gk_subscription_block *subscriptions;
    gk_value *held;
    size_t held_count;
} gk_witness;

static inline bool gk_witness_is_stale(const gk_witness *witness) {
    return atomic_load_explicit(&witness->stale, memory_order_acquire);
}

static inline bool gk_witness_holds(const gk_witness *witness) {
    return !gk_witness_is_stale(witness) &&
           (witness->whole_words
                ? gk_whole_words_hold(witness->whole_words, witness->words, witness->word_count)
                : gk_words_hold(witness->words, witness->word_count));
}

/* Host code: disarm and release. */
void gk_witness_destroy(const gk_runtime *runtime, gk_watches *watches, gk_witness *witness);

#endif
