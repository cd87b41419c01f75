#include "guards/change.h"

#include "base/runtime.h"

#include <stdlib.h>

gk_change *gk_change_allocate(const gk_runtime *runtime, gk_error *err) {
    gk_change *change = gk_allocate(runtime, 1, sizeof *change, err);
    if (change) {
        atomic_init(&change->references, 1);
    }
    return change;
}

gk_change *gk_change_retain(gk_change *change) {
    if (change) {
        atomic_fetch_add_explicit(&change->references, 1, memory_order_relaxed);
    }
    return change;
}

void gk_change_release(const gk_runtime *runtime, gk_change *change) {
    while (change && atomic_fetch_sub(&change->references, 1) == 1) {
        gk_change *parent = change->parent;
        gk_guard_release(change->added);
        gk_free(runtime, change);
        change = parent;
    }
}

/* Step the longer of two different states back, and say what that change meant for it. */
static gk_divergence step_back(const gk_change **a, const gk_change **b) {
    int side = gk_change_count(*a) >= gk_change_count(*b) ? 1 : -1;
    const gk_change **longer = side > 0 ? a : b;
    const gk_change *change = *longer;
    *longer = change->parent; // NOLINT(clang-analyzer-core.NullDereference): it is the longer.
    return change->added ? (gk_divergence){change, side} : (gk_divergence){change->removed, -side};
}

static int compare_age(const void *left, const void *right) {
    const gk_change *a = ((const gk_divergence *)left)->addition;
    const gk_change *b = ((const gk_divergence *)right)->addition;
    if (a->index != b->index) {
        return a->index < b->index ? -1 : 1;
    }
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

gk_status gk_change_compare(const gk_runtime *runtime, const gk_change *a, const gk_change *b,
                            gk_divergence **out, size_t *count, gk_error *err) {
    size_t steps = 0;
    for (const gk_change *x = a, *y = b; x != y; steps++) {
        step_back(&x, &y);
    }
    gk_divergence *items = gk_allocate(runtime, steps, sizeof *items, err);
    if (!items) {
        return GK_ERR_NO_MEMORY;
    }
    bool sorted = true;
    for (size_t i = steps; i-- > 0;) {
        items[i] = step_back(&a, &b);
        sorted = sorted && (i + 1 == steps || compare_age(&items[i], &items[i + 1]) <= 0);
    }
    if (!sorted) {
        qsort(items, steps, sizeof *items, compare_age);
    }
    /* An addition that appears twice cancels: one side undid its own, or both removed it. */
    size_t kept = 0;
    for (size_t i = 0; i < steps; i++) {
        if (kept > 0 && items[kept - 1].addition == items[i].addition) {
            kept--;
        } else {
            items[kept++] = items[i];
        }
    }
    *out = items;
    *count = kept;
    return GK_OK;
}
