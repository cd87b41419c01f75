/* Tests many plain C fields at once, by their raw bytes.
 *
 * A field is raw if its only check is that it equals a constant, so that its bytes can be compared
 * without decoding them. A field run covers neighbouring raw fields, and pointers to structs that
 * have only those. If it does not match, the ordinary ops of its fields follow and decide. */
#ifndef GK_DISPATCH_PLAN_FIELD_RUN_H
#define GK_DISPATCH_PLAN_FIELD_RUN_H

#include "dispatch/plan/trie.h"
#include "sources/field.h"

#include <string.h>

/* Eight bytes that are compared at once. They never reach outside a struct's raw fields and the
 * gaps between them, so they are safe to read. */
typedef struct gk_slice {
    size_t offset;
    uint64_t mask;
    uint64_t bytes;
} gk_slice;

/* The raw fields of one struct. Its slices follow those of the struct before. */
typedef struct gk_run_struct {
    size_t pointer_offset; /* Of its pointer in the run's base, unless it is the base. */
    uint32_t slice_count;
    uint8_t short_span; /* If the fields span under eight bytes, how many; else zero. */
    bool is_base;
} gk_run_struct;

typedef struct gk_field_run {
    const gk_run_struct *structs;
    const gk_slice *slices;
    uint32_t struct_count;
} gk_field_run;

/* Room for the runs of a program: a struct and a slice for each of its fields. */
typedef struct gk_run_space {
    gk_run_struct *structs;
    gk_slice *slices;
} gk_run_space;

/* Make the run that begins at the node `first`, out of `space`, which it advances. Returns the last
 * sibling that it covers, or zero if there is no run. */
uint32_t gk_field_run_init(gk_field_run *run, const gk_trie *trie, uint32_t first,
                           gk_run_space *space);

/* The bytes between the fields are read but masked off, so another thread may be writing them. */
#define GK_READS_PADDING __attribute__((no_sanitize("thread")))

GK_READS_PADDING static inline bool gk_short_slices_differ(const gk_slice *slices,
                                                           const gk_run_struct *of,
                                                           const unsigned char *bytes) {
    uint64_t found = 0;
    for (size_t i = of->short_span; i-- > 0;) {
        found = found << 8 | bytes[slices->offset + i];
    }
    for (size_t i = 0; i < of->slice_count; i++) {
        if ((found & slices[i].mask) != slices[i].bytes) {
            return true;
        }
    }
    return false;
}

GK_READS_PADDING static inline bool gk_field_run_matches(const gk_field_run *run, gk_value base) {
    if (!gk_field_has_base(base)) {
        return false;
    }
    const gk_slice *slice = run->slices;
    uint64_t differences = 0;
    for (const gk_run_struct *at = run->structs; at < run->structs + run->struct_count; at++) {
        const unsigned char *bytes = base.as.pointer;
        if (!at->is_base) {
            memcpy(&bytes, bytes + at->pointer_offset, sizeof bytes);
        }
        if (!bytes) {
            return false;
        }
        if (__builtin_expect(at->short_span, false)) {
            differences |= gk_short_slices_differ(slice, at, bytes);
            slice += at->slice_count;
            continue;
        }
        const gk_slice *end = slice + at->slice_count;
        do {
            uint64_t found = 0;
            memcpy(&found, bytes + slice->offset, sizeof found);
            differences |= (found & slice->mask) ^ slice->bytes;
        } while (++slice < end);
    }
    return differences == 0;
}

#endif
