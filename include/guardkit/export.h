/* Export info: an optional description that a guard's create function attaches to it, such as the
 * source code of its test. It is for people, and for tools that save guards. It plays no part in
 * equality or checking, and costs nothing if unused. */
#ifndef GUARDKIT_EXPORT_H
#define GUARDKIT_EXPORT_H

#include <guardkit/guard.h>

GK_BEGIN_DECLS

/* How a host refers to an object without keeping it alive. It must outlive the guards that use
 * it. `host` is the runtime's. */
typedef struct gk_weak_type {
    size_t size;
    /* Make a handle that is not NULL. */
    gk_status (*create)(void *host, gk_value target, void **handle, gk_error *err);
    /* Borrow the target and the name of its type, running none of its code. False if it is dead. */
    bool (*peek)(void *host, void *handle, gk_value *target, const char **type_name);
    void (*release)(void *host, void *handle);
} gk_weak_type;

/* A reference that is not set has no handle. */
typedef struct gk_weak_ref {
    const gk_weak_type *type;
    void *handle;
} gk_weak_ref;

typedef struct gk_export_update {
    size_t size;
    const char *guard_type;
    const char *const *code;
    size_t code_count;
    const gk_weak_type *weak_type; /* Needed if either of the next two is given. */
    gk_value guarded_class;        /* None, if there is none. */
    gk_value object;               /* Likewise. */
} gk_export_update;

typedef struct gk_export_info {
    const char *const *guard_types;
    size_t guard_type_count;
    const char *const *code;
    size_t code_count;
    gk_weak_ref guarded_class;
    gk_weak_ref object;
} gk_export_info;

/* Append copies of the type and the code, and refer weakly to the class and the object. Once the
 * class or the object is set, later updates must give the same one. Only an object that has died
 * may be replaced.
 *
 * Threads:   not while another call updates, reads or formats the guard's export info.
 * Host code: the callbacks of the weak type. Whatever call frees the guard runs its `release`. */
GK_API GK_NODISCARD gk_status gk_guard_update_export_info(gk_guard *guard,
                                                          const gk_export_update *update,
                                                          gk_error *err);

/* NULL before the first update. Borrowed until the next one. */
GK_API const gk_export_info *gk_guard_export_info(const gk_guard *guard);

GK_END_DECLS

#endif
