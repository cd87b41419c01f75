/* A set of guards, in the order in which they were added, with checkpoints that cost only what
 * changed. Sets and checkpoints that meet in one call must be of one runtime.
 *
 * An empty diff is NULL, so every call that reads a set or removes from it takes NULL as empty. One
 * that adds to a set, takes or restores its checkpoint, or lowers it gives GK_ERR_ARGUMENT. */
#ifndef GUARDKIT_GUARD_SET_H
#define GUARDKIT_GUARD_SET_H

#include <guardkit/checkpoint.h>
#include <guardkit/guard.h>

GK_BEGIN_DECLS

typedef struct gk_guard_set gk_guard_set;

/* The most guards of a set. A removed guard counts twice while a checkpoint holds it. */
enum { GK_GUARD_SET_MAX_SIZE = 1 << 28 };

GK_API GK_NODISCARD gk_status gk_guard_set_create(gk_runtime *runtime, gk_guard_set **out,
                                                  gk_error *err);
GK_API void gk_guard_set_destroy(gk_guard_set *set);

GK_API size_t gk_guard_set_size(const gk_guard_set *set);

/* Borrow the next guard, or NULL at the end. Start with `*cursor` zero. Guards that are added
 * meanwhile are visited too; after any other change, start again. */
GK_API gk_guard *gk_guard_set_next(const gk_guard_set *set, size_t *cursor);

/* Likewise, for the guards whose source is exactly `source`. */
GK_API gk_guard *gk_guard_set_next_of(const gk_guard_set *set, const gk_source *source,
                                      size_t *cursor);

/* Borrow the member that equals `guard`, or NULL. */
GK_API gk_guard *gk_guard_set_find(const gk_guard_set *set, const gk_guard *guard);

/* An XXH3 hash of the members that ignores their order, in O(1). It covers the addresses of
 * types and objects, so it has meaning only in this process, and while those live. */
GK_API uint64_t gk_guard_set_fingerprint(const gk_guard_set *set);

/* Whether they have equal members, in any order. */
GK_API bool gk_guard_set_equal(const gk_guard_set *a, const gk_guard_set *b);

/* Retain `guard`, unless an equal one is a member. Its stacks stay as they are: a tracing context
 * fills them for the guards that are added through it. */
GK_API GK_NODISCARD gk_status gk_guard_set_add(gk_guard_set *set, gk_guard *guard, gk_error *err);

/* Add every guard of `count` other sets. */
GK_API GK_NODISCARD gk_status gk_guard_set_add_all(gk_guard_set *set,
                                                   const gk_guard_set *const *others, size_t count,
                                                   gk_error *err);

/* Remove the guards whose source is `source`, or is chained on it. Looks at every member. */
GK_API GK_NODISCARD gk_status gk_guard_set_remove_source(gk_guard_set *set, const gk_source *source,
                                                         gk_error *err);

GK_API void gk_guard_set_clear(gk_guard_set *set);

/* A new set, which may be empty, of what `a` has and `b` lacks. NULL if both are NULL. */
GK_API GK_NODISCARD gk_status gk_guard_set_difference(const gk_guard_set *a, const gk_guard_set *b,
                                                      gk_guard_set **out, gk_error *err);

/* Note which guards the set holds, in O(1). */
GK_API GK_NODISCARD gk_status gk_guard_set_checkpoint(const gk_guard_set *set, gk_checkpoint **out,
                                                      gk_error *err);

/* Make `set` hold exactly the guards of `checkpoint`, in their order, in time proportional to the
 * changes between the two. The checkpoint may be another set's; that of a module or global context
 * is refused. Every checkpoint stays usable, later ones too. */
GK_API GK_NODISCARD gk_status gk_guard_set_restore(gk_guard_set *set,
                                                   const gk_checkpoint *checkpoint, gk_error *err);

/* A new set of the guards that checkpoint `a` has and `b` lacks, in the order of `a`, or NULL if
 * there are none. Takes time in proportion to the changes between the two. */
GK_API GK_NODISCARD gk_status gk_checkpoint_diff_guards(const gk_checkpoint *a,
                                                        const gk_checkpoint *b, gk_guard_set **out,
                                                        gk_error *err);

GK_END_DECLS

#endif
