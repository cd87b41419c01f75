/* A map from pairs of words to words, for tables that are filled once and dropped whole. It is
 * flat because recording a model makes tens of thousands of entries within a millisecond. */
#ifndef GK_BASE_PAIR_MAP_H
#define GK_BASE_PAIR_MAP_H

#include "base/runtime.h"

typedef struct gk_pair_entry {
    const void *first; /* NULL in a free entry. */
    uint64_t second;
    uint64_t value;
} gk_pair_entry;

/* Zero it to begin. */
typedef struct gk_pair_map {
    gk_pair_entry *entries;
    size_t capacity;
    size_t count;
} gk_pair_map;

/* A hash whose low bits all depend on both words. */
static inline size_t gk_hash_pair(uint64_t first, uint64_t second) {
    uint64_t mixed = first ^ (second * 0xC2B2AE3D27D4EB4FU);
    return (size_t)(((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15U) >> 32);
}

/* Zero where the pair is absent. */
uint64_t gk_pair_map_get(const gk_pair_map *map, const void *first, uint64_t second);

/* The pair's value, which starts at zero and stays in place until the next call. NULL if memory
 * ran out. `first` is not NULL. */
uint64_t *gk_pair_map_at(const gk_runtime *runtime, gk_pair_map *map, const void *first,
                         uint64_t second, gk_error *err);

void gk_pair_map_clear(const gk_runtime *runtime, gk_pair_map *map);

#endif
