#include "dispatch/witness/witness.h"

/* Copy `size` bytes to `*end`, move that past them, and return the copy. */
static void *append(char **end, const void *items, size_t size) {
    void *copy = size ? memcpy(*end, items, size) : *end;
    *end += size;
    return copy;
}

gk_witness *gk_witness_create(const gk_runtime *runtime, gk_value key, gk_evidence *evidence,
                              const gk_remainder *rest) {
    size_t residuals = rest->residual_count * sizeof *rest->residuals;
    size_t exports = rest->export_count * sizeof *rest->exports;
    size_t needed = rest->needed_count * sizeof *rest->needed;
    size_t covered = rest->covered_count * sizeof *rest->covered;
    size_t size = sizeof(gk_witness) + exports + needed + residuals + covered;
    gk_witness *witness = gk_allocate(runtime, 1, size, NULL);
    if (!witness) {
        gk_evidence_release(runtime, evidence);
        return NULL;
    }
    *witness = (gk_witness){.key = key, .evidence = evidence, .words = evidence->words};
    witness->size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    witness->rest = *rest;
    char *end = (char *)(witness + 1);
    witness->rest.exports = append(&end, rest->exports, exports);
    witness->rest.needed = append(&end, rest->needed, needed);
    witness->rest.residuals = append(&end, rest->residuals, residuals);
    witness->rest.covered = append(&end, rest->covered, covered);
    return witness;
}

void gk_witness_destroy(const gk_runtime *runtime, gk_witness *witness) {
    if (witness && !witness->is_published) {
        gk_evidence *evidence = witness->evidence;
        gk_free(runtime, witness);
        gk_evidence_release(runtime, evidence);
    }
}
