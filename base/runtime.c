#include "base/runtime.h"

#include <stdlib.h>

static void *system_reallocate(void *allocator, void *block, size_t size) {
    (void)allocator;
    if (size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, size);
}

gk_status gk_read_sized(void *copy, size_t copy_size, const void *given, const char *what,
                        gk_error *err) {
    memset(copy, 0, copy_size);
    if (!given) {
        return GK_OK;
    }
    size_t size = *(const size_t *)given;
    if (size < sizeof size) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the size member of %s is not set", what);
    }
    memcpy(copy, given, size < copy_size ? size : copy_size);
    return GK_OK;
}

gk_status gk_runtime_create(const gk_runtime_options *options, gk_runtime **out, gk_error *err) {
    gk_runtime initial = {0};
    gk_status status =
        gk_read_sized(&initial.options, sizeof initial.options, options, "gk_runtime_options", err);
    if (status != GK_OK) {
        return status;
    }
    if (!initial.options.retain != !initial.options.release) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "retain and release must be given together");
    }
    if (!initial.options.reallocate) {
        initial.options.reallocate = system_reallocate;
    }
    gk_runtime *runtime = gk_allocate(&initial, 1, sizeof *runtime, err);
    if (!runtime) {
        return GK_ERR_NO_MEMORY;
    }
    *runtime = initial;
    for (size_t i = 0; i < GK_POOL_COUNT; i++) {
        pthread_mutex_init(&runtime->pools[i].lock, NULL);
    }
    *out = runtime;
    return GK_OK;
}

void gk_runtime_destroy(gk_runtime *runtime) {
    if (runtime) {
        for (size_t i = 0; i < GK_POOL_COUNT; i++) {
            pthread_mutex_destroy(&runtime->pools[i].lock);
        }
        gk_free(runtime, runtime);
    }
}

void gk_runtime_free(gk_runtime *runtime, void *block) {
    gk_free(runtime, block);
}

static void *resize(const gk_runtime *runtime, void *block, size_t count, size_t item_size,
                    gk_error *err) {
    size_t bytes = 0;
    void *resized = NULL;
    if (!__builtin_mul_overflow(count, item_size, &bytes)) {
        resized = runtime->options.reallocate(runtime->options.allocator, block, bytes ? bytes : 1);
    }
    if (!resized) {
        gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for %zu items of %zu bytes", count,
                     item_size);
    }
    return resized;
}

void *gk_allocate(const gk_runtime *runtime, size_t count, size_t item_size, gk_error *err) {
    void *block = resize(runtime, NULL, count, item_size, err);
    return block ? memset(block, 0, count * item_size) : NULL;
}

void gk_free(const gk_runtime *runtime, void *block) {
    if (block) {
        runtime->options.reallocate(runtime->options.allocator, block, 0);
    }
}

gk_status gk_reserve(const gk_runtime *runtime, void *items, size_t *capacity, size_t needed,
                     size_t item_size, gk_error *err) {
    if (needed <= *capacity) {
        return GK_OK;
    }
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < needed) {
        grown = needed;
    }
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = resize(runtime, block, grown, item_size, err);
    if (!block) {
        return GK_ERR_NO_MEMORY;
    }
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return GK_OK;
}

void gk_trim(const gk_runtime *runtime, void *items, size_t capacity, size_t count,
             size_t item_size) {
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = count < capacity ? resize(runtime, block, count, item_size, NULL) : NULL;
    if (block) {
        memcpy(items, &block, sizeof block);
    }
}
