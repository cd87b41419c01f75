#include <guardkit/source.h>

#include "tests/support/test_host.h"

static test_host host;
static gk_source *made[32];
static size_t made_count;
static size_t load_count;

static void open_host(void) {
    test_host_open(&host);
}

static void close_host(void) {
    while (made_count > 0) {
        gk_source_release(made[--made_count]);
    }
    test_host_close(&host);
}

TestSuite(source, .init = open_host, .fini = close_host);

/* Appends a digit, its operand, to the base. It misses for 0, and fails for a negative one. */
static gk_verdict load_digit(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    load_count++;
    if (step->operand.as.integer < 0) {
        gk_error_set(err, GK_ERR_HOST, "a negative digit");
        return GK_FAILED;
    }
    *out = gk_value_int(base.as.integer * 10 + step->operand.as.integer);
    return step->operand.as.integer == 0 ? GK_MISS : GK_PASS;
}

static gk_status emit_digit(const gk_step *step, void *codegen, gk_error *err) {
    (void)err;
    *(int64_t *)codegen = *(int64_t *)codegen * 10 + step->operand.as.integer;
    return GK_OK;
}

static const gk_source_type digit_type = {
    .size = sizeof digit_type, .name = "digit", .load = load_digit, .emit = emit_digit};

static gk_source_spec digit_spec(gk_source *base, const char *name, int64_t digit) {
    return (gk_source_spec){.size = sizeof(gk_source_spec),
                            .type = &digit_type,
                            .base = base,
                            .name = name,
                            .operand = gk_value_int(digit)};
}

/* Borrowed until the test ends. */
static gk_source *make(gk_source_spec spec) {
    ASSERT_OK(gk_source_create(host.runtime, &spec, &made[made_count], NULL));
    return made[made_count++];
}

static gk_source *digit(gk_source *base, const char *name, int64_t value) {
    return make(digit_spec(base, name, value));
}

static void assert_named(const gk_source *source, const char *expected) {
    size_t length = strlen(expected);
    cr_assert_eq(gk_source_name(source, NULL, 0), length);
    for (size_t capacity = 1; capacity <= length + 2; capacity++) {
        char name[64] = "";
        name[capacity] = '#';
        gk_source_name(source, name, capacity);
        cr_assert_eq(strncmp(name, expected, capacity - 1), 0, "%s", name);
        cr_assert_eq(strnlen(name, capacity), capacity > length ? length : capacity - 1);
        cr_assert_eq(name[capacity], '#');
    }
}

Test(source, is_equal_by_type_and_fields) {
    gk_source *base = digit(NULL, "x", 1);
    gk_source_spec variants[] = {digit_spec(NULL, "y", 1), digit_spec(NULL, "x", 2),
                                 digit_spec(base, "x", 1), digit_spec(NULL, "x", 1),
                                 digit_spec(NULL, "x", 1), digit_spec(NULL, "x", 1)};
    variants[3].kind = GK_SOURCE_GLOBAL;
    variants[4].type = &gk_source_type_constant;
    variants[5].flags = GK_SOURCE_IS_TAG;
    cr_assert_eq(digit(NULL, "x", 1), base);
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        gk_source *variant = make(variants[i]);
        cr_assert_neq(variant, base);
        cr_assert_neq(gk_source_hash(variant), gk_source_hash(base));
    }
}

Test(source, copies_a_text_operand_and_compares_its_characters) {
    char key[] = "key";
    gk_source_spec spec = digit_spec(NULL, "x", 0);
    spec.operand = gk_value_text(key);
    gk_source *source = make(spec);
    key[0] = 'z';
    spec.operand = gk_value_text("key");
    cr_assert_eq(make(spec), source);
    cr_assert_str_eq(gk_source_step(source)->operand.as.text, "key");
}

Test(source, holds_an_object_operand_once_until_it_is_released) {
    test_object object = {0};
    gk_source_spec spec = digit_spec(NULL, "x", 0);
    spec.operand = gk_value_object(&object);
    make(spec);
    make(spec);
    cr_assert_eq(object.references, 1);
    gk_source_release(made[--made_count]);
    gk_source_release(made[--made_count]);
    cr_assert_eq(object.references, 0);
    cr_assert_eq(host.live_blocks, 1, "only the runtime is left");
}

