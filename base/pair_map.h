/* A map from pairs of words to words, for tables that are filled once and dropped whole. */
#ifndef GK_BASE_PAIR_MAP_H
#define GK_BASE_PAIR_MAP_H

#include "base/hash_index.h"

typedef struct gk_pair_entry {
    const void *first;
    uint64_t second;
    uint64_t value;
} gk_pair_entry;

/* Zero it to begin. */
typedef struct gk_pair_map {
    gk_pair_entry *entries;
    size_t capacity;
    size_t count;
    gk_hash_index index;
} gk_pair_map;

/* Zero where the pair is absent. */
uint64_t gk_pair_map_get(const gk_pair_map *map, const void *first, uint64_t second);

/* The pair's value, which starts at zero and stays in place until the next call. NULL if memory
 * ran out. */
uint64_t *gk_pair_map_at(const gk_runtime *runtime, gk_pair_map *map, const void *first,
                         uint64_t second, gk_error *err);

void gk_pair_map_clear(const gk_runtime *runtime, gk_pair_map *map);

#endif
