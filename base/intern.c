/* A count reaches zero only under the pool's lock, and its entry leaves the table before the lock
 * is dropped. So a lookup never revives a dying entry. */
#include "base/intern.h"

#include "base/table.h"

#include <stdatomic.h>

struct gk_pool_entry {
    UT_hash_handle hh;
    atomic_size_t references;
    unsigned char bytes[];
};

static gk_pool_entry *entry_of(const void *interned) {
    return (gk_pool_entry *)((const char *)interned - offsetof(gk_pool_entry, bytes));
}

static gk_pool_entry *add_entry(gk_runtime *runtime, gk_pool *pool, const void *bytes,
                                unsigned size, unsigned hash) {
    gk_pool_entry *entry = gk_allocate(runtime, 1, sizeof *entry + size, NULL);
    if (!entry) {
        return NULL;
    }
    memcpy(entry->bytes, bytes, size);
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, pool->entries, entry->bytes, size, hash, entry);
    if (!GK_TABLE_ADDED(entry)) {
        gk_free(runtime, entry);
        return NULL;
    }
    return entry;
}

void *gk_intern(gk_runtime *runtime, gk_pool_id pool_id, const void *bytes, size_t size,
                uint64_t hash, bool *is_new, gk_error *err) {
    gk_pool *pool = &runtime->pools[pool_id];
    gk_pool_entry *entry = NULL;
    if (size <= UINT32_MAX) {
        pthread_mutex_lock(&pool->lock);
        HASH_FIND_BYHASHVALUE(hh, pool->entries, bytes, size, (unsigned)hash, entry);
        *is_new = !entry;
        if (!entry) {
            entry = add_entry(runtime, pool, bytes, (unsigned)size, (unsigned)hash);
        }
        if (entry) {
            gk_interned_retain(entry->bytes);
        }
        pthread_mutex_unlock(&pool->lock);
    }
    if (!entry) {
        gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory to intern %zu bytes", size);
        return NULL;
    }
    return entry->bytes;
}

void gk_interned_retain(const void *interned) {
    atomic_fetch_add_explicit(&entry_of(interned)->references, 1, memory_order_relaxed);
}

bool gk_interned_release(gk_runtime *runtime, gk_pool_id pool_id, const void *interned) {
    gk_pool_entry *entry = entry_of(interned);
    size_t references = atomic_load_explicit(&entry->references, memory_order_relaxed);
    while (references > 1) {
        if (atomic_compare_exchange_weak(&entry->references, &references, references - 1)) {
            return false;
        }
    }
    gk_pool *pool = &runtime->pools[pool_id];
    pthread_mutex_lock(&pool->lock);
    bool was_last = atomic_fetch_sub(&entry->references, 1) == 1;
    if (was_last) {
        HASH_DELETE(hh, pool->entries, entry);
    }
    pthread_mutex_unlock(&pool->lock);
    return was_last;
}

void gk_interned_free(const gk_runtime *runtime, const void *interned) {
    gk_free(runtime, entry_of(interned));
}

const char *gk_text_intern(gk_runtime *runtime, const char *text, gk_error *err) {
    size_t size = strlen(text) + 1;
    bool is_new = false;
    return gk_intern(runtime, GK_POOL_TEXT, text, size, XXH3_64bits(text, size), &is_new, err);
}

void gk_text_release(gk_runtime *runtime, const char *text) {
    if (text && gk_interned_release(runtime, GK_POOL_TEXT, text)) {
        gk_interned_free(runtime, text);
    }
}

gk_status gk_value_keep(gk_runtime *runtime, gk_value value, gk_value *kept, gk_error *err) {
    if (value.kind > GK_VALUE_TEXT) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%u is not a kind of value", value.kind);
    }
    if (value.kind == GK_VALUE_TEXT) {
        if (!value.as.text) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "a text value is NULL");
        }
        value.as.text = gk_text_intern(runtime, value.as.text, err);
        if (!value.as.text) {
            return GK_ERR_NO_MEMORY;
        }
    }
    gk_value_retain(runtime, value);
    *kept = value;
    return GK_OK;
}

void gk_value_drop(gk_runtime *runtime, gk_value kept) {
    if (kept.kind == GK_VALUE_TEXT) {
        gk_text_release(runtime, kept.as.text);
    }
    gk_value_release(runtime, kept);
}

uint64_t gk_value_hash(gk_value value, uint64_t seed) {
    if (value.kind == GK_VALUE_TEXT) {
        value.as.bits = XXH3_64bits(value.as.text, strlen(value.as.text));
    }
    return XXH3_64bits_withSeed(&value, sizeof value, seed);
}
