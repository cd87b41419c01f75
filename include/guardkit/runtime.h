/* A runtime ties the library to one host: its allocator, and how its objects are counted. */
#ifndef GUARDKIT_RUNTIME_H
#define GUARDKIT_RUNTIME_H

#include <guardkit/value.h>

GK_BEGIN_DECLS

typedef struct gk_runtime gk_runtime;

/* Like realloc(), from any thread; a size of zero frees `block` and returns NULL. */
typedef void *(*gk_reallocate_fn)(void *allocator, void *block, size_t size);

typedef struct gk_runtime_options {
    size_t size;
    gk_reallocate_fn reallocate; /* NULL for the C library's. */
    void *allocator;
    void *host; /* Handed to every callback of the host. */
    /* Called for GK_VALUE_OBJECT values only. Both are NULL if objects need no counting. Retain
     * must not call the library. Release may: the library holds no lock while it runs. */
    void (*retain)(void *host, gk_value object);
    void (*release)(void *host, gk_value object);
} gk_runtime_options;

/* `options` may be NULL. Any number of threads may use the runtime at once. */
GK_API GK_NODISCARD gk_status gk_runtime_create(const gk_runtime_options *options, gk_runtime **out,
                                                gk_error *err);

/* Everything that was made from `runtime` must have been released. */
GK_API void gk_runtime_destroy(gk_runtime *runtime);

/* Free text or an array that the library returned as the caller's. */
GK_API void gk_runtime_free(gk_runtime *runtime, void *block);

GK_END_DECLS

#endif
