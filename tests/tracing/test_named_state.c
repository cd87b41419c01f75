#include "tests/tracing/fixture.h"

static gk_module_context *modules;
static gk_global_context *globals;
static gk_checkpoint *checkpoints[8];
static size_t checkpoint_count;
static int64_t values_set; /* As the digits of a number. */

static const char *const required_keys[] = {
    GK_GLOBAL_AUTOCAST_CACHE,     GK_GLOBAL_GRAD,
    GK_GLOBAL_AUTOCAST,           GK_GLOBAL_AUTOCAST_CPU,
    GK_GLOBAL_AUTOCAST_GPU_DTYPE, GK_GLOBAL_AUTOCAST_CPU_DTYPE};

static void open_tables(void) {
    open_fixture();
    modules = gk_tracing_context_modules(context);
    globals = gk_tracing_context_globals(context);
}

static void close_tables(void) {
    while (checkpoint_count > 0) {
        gk_checkpoint_release(checkpoints[--checkpoint_count]);
    }
    close_fixture();
}

TestSuite(named_state, .init = open_tables, .fini = close_tables);

/* Both are borrowed until the test ends. */

static gk_checkpoint *save_modules(void) {
    ASSERT_OK(gk_module_context_checkpoint(modules, &checkpoints[checkpoint_count], NULL));
    return checkpoints[checkpoint_count++];
}

static gk_checkpoint *save_globals(void) {
    ASSERT_OK(gk_global_context_checkpoint(globals, &checkpoints[checkpoint_count], NULL));
    return checkpoints[checkpoint_count++];
}

static void put_module(const char *name, int64_t value) {
    ASSERT_OK(gk_module_context_put(modules, name, gk_value_int(value), NULL));
}

/* Refuses a negative value. */
static gk_status record_value(void *owner, const char *key, gk_value value, gk_error *err) {
    cr_assert_eq(owner, &host);
    if (value.as.integer < 0) {
        return gk_error_set(err, GK_ERR_HOST, "cannot set %s", key);
    }
    values_set = values_set * 10 + value.as.integer;
    return GK_OK;
}

static void put_global(const char *key, int64_t value) {
    ASSERT_OK(gk_global_context_put(globals, key, record_value, gk_value_int(value), NULL));
}

/* The first `count` required keys, with values from 1. */
static void put_required(size_t count) {
    for (size_t i = 0; i < count; i++) {
        put_global(required_keys[i], (int64_t)i + 1);
    }
}

static int64_t grad_value(void) {
    return gk_global_context_get(globals, GK_GLOBAL_GRAD)->as.integer;
}

static bool are_equal(const gk_checkpoint *a, const gk_checkpoint *b) {
    bool equal = false;
    ASSERT_OK(gk_checkpoint_equal(a, b, &equal, NULL));
    return equal;
}

Test(named_state, modules_are_found_by_name_and_listed_in_order) {
    put_module("b", 1);
    put_module("a", 2);
    put_module("b", 3);
    cr_assert_eq(gk_module_context_get(modules, "b")->as.integer, 3);
    cr_assert_null(gk_module_context_get(modules, "c"));
    cr_assert_str_eq(gk_module_context_next(modules, NULL), "b");
    cr_assert_str_eq(gk_module_context_next(modules, "b"), "a");
    cr_assert_null(gk_module_context_next(modules, "a"));
    cr_assert_eq(gk_module_context_put(modules, NULL, gk_value_none(), NULL), GK_ERR_ARGUMENT);
}

Test(named_state, a_module_checkpoint_is_a_shallow_copy_that_edits_never_reach) {
    static test_object layer;
    ASSERT_OK(gk_module_context_put(modules, "layer", gk_value_object(&layer), NULL));
    gk_checkpoint *saved = save_modules();
    for (int round = 0; round < 2; round++) {
        put_module("layer", 0);
        put_module("extra", 0);
        cr_assert_eq(layer.references, 1);
        ASSERT_OK(gk_module_context_restore(modules, saved, NULL));
        cr_assert_eq(gk_module_context_get(modules, "layer")->as.pointer, &layer);
        cr_assert_null(gk_module_context_get(modules, "extra"));
    }
}

Test(named_state, a_diff_is_the_keys_that_only_the_first_has) {
    put_module("kept", 1);
    gk_checkpoint *before = save_modules();
    put_module("kept", 2);
    put_module("z", 1);
    put_module("a", 1);
    gk_checkpoint *after = save_modules();
    const char **keys = NULL;
    size_t count = 0;
    ASSERT_OK(gk_checkpoint_diff_keys(after, before, &keys, &count, NULL));
    cr_assert_eq(count, 2);
    cr_assert_str_eq(keys[0], "z");
    cr_assert_str_eq(keys[1], "a");
    gk_runtime_free(host.runtime, keys);
    ASSERT_OK(gk_checkpoint_diff_keys(before, after, &keys, &count, NULL));
    cr_assert(keys == NULL && count == 0);
}

