#include "tensors/weak_table.h"

#include "base/table.h"

typedef struct gk_weak_entry {
    UT_hash_handle hh;
    gk_weak_storage *storage;
    char key[];
} entry;

static void remove_entries(gk_weak_table *table, bool live_too) {
    gk_runtime *runtime = table->runtime;
    entry *item = NULL;
    entry *next = NULL;
    HASH_ITER(hh, table->entries, item, next) {
        if (live_too || gk_weak_storage_expired(item->storage)) {
            HASH_DEL(table->entries, item); // NOLINT(clang-analyzer-unix.Malloc)
            gk_weak_storage_release(item->storage);
            gk_free(runtime, item);
        }
    }
    size_t live = gk_weak_table_count(table);
    table->limit = 2 * live > GK_WEAK_TABLE_LIMIT ? 2 * live : GK_WEAK_TABLE_LIMIT;
}

void gk_weak_table_clear(gk_weak_table *table) {
    remove_entries(table, true);
}

static entry *find(const gk_weak_table *table, const void *key, size_t key_size) {
    entry *item = NULL;
    HASH_FIND(hh, table->entries, key, key_size, item);
    return item;
}

gk_storage *gk_weak_table_get(const gk_weak_table *table, const void *key, size_t key_size) {
    entry *item = find(table, key, key_size);
    return item ? gk_weak_storage_upgrade(item->storage) : NULL;
}

gk_status gk_weak_table_put(gk_weak_table *table, const void *key, size_t key_size,
                            gk_storage *storage, gk_error *err) {
    gk_runtime *runtime = table->runtime;
    entry *item = find(table, key, key_size);
    if (!item) {
        item = gk_allocate(runtime, 1, sizeof *item + key_size, err);
        if (!item) {
            return GK_ERR_NO_MEMORY;
        }
        memcpy(item->key, key, key_size);
        HASH_ADD_KEYPTR(hh, table->entries, item->key, key_size, item);
        if (!GK_TABLE_ADDED(item)) {
            gk_free(runtime, item);
            return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for a table of storages");
        }
    }
    gk_weak_storage_release(item->storage);
    item->storage = gk_storage_weaken(storage);
    if (gk_weak_table_count(table) > table->limit) {
        remove_entries(table, false);
    }
    return GK_OK;
}

size_t gk_weak_table_count(const gk_weak_table *table) {
    return HASH_COUNT(table->entries);
}
