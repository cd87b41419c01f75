/* The library's open-addressing hash table, with linear probing.
 *
 * It stores numbers, not items: the caller keeps its items in an array of its own, which may move,
 * and compares their keys. A slot also holds the hash, so a search for an absent key reads one
 * cache line and no item. The table is at most half full. */
#ifndef GK_BASE_HASH_INDEX_H
#define GK_BASE_HASH_INDEX_H

#include "base/runtime.h"

typedef struct gk_hash_slot {
    uint32_t hash;
    uint32_t number; /* The item's index plus one; zero in a free slot. */
} gk_hash_slot;

/* Zero it to begin. It can be searched once it has slots. */
typedef struct gk_hash_index {
    gk_hash_slot *slots;
    size_t capacity; /* Zero, or a power of two. */
} gk_hash_index;

/* A hash whose low bits all depend on both words. */
static inline uint32_t gk_hash_pair(uint64_t first, uint64_t second) {
    uint64_t mixed = first ^ (second * 0xC2B2AE3D27D4EB4FU);
    return (uint32_t)(((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15U) >> 32);
}

/* The slots that `count` items need. */
static inline size_t gk_hash_index_capacity(size_t count) {
    return count <= 4 ? 8 : (size_t)1 << (65 - __builtin_clzll(count - 1));
}

/* Whether the item at `index` of the caller's array has the key that is sought. */
typedef bool (*gk_hash_matcher)(const void *sought, uint32_t index);

/* The slot of the item with this hash that `matches` accepts, or else the free slot where it would
 * go. To add the item, the caller fills that in. Inlined, so that `matches` is too. */
__attribute__((always_inline)) static inline gk_hash_slot *
gk_hash_index_find(const gk_hash_index *table, uint32_t hash, gk_hash_matcher matches,
                   const void *sought) {
    for (size_t at = hash;; at++) {
        gk_hash_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->number || (slot->hash == hash && matches(sought, slot->number - 1))) {
            return slot;
        }
    }
}

/* Add an item that is known to be absent. There must be room. */
static inline void gk_hash_index_add(gk_hash_index *table, uint32_t hash, size_t index) {
    size_t mask = table->capacity - 1;
    size_t at = hash & mask;
    while (table->slots[at].number) {
        at = (at + 1) & mask;
    }
    table->slots[at] = (gk_hash_slot){hash, (uint32_t)index + 1};
}

/* Remove an item that is present. */
static inline void gk_hash_index_remove(gk_hash_index *table, uint32_t hash, size_t index) {
    gk_hash_slot *slots = table->slots;
    size_t mask = table->capacity - 1;
    size_t gap = hash & mask;
    while (slots[gap].number != index + 1) {
        gap = (gap + 1) & mask;
    }
    /* A search stops at a free slot, so move back each later item whose search crosses the gap. */
    for (size_t at = (gap + 1) & mask; slots[at].number; at = (at + 1) & mask) {
        if (((at - slots[at].hash) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap].number = 0;
}

GK_NODISCARD gk_status gk_hash_index_grow(const gk_runtime *runtime, gk_hash_index *table,
                                          size_t count, gk_error *err);

/* Make room for `count` items in all. A failure leaves the table as it was. */
GK_NODISCARD static inline gk_status gk_hash_index_reserve(const gk_runtime *runtime,
                                                           gk_hash_index *table, size_t count,
                                                           gk_error *err) {
    return count <= table->capacity / 2 ? GK_OK : gk_hash_index_grow(runtime, table, count, err);
}

static inline void gk_hash_index_clear(const gk_runtime *runtime, gk_hash_index *table) {
    gk_free(runtime, table->slots);
    *table = (gk_hash_index){0};
}

/* Whether no two of `count` values are identical. `scratch` has gk_hash_index_capacity(count)
 * slots, of any content. */
bool gk_values_are_distinct(const gk_value *values, uint32_t count, gk_hash_slot *scratch);

#endif
