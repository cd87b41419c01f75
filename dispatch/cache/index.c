/* Chooses the groups, greedily. A group starts as all the entries that are left. Its key then takes
 * the column that splits it into the most buckets, and sheds the members that lack that column,
 * for as long as this makes more buckets. A column is a source together with a gate. */
#include "dispatch/cache/index.h"

#include "base/pair_map.h"

#include <stdlib.h>

typedef enum standing { UNGROUPED, MEMBER, GROUPED } standing;

typedef struct candidate {
    const gk_constraint *constraint;
    uint32_t entry;
} candidate;

typedef struct placing {
    uint64_t hash; /* Of the key so far. */
    standing standing;
} placing;

typedef struct chooser {
    const gk_runtime *runtime;
    gk_cache_entry *const *entries;
    size_t entry_count;
    placing *placings;
    candidate *candidates; /* The constraints in columns that have several values, by entry. */
    size_t candidate_count;
    size_t candidate_capacity;
    candidate *ranges; /* The constraints for ranges, by column and then by their low ends. */
    size_t range_count;
    gk_pair_map overlapping; /* Those of them that another begins inside, which cannot be hashed. */
    gk_error *err;
} chooser;

static bool same_column(const gk_constraint *a, const gk_constraint *b) {
    return a->source == b->source && a->gate == b->gate;
}

static int compare_ranges(const void *first, const void *second) {
    const gk_constraint *a = ((const candidate *)first)->constraint;
    const gk_constraint *b = ((const candidate *)second)->constraint;
    if (a->source != b->source) {
        return (uintptr_t)a->source < (uintptr_t)b->source ? -1 : 1;
    }
    if (a->gate != b->gate) {
        return a->gate < b->gate ? -1 : 1;
    }
    return (a->range.low > b->range.low) - (a->range.low < b->range.low);
}

static gk_status list_ranges(chooser *state) {
    size_t capacity = 0;
    for (uint32_t i = 0; i < state->entry_count; i++) {
        const gk_cache_entry *entry = state->entries[i];
        for (size_t j = 0; j < entry->constraint_count; j++) {
            const gk_constraint *at = &entry->constraints[j];
            if (!at->is_range) {
                continue;
            }
            if (gk_reserve(state->runtime, &state->ranges, &capacity, state->range_count + 1,
                           sizeof(candidate), state->err)) {
                return GK_ERR_NO_MEMORY;
            }
            state->ranges[state->range_count++] = (candidate){at, i};
        }
    }
    if (state->range_count) {
        qsort(state->ranges, state->range_count, sizeof(candidate), compare_ranges);
    }
    return GK_OK;
}

static gk_status find_overlaps(chooser *state) {
    const gk_constraint *next = NULL; /* The first after it with another column or low end. */
    for (size_t i = state->range_count; i-- > 1;) {
        const gk_constraint *constraint = state->ranges[i - 1].constraint;
        next = compare_ranges(&state->ranges[i - 1], &state->ranges[i])
                   ? state->ranges[i].constraint
                   : next;
        if (next && same_column(constraint, next) && next->range.low <= constraint->range.high) {
            uint64_t *mark =
                gk_pair_map_at(state->runtime, &state->overlapping, constraint, 0, state->err);
            if (!mark) {
                return GK_ERR_NO_MEMORY;
            }
            *mark = true;
        }
    }
    return GK_OK;
}

static bool is_hashable(const chooser *state, const gk_constraint *constraint) {
    return !constraint->is_range || !gk_pair_map_get(&state->overlapping, constraint, 0);
}

