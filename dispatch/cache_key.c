#include "dispatch/cache_key.h"

#include "dispatch/pair_map.h"
#include "guards/checks.h"
#include "sources/field.h"

#include <xxhash.h>

typedef enum step_kind { STEP_LOAD, STEP_FIELD, STEP_CHECK } step_kind;

/* Step `i` leaves its value in slot `i + 1`. Slot 0 is the scope. */
struct gk_key_step {
    step_kind kind;
    uint16_t input;
    bool is_hashed;
    const gk_source *source; /* Of a load. */
    gk_step step;
    const gk_check *check;
};

static const gk_check *check_at(const gk_checks *checks, size_t position) {
    return &checks->items[checks->order[position]];
}

static bool is_tag(const gk_source *source) {
    return gk_source_flags(source) & GK_SOURCE_IS_TAG;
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

static gk_demand demand_at(const gk_checks *checks, const gk_pair_map *gates, size_t position) {
    const gk_check *check = check_at(checks, position);
    const gk_source *source = check->sources[0];
    gk_demand demand = {.source = source,
                        .value = gk_key_hash_value(source, check->test.args[0]),
                        .position = (uint32_t)position};
    for (; source && demand.steps <= GK_DEMAND_MAX_STEPS; source = gk_source_base(source)) {
        uint64_t steps = gk_pair_map_get(gates, base_of(checks, source), GATE_STEPS);
        demand.gate += gk_pair_map_get(gates, base_of(checks, source), GATE_HASH);
        demand.steps += 1 + (steps < GK_DEMAND_MAX_STEPS ? steps : GK_DEMAND_MAX_STEPS);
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
        if (check->kind == GK_CHECK_IDENTICAL && !gk_pair_map_get(&gates, source, HAS_DEMAND)) {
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

static bool is_in_gate(const gk_source *checked, const gk_source *loaded) {
    const gk_source *guarded = is_tag(checked) ? gk_source_base(checked) : checked;
    return !guarded || (guarded != loaded && gk_source_derives_from(loaded, guarded));
}

/* The slot of `source`, once the links that the key lacks have been appended. */
static uint16_t add_loads(gk_key *key, const gk_source *source) {
    const gk_source *links[GK_DEMAND_MAX_STEPS];
    size_t link_count = 0;
    for (; source; source = gk_source_base(source)) {
        links[link_count++] = source;
    }
    size_t slot = 0;
    while (link_count--) {
        const gk_step *step = gk_source_step(links[link_count]);
        if (slot == 0 && step->type == &gk_source_type_scope && link_count) {
            continue;
        }
        size_t at = 0;
        while (at < key->step_count && key->steps[at].source != links[link_count]) {
            at++;
        }
        if (at == key->step_count) {
            step_kind kind = step->type == &gk_source_type_field ? STEP_FIELD : STEP_LOAD;
            key->steps[key->step_count++] = (gk_key_step){
                .kind = kind, .input = (uint16_t)slot, .source = links[link_count], .step = *step};
        }
        slot = at + 1;
    }
    return (uint16_t)slot;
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
    if (!key->steps) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t position = 0; position < end; position++) {
        const gk_check *check = check_at(checks, position);
        const gk_source *source = check->sources[0];
        bool gates = false;
        for (size_t i = 0; i < count; i++) {
            gates |= position < demands[i].position && is_in_gate(source, demands[i].source);
            if (position == demands[i].position) {
                key->steps[add_loads(key, source) - 1].is_hashed = true;
            }
        }
        if (gates) {
            gk_key_step step = {
                .kind = STEP_CHECK, .input = add_loads(key, source), .check = check};
            key->steps[key->step_count++] = step;
        }
    }
    return GK_OK;
}

/* Running a key */

gk_verdict gk_key_hash(const gk_key *key, const gk_runtime *runtime, gk_value scope,
                       uint64_t *out) {
    gk_value slots[GK_KEY_MAX_STEPS + 1];
    gk_verdict verdict = GK_PASS;
    uint64_t hash = 0;
    size_t done = 0;
    size_t owned_end = 0;
    slots[0] = scope;
    for (; done < key->step_count; done++) {
        const gk_key_step *step = &key->steps[done];
        gk_value input = slots[step->input];
        gk_value value = gk_value_none();
        if (step->kind == STEP_FIELD && gk_field_has_base(input)) {
            value = gk_field_read((const char *)input.as.pointer + gk_field_offset(&step->step),
                                  gk_field_get_type(&step->step));
        } else {
            gk_value *output = &slots[done + 1];
            *output = value;
            verdict = step->kind == STEP_CHECK
                          ? gk_check_apply(runtime, step->check, &slots[step->input], NULL)
                          : step->step.type->load(&step->step, input, output, NULL);
            if (verdict != GK_PASS) {
                break;
            }
            value = *output;
            owned_end = done + 1;
        }
        slots[done + 1] = value;
        hash += step->is_hashed ? gk_key_hash_value(step->source, value) : 0;
    }
    for (; owned_end; owned_end--) {
        gk_value_release(runtime, slots[owned_end]);
    }
    *out = hash;
    return verdict;
}
