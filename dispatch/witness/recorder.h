/* A recording is the making of one witness. The recorder collects the words, watches and objects
 * that the host's proofs note meanwhile, without repeats. */
#ifndef GK_DISPATCH_WITNESS_RECORDER_H
#define GK_DISPATCH_WITNESS_RECORDER_H

#include "base/pair_map.h"
#include "dispatch/witness/witness.h"

struct gk_recorder {
    const gk_runtime *runtime;
    gk_value key;
    gk_evidence *evidence;
    gk_remainder rest;
    const gk_evidence *broken; /* Of the witness that this one replaces, if any. */
    bool spoiled;              /* Memory ran out, or a word changed during the recording. */
    bool noted_change;   /* A proof read what has changed since `broken`. The caller resets it. */
    gk_pair_map memory;  /* About an address: its word, its old word and its standing. */
    gk_pair_map watched; /* About an object and a key. */
    gk_value *temporaries;
    size_t temporary_count;
    size_t temporary_capacity;
    size_t word_capacity;
    size_t residual_capacity;
    size_t export_capacity;
    size_t needed_capacity;
    size_t covered_capacity;
    size_t held_capacity;
};

/* False if memory ran out, and then there is nothing to finish. */
GK_NODISCARD bool gk_recorder_begin(gk_recorder *recorder, const gk_runtime *runtime,
                                    gk_watches *watches, gk_value key, const gk_witness *broken);

void gk_recorder_add_residual(gk_recorder *recorder, gk_residual residual);
void gk_recorder_add_export(gk_recorder *recorder, gk_export export);
void gk_recorder_add_needed(gk_recorder *recorder, gk_value object);
void gk_recorder_add_covered(gk_recorder *recorder, uint32_t relation);

/* The witness, or NULL if the recording is spoiled or one of its watches has fired. */
gk_witness *gk_recorder_finish(gk_recorder *recorder);

#endif
