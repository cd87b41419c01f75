/* What a compilation has assumed so far: a guard set, and a list of which inputs alias or overlap.
 * That list is a record for the compiler's later stages. Nothing checks it: add gk_guard_same() or
 * gk_guard_overlap() for that. Checkpoints are of the set, and do not roll the list back. */
#ifndef GUARDKIT_GUARDS_CONTEXT_H
#define GUARDKIT_GUARDS_CONTEXT_H

#include <guardkit/guard_set.h>

GK_BEGIN_DECLS

typedef struct gk_guards_context gk_guards_context;

typedef enum gk_relation_kind {
    GK_RELATION_DUPLICATE_INPUTS, /* Two sources give one value. */
    GK_RELATION_STORAGE_OVERLAP,  /* Some tensors do or may overlap, and the rest surely do not. */
} gk_relation_kind;

typedef struct gk_relation {
    gk_relation_kind kind;
    gk_source *const *sources;
    size_t source_count;
    size_t related_count; /* The first so many are the duplicates, or those that overlap. */
} gk_relation;

GK_API GK_NODISCARD gk_status gk_guards_context_create(gk_runtime *runtime, gk_guards_context **out,
                                                       gk_error *err);
GK_API void gk_guards_context_destroy(gk_guards_context *context);

/* Borrowed from the context. */
GK_API gk_guard_set *gk_guards_context_set(gk_guards_context *context);

/* Add `guard` to the set, unless installing is being skipped. */
GK_API GK_NODISCARD gk_status gk_guards_context_install(gk_guards_context *context, gk_guard *guard,
                                                        gk_error *err);

/* Set whether installing is skipped, and return the old setting. Pass it back to undo this. */
GK_API bool gk_guards_context_skip_install(gk_guards_context *context, bool skip);
GK_API bool gk_guards_context_skips_install(const gk_guards_context *context);

/* Record a relation. `a` and `b` must differ. */
GK_API GK_NODISCARD gk_status gk_guards_context_add_duplicate_inputs(gk_guards_context *context,
                                                                     gk_source *a, gk_source *b,
                                                                     gk_error *err);

/* The first `overlapping_count` of `sources` do or may overlap, and the rest surely do not. */
GK_API GK_NODISCARD gk_status gk_guards_context_add_storage_overlap(gk_guards_context *context,
                                                                    gk_source *const *sources,
                                                                    size_t count,
                                                                    size_t overlapping_count,
                                                                    gk_error *err);

/* Borrow the relation that was recorded at `index`, from zero, or NULL past the last. */
GK_API const gk_relation *gk_guards_context_relation(const gk_guards_context *context,
                                                     size_t index);

GK_END_DECLS

#endif
