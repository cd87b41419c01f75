/* The toy host's loads and predicates. Each reads through a recorder that may be NULL. */
#include "tests/support/toy_host.h"

#include <string.h>

static bool is_temporary(const gk_recorder *recorder, const toy_object *object) {
    return gk_recorder_standing(recorder, object) == GK_STANDING_TEMPORARY;
}

static void note(const toy_host *host, gk_recorder *recorder, const toy_object *object,
                 const void *address, uint64_t mask) {
    bool is_omitted = host->flaw == TOY_OMITS_WORD && address == &object->number;
    if (recorder && !is_omitted && !is_temporary(recorder, object)) {
        uint64_t seen = 0;
        memcpy(&seen, address, sizeof seen);
        gk_recorder_word(recorder, address, mask, seen);
    }
}

static bool watch(const toy_host *host, gk_recorder *recorder, const toy_object *object,
                  uint64_t key) {
    bool is_omitted = host->flaw == TOY_OMITS_WATCH && key == GK_WATCH_WHOLE;
    return !recorder || is_omitted || is_temporary(recorder, object) ||
           gk_recorder_watch(recorder, object, key);
}

static bool fetch(const gk_step *step, gk_recorder *recorder, gk_value base, gk_value *out) {
    toy_host *host = step->host;
    toy_object *object = base.as.pointer;
    size_t index = step->operand.as.bits;
    if (step->type == &toy_number) {
        note(host, recorder, object, &object->number, UINT64_MAX);
        *out = gk_value_int(object->number);
        return true;
    }
    if (step->type == &toy_inside) {
        *out = gk_value_pointer(&object->plain);
        return true;
    }
    if (step->type == &toy_wrapper) {
        *out = gk_value_object(toy_new(host));
        toy_set_item(host, out->as.pointer, 0, toy_retain(object));
        return !recorder || gk_recorder_adopt(recorder, *out);
    }
    if (step->type == &toy_entry) {
        *out = gk_value_object(object->entries[index]);
        return watch(host, recorder, object, index + 1) && out->as.pointer;
    }
    note(host, recorder, object, &object->items[index], UINT64_MAX);
    *out = gk_value_object(object->items[index]);
    return out->as.pointer;
}

static gk_verdict load(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)err;
    cr_assert_not(((toy_host *)step->host)->is_recording);
    ((toy_host *)step->host)->callbacks++;
    if (!fetch(step, NULL, base, out)) {
        return GK_MISS;
    }
    if (out->kind == GK_VALUE_OBJECT && step->type != &toy_wrapper) {
        toy_retain(out->as.pointer);
    }
    return GK_PASS;
}

static bool prove_load(const gk_step *step, gk_recorder *recorder, gk_value base, gk_value *out) {
    cr_assert(((toy_host *)step->host)->is_recording);
    ((toy_host *)step->host)->proofs++;
    return fetch(step, recorder, base, out);
}

#define TOY_LOAD(type, text, proof) \
    const gk_source_type type = {.size = sizeof type, .name = text, .load = load, .prove = proof}
TOY_LOAD(toy_item, ".items", prove_load);
TOY_LOAD(toy_entry, ".entries", prove_load);
TOY_LOAD(toy_unprovable_item, ".unprovable", NULL);
TOY_LOAD(toy_number, ".number", prove_load);
TOY_LOAD(toy_wrapper, ".wrapper", prove_load);
TOY_LOAD(toy_inside, ".plain", prove_load);

static bool holds(const gk_test *test, gk_recorder *recorder, const gk_value *values) {
    toy_host *host = test->host;
    toy_object *object = values->as.pointer;
    int64_t argument = test->args[0].as.integer;
    if (test->predicate == &toy_color) {
        if (recorder && gk_recorder_standing(recorder, object) == GK_STANDING_ADDRESS) {
            note(host, recorder, object, &object->color, UINT64_MAX);
        }
        return object->color == argument;
    }
    if (test->predicate == &toy_entry_count) {
        for (size_t i = 0; i < TOY_WIDTH; i++) {
            argument -= object->entries[i] != NULL;
        }
        return watch(host, recorder, object, GK_WATCH_WHOLE) && argument == 0;
    }
    if (test->predicate == &toy_differs) {
        return values->as.integer != argument;
    }
    if (values->kind == GK_VALUE_INT) {
        return (values->as.integer & 1) == argument;
    }
    note(host, recorder, object, &object->number, 1);
    return (object->number & 1) == argument;
}

static gk_verdict apply(const gk_test *test, const gk_value *values, gk_error *err) {
    toy_host *host = test->host;
    host->callbacks++;
    if (test->predicate == &toy_hooked) {
        void (*hook)(toy_host *) = host->hook;
        host->hook = NULL;
        host->effects++;
        if (hook) {
            hook(host);
        }
        return GK_PASS;
    }
    if (test->predicate != &toy_raises) {
        return holds(test, NULL, values) ? GK_PASS : GK_MISS;
    }
    if (((toy_object *)values->as.pointer)->number != test->args[0].as.integer) {
        return GK_PASS;
    }
    gk_error_set(err, GK_ERR_HOST, "the toy raised");
    return GK_FAILED;
}

static bool prove_test(const gk_test *test, gk_recorder *recorder, const gk_value *values) {
    ((toy_host *)test->host)->proofs++;
    return holds(test, recorder, values);
}

#define TOY_TEST(type, proof) \
    const gk_predicate type = {.size = sizeof type, .name = #type, .test = apply, .prove = proof}
TOY_TEST(toy_color, prove_test);
TOY_TEST(toy_parity, prove_test);
TOY_TEST(toy_differs, prove_test);
TOY_TEST(toy_entry_count, prove_test);
TOY_TEST(toy_unprovable_parity, NULL);
TOY_TEST(toy_hooked, NULL);
TOY_TEST(toy_raises, NULL);
