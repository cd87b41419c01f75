#include "guards/prelude.h"

#include "base/pair_map.h"
#include "guards/checks.h"
#include "sources/source.h"

enum { STACK_VALUES = 128 };

/* Step `i` leaves a value in slot `i + 1`, and slot 0 is the scope. A check of one source reads
 * that source's slot. One of several follows a copy of each value, so that they lie in a row. */
typedef enum step_kind { STEP_LOAD, STEP_COPY, STEP_CHECK } step_kind;

typedef struct step {
    step_kind kind;
    size_t input;
    const gk_source *source; /* Of a load. */
    const gk_check *check;   /* The one that it runs, or is made for. */
} step;

struct gk_prelude {
    const gk_runtime *runtime;
    step *steps;
    size_t count;
    size_t capacity;
};

static size_t slot_of(const gk_pair_map *slots, const gk_source *source) {
    return source ? gk_pair_map_get(slots, source, 0) : 0;
}

static bool make_room(gk_prelude *prelude, size_t more, gk_error *err) {
    return gk_reserve(prelude->runtime, &prelude->steps, &prelude->capacity, prelude->count + more,
                      sizeof *prelude->steps, err) == GK_OK;
}

/* Append the links of `source` that are not loaded yet, bases first. */
static bool add_loads(gk_prelude *prelude, gk_pair_map *slots, const gk_source *source,
                      const gk_check *check, gk_error *err) {
    size_t missing = 0;
    const gk_source *known = source;
    for (; known && !slot_of(slots, known); known = known->base) {
        missing++;
    }
    if (!make_room(prelude, missing, err)) {
        return false;
    }
    prelude->count += missing;
    for (size_t slot = prelude->count; source != known; source = source->base, slot--) {
        size_t input = source->base == known ? slot_of(slots, known) : slot - 1;
        prelude->steps[slot - 1] = (step){STEP_LOAD, input, source, check};
        uint64_t *place = gk_pair_map_at(prelude->runtime, slots, source, 0, err);
        if (!place) {
            return false;
        }
        *place = slot;
    }
    return true;
}

static bool add_check(gk_prelude *prelude, gk_pair_map *slots, const gk_check *check,
                      gk_error *err) {
    uint32_t count = check->test.value_count;
    for (uint32_t i = 0; i < count; i++) {
        if (!add_loads(prelude, slots, check->sources[i], check, err)) {
            return false;
        }
    }
    if (!make_room(prelude, count + 1, err)) {
        return false;
    }
    size_t input = count > 1 ? prelude->count + 1 : slot_of(slots, check->sources[0]);
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        prelude->steps[prelude->count++] =
            (step){STEP_COPY, slot_of(slots, check->sources[i]), NULL, check};
    }
    prelude->steps[prelude->count++] = (step){STEP_CHECK, input, NULL, check};
    return true;
}

gk_prelude *gk_prelude_create(const gk_checks *checks, size_t count, gk_error *err) {
    gk_prelude *prelude = gk_allocate(checks->runtime, 1, sizeof *prelude, err);
    if (!prelude) {
        return NULL;
    }
    prelude->runtime = checks->runtime;
    gk_pair_map slots = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        fits = add_check(prelude, &slots, &checks->items[checks->order[i]], err);
    }
    gk_pair_map_clear(checks->runtime, &slots);
    if (!fits) {
        gk_prelude_destroy(prelude);
        return NULL;
    }
    return prelude;
}

void gk_prelude_destroy(gk_prelude *prelude) {
    if (prelude) {
        gk_free(prelude->runtime, prelude->steps);
        gk_free(prelude->runtime, prelude);
    }
}

const gk_prelude *gk_checks_prelude(const gk_checks *checks) {
    return checks->prelude;
}

static gk_verdict run_step(const gk_runtime *runtime, const step *at, const gk_value *input,
                           gk_value *output, gk_error *err) {
    if (at->kind == STEP_LOAD) {
        return at->source->step.type->load(&at->source->step, *input, output, err);
    }
    *output = *input;
    return at->kind == STEP_CHECK ? gk_check_apply(runtime, at->check, input, err) : GK_PASS;
}

gk_verdict gk_prelude_run(const gk_prelude *prelude, gk_value scope, const gk_guard **failed,
                          gk_error *err) {
    const gk_runtime *runtime = prelude->runtime;
    gk_value on_stack[STACK_VALUES];
    gk_value *slots = prelude->count < STACK_VALUES
                          ? on_stack
                          : gk_allocate(runtime, prelude->count + 1, sizeof *slots, err);
    if (!slots) {
        *failed = prelude->steps[0].check->guard;
        return GK_FAILED;
    }
    slots[0] = scope;
    gk_verdict verdict = GK_PASS;
    size_t done = 0;
    for (; done < prelude->count; done++) {
        const step *at = &prelude->steps[done];
        verdict = run_step(runtime, at, &slots[at->input], &slots[done + 1], err);
        if (verdict != GK_PASS) {
            *failed = at->check->guard;
            break;
        }
    }
    for (; done > 0; done--) {
        if (prelude->steps[done - 1].kind == STEP_LOAD) {
            gk_value_release(runtime, slots[done]);
        }
    }
    if (slots != on_stack) {
        gk_free(runtime, slots);
    }
    return verdict;
}
