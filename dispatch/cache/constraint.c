#include "dispatch/cache/constraint.h"

#include "base/pair_map.h"
#include "guards/expr.h"

static size_t rank_of(const gk_check *check) {
    return (check->test.arg_count - GK_TENSOR_ARG_DIMENSIONS) / 2;
}

static int64_t size_of(const gk_check *check, size_t dimension) {
    return check->test.args[GK_TENSOR_ARG_DIMENSIONS + 2 * dimension].as.integer;
}

uint64_t gk_check_dynamic_sizes(const gk_check *check) {
    uint64_t mask = 0;
    for (size_t i = 0; i < rank_of(check); i++) {
        mask |= (uint64_t)(size_of(check, i) == GK_DIMENSION_ANY) << i;
    }
    return mask;
}

static uint64_t bits_of_pattern(const gk_check *check) {
    const gk_value *args = check->test.args;
    int64_t sizes[GK_MAX_RANK];
    gk_tensor_desc desc = {.dtype = (gk_dtype)args[GK_TENSOR_ARG_DTYPE].as.integer,
                           .device.type = args[GK_TENSOR_ARG_DEVICE_TYPE].as.integer,
                           .device.index = (int32_t)args[GK_TENSOR_ARG_DEVICE_INDEX].as.integer,
                           .rank = rank_of(check),
                           .sizes = sizes};
    for (size_t i = 0; i < desc.rank; i++) {
        sizes[i] = size_of(check, i);
    }
    return gk_key_bits_of_tensor(&desc, gk_check_dynamic_sizes(check));
}

/* What `gates` maps each source to: the hash and the steps of the checks so far that guard loads
 * from it, and the index of its constraint plus one. A root has no base, so the address of the
 * checks stands in for that. */
enum { GATE_HASH, GATE_STEPS, CONSTRAINT };

static const void *or_root(const gk_checks *checks, const gk_source *source) {
    return source ? (const void *)source : checks;
}

static const void *base_of(const gk_checks *checks, const gk_source *source) {
    return or_root(checks, gk_source_base(source));
}

static uint64_t hash_check(const gk_check *check, uint64_t seed) {
    uint64_t parts[] = {(uintptr_t)check->sources[0], check->kind,
                        (uintptr_t)check->test.predicate};
    uint64_t hash = XXH3_64bits_withSeed(parts, sizeof parts, seed);
    for (uint32_t i = 0; i < check->node_count; i++) {
        const gk_expr_node *node = &check->nodes[i];
        hash = XXH3_64bits_withSeed(&node->value, sizeof node->value, hash + node->op);
    }
    return XXH3_64bits_withSeed(check->test.args, check->test.arg_count * sizeof(gk_value), hash);
}

/* `base` is `source`, which is one of those of `check`, or a base of it. */
static bool add_to_gate(const gk_checks *checks, gk_pair_map *gates, const gk_source *base,
                        const gk_source *source, const gk_check *check, gk_error *err) {
    uint64_t *steps =
        gk_pair_map_at(checks->runtime, gates, or_root(checks, base), GATE_STEPS, err);
    if (!steps) {
        return false;
    }
    /* A key cannot run a check of several sources, so it must load nothing that relies on one. */
    size_t loads = gk_source_depth(source) + 1 - (base ? gk_source_depth(base) + 1 : 0);
    *steps += check->test.value_count > 1 ? GK_CONSTRAINT_MAX_STEPS : 1 + loads;
    uint64_t *hash = gk_pair_map_at(checks->runtime, gates, or_root(checks, base), GATE_HASH, err);
    if (hash) {
        *hash = hash_check(check, *hash);
    }
    return hash;
}

static uint32_t steps_of_gate(const gk_pair_map *gates, const void *base) {
    uint64_t steps = gk_pair_map_get(gates, base, GATE_STEPS);
    return steps < GK_CONSTRAINT_MAX_STEPS ? (uint32_t)steps : GK_CONSTRAINT_MAX_STEPS;
}

typedef struct listing {
    const gk_checks *checks;
    gk_pair_map gates;
    gk_constraint *constraints;
    size_t count;
    size_t capacity;
    gk_error *err;
} listing;

/* Add the gates and steps of its source's bases to `constraint`, and append it to the list. */
static bool add_constraint(listing *list, gk_constraint constraint) {
    const gk_checks *checks = list->checks;
    for (const gk_source *link = constraint.source;
         link && constraint.steps <= GK_CONSTRAINT_MAX_STEPS; link = gk_source_base(link)) {
        constraint.gate += gk_pair_map_get(&list->gates, base_of(checks, link), GATE_HASH);
        constraint.steps += 1 + steps_of_gate(&list->gates, base_of(checks, link));
    }
    uint64_t *place =
        gk_pair_map_at(checks->runtime, &list->gates, constraint.source, CONSTRAINT, list->err);
    if (!place || gk_reserve(checks->runtime, &list->constraints, &list->capacity, list->count + 1,
                             sizeof constraint, list->err)) {
        return false;
    }
    list->constraints[list->count] = constraint;
    *place = ++list->count;
    return true;
}

