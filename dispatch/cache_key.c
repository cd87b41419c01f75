#include "dispatch/cache_key.h"

#include "dispatch/pair_map.h"
#include "guards/checks.h"
#include "guards/tensor_guards.h"

#include <xxhash.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

typedef enum step_kind { STEP_LOAD, STEP_FIELD, STEP_CHECK, STEP_TENSOR } step_kind;

/* Step `i` leaves its value in slot `i + 1`. Slot 0 is the scope. */
struct gk_key_step {
    step_kind kind;
    uint16_t input;
    uint64_t factor;         /* Zero unless the value is hashed. */
    const gk_source *source; /* Of a load. */
    gk_step step;
    const gk_check *check;
    uint64_t dynamic_sizes; /* Of a tensor. */
};

static const gk_check *check_at(const gk_checks *checks, size_t position) {
    return &checks->items[checks->order[position]];
}

static bool is_tag(const gk_source *source) {
    return gk_source_flags(source) & GK_SOURCE_IS_TAG;
}

static bool is_field(const gk_source *source) {
    return gk_source_step(source)->type == &gk_source_type_field && gk_source_base(source);
}

static uint64_t factor_of(const gk_source *source) {
    return XXH3_64bits(&source, sizeof source) | 1;
}

static uint64_t bits_of(gk_value value) {
    if (value.kind == GK_VALUE_TEXT && value.as.text) {
        return XXH3_64bits(value.as.text, strlen(value.as.text));
    }
    return value.as.bits + ((uint64_t)value.tag << 32 | value.kind) * GOLDEN_RATIO;
}

/* Tensors. Their dtypes, devices and static sizes are hashed; the rest is left to the plan. */

static bool is_tensor(const gk_check *check) {
    return check->test.predicate == &gk_predicate_tensor;
}

static inline uint64_t bits_of_tensor(const gk_tensor_desc *desc, uint64_t dynamic_sizes) {
    uint64_t bits = (uint64_t)desc->dtype << 48 ^ (uint64_t)desc->device.type << 32 ^
                    (uint32_t)desc->device.index;
    for (size_t i = 0; i < desc->rank; i++) {
        bits = bits * GOLDEN_RATIO + 1 + (dynamic_sizes >> i & 1 ? 0 : (uint64_t)desc->sizes[i]);
    }
    return bits;
}

static size_t rank_of(const gk_check *check) {
    return (check->test.arg_count - GK_TENSOR_ARG_DIMENSIONS) / 2;
}

static int64_t size_of(const gk_check *check, size_t dimension) {
    return check->test.args[GK_TENSOR_ARG_DIMENSIONS + 2 * dimension].as.integer;
}

static uint64_t dynamic_sizes_of(const gk_check *check) {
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
    return bits_of_tensor(&desc, dynamic_sizes_of(check));
}

/* Demands */

/* What is kept for each source: the hash and steps of the checks so far that the loads through it
 * rely on, and whether it has a demand. The checks themselves stand for the base of a root. */
enum { GATE_HASH, GATE_STEPS, HAS_DEMAND };

static const void *base_of(const gk_checks *checks, const gk_source *source) {
    const gk_source *base = gk_source_base(source);
    return base ? (const void *)base : checks;
}

static bool add_to_gate(const gk_checks *checks, gk_pair_map *gates, const void *base,
                        const gk_check *check, gk_error *err) {
    uint64_t *steps = gk_pair_map_at(checks->runtime, gates, base, GATE_STEPS, err);
    if (!steps) {
        return false;
    }
    *steps += base == check->sources[0] ? 1 : 2; /* A tag is loaded as well. */
    uint64_t *hash = gk_pair_map_at(checks->runtime, gates, base, GATE_HASH, err);
    if (!hash) {
        return false;
    }
    uint64_t parts[] = {(uintptr_t)check->sources[0], check->kind,
                        (uintptr_t)check->test.predicate};
    *hash = XXH3_64bits_withSeed(parts, sizeof parts, *hash);
    *hash = XXH3_64bits_withSeed(check->test.args, check->test.arg_count * sizeof(gk_value), *hash);
    return true;
}

static uint32_t steps_of_gate(const gk_pair_map *gates, const void *base) {
    uint64_t steps = gk_pair_map_get(gates, base, GATE_STEPS);
    return steps < GK_DEMAND_MAX_STEPS ? (uint32_t)steps : GK_DEMAND_MAX_STEPS;
}