/* Takes the lock of every pool that a source uses, and so would deadlock under one. */
static void release_by_making_a_source(void *runtime, gk_value object) {
    gk_source_spec spec = digit_spec(NULL, "inner", 1);
    gk_source *source = NULL;
    ASSERT_OK(gk_source_create(*(gk_runtime **)runtime, &spec, &source, NULL));
    gk_source_release(source);
    ((test_object *)object.as.pointer)->references--;
}

static void retain_object(void *runtime, gk_value object) {
    (void)runtime;
    ((test_object *)object.as.pointer)->references++;
}

Test(source, lets_the_hosts_release_call_the_library, .timeout = 30) {
    gk_runtime *runtime = NULL;
    gk_runtime_options options = {.size = sizeof options,
                                  .host = &runtime,
                                  .retain = retain_object,
                                  .release = release_by_making_a_source};
    ASSERT_OK(gk_runtime_create(&options, &runtime, NULL));
    test_object object = {0};
    gk_source_spec spec = digit_spec(NULL, "outer", 0);
    spec.operand = gk_value_object(&object);
    gk_source *source = NULL;
    ASSERT_OK(gk_source_create(runtime, &spec, &source, NULL));
    gk_source_release(source);
    cr_assert_eq(object.references, 0);
    gk_runtime_destroy(runtime);
}

Test(source, refuses_a_spec_with_a_missing_or_unknown_part) {
    const gk_source_type no_load = {.size = sizeof no_load, .name = "no load"};
    gk_source_spec specs[7];
    for (size_t i = 0; i < 7; i++) {
        specs[i] = digit_spec(NULL, "x", 1);
    }
    specs[0].name = NULL;
    specs[1].type = NULL;
    specs[2].type = &no_load;
    specs[3].kind = 17;
    specs[4].flags = 1 << 3;
    specs[5].operand = gk_value_text(NULL);
    specs[6].size = 0;
    for (size_t i = 0; i < 7; i++) {
        gk_source *source = NULL;
        cr_assert_eq(gk_source_create(host.runtime, &specs[i], &source, NULL), GK_ERR_ARGUMENT,
                     "%zu", i);
    }
}

Test(source, is_named_by_templates_around_its_base) {
    gk_source *root = digit(NULL, "L['{}']", 1);
    gk_source *typed = digit(digit(root, "{}.w", 1), "type({})", 1);
    assert_named(digit(NULL, "", 1), "");
    assert_named(root, "L['{}']");
    assert_named(digit(typed, "len({}['{}'])", 1), "len(type(L['{}'].w)['{}'])");
    assert_named(digit(digit(typed, "alias", 1), "-{}.y", 1), "-alias.y");
}

Test(source, takes_kind_and_inherited_flags_from_its_base) {
    gk_source_spec spec = digit_spec(NULL, "x", 1);
    cr_assert_eq(gk_source_flags(make(spec)), 0);
    spec.kind = GK_SOURCE_GLOBAL_FSDP_MODULE;
    spec.flags = GK_SOURCE_IS_TAG | GK_SOURCE_IS_DICT_KEY | GK_SOURCE_IS_EPHEMERAL;
    gk_source *leaf = digit(digit(make(spec), "{}.a", 1), "{}.b", 1);
    cr_assert_eq(gk_source_get_kind(leaf), GK_SOURCE_GLOBAL_FSDP_MODULE);
    cr_assert_eq(gk_source_flags(leaf), GK_SOURCE_IS_DICT_KEY | GK_SOURCE_IS_EPHEMERAL);
}

Test(source, knows_its_base_root_and_depth) {
    gk_source *root = digit(NULL, "x", 1);
    gk_source *middle = digit(root, "{}.a", 2);
    gk_source *leaf = digit(middle, "{}.b", 3);
    cr_assert_null(gk_source_base(root));
    cr_assert_eq(gk_source_base(leaf), middle);
    cr_assert_eq(gk_source_root(leaf), root);
    cr_assert_eq(gk_source_depth(leaf), 2);
    cr_assert_eq(gk_source_runtime(leaf), host.runtime);
    cr_assert(gk_source_derives_from(leaf, root) && gk_source_derives_from(leaf, leaf));
    cr_assert_not(gk_source_derives_from(middle, leaf));
    cr_assert_not(gk_source_derives_from(leaf, digit(root, "{}.c", 2)));
}

