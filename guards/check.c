/* What each kind of check means. */
#include "guards/check.h"

#include "base/callback.h"
#include "base/hash_index.h"
#include "guards/expr.h"
#include "guards/tensor_guards.h"
#include "sources/field.h"

/* Keeps a large frame off the path of the cheap checks. */
#define OUT_OF_LINE __attribute__((noinline))

static gk_verdict verdict_of(bool holds) {
    return holds ? GK_PASS : GK_MISS;
}

/* What a kind's function is given. */
typedef struct application {
    const gk_runtime *runtime;
    const gk_check *check;
    const gk_value *values;
    gk_error *err;
} application;

static gk_verdict apply_present(application of) {
    (void)of; /* Its source has been loaded, which is all that it asks. */
    return GK_PASS;
}

static gk_verdict apply_identical(application of) {
    return verdict_of(gk_value_identical(of.values[0], of.check->test.args[0]));
}

const char *gk_text_of(const gk_source *source, gk_value value) {
    bool is_text = value.kind == GK_VALUE_TEXT || gk_source_is_field_of(source, GK_FIELD_POINTER);
    return is_text ? value.as.text : NULL;
}

static gk_verdict apply_text(application of) {
    gk_value expected = of.check->test.args[0];
    const char *text = gk_text_of(of.check->sources[0], of.values[0]);
    return verdict_of(text && of.values[0].tag == expected.tag &&
                      strcmp(text, expected.as.text) == 0);
}

static gk_verdict apply_predicate(application of) {
    return of.check->test.predicate->test(&of.check->test, of.values, of.err);
}

gk_verdict gk_typed_predicate_test(const gk_test *test, const gk_value *values, gk_error *err) {
    return ((const gk_typed_predicate *)test->predicate)->test(test, NULL, values, err);
}

static gk_verdict apply_typed_predicate(application of) {
    const gk_typed_predicate *typed = (const gk_typed_predicate *)of.check->test.predicate;
    return typed->test(&of.check->test, of.check->sources, of.values, of.err);
}

static gk_verdict apply_same(application of) {
    return verdict_of(gk_value_identical(of.values[0], of.values[1]));
}

OUT_OF_LINE static gk_verdict are_distinct(const gk_runtime *runtime, const gk_value *values,
                                           uint32_t count, gk_error *err) {
    enum { STACK_SLOTS = 2048 };
    gk_hash_slot on_stack[STACK_SLOTS];
    size_t slot_count = gk_hash_index_capacity(count);
    gk_hash_slot *slots =
        slot_count <= STACK_SLOTS ? on_stack : gk_allocate(runtime, slot_count, sizeof *slots, err);
    if (!slots) {
        return GK_FAILED;
    }
    bool distinct = gk_values_are_distinct(values, count, slots);
    if (slots != on_stack) {
        gk_free(runtime, slots);
    }
    return verdict_of(distinct);
}

static gk_verdict apply_distinct(application of) {
    return are_distinct(of.runtime, of.values, of.check->test.value_count, of.err);
}

OUT_OF_LINE static gk_verdict evaluate_in_full(const gk_check *check, const gk_value *values,
                                               gk_error *err) {
    gk_number result = gk_expr_evaluate(check->nodes, check->node_count, values);
    if (!gk_number_is_fault(result)) {
        return verdict_of(gk_number_is_true(result));
    }
    if (result.kind != GK_NUMBER_RAISED && check->test.predicate) {
        application fallback = {NULL, check, values, err};
        return check->test.predicate->test == gk_typed_predicate_test
                   ? apply_typed_predicate(fallback)
                   : apply_predicate(fallback);
    }
    if (result.kind != GK_NUMBER_OVERFLOW) {
        return GK_MISS;
    }
    char name[GK_ERROR_MESSAGE_SIZE];
    gk_source_name(check->sources[0], name, sizeof name);
    gk_error_set(err, GK_ERR_OVERFLOW, "an integer does not fit 64 bits in an expression over '%s'",
                 name);
    return GK_FAILED;
}

static gk_verdict apply_expr(application of) {
    gk_integer_result result =
        gk_expr_try_integers(of.check->nodes, of.check->node_count, of.values);
    return result.is_known ? verdict_of(result.value != 0)
                           : evaluate_in_full(of.check, of.values, of.err);
}

static gk_verdict apply_tensor(application of) {
    return gk_test_tensor(&of.check->test, of.values[0], of.err);
}

static gk_verdict apply_overlap(application of) {
    return gk_test_overlap(&of.check->test, of.values, of.err);
}

gk_verdict gk_check_apply(const gk_runtime *runtime, const gk_check *check, const gk_value *values,
                          gk_error *err) {
    switch ((gk_check_kind)check->kind) {
#define GK_ROW(kind, name, dereferences) \
    case GK_CHECK_##kind:                \
        return apply_##name((application){runtime, check, values, err});
        GK_CHECK_KINDS(GK_ROW)
#undef GK_ROW
    }
    return GK_MISS;
}

bool gk_check_dereferences(const gk_check *check) {
    static const bool by_kind[] = {
#define GK_ROW(kind, name, dereferences) dereferences,
        GK_CHECK_KINDS(GK_ROW)
#undef GK_ROW
    };
    return by_kind[check->kind] || check->test.predicate;
}

void gk_guard_describe_failure(const gk_guard *guard, gk_error *lent) {
    if (gk_error_is_blank(lent)) {
        char name[GK_ERROR_MESSAGE_SIZE];
        gk_source_name(gk_guard_source(guard), name, sizeof name);
        gk_error_set(lent, GK_ERR_HOST,
                     "a load or a test failed without a message, in the guard %s of '%s'",
                     gk_guard_get_type(guard)->name, name);
    }
}
