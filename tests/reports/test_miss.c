#include "tests/reports/fixture.h"

#include <stdlib.h>
#include <unistd.h>

TestSuite(miss, .init = rig_open, .fini = rig_close);

Test(miss, it_lists_every_failed_guard_with_its_values_and_lines) {
    char file[] = "/tmp/guardkit-script-XXXXXX";
    int descriptor = mkstemp(file);
    dprintf(descriptor, "\xEF\xBB\xBFprint(area())\r\n\treturn width * height \r\n");
    close(descriptor);
    call_from(file, 1, "");
    call_from(file, 2, "area");
    expect(slot("width", 0), gk_value_int(3));
    expect(slot("depth", 1), gk_value_int(0));
    gk_traceback_release(rig.stack);
    rig.stack = NULL;
    expect(field(rig.scope, "height", 2, GK_FIELD_F64), gk_value_float(0.1));
    compile();
    const char *found = explain();
    unlink(file);
    char wanted[512];
    snprintf(wanted, sizeof wanted,
             "area missed: entry 0/0 failed for 2 causes\n"
             "  1. width: expected 3, got 0\n"
             "       %s:1\n         print(area())\n"
             "       %s:2 in area\n         return width * height\n"
             "  2. height: expected 0.1, got 0.0\n",
             file, file);
    ASSERT_TEXT(found, wanted);
    cr_assert_str_eq(gk_miss_cause(rig.miss, 1)->first->subject, "height");
    cr_assert_null(gk_miss_cause(rig.miss, 2));
}

static void expect_layers(size_t count) {
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "net2.blocks[%zu].fc1.scale", i);
        expect(slot(name, i), gk_value_int(0));
    }
}

Test(miss, one_cause_across_layers_is_one_line) {
    expect_layers(32);
    compile();
    for (size_t i = 0; i < 32; i++) {
        rig.slots[i] = 2;
    }
    ASSERT_TEXT(explain(), "area missed: entry 0/0 failed for 1 cause\n"
                           "  1. net2.blocks[0].fc1.scale: expected 0, got 2 [32 times: "
                           "net2.blocks[*].fc1.scale]\n");
    rig.slots[7] = 3;
    ASSERT_MENTIONS(explain(), "got 2 [32 times, with various values: net2.blocks[*].fc1.scale]");
}

Test(miss, a_few_different_values_and_numbered_arguments_keep_their_lines) {
    expect_layers(3);
    expect(slot("x1", 3), gk_value_int(1));
    expect(slot("x2", 4), gk_value_int(1));
    compile();
    rig.slots[1] = 5;
    rig.slots[2] = 6;
    ASSERT_MENTIONS(explain(), "4 causes");
}

Test(miss, a_failed_parent_hides_its_children) {
    int64_t other[2] = {7, 7};
    gk_source *config = field(rig.scope, "config", 0, GK_FIELD_POINTER);
    gk_source *absent = field(rig.scope, "absent", 1, GK_FIELD_POINTER);
    expect(config, gk_value_pointer(NULL));
    expect(field(config, "{}->heads", 0, GK_FIELD_I64), gk_value_int(1));
    expect(field(absent, "{}->size", 0, GK_FIELD_I64), gk_value_int(1));
    compile();
    rig.slots[0] = (int64_t)(uintptr_t)other;
    ASSERT_MENTIONS(explain(), "2 causes\n  1. config: expected NULL, got 0x");
    ASSERT_MENTIONS(rig.text, "2. absent->size: expected to exist, got nothing\n");
}

static void compile_expecting(int64_t a, int64_t b) {
    expect(slot("a", 0), gk_value_int(a));
    expect(slot("b", 1), gk_value_int(b));
    compile();
}

Test(miss, the_nearest_entry_has_the_fewest_causes_and_is_the_newest_of_equals) {
    compile_expecting(1, 0);
    compile_expecting(2, 0);
    compile_expecting(3, 3);
    ASSERT_MENTIONS(explain(), "entry 0/1, the nearest of 3, failed for 1 cause\n");
    cr_assert_eq(gk_miss_nearest(rig.miss).frame_compile_id, 1);
}

Test(miss, an_entry_for_another_model_is_not_the_nearest) {
    compile_expecting(1, 1);
    gk_source *model = field(rig.scope, "model", 2, GK_FIELD_POINTER);
    expect(model, gk_value_pointer(&rig));
    for (size_t i = 0; i < 4; i++) {
        expect(field(model, "{}->part", i, GK_FIELD_I64), gk_value_int(0));
    }
    compile();
    ASSERT_MENTIONS(explain(), "entry 0/0, the nearest of 2, failed for 2 causes\n");
}