Test(source, emits_code_from_the_root_up) {
    int64_t code = 0;
    ASSERT_OK(gk_source_emit(digit(digit(digit(NULL, "x", 1), "{}", 2), "{}", 3), &code, NULL));
    cr_assert_eq(code, 123);
}

Test(source, emits_nothing_if_a_link_has_no_hook) {
    gk_source_spec spec = digit_spec(digit(NULL, "x", 1), "{}", 2);
    spec.type = &gk_source_type_constant;
    int64_t code = 0;
    cr_assert_eq(gk_source_emit(make(spec), &code, NULL), GK_ERR_UNSUPPORTED);
    cr_assert_eq(code, 0);
}

Test(source, emits_nothing_if_it_cannot_allocate) {
    gk_source *source = digit(NULL, "x", 1);
    int64_t code = 0;
    test_host_fail(&host, 1, false);
    cr_assert_eq(gk_source_emit(source, &code, NULL), GK_ERR_NO_MEMORY);
    cr_assert_eq(code, 0);
}

/* Renames the root, and notes the operands in the order in which it sees them. */
static gk_status rename_root(void *seen, gk_source *source, gk_source **out, gk_error *err) {
    *(uint64_t *)seen = *(uint64_t *)seen * 10 + gk_source_step(source)->operand.as.bits;
    if (gk_source_base(source)) {
        *out = gk_source_retain(source);
        return GK_OK;
    }
    gk_source_spec spec = digit_spec(NULL, "y", 9);
    spec.kind = GK_SOURCE_GLOBAL;
    return gk_source_create(gk_source_runtime(source), &spec, out, err);
}

Test(source, is_cloned_from_the_root_up) {
    gk_source_spec root = digit_spec(NULL, "x", 1);
    root.flags = GK_SOURCE_IS_EPHEMERAL;
    gk_source *leaf = digit(digit(make(root), "{}.a", 2), "f({})", 3);
    uint64_t seen = 0;
    gk_source *clone = NULL;
    ASSERT_OK(gk_source_clone(leaf, rename_root, &seen, &clone, NULL));
    cr_assert_eq(seen, 123);
    assert_named(clone, "f(y.a)");
    cr_assert_eq(gk_source_get_kind(clone), GK_SOURCE_GLOBAL);
    cr_assert_eq(gk_source_flags(clone), 0);
    gk_source_release(clone);
}

Test(source, lookup_loads_each_base_first_and_once) {
    gk_source *base = digit(digit(NULL, "x", 1), "{}", 2);
    gk_lookup *lookup = NULL;
    ASSERT_OK(gk_lookup_create(host.runtime, gk_value_int(7), &lookup, NULL));
    const int64_t digits[] = {3, 4, 3};
    for (size_t i = 0; i < 3; i++) {
        gk_value value;
        cr_assert_eq(gk_lookup_value(lookup, digit(base, "{}", digits[i]), &value, NULL), GK_PASS);
        cr_assert_eq(value.as.integer, 7120 + digits[i]);
    }
    cr_assert_eq(load_count, 4);
    gk_lookup_destroy(lookup);
}

Test(source, lookup_stops_at_a_base_that_misses_or_fails) {
    gk_lookup *lookup = NULL;
    ASSERT_OK(gk_lookup_create(host.runtime, gk_value_int(7), &lookup, NULL));
    gk_value value = gk_value_none();
    cr_assert_eq(gk_lookup_value(lookup, digit(digit(NULL, "x", 0), "{}", 1), &value, NULL),
                 GK_MISS);
    cr_assert_eq(gk_lookup_value(lookup, digit(digit(NULL, "x", -1), "{}", 1), &value, NULL),
                 GK_FAILED);
    cr_assert_eq(load_count, 2);
    cr_assert_eq(value.kind, GK_VALUE_NONE);
    gk_lookup_destroy(lookup);
}

