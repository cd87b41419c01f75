/* A guard is one assumption that compiled code makes about a source. Its type says how to *lower*
 * it, which is to turn it into the checks that run on each call.
 * builtin_guards.h has ready-made guards. */
#ifndef GUARDKIT_GUARD_H
#define GUARDKIT_GUARD_H

#include <guardkit/source.h>
#include <guardkit/traceback.h>

GK_BEGIN_DECLS

typedef struct gk_guard gk_guard;
typedef struct gk_builder gk_builder;

enum {
    /* The order of its sources does not matter: a guard on (a, b) equals one on (b, a). */
    GK_GUARD_IS_SYMMETRIC = 1 << 0,
    /* It says that two inputs are the same object. Such guards sort last. */
    GK_GUARD_IS_DUPLICATE_INPUT = 1 << 1,
};

/* One sort of guard. It must outlive the guards that use it. */
typedef struct gk_guard_type {
    size_t size;
    const char *name;
    /* Lower `guard` to checks, through the functions of builder.h. */
    gk_status (*create)(gk_builder *builder, gk_guard *guard, gk_error *err);
    uint32_t flags;
    uint32_t line; /* Where `create` is defined, such as __LINE__. It breaks ties in sorting. */
} gk_guard_type;

/* The most arguments, and the most sources, of one guard or one check. */
enum { GK_GUARD_MAX_OPERANDS = 1 << 22 };

typedef struct gk_guard_spec {
    size_t size;
    gk_source *source;
    const gk_guard_type *type;
    /* What `create` needs, such as the expected value. Objects are retained, and text is copied. */
    const gk_value *args;
    size_t arg_count;
    gk_source *const *others; /* The other sources of a guard that relates several. */
    size_t other_count;
    gk_traceback *user_stack; /* NULL to take the tracing context's when it is added. */
    bool is_volatile;         /* The host's own mark on a guard that it expects to fail soon. */
    gk_native_stack *native_stack; /* The compiler's own C stack. NULL as for `user_stack`. */
} gk_guard_spec;

/* A source of kind GK_SOURCE_CONSTANT is refused: its value cannot change.
 *
 * Threads: a guard is immutable, except that it may gain export info, and stacks that it lacked. */
GK_API GK_NODISCARD gk_status gk_guard_create(const gk_guard_spec *spec, gk_guard **out,
                                              gk_error *err);
GK_API gk_guard *gk_guard_retain(gk_guard *guard);
GK_API void gk_guard_release(gk_guard *guard);

/* What these return is borrowed from the guard. `count` may be NULL. */
GK_API gk_source *gk_guard_source(const gk_guard *guard);
GK_API const gk_guard_type *gk_guard_get_type(const gk_guard *guard);
GK_API const gk_value *gk_guard_args(const gk_guard *guard, size_t *count);
GK_API gk_source *const *gk_guard_others(const gk_guard *guard, size_t *count);
GK_API gk_traceback *gk_guard_user_stack(const gk_guard *guard);
GK_API gk_native_stack *gk_guard_native_stack(const gk_guard *guard);
GK_API bool gk_guard_is_volatile(const gk_guard *guard);

/* Sources, type, arguments and the volatile flag count; stacks and export info do not. Arguments
 * are compared by gk_value_identical(), and text by its characters. */
GK_API bool gk_guard_equal(const gk_guard *a, const gk_guard *b);

/* A hash of the source and the type. Equal guards have equal hashes. */
GK_API uint64_t gk_guard_hash(const gk_guard *guard);

GK_END_DECLS

#endif
