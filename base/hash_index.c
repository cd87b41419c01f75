#include "base/hash_index.h"

/* Small tables skip the sizes that they would soon outgrow. */
enum { FEWEST_ITEMS = 16 };

gk_status gk_hash_index_grow(const gk_runtime *runtime, gk_hash_index *table, size_t count,
                             gk_error *err) {
    if (count > INT32_MAX) {
        return gk_error_set(err, GK_ERR_NO_MEMORY, "a table cannot hold %zu items", count);
    }
    gk_hash_index grown = {.capacity =
                               gk_hash_index_capacity(count < FEWEST_ITEMS ? FEWEST_ITEMS : count)};
    grown.slots = gk_allocate(runtime, grown.capacity, sizeof *grown.slots, err);
    if (!grown.slots) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].number) {
            gk_hash_index_add(&grown, table->slots[i].hash, table->slots[i].number - 1);
        }
    }
    gk_free(runtime, table->slots);
    *table = grown;
    return GK_OK;
}

typedef struct value_search {
    const gk_value *values;
    const gk_value *sought;
} value_search;

static bool is_sought_value(const void *context, uint32_t index) {
    const value_search *search = context;
    return gk_value_identical(search->values[index], *search->sought);
}

bool gk_values_are_distinct(const gk_value *values, uint32_t count, gk_hash_slot *scratch) {
    gk_hash_index seen = {scratch, gk_hash_index_capacity(count)};
    memset(scratch, 0, seen.capacity * sizeof *scratch);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = gk_hash_pair(values[i].as.bits, 0);
        gk_hash_slot *slot =
            gk_hash_index_find(&seen, hash, is_sought_value, &(value_search){values, &values[i]});
        if (slot->number) {
            return false;
        }
        *slot = (gk_hash_slot){hash, i + 1};
    }
    return true;
}
