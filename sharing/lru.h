/* A cache that keeps open the most recently received GPU storages of LoD items. It has no lock, and
 * releases nothing: a storage that it drops is returned, for the caller to release. */
#ifndef GK_SHARING_LRU_H
#define GK_SHARING_LRU_H

#include <guardkit/storage.h>

#include "sharing/cuda_driver.h"

enum { GK_LRU_CAPACITY = 128 };

/* A storage in another process's GPU allocation. */
typedef struct gk_gpu_key {
    gk_cuda_handle handle;
    uint64_t generation; /* Tells apart successive allocations that have the same handle. */
    uint64_t offset;
    uint64_t bytes;
} gk_gpu_key;

typedef struct gk_lru {
    size_t count;
    struct gk_lru_entry {
        gk_gpu_key key;
        gk_storage *storage;
    } entries[GK_LRU_CAPACITY]; /* Oldest first. */
} gk_lru;

/* A new reference, or NULL. A hit makes the key the newest. */
gk_storage *gk_lru_get(gk_lru *lru, const gk_gpu_key *key);

/* Retain `storage` as the newest. Returns what that overwrote or evicted, or NULL. */
gk_storage *gk_lru_put(gk_lru *lru, const gk_gpu_key *key, gk_storage *storage);

/* Remove one entry of an allocation that `successor` has replaced, or any entry for NULL. */
gk_storage *gk_lru_take_stale(gk_lru *lru, const gk_gpu_key *successor);

#endif