Test(miss, a_cache_gives_its_entries_and_what_invalidated_them) {
    gk_cache *cache = NULL;
    gk_miss_spec spec = miss_spec();
    gk_compile_id id = {GK_ID_ABSENT, 0, 2};
    spec.id = &id;
    ASSERT_OK(gk_cache_create(rig.host.runtime, NULL, &cache, NULL));
    compile_expecting(1, 1);
    gk_cache_entry_spec entry = {.size = sizeof entry,
                                 .checks = (gk_checks *)rig.entries[0].checks};
    ASSERT_OK(gk_cache_add(cache, &entry, NULL, NULL));
    gk_cache_invalidate(cache, NULL, "the table was collected");
    ASSERT_OK(gk_miss_from_cache(rig.host.runtime, &spec, cache, &rig.miss, NULL));
    ASSERT_TEXT(format(GK_REPORT_TEXT), "area missed (compile 0/2): entry 0/0 failed for 1 cause\n"
                                        "  1. the entry (invalidated): the table was collected\n");
    gk_miss_destroy(rig.miss);
    ASSERT_OK(gk_cache_add(cache, &entry, NULL, NULL));
    ASSERT_OK(gk_miss_from_cache(rig.host.runtime, &spec, cache, &rig.miss, NULL));
    gk_cache_destroy(cache);
    ASSERT_MENTIONS(format(GK_REPORT_TEXT), "entry 0/1, the nearest of 2, failed for 2 causes");
}

static gk_verdict raise_error(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values;
    gk_error_set(err, GK_ERR_HOST, "the stack overflowed");
    return GK_FAILED;
}

Test(miss, a_reason_is_never_empty) {
    static const gk_predicate raises = {.size = sizeof raises, .name = "f", .test = raise_error};
    ASSERT_TEXT(explain(), "area missed\n  1. area: it has not been compiled\n");
    compile_expecting(0, 0);
    ASSERT_MENTIONS(explain(), "1. the entry: every guard holds now");
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_predicate(&raises, &rig.scope, 1, NULL, 0, &guard, NULL));
    add(guard);
    compile();
    ASSERT_MENTIONS(explain(), "1. a guard that could not be checked: the stack overflowed\n");
}

Test(miss, the_diff_shows_what_was_added_dropped_and_changed) {
    expect_layers(12);
    expect(slot("kept", 20), gk_value_int(0));
    compile_expecting(1, 0);
    explain();
    expect(slot("kept", 20), gk_value_int(0));
    expect(slot("b", 21), gk_value_int(0)); /* Another guard, which reads the same. */
    expect(slot("a", 0), gk_value_int(0));
    expect(slot("new", 2), gk_value_int(9));
    ASSERT_OK(gk_miss_compare(rig.miss, rig.entries[0].checks, compile(), NULL));
    ASSERT_MENTIONS(format(GK_REPORT_TEXT),
                    "  Guards after the recompile: 1 added, 12 dropped, 1 changed\n"
                    "    ~ a: 1 -> 0\n"
                    "    - net2.blocks[0].fc1.scale: 0 [12 times: net2.blocks[*].fc1.scale]\n"
                    "    + new: 9\n");
    cr_assert(gk_miss_change(rig.miss, 2) && !gk_miss_change(rig.miss, 3));
}

Test(miss, the_diff_puts_numbers_in_their_order) {
    expect(slot("x10.a", 0), gk_value_int(1));
    expect(slot("x9.b", 1), gk_value_int(1));
    expect(slot("x.c", 2), gk_value_int(1));
    compile();
    explain();
    ASSERT_OK(gk_miss_compare(rig.miss, rig.entries[0].checks, compile(), NULL));
    ASSERT_MENTIONS(format(GK_REPORT_TEXT), "    - x.c: 1\n    - x9.b: 1\n    - x10.a: 1\n");
}

Test(miss, requirements_give_the_diff_of_checks_that_are_gone) {
    gk_requirements *before = NULL;
    expect(slot("kept", 20), gk_value_int(0));
    expect(slot("dropped", 21), gk_value_int(0));
    compile_expecting(1, 0);
    explain();
    ASSERT_OK(gk_requirements_create(rig.entries[0].checks, NULL, &before, NULL));
    gk_checks_release((gk_checks *)rig.entries[0].checks);
    rig.entries[0].checks = NULL;
    expect(slot("kept", 20), gk_value_int(0));
    compile_expecting(0, 0);
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(gk_miss_compare_requirements(rig.miss, before, rig.entries[1].checks, NULL));
        ASSERT_MENTIONS(format(GK_REPORT_TEXT), "0 added, 1 dropped, 1 changed\n"
                                                "    ~ a: 1 -> 0\n"
                                                "    - dropped: 0\n");
    }
    cr_assert_eq(gk_miss_compare_requirements(rig.miss, before, NULL, NULL), GK_ERR_ARGUMENT);
    gk_requirements_destroy(before);
}

