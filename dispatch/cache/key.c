#include "dispatch/cache/key.h"

typedef enum step_kind {
    STEP_LOAD,
    STEP_FIELD,
    STEP_CHECK,
    STEP_TENSOR,
    STEP_TEXT,
    STEP_RANGE
} step_kind;

/* Step `i` leaves its value in slot `i + 1`. Slot 0 is the scope. */
struct gk_key_step {
    step_kind kind;
    uint16_t input;
    uint64_t factor;         /* Zero unless the value is hashed. */
    const gk_source *source; /* Of a load. */
    gk_step step;
    const gk_check *check;
    uint64_t dynamic_sizes; /* Of a tensor. */
    int32_t *lows;          /* Of a range, as in its column. */
    size_t low_count;
};

/* Making a key */

static bool is_in_gate(const gk_checks *checks, size_t position, const gk_constraint *constraint) {
    const gk_check *check = gk_checks_at(checks, position);
    if (position >= constraint->position || check->is_late || check->test.value_count > 1) {
        return false;
    }
    const gk_source *loaded = constraint->source;
    const gk_source *guarded = gk_source_protected_base(check->sources[0]);
    return !guarded ||
           (guarded == loaded
                ? !constraint->is_range &&
                      gk_check_hashes_pointee(gk_checks_at(checks, constraint->position))
                : gk_source_derives_from(loaded, guarded));
}

/* The slot of `source`, once the links that the key lacks have been appended. The scope is in
 * slot 0, and is only loaded again if it `needs_step`. */
static uint16_t add_loads(gk_key *key, const gk_source *source, bool needs_step) {
    const gk_source *links[GK_CONSTRAINT_MAX_STEPS];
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
            step_kind kind = gk_source_is_field(links[link_count]) ? STEP_FIELD : STEP_LOAD;
            key->steps[key->step_count++] = (gk_key_step){
                .kind = kind, .input = (uint16_t)slot, .source = links[link_count], .step = *step};
        }
        slot = at + 1;
    }
    return (uint16_t)slot;
}

static void add_constraint(gk_key *key, const gk_check *check) {
    const gk_source *source = check->sources[0];
    const gk_step *step = gk_source_step(source);
    if (gk_check_is_tensor(check)) {
        gk_key_step inspection = {.kind = STEP_TENSOR,
                                  .input = add_loads(key, source, false),
                                  .factor = gk_key_factor(source),
                                  .check = check,
                                  .dynamic_sizes = gk_check_dynamic_sizes(check)};
        key->steps[key->step_count++] = inspection;
    } else if (gk_check_hashes_pointee(check)) {
        gk_key_step text = {.kind = STEP_TEXT,
                            .input = add_loads(key, source, false),
                            .factor = gk_key_factor(source)};
        key->steps[key->step_count++] = text;
    } else if (gk_source_is_field(source)) {
        uint16_t base = add_loads(key, gk_source_base(source), false);
        gk_field_type type = gk_field_get_type(step);
        key->fields[key->field_count++] =
            (gk_key_field){gk_field_offset(step), gk_key_factor(source), type, base,
                           gk_field_width(type) == sizeof(uint64_t)};
    } else {
        key->steps[add_loads(key, source, true) - 1].factor = gk_key_factor(source);
    }
}

static bool add_range(const gk_runtime *runtime, gk_key *key, const gk_column *column,
                      gk_error *err) {
    gk_key_step step = {.kind = STEP_RANGE,
                        .input = add_loads(key, column->constraint.source, false),
                        .factor = gk_key_factor(column->constraint.source),
                        .lows = gk_allocate(runtime, column->low_count, sizeof *column->lows, err),
                        .low_count = column->low_count};
    if (step.lows) {
        memcpy(step.lows, column->lows, column->low_count * sizeof *column->lows);
        key->steps[key->step_count++] = step;
    }
    return step.lows;
}

gk_status gk_key_init(gk_key *key, const gk_checks *checks, const gk_column *columns, size_t count,
                      gk_error *err) {
    size_t steps = 0;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        steps += columns[i].constraint.steps;
        end = columns[i].constraint.position < end ? end : columns[i].constraint.position + 1;
    }
    *key = (gk_key){.steps = gk_allocate(checks->runtime, steps, sizeof *key->steps, err)};
    key->fields = gk_allocate(checks->runtime, count, sizeof *key->fields, err);
    if (!key->steps || !key->fields) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t position = 0; position < end; position++) {
        const gk_check *check = gk_checks_at(checks, position);
        const gk_source *source = check->sources[0];
        bool gates = false;
        for (size_t i = 0; i < count; i++) {
            const gk_constraint *constraint = &columns[i].constraint;
            gates |= is_in_gate(checks, position, constraint);
            if (position == constraint->position && !constraint->is_range) {
                add_constraint(key, check);
            } else if (position == constraint->position &&
                       !add_range(checks->runtime, key, &columns[i], err)) {
                return GK_ERR_NO_MEMORY;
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
    for (size_t i = 0; i < key->step_count; i++) {
        gk_free(runtime, key->steps[i].lows);
    }
    gk_free(runtime, key->steps);
    gk_free(runtime, key->fields);
}

/* Running a key */

static inline gk_verdict find_range(const gk_key_step *step, gk_value value, gk_value *output) {
    if (value.kind != GK_VALUE_INT || value.as.bits > INT32_MAX) {
        return GK_FAILED;
    }
    const int32_t *low = step->lows;
    for (size_t count = step->low_count; count > 1; count -= count / 2) {
        low += low[count / 2] <= value.as.integer ? count / 2 : 0;
    }
    *output = gk_value_from_bits(GK_VALUE_NONE, (uint64_t)*low);
    return GK_PASS;
}

static inline gk_verdict run_step(const gk_key_step *step, const gk_runtime *runtime,
                                  const gk_value *input, gk_value *output) {
    if (step->kind == STEP_TENSOR) {
        gk_tensor_facts facts;
        gk_verdict verdict = gk_test_inspect(&step->check->test, *input, &facts, NULL);
        uint64_t bits =
            verdict == GK_PASS ? gk_key_bits_of_tensor(&facts.desc, step->dynamic_sizes) : 0;
        *output = gk_value_from_bits(GK_VALUE_NONE, bits); /* Whose gk_key_bits() is `bits`. */
        return verdict;
    }
    if (step->kind == STEP_TEXT) {
        *output = gk_value_text(input->as.text);
        return input->as.text ? GK_PASS : GK_MISS;
    }
    if (step->kind == STEP_RANGE) {
        return find_range(step, *input, output);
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
        hash += step->factor ? gk_key_term(gk_key_bits(slots[filled + 1]), step->factor) : 0;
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
