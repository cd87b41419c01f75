/* The rule is that of guardkit/_strict/overlap.py, which has the same guard in Python. On a storage
 * that holds a written tensor, either no two tensors overlap, or all are of one merged group and
 * lie where they lay.
 *
 * An operand is a tensor, or only the address of its storage, which a witness can hand on without
 * touching the tensor. The latter counts as filling that storage. One pass over the operands finds
 * the few that may share a storage with a written one, and only those are sorted and compared. */
#include "overlap.h"

#include "arrays/tensor_fields.h"

#include <stdlib.h>

/* What Python says of each operand, packed by the struct module. */
typedef struct role {
    int64_t offset;     /* Where a member of a merged group starts, in elements. */
    int32_t group;      /* The operand that stands for its merged group, or NO_GROUP. */
    uint16_t item_size; /* In bytes. Dynamo guards the dtype. */
    uint16_t is_written;
} role;

enum { NO_GROUP = -1 };

/* The bytes of a storage from a tensor's first element to its last. */
typedef struct extent {
    uint64_t storage;
    int64_t begin;
    int64_t end;
    const role *role;
} extent;

/* ---- The source: the address of a tensor's StorageImpl, or zero if it has none ---- */

static gkpy_impl impl_of(PyObject *tensor) {
    return PyObject_TypeCheck(tensor, gkpy_torch.tensor_base)
               ? *(const gkpy_impl *)((const char *)tensor + gkpy_torch.layout.impl)
               : NULL;
}

static uint64_t storage_of_tensor(PyObject *tensor) {
    gkpy_impl impl = impl_of(tensor);
    return impl ? *GKPY_IMPL_FIELD(impl, storage) : 0;
}

static inline uint64_t storage_of(gk_value operand) {
    return operand.kind == GK_VALUE_OBJECT ? storage_of_tensor(gkpy_object(operand))
                                           : operand.as.bits;
}

GKPY_LOAD(load_storage) {
    *out = gk_value_int((int64_t)storage_of(base));
    return GK_PASS;
}

GKPY_PROVE_LOAD(prove_storage) {
    gkpy_impl impl = gkpy_prove_plain_impl(recorder, gkpy_object(base));
    if (!impl) {
        return false;
    }
    const uint64_t *field = GKPY_IMPL_FIELD(impl, storage);
    gk_recorder_word(recorder, field, UINT64_MAX, *field);
    *out = gk_value_int((int64_t)*field);
    return true;
}

/* ---- A set of storages that may answer yes for one that it does not hold ---- */

enum { FILTER_ORDER = 13, WORD_BITS = 64 };

typedef struct filter {
    uint64_t words[(1 << FILTER_ORDER) / WORD_BITS];
} filter;

static inline uint64_t bit_of(uint64_t storage) {
    return storage * UINT64_C(0x9E3779B97F4A7C15) >> (WORD_BITS - FILTER_ORDER);
}