Test(named_state, checkpoints_are_equal_only_if_both_diffs_are_empty) {
    put_required(1);
    gk_checkpoint *subset = save_globals();
    put_global(required_keys[0], 9);
    cr_assert(are_equal(subset, save_globals()));
    put_required(2);
    gk_checkpoint *superset = save_globals();
    cr_assert_not(are_equal(subset, superset));
    cr_assert_not(are_equal(superset, subset));
}

Test(named_state, another_types_checkpoint_is_refused) {
    gk_guard_set *set = gk_tracing_context_guard_set(context);
    ASSERT_OK(gk_guard_set_checkpoint(set, &checkpoints[checkpoint_count++], NULL));
    gk_checkpoint *of_guards = checkpoints[0];
    gk_checkpoint *of_modules = save_modules();
    gk_checkpoint *of_globals = save_globals();
    cr_assert_eq(gk_module_context_restore(modules, of_guards, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_module_context_restore(modules, of_globals, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_guard_set_restore(set, of_modules, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_global_context_restore(globals, of_modules, &error), GK_ERR_ARGUMENT);
    cr_assert(strstr(error.message, "not of a module context"));
    cr_assert_not(are_equal(of_modules, of_globals));
    const char **keys = NULL;
    size_t count = 0;
    cr_assert_eq(gk_checkpoint_diff_keys(of_modules, of_globals, &keys, &count, NULL),
                 GK_ERR_ARGUMENT);
    cr_assert_eq(gk_checkpoint_diff_keys(of_guards, of_guards, &keys, &count, NULL),
                 GK_ERR_ARGUMENT);
}

Test(named_state, restoring_globals_calls_the_setters_in_order_with_the_saved_values) {
    put_required(6);
    gk_checkpoint *saved = save_globals();
    for (int round = 0; round < 2; round++) {
        put_global(GK_GLOBAL_GRAD, 9);
        values_set = 0;
        ASSERT_OK(gk_global_context_restore(globals, saved, NULL));
        cr_assert_eq(values_set, 123456);
        cr_assert_eq(grad_value(), 2);
    }
}

Test(named_state, globals_may_include_the_torch_function_key) {
    put_global(GK_GLOBAL_TORCH_FUNCTION, 7);
    put_required(6);
    ASSERT_OK(gk_global_context_restore(globals, save_globals(), NULL));
    cr_assert_eq(values_set, 7123456);
}

Test(named_state, globals_with_a_missing_or_unknown_key_are_refused_before_any_change) {
    put_required(5);
    gk_checkpoint *lacking = save_globals();
    put_required(6);
    put_global("dropout", 1);
    gk_checkpoint *excessive = save_globals();
    put_global(GK_GLOBAL_GRAD, 9);
    cr_assert_eq(gk_global_context_restore(globals, lacking, &error), GK_ERR_ARGUMENT);
    cr_assert(strstr(error.message, required_keys[5]));
    cr_assert_eq(gk_global_context_restore(globals, excessive, &error), GK_ERR_ARGUMENT);
    cr_assert(strstr(error.message, "dropout"));
    cr_assert_eq(values_set, 0);
    cr_assert_eq(grad_value(), 9);
}

Test(named_state, a_failing_setter_stops_the_restore) {
    put_required(6);
    put_global(required_keys[2], -1);
    gk_checkpoint *saved = save_globals();
    put_global(GK_GLOBAL_GRAD, 9);
    cr_assert_eq(gk_global_context_restore(globals, saved, NULL), GK_ERR_HOST);
    cr_assert_eq(values_set, 12);
    cr_assert_eq(grad_value(), 9);
}

static gk_status edit_and_restore(test_host *faulty, void *fresh, gk_error *err) {
    static test_object layer;
    gk_module_context *table = gk_tracing_context_modules(fresh);
    gk_checkpoint *before = NULL;
    RETURN_IF_FAILED(gk_module_context_put(table, "a", gk_value_object(&layer), err));
    RETURN_IF_FAILED(gk_module_context_checkpoint(table, &before, err));
    gk_status status = gk_module_context_put(table, "b", gk_value_text("text"), err);
    cr_assert_eq(gk_module_context_get(table, "b") != NULL, status == GK_OK);

    gk_checkpoint *after = NULL;
    const char **keys = NULL;
    size_t count = 0;
    if (status == GK_OK) {
        status = gk_module_context_checkpoint(table, &after, err);
    }
    if (status == GK_OK) {
        status = gk_checkpoint_diff_keys(after, before, &keys, &count, err);
    }
    if (status == GK_OK) {
        status = gk_module_context_restore(table, before, err);
        cr_assert_eq(gk_module_context_get(table, "b") == NULL, status == GK_OK);
    }
    gk_runtime_free(faulty->runtime, keys);
    gk_checkpoint_release(before);
    gk_checkpoint_release(after);
    return status;
}

Test(named_state, is_unchanged_by_a_failed_allocation) {
    trace_with_each_allocation_failing(edit_and_restore);
}
