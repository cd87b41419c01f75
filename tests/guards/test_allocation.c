/* Every allocation of this room fails in turn. That a failed call leaves a set as it was is shown
 * against the model, in test_set_model.c. */
#include "guards/reference.h"
#include "tests/support/guard_rig.h"

#include <guardkit/guardkit.h>

enum { FIELDS = 3, GUARDS = 10 };

typedef struct made {
    gk_runtime *runtime;
    test_object object;
    gk_source *scope;
    gk_source *fields[FIELDS];
    gk_guard *guards[GUARDS];
    gk_guards_context *context;
    gk_checkpoint *checkpoints[2];
    gk_guard_set *sets[2];
    gk_checks *checks;
    char *texts[2];
} made;

static gk_verdict always(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    return GK_PASS;
}

static const gk_predicate anything = {sizeof anything, "anything", always, NULL};

static gk_status create_with_own_operands(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_source *source = gk_source_base(gk_guard_source(guard));
    gk_value args[] = {gk_value_text("one"), gk_value_text("two")};
    return gk_builder_require_predicate(builder, &anything, &source, 1, args, 2, err);
}

static gk_status make_guards(made *m, gk_error *err) {
    static const gk_guard_type custom = {.size = sizeof custom, "custom", create_with_own_operands};
    gk_source_spec scope = {.size = sizeof scope, .type = &gk_source_type_scope, .name = "s"};
    RETURN_IF_FAILED(gk_source_create(m->runtime, &scope, &m->scope, err));
    for (size_t i = 0; i < FIELDS; i++) {
        RETURN_IF_FAILED(gk_source_field(m->scope, "{}.x", 8 * i, GK_FIELD_POINTER,
                                         i == 2 ? GK_SOURCE_IS_TAG : 0, &m->fields[i], err));
    }
    gk_value args[] = {gk_value_object(&m->object), gk_value_text("text")};
    gk_guard_spec spec = {.size = sizeof spec, .source = m->fields[0], .type = &custom};
    gk_expr_node node = gk_expr_operand(0);
    gk_expr_spec expr = {sizeof expr, &node, 1, m->fields, 2, &anything, args, 2};
    gk_tensor_desc scalar = {.size = sizeof scalar};
    gk_tensor_pattern pattern = {.size = sizeof pattern, .like = &scalar};
    RETURN_IF_FAILED(
        gk_guard_shape(&expr, (gk_shape_origin){{"a", "b"}, false}, NULL, &m->guards[0], err));
    RETURN_IF_FAILED(gk_guard_create(&spec, &m->guards[1], err));
    RETURN_IF_FAILED(gk_guard_present(m->fields[0], &m->guards[2], err));
    RETURN_IF_FAILED(gk_guard_identical(m->fields[2], args[1], &m->guards[3], err));
    RETURN_IF_FAILED(gk_guard_same(m->fields[1], m->fields[0], &m->guards[4], err));
    RETURN_IF_FAILED(gk_guard_distinct(m->fields + 1, 2, &m->guards[5], err));
    RETURN_IF_FAILED(gk_guard_predicate(&anything, m->fields, 2, args, 2, &m->guards[6], err));
    RETURN_IF_FAILED(gk_guard_tensor(m->fields[1], &pattern, &m->guards[7], err));
    gk_expr_node both_null[] = {gk_expr_operand(2), gk_expr_operator(GK_EXPR_NOT),
                                gk_expr_operand(1), gk_expr_operator(GK_EXPR_NOT),
                                gk_expr_operator(GK_EXPR_AND)};
    gk_expr_spec conjunction = {
        sizeof conjunction, both_null, COUNT_OF(both_null), m->fields, FIELDS, NULL, NULL, 0};
    RETURN_IF_FAILED(gk_guard_expr(&conjunction, &m->guards[9], err));
    return gk_guard_overlap(NULL, m->fields, 3, 2, &m->guards[8], err);
}

