#include "tests/reports/fixture.h"

TestSuite(explain, .init = rig_open, .fini = rig_close);

Test(explain, relations_name_their_sources_and_borrow_a_line) {
    gk_source *sources[] = {slot("rows", 0), slot("columns", 1), slot("depth", 2)};
    gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_operand(1), gk_expr_operator(GK_EXPR_LT)};
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = nodes,
                         .node_count = 3,
                         .sources = sources,
                         .source_count = 2};
    gk_guard *guards[3];
    ASSERT_OK(gk_guard_expr(&spec, &guards[0], NULL));
    ASSERT_OK(gk_guard_same(sources[0], sources[1], &guards[1], NULL));
    ASSERT_OK(gk_guard_distinct(sources, 3, &guards[2], NULL));
    for (size_t i = 0; i < 3; i++) {
        add(guards[i]);
    }
    call_from("grid.lua", 4, "f");
    expect(sources[0], gk_value_int(5));
    compile();
    rig.slots[0] = rig.slots[2] = 5;
    ASSERT_TEXT(explain(),
                "area missed: entry 0/0 failed for 3 causes\n"
                "  1. rows (condition): expected rows < columns, got rows = 5, columns = 0\n"
                "       grid.lua:4 in f\n"
                "  2. rows (aliasing): expected an alias of columns, got rows = 5, columns = 0\n"
                "       grid.lua:4 in f\n"
                "  3. depth (aliasing): expected no alias, got an alias of rows\n"
                "       grid.lua:4 in f\n");
}

static gk_verdict describe(void *host, gk_value value, gk_tensor_facts *facts, gk_error *err) {
    (void)host, (void)err;
    if (value.as.pointer) {
        facts->desc = *(const gk_tensor_desc *)value.as.pointer;
    }
    return value.as.pointer ? GK_PASS : GK_MISS;
}

Test(explain, a_tensor_names_each_field_that_differs) {
    static const gk_tensor_inspector inspector = {sizeof inspector, describe};
    gk_tensor_desc desc = {
        .size = sizeof desc, .dtype = GK_DTYPE_FLOAT32, .rank = 2, .sizes = (int64_t[]){4, 8}};
    gk_tensor_pattern pattern = {
        .size = sizeof pattern, .like = &desc, .dynamic_sizes = 1, .inspector = &inspector};
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_tensor(field(rig.scope, "x", 0, GK_FIELD_POINTER), &pattern, &guard, NULL));
    add(guard);
    ASSERT_OK(gk_checks_format(compile(), NULL, GK_REPORT_TEXT, &rig.text, NULL));
    ASSERT_TEXT(rig.text, "x (tensor): float32[any, 8] with strides [8, 1] on cpu, no flags\n");
    ASSERT_MENTIONS(explain(), "1. x: expected a tensor, got NULL\n");
    rig.slots[0] = (int64_t)(uintptr_t)&desc;
    desc.strides = (int64_t[]){1, 4};
    ASSERT_MENTIONS(explain(), "1 cause\n  1. x (strides): expected [8, 1], got [1, 4]\n");
    desc.dtype = GK_DTYPE_INT8;
    desc.device = (gk_device){GK_DEVICE_CUDA, 1};
    desc.flags = GK_TENSOR_REQUIRES_GRAD;
    desc.sizes = (int64_t[]){5, 9};
    ASSERT_MENTIONS(explain(), "  1. x (dtype): expected float32, got int8\n"
                               "  2. x (device): expected cpu, got cuda:1\n"
                               "  3. x (flags): expected no flags, got requires_grad\n"
                               "  4. x (shape): expected [any, 8], got [5, 9]\n"
                               "     Remedy: make dimension 1 dynamic\n");
}

static gk_verdict test_above(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)err;
    return values->as.integer > test->args->as.integer ? GK_PASS : GK_MISS;
}

static bool spell(void *context, gk_value value, char *buffer, size_t capacity) {
    return value.as.integer == 0 && snprintf(buffer, capacity, "%s", (const char *)context);
}

static bool shout(void *context, const gk_source *source, char *buffer, size_t capacity) {
    (void)context;
    gk_source_name(source, buffer, capacity);
    buffer[0] -= 'a' - 'A';
    return true;
}

static void explain_predicates(void *context, const gk_inquiry *inquiry, gk_findings *findings) {
    (void)context;
    if (inquiry->test->predicate) {
        gk_findings_add(findings, &(gk_finding){.size = sizeof(gk_finding),
                                                .aspect = "sign",
                                                .expected = "plus",
                                                .actual = inquiry->values ? "minus" : NULL,
                                                .remedy = "count up",
                                                .note = "it is strict"});
    }
}

Test(explain, a_host_speaks_for_its_values_names_and_predicates) {
    static const gk_predicate above = {.size = sizeof above, .name = "above", .test = test_above};
    gk_value bound = gk_value_int(3);
    gk_guard *guard = NULL;
    ASSERT_OK(
        gk_guard_predicate(&above, (gk_source *[]){slot("n", 0)}, 1, &bound, 1, &guard, NULL));
    add(guard);
    expect(slot("m", 1), bound);
    compile();
    ASSERT_MENTIONS(explain(), "1. n: expected above(3), got 0\n  2. m: expected 3, got 0\n");
    rig.speech = (gk_report_host){sizeof rig.speech, "nil", spell, shout, explain_predicates, NULL};
    ASSERT_MENTIONS(explain(), "1. N (sign): expected plus, got minus\n"
                               "     Note: it is strict\n"
                               "     Remedy: count up\n"
                               "  2. M: expected 3, got nil\n");
}

Test(explain, a_list_leaves_out_a_presence_that_another_check_implies) {
    gk_source *config = field(rig.scope, "config", 0, GK_FIELD_POINTER);
    gk_source *sources[] = {config, field(config, "{}->heads", 0, GK_FIELD_I64), slot("alone", 1)};
    for (size_t i = 0; i < 3; i++) {
        gk_guard *guard = NULL;
        ASSERT_OK(gk_guard_present(sources[i], &guard, NULL));
        add(guard);
    }
    expect(sources[1], gk_value_int(8));
    ASSERT_OK(gk_checks_format(compile(), NULL, GK_REPORT_TEXT, &rig.text, NULL));
    ASSERT_TEXT(rig.text, "alone (presence): to exist\nconfig->heads: 8\n");
}

Test(explain, spells_large_unsigned_fields_and_the_characters_behind_a_pointer) {
    expect(field(rig.scope, "seed", 0, GK_FIELD_U64), gk_value_from_bits(GK_VALUE_INT, UINT64_MAX));
    expect(field(rig.scope, "mode", 1, GK_FIELD_POINTER), gk_value_text("train"));
    compile();
    rig.slots[0] = INT64_MIN;
    rig.slots[1] = (intptr_t) "eval";
    ASSERT_MENTIONS(explain(), "seed: expected 18446744073709551615, got 9223372036854775808");
    ASSERT_MENTIONS(explain(), "mode: expected \"train\", got \"eval\"");
}
