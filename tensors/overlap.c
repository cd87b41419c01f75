/* Whether two strided views share a byte.
 *
 * Walk forward from the first byte of one and backward from the last byte of the other. They meet
 * exactly when the distance between those bytes is a sum of strides, each taken at most size - 1
 * times. That is a bounded knapsack problem, so the search has a budget. */
#include "tensors/storage.h"
#include "tensors/tensor.h"

enum { MAX_TERMS = 2 * (GK_MAX_RANK + 1), SEARCH_BUDGET = 4096 };

typedef struct term {
    uint64_t step;
    uint64_t limit; /* The step is taken 0 to `limit` times. */
    uint64_t reach; /* The largest sum of this term and the smaller ones. */
    uint64_t gcd;   /* Divides every such sum. */
} term;

/* Each extent is below 2^63, so no sum of terms overflows. */
typedef struct problem {
    term terms[MAX_TERMS]; /* By ascending step. */
    size_t count;
    size_t budget;
} problem;

static void add_term(problem *p, uint64_t step, uint64_t limit) {
    if (step == 0 || limit == 0) {
        return;
    }
    size_t at = p->count++;
    for (; at > 0 && p->terms[at - 1].step > step; at--) {
        p->terms[at] = p->terms[at - 1];
    }
    p->terms[at] = (term){.step = step, .limit = limit};
}

static void add_tensor(problem *p, const gk_tensor_desc *desc) {
    uint64_t width = gk_dtype_bytes(desc->dtype);
    add_term(p, 1, width - 1);
    for (size_t i = 0; i < desc->rank; i++) {
        add_term(p, (uint64_t)desc->strides[i] * width, (uint64_t)desc->sizes[i] - 1);
    }
}

static uint64_t gcd(uint64_t a, uint64_t b) {
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A term whose gaps the previous one fills merges into it, so dense views become one term. */
static void simplify(problem *p) {
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++) {
        term next = p->terms[i];
        term *last = kept > 0 ? &p->terms[kept - 1] : NULL;
        if (last && next.step % last->step == 0 && next.step / last->step <= last->limit + 1) {
            last->limit += next.limit * (next.step / last->step);
            last->reach += next.limit * next.step;
        } else {
            next.reach = next.step * next.limit + (last ? last->reach : 0);
            next.gcd = last ? gcd(next.step, last->gcd) : next.step;
            p->terms[kept++] = next;
        }
    }
    p->count = kept;
}

/* Whether the first `count` terms can add up to `distance`. */
static gk_overlap search(problem *p, size_t count, uint64_t distance) {
    if (distance == 0) {
        return GK_OVERLAP_YES;
    }
    if (count == 0) {
        return GK_OVERLAP_NO;
    }
    const term *largest = &p->terms[count - 1];
    if (distance > largest->reach || distance % largest->gcd != 0) {
        return GK_OVERLAP_NO;
    }
    uint64_t rest = count > 1 ? p->terms[count - 2].reach : 0;
    uint64_t fewest = distance > rest ? (distance - rest - 1) / largest->step + 1 : 0;
    for (uint64_t n = fewest; n <= largest->limit && n <= distance / largest->step; n++) {
        if (p->budget == 0) {
            return GK_OVERLAP_MAYBE;
        }
        p->budget--;
        gk_overlap found = search(p, count - 1, distance - n * largest->step);
        if (found != GK_OVERLAP_NO) {
            return found;
        }
    }
    return GK_OVERLAP_NO;
}

static uint64_t offset_bytes(const gk_layout *layout) {
    return (uint64_t)layout->desc.offset * gk_dtype_bytes(layout->desc.dtype);
}

gk_overlap gk_tensor_desc_overlap(const gk_tensor_desc *a, uintptr_t a_storage,
                                  const gk_tensor_desc *b, uintptr_t b_storage) {
    gk_layout x;
    gk_layout y;
    if (gk_layout_read(&x, a, NULL) != GK_OK || gk_layout_read(&y, b, NULL) != GK_OK ||
        a_storage > UINTPTR_MAX - x.extent || b_storage > UINTPTR_MAX - y.extent) {
        return GK_OVERLAP_MAYBE;
    }
    bool one_address_space = gk_device_equal(x.desc.device, y.desc.device) ||
                             (gk_device_is_host(x.desc.device) && gk_device_is_host(y.desc.device));
    uint64_t x_start = a_storage + offset_bytes(&x);
    uint64_t y_end = b_storage + y.extent;
    if (!one_address_space || x.extent == 0 || y.extent == 0 || y_end <= x_start ||
        a_storage + x.extent <= b_storage + offset_bytes(&y)) {
        return GK_OVERLAP_NO;
    }
    problem p = {.budget = SEARCH_BUDGET};
    add_tensor(&p, &x.desc);
    add_tensor(&p, &y.desc);
    simplify(&p);
    return search(&p, p.count, y_end - 1 - x_start);
}

gk_overlap gk_tensor_overlap(const gk_tensor *a, const gk_tensor *b) {
    if (a->storage != b->storage && (!a->storage->data || !b->storage->data)) {
        return GK_OVERLAP_NO;
    }
    return gk_tensor_desc_overlap(&a->desc, (uintptr_t)a->storage->data, &b->desc,
                                  (uintptr_t)b->storage->data);
}