static gk_demand demand_at(const gk_checks *checks, const gk_pair_map *gates, size_t position) {
    const gk_check *check = check_at(checks, position);
    const gk_source *source = check->sources[0];
    gk_demand demand = {.source = source, .position = (uint32_t)position};
    uint64_t bits = is_field(source) ? check->test.args[0].as.bits /* A field has one kind. */
                                     : bits_of(check->test.args[0]);
    if (is_tensor(check)) {
        uint64_t parts[] = {gk_pair_map_get(gates, source, GATE_HASH), dynamic_sizes_of(check),
                            check->test.args[GK_TENSOR_ARG_INSPECTOR].as.bits};
        bits = bits_of_pattern(check);
        demand.gate = XXH3_64bits(parts, sizeof parts);
        demand.steps = 1 + steps_of_gate(gates, source);
    }
    demand.value = gk_key_term(bits, factor_of(source));
    for (; source && demand.steps <= GK_DEMAND_MAX_STEPS; source = gk_source_base(source)) {
        demand.gate += gk_pair_map_get(gates, base_of(checks, source), GATE_HASH);
        demand.steps += 1 + steps_of_gate(gates, base_of(checks, source));
    }
    return demand;
}

gk_status gk_demands_list(const gk_checks *checks, gk_demand **out, size_t *count, gk_error *err) {
    gk_pair_map gates = {0};
    size_t capacity = 0;
    bool fits = true;
    *out = NULL;
    *count = 0;
    for (size_t i = 0; fits && i < checks->count && !gk_check_is_late(check_at(checks, i)); i++) {
        const gk_check *check = check_at(checks, i);
        const gk_source *source = check->sources[0];
        bool is_demand = check->kind == GK_CHECK_IDENTICAL ||
                         check->test.predicate == &gk_predicate_text || is_tensor(check);
        if (is_demand && !gk_pair_map_get(&gates, source, HAS_DEMAND)) {
            gk_demand demand = demand_at(checks, &gates, i);
            uint64_t *mark = gk_pair_map_at(checks->runtime, &gates, source, HAS_DEMAND, err);
            if (!mark ||
                gk_reserve(checks->runtime, out, &capacity, *count + 1, sizeof **out, err)) {
                fits = false;
                break;
            }
            *mark = true;
            (*out)[*count] = demand;
            *count += demand.steps <= GK_DEMAND_MAX_STEPS;
        }
        fits =
            add_to_gate(checks, &gates, source, check, err) &&
            (!is_tag(source) || add_to_gate(checks, &gates, base_of(checks, source), check, err));
    }
    gk_pair_map_clear(checks->runtime, &gates);
    return fits ? GK_OK : GK_ERR_NO_MEMORY;
}

/* Making a key */

static bool is_in_gate(const gk_source *checked, const gk_check *demand) {
    const gk_source *loaded = demand->sources[0];
    const gk_source *guarded = is_tag(checked) ? gk_source_base(checked) : checked;
    return !guarded ||
           (guarded == loaded ? is_tensor(demand) : gk_source_derives_from(loaded, guarded));
}

/* The slot of `source`, once the links that the key lacks have been appended. The scope is in
 * slot 0, and is only loaded again if it `needs_step`. */
static uint16_t add_loads(gk_key *key, const gk_source *source, bool needs_step) {
    const gk_source *links[GK_DEMAND_MAX_STEPS];
    size_t link_count = 0;
    for (; source; source = gk_source_base(source)) {
        links[link_count++] = source;
    }
    size_t slot = 0;
    while (link_count--) {
        const gk_step *step = gk_source_step(links[link_count]);
        if (slot == 0 && step->type == &gk_source_type_scope && (link_count || !needs_step)) {
            continue;
        }
        size_t at = 0;
        while (at < key->step_count && key->steps[at].source != links[link_count]) {
            at++;
        }
        if (at == key->step_count) {
            step_kind kind = is_field(links[link_count]) ? STEP_FIELD : STEP_LOAD;
            key->steps[key->step_count++] = (gk_key_step){
                .kind = kind, .input = (uint16_t)slot, .source = links[link_count], .step = *step};
        }
        slot = at + 1;
    }
    return (uint16_t)slot;
}

