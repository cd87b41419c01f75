#include "base/pair_map.h"

enum { FIRST_CAPACITY = 32, GROWTH = 4 };

typedef struct pair_search {
    const gk_pair_entry *entries;
    const void *first;
    uint64_t second;
} pair_search;

static inline bool is_sought_pair(const void *context, uint32_t index) {
    const pair_search *search = context;
    const gk_pair_entry *entry = &search->entries[index];
    return entry->first == search->first && entry->second == search->second;
}

uint64_t gk_pair_map_get(const gk_pair_map *map, const void *first, uint64_t second) {
    if (!map->count) {
        return 0;
    }
    const gk_hash_slot *slot =
        gk_hash_index_find(&map->index, gk_hash_pair((uintptr_t)first, second), is_sought_pair,
                           &(pair_search){map->entries, first, second});
    return slot->number ? map->entries[slot->number - 1].value : 0;
}

__attribute__((noinline)) static bool grow(const gk_runtime *runtime, gk_pair_map *map,
                                           gk_error *err) {
    size_t count = map->count ? map->count * GROWTH : FIRST_CAPACITY;
    return gk_reserve(runtime, &map->entries, &map->capacity, count, sizeof *map->entries, err) ==
               GK_OK &&
           gk_hash_index_reserve(runtime, &map->index, count, err) == GK_OK;
}

uint64_t *gk_pair_map_at(const gk_runtime *runtime, gk_pair_map *map, const void *first,
                         uint64_t second, gk_error *err) {
    if (2 * map->count == map->index.capacity && !grow(runtime, map, err)) {
        return NULL;
    }
    uint32_t hash = gk_hash_pair((uintptr_t)first, second);
    gk_hash_slot *slot = gk_hash_index_find(&map->index, hash, is_sought_pair,
                                            &(pair_search){map->entries, first, second});
    if (!slot->number) {
        map->entries[map->count++] = (gk_pair_entry){first, second, 0};
        *slot = (gk_hash_slot){hash, (uint32_t)map->count};
    }
    return &map->entries[slot->number - 1].value;
}

void gk_pair_map_clear(const gk_runtime *runtime, gk_pair_map *map) {
    gk_free(runtime, map->entries);
    gk_hash_index_clear(runtime, &map->index);
    *map = (gk_pair_map){0};
}
