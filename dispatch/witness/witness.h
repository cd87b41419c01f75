/* A witness says that, for one value of a source, the loads and checks below that source pass for
 * as long as its evidence holds. What it could not prove, it leaves for the plan to run. */
#ifndef GK_DISPATCH_WITNESS_WITNESS_H
#define GK_DISPATCH_WITNESS_WITNESS_H

#include "dispatch/witness/evidence.h"

/* A range of ops that the witness does not cover, and the value that they work on. */
typedef struct gk_residual {
    gk_value input;
    uint32_t begin;
    uint32_t end;
} gk_residual;

/* The result of a skipped load, which a relation (a check of several sources) needs in `slot`. */
typedef struct gk_export {
    gk_value value;
    uint32_t slot;
} gk_export;

/* What a witness leaves for a run to do. It owns none of these values: they are alive whenever the
 * witness holds. */
typedef struct gk_remainder {
    gk_residual *residuals;
    gk_export *exports;
    gk_value *needed;  /* The objects that a run retains for the residuals and the relations. */
    uint32_t *covered; /* The relations that hold whenever the witness does, in order. */
    uint32_t residual_count;
    uint32_t export_count;
    uint32_t needed_count;
    uint32_t covered_count;
} gk_remainder;

/* The addresses to prefetch for a witness. They are never read, so it may have been freed. */
typedef struct gk_prefetch_hint {
    const void *witness;
    const void *evidence;
    const void *words;
    size_t word_bytes;
} gk_prefetch_hint;

/* One block, with the arrays of `rest` at its end, so that one address fetches it all. */
typedef struct gk_witness {
    gk_value key; /* The value that it is for. */
    gk_evidence *evidence;
    gk_words words; /* Borrowed from the evidence. */
    gk_remainder rest;
    uint32_t size; /* Of the block, or UINT32_MAX. */
    uint32_t hits;
    uint32_t last_use;     /* By its site's count of visits. */
    gk_prefetch_hint next; /* For the witness that followed it at its site last time. */
    bool is_published;     /* All threads may read it, so its plan frees it, not its site. */
} gk_witness;

/* Takes over `evidence`, and copies `rest`. If memory runs out, it releases the evidence, which
 * runs host code, and returns NULL. */
gk_witness *gk_witness_create(const gk_runtime *runtime, gk_value key, gk_evidence *evidence,
                              const gk_remainder *rest);

static inline bool gk_witness_holds(const gk_witness *witness) {
    return !gk_evidence_is_stale(witness->evidence) && gk_words_hold(&witness->words);
}

static inline gk_prefetch_hint gk_witness_hint(const gk_witness *witness) {
    const gk_words *words = &witness->words;
    return words->whole ? (gk_prefetch_hint){witness, witness->evidence, words->whole,
                                             words->count * sizeof *words->whole}
                        : (gk_prefetch_hint){witness, witness->evidence, words->items,
                                             words->count * sizeof *words->items};
}

/* Host code: disarm and release. */
void gk_witness_destroy(const gk_runtime *runtime, gk_witness *witness);

#endif
