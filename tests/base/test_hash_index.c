#include "base/hash_index.h"
#include "tests/support/test_host.h"

#include <stdlib.h>

static bool is_index(const void *sought, uint32_t index) {
    return *(const uint32_t *)sought == index;
}

/* Few hashes, at the end of the table, so that the searches collide and wrap around. */
static uint32_t crowded_hash(uint32_t index) {
    return UINT32_MAX - index % 5;
}

Test(hash_index, agrees_with_an_array_of_flags) {
    enum { ITEMS = 70, STEPS = 3000 };
    test_host host;
    test_host_open(&host);
    gk_hash_index table = {0};
    ASSERT_OK(gk_hash_index_grow(host.runtime, &table, 1, NULL));
    bool is_present[ITEMS] = {0};
    size_t count = 0;
    unsigned seed = 1;
    for (size_t step = 0; step < STEPS; step++) {
        uint32_t item = (uint32_t)rand_r(&seed) % ITEMS;
        if (is_present[item]) {
            gk_hash_index_remove(&table, crowded_hash(item), item);
            count--;
        } else {
            ASSERT_OK(gk_hash_index_reserve(host.runtime, &table, ++count, NULL));
            gk_hash_index_add(&table, crowded_hash(item), item);
        }
        is_present[item] = !is_present[item];
        size_t wrong = 0;
        for (uint32_t i = 0; i < ITEMS; i++) {
            wrong += gk_hash_index_find(&table, crowded_hash(i), is_index, &i)->number !=
                     (is_present[i] ? i + 1 : 0);
        }
        cr_assert_eq(wrong, 0, "step %zu", step);
    }
    gk_hash_index_clear(host.runtime, &table);
    test_host_close(&host);
}

Test(hash_index, is_between_a_quarter_and_half_full) {
    for (size_t count = 4; count < 300; count++) {
        size_t capacity = gk_hash_index_capacity(count);
        cr_assert(2 * count <= capacity && capacity < 4 * count, "%zu items", count);
        cr_assert_eq(capacity & (capacity - 1), 0);
    }
}