static gk_status describe_guards(made *m, gk_error *err) {
    const char *code[] = {"a", "b", "c", "d", "e"};
    gk_export_update update = {.size = sizeof update, "TYPE", code, COUNT_OF(code)};
    for (size_t i = 0; i < 2; i++) {
        gk_status status = gk_guard_update_export_info(m->guards[0], &update, err);
        const gk_export_info *info = gk_guard_export_info(m->guards[0]);
        cr_assert_eq(info ? info->code_count : 0, COUNT_OF(code) * (i + (status == GK_OK)));
        RETURN_IF_FAILED(status);
    }
    RETURN_IF_FAILED(gk_guard_format(m->guards[0], GK_GUARD_LONG, &m->texts[0], err));
    RETURN_IF_FAILED(gk_guard_shape_format(m->guards[0], &m->texts[1], err));
    return gk_guards_sort(m->guards, GUARDS, err);
}

static gk_status change_sets(made *m, gk_error *err) {
    RETURN_IF_FAILED(gk_guards_context_create(m->runtime, &m->context, err));
    RETURN_IF_FAILED(
        gk_guards_context_add_duplicate_inputs(m->context, m->fields[0], m->fields[1], err));
    RETURN_IF_FAILED(gk_guards_context_add_storage_overlap(m->context, m->fields, FIELDS, 2, err));
    gk_guard_set *set = gk_guards_context_set(m->context);
    for (size_t i = 0; i < GUARDS; i++) {
        RETURN_IF_FAILED(gk_guards_context_install(m->context, m->guards[i], err));
    }
    RETURN_IF_FAILED(gk_guard_set_checkpoint(set, &m->checkpoints[0], err));
    RETURN_IF_FAILED(gk_guard_set_remove_source(set, m->fields[0], err));
    RETURN_IF_FAILED(gk_guard_set_checkpoint(set, &m->checkpoints[1], err));
    RETURN_IF_FAILED(
        gk_checkpoint_diff_guards(m->checkpoints[0], m->checkpoints[1], &m->sets[0], err));
    RETURN_IF_FAILED(gk_guard_set_difference(set, m->sets[0], &m->sets[1], err));
    const gk_guard_set *removed = m->sets[0];
    RETURN_IF_FAILED(gk_guard_set_add_all(m->sets[1], &removed, 1, err));
    gk_guard_set_clear(set);
    RETURN_IF_FAILED(gk_guard_set_restore(set, m->checkpoints[0], err));
    cr_assert(gk_guard_set_equal(set, m->sets[1]));
    bool equal = false;
    return gk_checkpoint_equal(m->checkpoints[0], m->checkpoints[0], &equal, err);
}

static gk_status count_failure(void *count, const gk_failure *failure, gk_error *err) {
    (void)failure, (void)err;
    ++*(int *)count;
    return GK_OK;
}

static gk_status run_checks(made *m, gk_error *err) {
    RETURN_IF_FAILED(gk_checks_create(m->sets[1], &m->checks, err));
    int64_t data[FIELDS] = {0};
    int failures = 0;
    gk_value scope = gk_value_pointer(data);
    if (gk_checks_evaluate(m->checks, scope, NULL, err) == GK_FAILED ||
        gk_checks_walk_failures(m->checks, scope, count_failure, &failures, NULL, err) ==
            GK_FAILED) {
        return err->status;
    }
    cr_assert_eq(failures, 1);
    return GK_OK;
}

static gk_status use_everything(test_host *host, void *context, gk_error *err) {
    (void)context;
    made m = {.runtime = host->runtime};
    gk_status status = make_guards(&m, err);
    status = status ? status : describe_guards(&m, err);
    status = status ? status : change_sets(&m, err);
    status = status ? status : run_checks(&m, err);
    gk_source_release(m.scope);
    for (size_t i = 0; i < FIELDS; i++) {
        gk_source_release(m.fields[i]);
    }
    for (size_t i = 0; i < GUARDS; i++) {
        gk_guard_release(m.guards[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        gk_checkpoint_release(m.checkpoints[i]);
        gk_guard_set_destroy(m.sets[i]);
        gk_runtime_free(m.runtime, m.texts[i]);
    }
    gk_guards_context_destroy(m.context);
    gk_checks_release(m.checks);
    return status;
}

Test(allocation, every_failure_is_reported_and_leaks_nothing) {
    test_each_allocation_failing(use_everything, NULL);
}