/* Most constraints are the same in every entry. Leaving them out keeps the choosing cheap. */
static gk_status list_candidates(chooser *state) {
    /* The first pass maps each column to its value with the low bit set, or to this if it has
     * several. */
    const uint64_t varies = 2;
    gk_pair_map columns = {0};
    gk_status status = GK_OK;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < state->entry_count; i++) {
            const gk_cache_entry *entry = state->entries[i];
            for (size_t j = 0; status == GK_OK && j < entry->constraint_count; j++) {
                const gk_constraint *constraint = &entry->constraints[j];
                uint64_t *seen = gk_pair_map_at(state->runtime, &columns, constraint->source,
                                                constraint->gate, state->err);
                if (!seen) {
                    status = GK_ERR_NO_MEMORY;
                } else if (pass == 0) {
                    *seen =
                        !*seen || *seen == (constraint->value | 1) ? constraint->value | 1 : varies;
                } else if (*seen == varies && is_hashable(state, constraint)) {
                    status =
                        gk_reserve(state->runtime, &state->candidates, &state->candidate_capacity,
                                   state->candidate_count + 1, sizeof(candidate), state->err);
                    if (status == GK_OK) {
                        state->candidates[state->candidate_count++] = (candidate){constraint, i};
                    }
                }
            }
        }
    }
    gk_pair_map_clear(state->runtime, &columns);
    return status;
}

/* Give a constraint of the column that makes the most buckets, or NULL if none makes more than
 * `*buckets`. Of equals, the cheapest wins. */
static gk_status choose_column(const chooser *state, size_t step_budget, size_t *buckets,
                               const gk_constraint **out) {
    gk_pair_map seen = {0};
    gk_pair_map counts = {0};
    gk_status status = GK_OK;
    *out = NULL;
    for (size_t i = 0; i < state->candidate_count; i++) {
        const gk_constraint *constraint = state->candidates[i].constraint;
        const placing *place = &state->placings[state->candidates[i].entry];
        if (place->standing != MEMBER || constraint->steps > step_budget) {
            continue;
        }
        uint64_t bucket = place->hash + constraint->value + constraint->gate;
        uint64_t *known =
            gk_pair_map_at(state->runtime, &seen, constraint->source, bucket, state->err);
        uint64_t *count = gk_pair_map_at(state->runtime, &counts, constraint->source,
                                         constraint->gate, state->err);
        if (!known || !count) {
            status = GK_ERR_NO_MEMORY;
            break;
        }
        *count += !*known;
        *known = true;
        if (*count > *buckets ||
            (*count == *buckets && *out && constraint->steps < (*out)->steps)) {
            *buckets = *count;
            *out = constraint;
        }
    }
    gk_pair_map_clear(state->runtime, &seen);
    gk_pair_map_clear(state->runtime, &counts);
    return status;
}

static const gk_constraint *find_constraint(const gk_cache_entry *entry,
                                            const gk_constraint *column) {
    for (size_t i = 0; i < entry->constraint_count; i++) {
        if (same_column(&entry->constraints[i], column)) {
            return &entry->constraints[i];
        }
    }
    return NULL;
}

/* Add `column` to the members' hashes, and return how many members are left. */
static size_t take_column(chooser *state, const gk_constraint *column) {
    size_t members = 0;
    for (size_t i = 0; i < state->entry_count; i++) {
        placing *place = &state->placings[i];
        if (place->standing == MEMBER) {
            const gk_constraint *constraint = find_constraint(state->entries[i], column);
            bool stays = constraint && is_hashable(state, constraint);
            *place = stays ? (placing){place->hash + constraint->value, MEMBER} : (placing){0};
            members += stays;
        }
    }
    return members;
}

/* The key is taken from the entry `first`. */
static gk_status make_key(const chooser *state, gk_key *key, size_t first,
                          const gk_constraint *constraints, size_t count) {
    gk_column columns[GK_KEY_MAX_COLUMNS];
    int32_t *lows = gk_allocate(state->runtime, state->range_count, sizeof *lows, state->err);
    int32_t *unused = lows;
    for (size_t i = 0; lows && i < count; i++) {
        columns[i] =
            (gk_column){*find_constraint(state->entries[first], &constraints[i]), unused, 0};
        for (size_t j = 0; j < state->range_count; j++) {
            if (same_column(state->ranges[j].constraint, &constraints[i])) {
                *unused++ = state->ranges[j].constraint->range.low;
                columns[i].low_count++;
            }
        }
    }
    gk_status status =
        lows ? gk_key_init(key, state->entries[first]->checks, columns, count, state->err)
             : GK_ERR_NO_MEMORY;
    gk_free(state->runtime, lows);
    return status;
}

