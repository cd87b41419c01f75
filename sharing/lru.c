#include "sharing/lru.h"

#include <string.h>

static gk_storage *take_at(gk_lru *lru, size_t index) {
    gk_storage *storage = lru->entries[index].storage;
    lru->count--;
    memmove(&lru->entries[index], &lru->entries[index + 1],
            (lru->count - index) * sizeof *lru->entries);
    return storage;
}

static gk_storage *take(gk_lru *lru, const gk_gpu_key *key) {
    for (size_t i = lru->count; i-- > 0;) {
        if (memcmp(&lru->entries[i].key, key, sizeof *key) == 0) {
            return take_at(lru, i);
        }
    }
    return NULL;
}

gk_storage *gk_lru_get(gk_lru *lru, const gk_gpu_key *key) {
    gk_storage *storage = take(lru, key);
    if (storage) {
        lru->entries[lru->count++] = (struct gk_lru_entry){*key, gk_storage_retain(storage)};
    }
    return storage;
}

gk_storage *gk_lru_put(gk_lru *lru, const gk_gpu_key *key, gk_storage *storage) {
    gk_storage *dropped = take(lru, key);
    if (lru->count == GK_LRU_CAPACITY) {
        dropped = take_at(lru, 0);
    }
    lru->entries[lru->count++] = (struct gk_lru_entry){*key, gk_storage_retain(storage)};
    return dropped;
}

gk_storage *gk_lru_take_stale(gk_lru *lru, const gk_gpu_key *successor) {
    for (size_t i = lru->count; i-- > 0;) {
        const gk_gpu_key *key = &lru->entries[i].key;
        if (!successor || (key->generation != successor->generation &&
                           memcmp(&key->handle, &successor->handle, sizeof key->handle) == 0)) {
            return take_at(lru, i);
        }
    }
    return NULL;
}
