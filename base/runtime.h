/* The inside of a runtime: allocating memory, and counting the host's objects. */
#ifndef GK_BASE_RUNTIME_H
#define GK_BASE_RUNTIME_H

#include <guardkit/runtime.h>

#include <pthread.h>
#include <string.h>

/* The tables of intern.h. */
typedef enum gk_pool_id { GK_POOL_TEXT, GK_POOL_FRAMES, GK_POOL_SOURCES, GK_POOL_COUNT } gk_pool_id;
typedef struct gk_pool_entry gk_pool_entry;

typedef struct gk_pool {
    pthread_mutex_t lock;
    gk_pool_entry *entries;
} gk_pool;

struct gk_runtime {
    gk_runtime_options options; /* `reallocate` is never NULL. */
    gk_pool pools[GK_POOL_COUNT];
};

/* Zeroed room for `count` items, or NULL with GK_ERR_NO_MEMORY in `err`. Never NULL for zero. */
void *gk_allocate(const gk_runtime *runtime, size_t count, size_t item_size, gk_error *err);

void gk_free(const gk_runtime *runtime, void *block);

/* Make the array at `*items` hold at least `needed` items, growing it geometrically. `items` is
 * the address of a pointer of any type. New items are not zeroed. */
GK_NODISCARD gk_status gk_reserve(const gk_runtime *runtime, void *items, size_t *capacity,
                                  size_t needed, size_t item_size, gk_error *err);

/* Give back the room beyond `count` items of such an array, which is complete. It may move. If
 * the allocator refuses, it stays as it is. */
void gk_trim(const gk_runtime *runtime, void *items, size_t capacity, size_t count,
             size_t item_size);

/* Copy a struct that begins with its size into `copy`, with zeros for what it lacks. NULL gives
 * all zeros. A size too small to hold itself is refused, naming `what`. */
GK_NODISCARD gk_status gk_read_sized(void *copy, size_t copy_size, const void *given,
                                     const char *what, gk_error *err);

/* Whether the host's table `table`, which begins with its size, has `member` and has set it. */
#define GK_PROVIDES(table, member)                                                        \
    ((table)->size >= offsetof(__typeof__(*(table)), member) + sizeof((table)->member) && \
     (table)->member)

static inline void gk_value_retain(const gk_runtime *runtime, gk_value value) {
    if (value.kind == GK_VALUE_OBJECT && runtime->options.retain) {
        runtime->options.retain(runtime->options.host, value);
    }
}

static inline void gk_value_release(const gk_runtime *runtime, gk_value value) {
    if (value.kind == GK_VALUE_OBJECT && runtime->options.release) {
        runtime->options.release(runtime->options.host, value);
    }
}

#endif