/* Put the members in the buckets of a new group. */
static gk_status add_group(chooser *state, gk_index *index, const gk_constraint *columns,
                           size_t column_count, size_t buckets) {
    gk_group *group = &index->groups[index->group_count++];
    while (group->mask < buckets * GK_BUCKETS_PER_KEY - 1) {
        group->mask = group->mask * 2 + 1;
    }
    group->buckets = gk_allocate(state->runtime, group->mask + 1, sizeof(gk_bucket), state->err);
    if (!group->buckets) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i <= group->mask; i++) {
        group->buckets[i].first = GK_NO_ENTRY;
    }
    size_t first = 0;
    for (size_t i = state->entry_count; i-- > 0;) {
        if (state->placings[i].standing == MEMBER) {
            gk_bucket *bucket = gk_group_bucket(group, state->placings[i].hash);
            index->next[i] = bucket->first;
            bucket->hash = state->placings[i].hash;
            bucket->entry = state->entries[i];
            bucket->first = (uint32_t)i;
            bucket->plan = state->entries[i]->plan;
            state->placings[i].standing = GROUPED;
            first = i;
        }
    }
    return make_key(state, &group->key, first, columns, column_count);
}

/* Add a group, unless nothing tells the entries that are left apart. */
static gk_status try_group(chooser *state, gk_index *index) {
    gk_constraint columns[GK_KEY_MAX_COLUMNS];
    size_t column_count = 0;
    size_t step_budget = GK_KEY_MAX_STEPS;
    size_t buckets = 1;
    size_t members = 0;
    for (size_t i = 0; i < state->entry_count; i++) {
        if (state->placings[i].standing == UNGROUPED) {
            state->placings[i].standing = MEMBER;
            members++;
        }
    }
    while (buckets < members && column_count < GK_KEY_MAX_COLUMNS) {
        const gk_constraint *column = NULL;
        gk_status status = choose_column(state, step_budget, &buckets, &column);
        if (status != GK_OK) {
            return status;
        }
        if (!column) {
            break;
        }
        columns[column_count++] = *column;
        step_budget -= column->steps;
        members = take_column(state, column);
    }
    return column_count ? add_group(state, index, columns, column_count, buckets) : GK_OK;
}

gk_status gk_index_init(gk_index *index, const gk_runtime *runtime, gk_cache_entry *const *entries,
                        size_t count, gk_error *err) {
    chooser state = {.runtime = runtime, .entries = entries, .entry_count = count, .err = err};
    *index = (gk_index){.first_ungrouped = GK_NO_ENTRY};
    index->next = gk_allocate(runtime, count, sizeof *index->next, err);
    state.placings = gk_allocate(runtime, count, sizeof *state.placings, err);
    gk_status status = index->next && state.placings ? list_ranges(&state) : GK_ERR_NO_MEMORY;
    status = status ? status : find_overlaps(&state);
    status = status ? status : list_candidates(&state);
    for (size_t i = 0; status == GK_OK && i == index->group_count && i < GK_INDEX_MAX_GROUPS; i++) {
        status = try_group(&state, index);
    }
    for (size_t i = count; status == GK_OK && i-- > 0;) {
        if (state.placings[i].standing != GROUPED) {
            index->next[i] = index->first_ungrouped;
            index->first_ungrouped = (uint32_t)i;
        }
    }
    gk_free(runtime, state.placings);
    gk_free(runtime, state.candidates);
    gk_free(runtime, state.ranges);
    gk_pair_map_clear(runtime, &state.overlapping);
    return status;
}

void gk_index_clear(const gk_runtime *runtime, gk_index *index) {
    for (size_t i = 0; i < index->group_count; i++) {
        gk_key_clear(runtime, &index->groups[i].key);
        gk_free(runtime, index->groups[i].buckets);
    }
    gk_free(runtime, index->next);
}
