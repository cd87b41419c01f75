/* A map from byte strings to weakly held storages. It has no lock, and runs no deleter.
 *
 * An insertion that takes the size above the limit sweeps out the expired entries, and the limit
 * becomes twice what is left, or GK_WEAK_TABLE_LIMIT if that is more. */
#ifndef GK_TENSORS_WEAK_TABLE_H
#define GK_TENSORS_WEAK_TABLE_H

#include <guardkit/storage.h>

enum { GK_WEAK_TABLE_LIMIT = 128 };

typedef struct gk_weak_table {
    gk_runtime *runtime;
    struct gk_weak_entry *entries;
    size_t limit;
} gk_weak_table;

static inline gk_weak_table gk_weak_table_empty(gk_runtime *runtime) {
    return (gk_weak_table){runtime, NULL, GK_WEAK_TABLE_LIMIT};
}

void gk_weak_table_clear(gk_weak_table *table);

/* A new reference, or NULL if the key is absent or its storage has expired. */
gk_storage *gk_weak_table_get(const gk_weak_table *table, const void *key, size_t key_size);

GK_NODISCARD gk_status gk_weak_table_put(gk_weak_table *table, const void *key, size_t key_size,
                                         gk_storage *storage, gk_error *err);

size_t gk_weak_table_count(const gk_weak_table *table);

#endif