Test(miss, json_has_every_field) {
    call_from("gone.lua", 5, "area");
    compile_expecting(1, 0);
    explain();
    compile_expecting(0, 0);
    ASSERT_OK(gk_miss_compare(rig.miss, rig.entries[0].checks, rig.entries[1].checks, NULL));
    ASSERT_TEXT(
        format(GK_REPORT_JSON),
        "{\"function\":\"area\",\"compile_id\":null,\"nearest\":\"0/0\",\"entries\":1,"
        "\"causes\":[{\"source\":\"a\",\"aspect\":null,\"expected\":\"1\",\"actual\":\"0\","
        "\"count\":1,\"pattern\":\"a\",\"values_vary\":false,\"remedy\":null,\"note\":null,"
        "\"stack\":[{\"file\":\"gone.lua\",\"line\":5,\"function\":\"area\",\"text\":\"\"}]"
        "}],\"changes\":[{\"source\":\"a\",\"aspect\":null,\"before\":\"1\",\"after\":\"0\","
        "\"count\":1,\"pattern\":\"a\"}]}");
}

Test(miss, names_stay_text_and_long_ones_are_cut) {
    char name[3000] = "";
    memset(name, 'n', sizeof name - 2);
    name[sizeof name - 2] = 'z';
    call_from("\x1b]0;x\a.lua", 1, "\xff");
    expect(slot("\x1b[2J\n%s \xC3\xA9 \xC2\x9B \xE2\x80\xAE \xED\xA0\x80 \xC0\x80 \xF0\x9F", 0),
           gk_value_int(1));
    expect(slot(name, 1), gk_value_int(1));
    compile();
    ASSERT_MENTIONS(explain(), "1. \\x1b[2J\\x0a%s \xC3\xA9 \\x9b \\u202e \\xed\\xa0\\x80 "
                               "\\xc0\\x80 \\xf0\\x9f: expected 1");
    ASSERT_MENTIONS(rig.text, "\\x1b]0;x\\x07.lua:1 in \\xff\n");
    ASSERT_MENTIONS(rig.text, "nnn...nnn");
    ASSERT_MENTIONS(rig.text, "nz: expected 1");
    cr_assert_lt(strlen(rig.text), 1500);
    ASSERT_MENTIONS(format(GK_REPORT_JSON), "\"function\":\"\\\\xff\"");
}

Test(miss, bad_arguments_are_refused) {
    gk_miss_spec spec = miss_spec();
    gk_miss *miss = NULL;
    gk_error err = GK_ERROR_INIT;
    explain();
    cr_assert_eq(gk_miss_create(rig.host.runtime, NULL, NULL, 0, &miss, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_miss_create(rig.host.runtime, &spec, new_entry(), 1, &miss, &err),
                 GK_ERR_ARGUMENT);
    cr_assert_str_eq(err.message, "entry 0 needs either checks or an invalidation");
    cr_assert_eq(gk_miss_compare(rig.miss, NULL, NULL, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_miss_format(rig.miss, (gk_report_form)7, &rig.text, NULL), GK_ERR_ARGUMENT);
    cr_assert_null(miss);
}

/* Everything that a report can do, with its result in `*out`. */
static gk_status report_fully(gk_report_form form, char **out, gk_error *err) {
    gk_miss_spec spec = miss_spec();
    gk_miss *miss = NULL;
    char *listing = NULL;
    gk_requirements *kept = NULL;
    gk_status status = gk_miss_create(rig.host.runtime, &spec, rig.entries, 2, &miss, err);
    status =
        status ? status : gk_miss_compare(miss, rig.entries[0].checks, rig.entries[1].checks, err);
    status = status ? status : gk_requirements_create(rig.entries[0].checks, NULL, &kept, err);
    status = status ? status : gk_miss_compare_requirements(miss, kept, rig.entries[1].checks, err);
    status = status ? status : gk_checks_format(rig.entries[0].checks, NULL, form, &listing, err);
    status = status ? status : gk_miss_format(miss, form, out, err);
    gk_runtime_free(rig.host.runtime, listing);
    gk_requirements_destroy(kept);
    gk_miss_destroy(miss);
    return status;
}

Test(miss, a_failed_allocation_gives_an_error_or_the_whole_report) {
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_distinct((gk_source *[]){slot("p", 8), slot("q", 9)}, 2, &guard, NULL));
    add(guard);
    call_from(__FILE__, 1, "area");
    expect_layers(5);
    compile_expecting(1, 0);
    compile_expecting(2, 2);
    for (int round = 0; round < 4; round++) {
        gk_report_form form = round / 2 ? GK_REPORT_JSON : GK_REPORT_TEXT;
        char *whole = NULL;
        ASSERT_OK(report_fully(form, &whole, NULL));
        for (size_t nth = 1, faults = SIZE_MAX; faults != rig.host.faults; nth++) {
            gk_error err = GK_ERROR_INIT;
            char *found = NULL;
            faults = rig.host.faults;
            test_host_fail(&rig.host, nth, round % 2);
            gk_status status = report_fully(form, &found, &err);
            test_host_fail(&rig.host, 0, false);
            cr_assert(status == GK_OK ? strcmp(found, whole) == 0
                                      : status == GK_ERR_NO_MEMORY && err.status == status,
                      "allocation %zu", nth);
            gk_runtime_free(rig.host.runtime, found);
        }
        gk_runtime_free(rig.host.runtime, whole);
    }
}