/* Builds a chain of `*depth` links that pass an object along, and does everything with it. */
static gk_status use_chain(test_host *owner, void *depth, gk_error *err) {
    test_object object = {0};
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_scope,
                           .name = "{}.a",
                           .operand = gk_value_text("key")};
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i <= *(size_t *)depth; i++) {
        gk_source *next = NULL;
        status = gk_source_create(owner->runtime, &spec, &next, err);
        gk_source_release(spec.base);
        spec.base = next;
    }
    gk_source *clone = NULL;
    gk_lookup *lookup = NULL;
    uint64_t seen = 0;
    if (status == GK_OK) {
        char start[8];
        cr_assert_eq(gk_source_name(spec.base, start, sizeof start), 4 + 2 * *(size_t *)depth);
        status = gk_source_clone(spec.base, rename_root, &seen, &clone, err);
    }
    if (status == GK_OK) {
        status = gk_lookup_create(owner->runtime, gk_value_object(&object), &lookup, err);
    }
    gk_value value = gk_value_none();
    if (status == GK_OK && gk_lookup_value(lookup, spec.base, &value, err) != GK_PASS) {
        status = err->status;
    }
    cr_assert_eq(value.as.pointer, status == GK_OK ? &object : NULL);
    gk_lookup_destroy(lookup);
    gk_source_release(clone);
    gk_source_release(spec.base);
    return status;
}

Test(source, chains_work_up_to_the_limit_and_are_refused_past_it) {
    gk_error err = GK_ERROR_INIT;
    size_t depth = GK_SOURCE_MAX_DEPTH;
    ASSERT_OK(use_chain(&host, &depth, &err));
    depth++;
    cr_assert_eq(use_chain(&host, &depth, &err), GK_ERR_LIMIT);
    cr_assert(strstr(err.message, "65535"));
}

Test(source, survives_every_failed_allocation) {
    size_t depth = 6;
    test_each_allocation_failing(use_chain, &depth);
}

static gk_verdict read_field(gk_value scope, size_t offset, gk_field_type type, gk_value *out) {
    gk_source *root = make((gk_source_spec){
        .size = sizeof(gk_source_spec), .type = &gk_source_type_scope, .name = "s"});
    gk_source *field = NULL;
    ASSERT_OK(gk_source_field(root, "{}->f", offset, type, 0, &field, NULL));
    const gk_step *step = gk_source_step(field);
    gk_verdict verdict = step->type->load(step, scope, out, NULL);
    gk_source_release(field);
    return verdict;
}

Test(source, fields_read_every_width_at_any_alignment) {
    const unsigned char bytes[] = {0, 0xfe, 0xff, 0xc0, 0xbf, 0, 0, 0xf8, 0xbf};
    const uint64_t all = UINT64_C(0xbff80000bfc0fffe);
    float narrow = 0;
    memcpy(&narrow, bytes + 1, sizeof narrow);
    const gk_value expected[] = {
        [GK_FIELD_BOOL] = gk_value_bool(true),
        [GK_FIELD_I8] = gk_value_int(-2),
        [GK_FIELD_U8] = gk_value_int(0xfe),
        [GK_FIELD_I16] = gk_value_int(-2),
        [GK_FIELD_U16] = gk_value_int(0xfffe),
        [GK_FIELD_I32] = gk_value_int(-0x403f0002),
        [GK_FIELD_U32] = gk_value_int(0xbfc0fffe),
        [GK_FIELD_I64] = gk_value_from_bits(GK_VALUE_INT, all),
        [GK_FIELD_U64] = gk_value_from_bits(GK_VALUE_INT, all),
        [GK_FIELD_F32] = gk_value_float(narrow),
        [GK_FIELD_F64] = gk_value_from_bits(GK_VALUE_FLOAT, all),
        [GK_FIELD_POINTER] = gk_value_from_bits(GK_VALUE_POINTER, all),
    };
    for (size_t type = 0; type < sizeof expected / sizeof *expected; type++) {
        gk_value value;
        cr_assert_eq(read_field(gk_value_pointer(bytes), 1, type, &value), GK_PASS);
        cr_assert(gk_value_identical(value, expected[type]), "type %zu", type);
    }
}

Test(source, a_field_misses_without_a_pointer_and_needs_a_known_type) {
    gk_value value;
    cr_assert_eq(read_field(gk_value_pointer(NULL), 8, GK_FIELD_I8, &value), GK_MISS);
    cr_assert_eq(read_field(gk_value_int(4096), 8, GK_FIELD_I8, &value), GK_MISS);
    gk_source *field = NULL;
    cr_assert_eq(gk_source_field(made[0], "{}", 0, GK_FIELD_POINTER + 1, 0, &field, NULL),
                 GK_ERR_ARGUMENT);
    cr_assert_eq(gk_source_field(NULL, "{}", 0, GK_FIELD_I8, 0, &field, NULL), GK_ERR_ARGUMENT);
}