static inline bool may_hold(const filter *set, uint64_t bit) {
    return set->words[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

static inline void put(filter *set, uint64_t bit) {
    set->words[bit / WORD_BITS] |= UINT64_C(1) << bit % WORD_BITS;
}

/* ---- The guard: (the roles as bytes, how many operands are watched, ask) ----
 *
 * The watched operands, which are those that are written or merged, come first. The last value is
 * the scope, for `ask`. */

typedef struct operands {
    const gk_value *values;
    const role *roles;
    uint32_t count;
    uint32_t watched;
} operands;

/* False where Python has to say how large the tensor is. */
static bool measure(const operands *given, uint32_t index, extent *out) {
    gk_value operand = given->values[index];
    *out = (extent){storage_of(operand), 0, INT64_MAX, &given->roles[index]};
    if (operand.kind != GK_VALUE_OBJECT) {
        return true;
    }
    gkpy_impl impl = out->storage ? gkpy_plain_impl(gkpy_object(operand)) : NULL;
    if (!impl) {
        return false;
    }
    gkpy_shape shape = gkpy_shape_of(impl);
    uint64_t first = *GKPY_IMPL_FIELD(impl, storage_offset);
    uint64_t length = 1;
    bool is_empty = false;
    for (uint64_t i = 0; i < shape.rank; i++) {
        is_empty |= !shape.sizes[i];
        length += (uint64_t)(shape.sizes[i] - 1) * (uint64_t)shape.strides[i];
    }
    out->begin = (int64_t)(first * out->role->item_size);
    out->end = is_empty ? out->begin : (int64_t)((first + length) * out->role->item_size);
    return true;
}

static int compare_extents(const void *left, const void *right) {
    const extent *a = left;
    const extent *b = right;
    if (a->storage != b->storage) {
        return a->storage < b->storage ? -1 : 1;
    }
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Python lists the operands in the order that they had, so slices of one buffer stay sorted. */
static void sort_extents(extent *extents, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (compare_extents(&extents[i - 1], &extents[i]) > 0) {
            qsort(extents, count, sizeof *extents, compare_extents);
            return;
        }
    }
}

/* `extents` are sorted. */
static bool follow_the_rule(const extent *extents, size_t count) {
    for (size_t first = 0, next = 0; first < count; first = next) {
        int32_t group = extents[first].role->group;
        bool is_written = false;
        bool collides = false;
        for (int64_t reach = 0; next < count && extents[next].storage == extents[first].storage;
             next++) {
            const extent *each = &extents[next];
            is_written |= each->role->is_written;
            collides |= each->role->group != group;
            if (group == NO_GROUP && each->begin < each->end) {
                collides |= each->begin < reach;
                reach = each->end;
            }
        }
        if (is_written && collides) {
            return false;
        }
    }
    return true;
}

static bool lies_where_it_lay(const operands *given, const extent *member) {
    const role *expected = member->role;
    return member->begin == expected->offset * expected->item_size &&
           member->storage == storage_of(given->values[expected->group]);
}

/* List the operands that are merged, or may share a storage with a written one. */
static size_t find_suspects(const operands *given, uint32_t *suspects) {
    filter watched = {0};
    filter shared = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < given->watched; i++) {
        uint64_t bit = bit_of(storage_of(given->values[i]));
        put(may_hold(&watched, bit) ? &shared : &watched, bit);
    }
    for (uint32_t i = given->watched; i < given->count; i++) {
        uint64_t bit = bit_of(storage_of(given->values[i]));
        if (may_hold(&watched, bit)) {
            put(&shared, bit);
            suspects[count++] = i;
        }
    }
    for (uint32_t i = 0; i < given->watched; i++) {
        if (given->roles[i].group != NO_GROUP ||
            may_hold(&shared, bit_of(storage_of(given->values[i])))) {
            suspects[count++] = i;
        }
    }
    return count;
}

typedef enum answer { KEPT, BROKEN, UNKNOWN } answer;

/* `suspects` and `extents` have room for every operand. */
static answer decide(const operands *given, uint32_t *suspects, extent *extents) {
    size_t count = find_suspects(given, suspects);
    for (size_t i = 0; i < count; i++) {
        if (!measure(given, suspects[i], &extents[i])) {
            return UNKNOWN;
        }
        if (extents[i].role->group != NO_GROUP && !lies_where_it_lay(given, &extents[i])) {
            return BROKEN;
        }
    }
    sort_extents(extents, count);
    return follow_the_rule(extents, count) ? KEPT : BROKEN;
}

static answer decide_on_the_heap(const operands *given) {
    uint32_t *suspects = PyMem_New(uint32_t, given->count);
    extent *extents = PyMem_New(extent, given->count);
    answer found = suspects && extents ? decide(given, suspects, extents) : UNKNOWN;
    PyMem_Free(suspects);
    PyMem_Free(extents);
    return found;
}

GKPY_TEST(test_overlap) {
    enum { FEW = 64 };
    const operands given = {values, (const role *)PyBytes_AS_STRING(gkpy_object(test->args[0])),
                            test->value_count - 1, (uint32_t)test->args[1].as.integer};
    uint32_t suspects[FEW];
    extent extents[FEW];
    answer found =
        given.count <= FEW ? decide(&given, suspects, extents) : decide_on_the_heap(&given);
    return found == UNKNOWN ? gkpy_ask(gkpy_object(test->args[2]), gkpy_object(values[given.count]))
                            : gkpy_verdict(found == KEPT);
}

const gkpy_accessor gkpy_overlap_accessors[] = {
    GKPY_ACCESSOR("storage_address", "", load_storage, prove_storage),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

const gkpy_leaf gkpy_overlap_leaves[] = {
    GKPY_LEAF_WITH("overlap", "oio", gkpy_create_relation, test_overlap, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};
