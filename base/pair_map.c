#include "base/pair_map.h"

static gk_pair_entry *probe(const gk_pair_map *map, const void *first, uint64_t second) {
    for (size_t at = gk_hash_pair((uintptr_t)first, second);; at++) {
        gk_pair_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->first || (entry->first == first && entry->second == second)) {
            return entry;
        }
    }
}

uint64_t gk_pair_map_get(const gk_pair_map *map, const void *first, uint64_t second) {
    return map->capacity ? probe(map, first, second)->value : 0;
}

static bool grow(const gk_runtime *runtime, gk_pair_map *map, gk_error *err) {
    gk_pair_map grown = {NULL, map->capacity ? map->capacity * 4 : 32, map->count};
    grown.entries = gk_allocate(runtime, grown.capacity, sizeof *grown.entries, err);
    if (!grown.entries) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        const gk_pair_entry *entry = &map->entries[i];
        if (entry->first) {
            *probe(&grown, entry->first, entry->second) = *entry;
        }
    }
    gk_free(runtime, map->entries);
    *map = grown;
    return true;
}

uint64_t *gk_pair_map_at(const gk_runtime *runtime, gk_pair_map *map, const void *first,
                         uint64_t second, gk_error *err) {
    if (map->count * 4 >= map->capacity * 3 && !grow(runtime, map, err)) {
        return NULL;
    }
    gk_pair_entry *entry = probe(map, first, second);
    if (!entry->first) {
        *entry = (gk_pair_entry){first, second, 0};
        map->count++;
    }
    return &entry->value;
}

void gk_pair_map_clear(const gk_runtime *runtime, gk_pair_map *map) {
    gk_free(runtime, map->entries);
    *map = (gk_pair_map){0};
}
