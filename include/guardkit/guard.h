/* A guard is one assumption of a compilation: a source, and a way to lower it to checks. */
#ifndef GUARDKIT_GUARD_H
#define GUARDKIT_GUARD_H

#include <guardkit/source.h>

GK_BEGIN_DECLS

typedef struct gk_guard gk_guard;
typedef struct gk_builder gk_builder;

/* One sort of guard. It must outlive the guards that use it. */
typedef struct gk_guard_type {
    size_t size;
    const char *name;
    /* Lower `guard` to checks, through the functions of builder.h. */
    gk_status (*create)(gk_builder *builder, gk_guard *guard, gk_error *err);
} gk_guard_type;

typedef struct gk_guard_spec {
    size_t size;
    gk_source *source;
    const gk_guard_type *type;
    const gk_value *args; /* Bound arguments. The guard retains objects and copies text. */
    size_t arg_count;
    gk_source *const *others; /* The other sources of a guard that relates several. */
    size_t other_count;
    gk_traceback *user_stack; /* NULL to take the tracing context's when it is added. */
} gk_guard_spec;

GK_API GK_NODISCARD gk_status gk_guard_create(const gk_guard_spec *spec, gk_guard **out,
                                              gk_error *err);
GK_API gk_guard *gk_guard_retain(gk_guard *guard);
GK_API void gk_guard_release(gk_guard *guard);

/* What these return is borrowed from the guard. */
GK_API gk_source *gk_guard_source(const gk_guard *guard);
GK_API const gk_guard_type *gk_guard_get_type(const gk_guard *guard);
GK_API const gk_value *gk_guard_args(const gk_guard *guard, size_t *count);
GK_API gk_source *const *gk_guard_others(const gk_guard *guard, size_t *count);
GK_API gk_traceback *gk_guard_user_stack(const gk_guard *guard);

GK_END_DECLS

#endif