static void add_demand(gk_key *key, const gk_check *check) {
    const gk_source *source = check->sources[0];
    const gk_step *step = gk_source_step(source);
    if (is_tensor(check)) {
        gk_key_step inspection = {.kind = STEP_TENSOR,
                                  .input = add_loads(key, source, false),
                                  .factor = factor_of(source),
                                  .check = check,
                                  .dynamic_sizes = dynamic_sizes_of(check)};
        key->steps[key->step_count++] = inspection;
    } else if (is_field(source)) {
        uint16_t base = add_loads(key, gk_source_base(source), false);
        gk_field_type type = gk_field_get_type(step);
        key->fields[key->field_count++] =
            (gk_key_field){gk_field_offset(step), factor_of(source), type, base,
                           gk_field_width(type) == sizeof(uint64_t)};
    } else {
        key->steps[add_loads(key, source, true) - 1].factor = factor_of(source);
    }
}

gk_status gk_key_init(gk_key *key, const gk_checks *checks, const gk_demand *demands, size_t count,
                      gk_error *err) {
    size_t steps = 0;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        steps += demands[i].steps;
        end = demands[i].position < end ? end : demands[i].position + 1;
    }
    *key = (gk_key){.steps = gk_allocate(checks->runtime, steps, sizeof *key->steps, err)};
    key->fields = gk_allocate(checks->runtime, count, sizeof *key->fields, err);
    if (!key->steps || !key->fields) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t position = 0; position < end; position++) {
        const gk_check *check = check_at(checks, position);
        const gk_source *source = check->sources[0];
        bool gates = false;
        for (size_t i = 0; i < count; i++) {
            gates |= position < demands[i].position &&
                     is_in_gate(source, check_at(checks, demands[i].position));
            if (position == demands[i].position) {
                add_demand(key, check);
            }
        }
        if (gates) {
            gk_key_step step = {
                .kind = STEP_CHECK, .input = add_loads(key, source, false), .check = check};
            key->steps[key->step_count++] = step;
        }
    }
    return GK_OK;
}

void gk_key_clear(const gk_runtime *runtime, gk_key *key) {
    gk_free(runtime, key->steps);
    gk_free(runtime, key->fields);
}

/* Running a key */

static inline gk_verdict run_step(const gk_key_step *step, const gk_runtime *runtime,
                                  const gk_value *input, gk_value *output) {
    if (step->kind == STEP_TENSOR) {
        gk_tensor_facts facts;
        gk_verdict verdict = gk_test_inspect(&step->check->test, *input, &facts, NULL);
        uint64_t bits = verdict == GK_PASS ? bits_of_tensor(&facts.desc, step->dynamic_sizes) : 0;
        *output = gk_value_from_bits(GK_VALUE_NONE, bits); /* Whose bits_of() is `bits`. */
        return verdict;
    }
    if (step->kind == STEP_CHECK) {
        *output = gk_value_none();
        return gk_check_apply(runtime, step->check, input, NULL);
    }
    if (step->kind == STEP_LOAD || !gk_field_has_base(*input)) {
        return step->step.type->load(&step->step, *input, output, NULL);
    }
    *output = gk_field_read((const char *)input->as.pointer + gk_field_offset(&step->step),
                            gk_field_get_type(&step->step));
    return GK_PASS;
}

gk_verdict gk_key_hash_steps(const gk_key *key, const gk_runtime *runtime, gk_value scope,
                             uint64_t *out) {
    gk_value slots[GK_KEY_MAX_STEPS + 1];
    gk_verdict verdict = GK_PASS;
    uint64_t hash = 0;
    size_t filled = 0;
    slots[0] = scope;
    for (; filled < key->step_count; filled++) {
        const gk_key_step *step = &key->steps[filled];
        verdict = run_step(step, runtime, &slots[step->input], &slots[filled + 1]);
        if (verdict != GK_PASS) {
            break;
        }
        hash += step->factor ? gk_key_term(bits_of(slots[filled + 1]), step->factor) : 0;
    }
    if (verdict == GK_PASS) {
        verdict = gk_key_hash_fields(key, slots, &hash);
    }
    for (; filled; filled--) {
        gk_value_release(runtime, slots[filled]);
    }
    *out = hash;
    return verdict;
}