static gk_constraint exact_constraint(const listing *list, size_t position) {
    const gk_check *check = gk_checks_at(list->checks, position);
    const gk_source *source = check->sources[0];
    gk_constraint constraint = {.source = source, .position = (uint32_t)position};
    bool is_raw = gk_source_is_field(source) && check->kind == GK_CHECK_IDENTICAL;
    uint64_t bits = is_raw ? check->test.args[0].as.bits /* A field has one kind. */
                           : gk_key_bits(check->test.args[0]);
    if (gk_check_hashes_pointee(check)) {
        uint64_t parts[] = {gk_pair_map_get(&list->gates, source, GATE_HASH), check->kind, 0, 0};
        if (gk_check_is_tensor(check)) {
            parts[2] = gk_check_dynamic_sizes(check);
            parts[3] = check->test.args[GK_TENSOR_ARG_INSPECTOR].as.bits;
            bits = bits_of_pattern(check);
        }
        constraint.gate = XXH3_64bits(parts, sizeof parts);
        constraint.steps = 1 + steps_of_gate(&list->gates, source);
    }
    constraint.value = gk_key_term(bits, gk_key_factor(source));
    return constraint;
}

static bool note_exact(listing *list, size_t position) {
    const gk_check *check = gk_checks_at(list->checks, position);
    bool is_constraint = check->kind == GK_CHECK_IDENTICAL || check->kind == GK_CHECK_TEXT ||
                         gk_check_is_tensor(check);
    return !is_constraint || gk_pair_map_get(&list->gates, check->sources[0], CONSTRAINT) ||
           add_constraint(list, exact_constraint(list, position));
}

/* Add `check` to the gate of all that relies on it. */
static bool note_gate(listing *list, const gk_check *check) {
    bool fits = true;
    for (uint32_t i = 0; fits && !check->is_late && i < check->test.value_count; i++) {
        const gk_source *source = check->sources[i];
        const gk_source *base = gk_source_protected_base(source);
        fits = add_to_gate(list->checks, &list->gates, source, source, check, list->err) &&
               (base == source ||
                add_to_gate(list->checks, &list->gates, base, source, check, list->err));
    }
    return fits;
}

static bool note_range(listing *list, size_t position, const gk_source *source, gk_range range) {
    /* Its gate differs from that of an exact constraint, so that the two are never in one column.
     */
    gk_constraint widest = {.source = source,
                            .gate = 1,
                            .position = (uint32_t)position,
                            .steps = 1,
                            .range = {0, INT32_MAX},
                            .is_range = true};
    size_t number = list->constraints ? gk_pair_map_get(&list->gates, source, CONSTRAINT) : 0;
    if (!number && !add_constraint(list, widest)) {
        return false;
    }
    gk_constraint *constraint = &list->constraints[(number ? number : list->count) - 1];
    if (constraint->is_range) {
        constraint->range.low =
            range.low > constraint->range.low ? range.low : constraint->range.low;
        constraint->range.high =
            range.high < constraint->range.high ? range.high : constraint->range.high;
        constraint->value = gk_key_term((uint64_t)constraint->range.low, gk_key_factor(source));
    }
    return true;
}

/* Where the operand that ends at `end` begins. */
static uint32_t start_of_operand(const gk_expr_node *nodes, uint32_t end) {
    for (size_t wanted = 1; wanted > 0; wanted--) {
        wanted += gk_expr_arity(nodes[--end].op);
    }
    return end;
}

/* Each term of a conjunction may put a bound on one source. */
static bool note_expression(listing *list, size_t position) {
    const gk_check *check = gk_checks_at(list->checks, position);
    for (uint32_t end = check->node_count; end > 0;) {
        if (check->nodes[end - 1].op == GK_EXPR_AND) {
            end--;
            continue;
        }
        uint32_t begin = start_of_operand(check->nodes, end);
        uint32_t operand = 0;
        gk_range range;
        if (gk_linear_range(check->nodes + begin, end - begin, &operand, &range) &&
            !note_range(list, position, check->sources[operand], range)) {
            return false;
        }
        end = begin;
    }
    return true;
}

gk_status gk_constraints_list(const gk_checks *checks, gk_constraint **out, size_t *count,
                              gk_error *err) {
    listing list = {.checks = checks, .err = err};
    bool fits = true;
    for (size_t i = 0; fits && i < checks->count; i++) {
        fits = note_exact(&list, i) && note_expression(&list, i) &&
               note_gate(&list, gk_checks_at(checks, i));
    }
    gk_pair_map_clear(checks->runtime, &list.gates);
    *out = list.constraints;
    *count = 0;
    for (size_t i = 0; i < list.count; i++) {
        list.constraints[*count] = list.constraints[i];
        *count += list.constraints[i].steps <= GK_CONSTRAINT_MAX_STEPS;
    }
    return fits ? GK_OK : GK_ERR_NO_MEMORY;
}
