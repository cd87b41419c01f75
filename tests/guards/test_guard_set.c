#include "guards/checkpoint.h"
#include "tests/support/guard_rig.h"

#include <guardkit/export.h>
#include <guardkit/guards_context.h>

/* Guard 'a' is on s[0], 'b' on s[1], and so on. Each call makes a new one. */
static gk_guard *lettered(char letter) {
    return rig_equals(rig_item((size_t)(letter - 'a')), letter);
}

static gk_guard_set *with(gk_guard_set *set, const char *letters) {
    for (; *letters; letters++) {
        ASSERT_OK(gk_guard_set_add(set, lettered(*letters), NULL));
    }
    return set;
}

static gk_guard_set *set_of(const char *letters) {
    gk_guard_set **set = rig_new_set();
    ASSERT_OK(gk_guard_set_create(rig.host.runtime, set, NULL));
    return with(*set, letters);
}

static void expect_members(const gk_guard_set *set, const char *expected) {
    char letters[32] = "";
    size_t count = 0;
    size_t cursor = 0;
    for (const gk_guard *guard; (guard = gk_guard_set_next(set, &cursor));) {
        letters[count++] = (char)gk_guard_args(guard, NULL)->as.integer;
    }
    cr_assert_str_eq(letters, expected);
    cr_assert_eq(gk_guard_set_size(set), count);
}

static const gk_guard_set *diff(const gk_checkpoint *a, const gk_checkpoint *b) {
    gk_guard_set **out = rig_new_set();
    ASSERT_OK(gk_checkpoint_diff_guards(a, b, out, NULL));
    return *out;
}

static bool are_equal(const gk_checkpoint *a, const gk_checkpoint *b) {
    bool equal = false;
    ASSERT_OK(gk_checkpoint_equal(a, b, &equal, NULL));
    return equal;
}

TestSuite(guard_set, .init = rig_open);

Test(guard_set, keeps_insertion_order_and_the_first_of_equal_guards) {
    expect_members(rig.set, "");
    gk_guard *first = rig_add(lettered('c'));
    expect_members(with(rig.set, "acba"), "cab");
    cr_assert_eq(gk_guard_set_find(rig.set, lettered('c')), first);
    cr_assert_null(gk_guard_set_find(rig.set, lettered('d')));
    rig_close();
}

Test(guard_set, equality_and_fingerprint_ignore_order) {
    uint64_t fingerprint = gk_guard_set_fingerprint(with(rig.set, "abc"));
    cr_assert(gk_guard_set_equal(rig.set, set_of("cab")));
    cr_assert_eq(gk_guard_set_fingerprint(set_of("cab")), fingerprint);
    const char *others[] = {"", "ab", "abd", "abcd"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        cr_assert_not(gk_guard_set_equal(rig.set, set_of(others[i])));
        cr_assert_neq(gk_guard_set_fingerprint(set_of(others[i])), fingerprint);
    }
    rig_close();
}

Test(guard_set, difference_is_a_new_set) {
    gk_guard_set **difference = rig_new_set();
    ASSERT_OK(gk_guard_set_difference(with(rig.set, "dcba"), set_of("ce"), difference, NULL));
    expect_members(*difference, "dba");
    expect_members(rig.set, "dcba");
    rig_close();
}

Test(guard_set, bulk_add_takes_each_guard_of_several_sets) {
    const gk_guard_set *others[] = {set_of("cb"), rig.set, set_of(""), set_of("bda")};
    ASSERT_OK(gk_guard_set_add_all(with(rig.set, "a"), others, COUNT_OF(others), NULL));
    expect_members(rig.set, "acbd");
    rig_close();
}

Test(guard_set, lists_the_guards_of_exactly_one_source) {
    gk_source *source = rig_item(0);
    gk_guard *first = rig_add(rig_equals(source, 1));
    rig_add(rig_equals(rig_item_of(source, 0, 0), 2));
    gk_guard *second = rig_add(rig_equals(source, 3));
    size_t cursor = 0;
    cr_assert_eq(gk_guard_set_next_of(rig.set, source, &cursor), first);
    cr_assert_eq(gk_guard_set_next_of(rig.set, source, &cursor), second);
    cr_assert_null(gk_guard_set_next_of(rig.set, source, &cursor));
    rig_close();
}

Test(guard_set, removes_a_source_and_everything_chained_on_it) {
    with(rig.set, "ab");
    rig_add(rig_equals(rig_item_of(rig_item_of(rig_item(1), 0, 0), 0, 0), 'x'));
    rig_add(rig_equals(rig.scope, 's'));
    ASSERT_OK(gk_guard_set_remove_source(rig.set, rig_item(1), NULL));
    expect_members(with(rig.set, "b"), "asb");
    gk_guard_set_clear(rig.set);
    cr_assert(gk_guard_set_equal(rig.set, set_of("")));
    rig_close();
}

Test(guard_set, a_removed_guard_is_released_unless_a_checkpoint_has_it) {
    test_object object = {0};
    gk_source *source = rig_item(5);
    rig_checkpoint(with(rig.set, "ab"));
    size_t blocks = rig.host.live_blocks;
    for (int round = 0; round < 100; round++) {
        gk_guard *guard = NULL;
        ASSERT_OK(gk_guard_identical(source, gk_value_object(&object), &guard, NULL));
        gk_guard_release(rig_add(guard));
        ASSERT_OK(gk_guard_set_remove_source(rig.set, source, NULL));
        cr_assert_eq(object.references, 0);
    }
    cr_assert_eq(rig.host.live_blocks, blocks);
    rig_close();
}

Test(guard_set, refuses_what_belongs_to_another_runtime) {
    test_host other;
    test_host_open(&other);
    gk_guard_set *set = NULL;
    ASSERT_OK(gk_guard_set_create(other.runtime, &set, NULL));
    rig_expect_error(gk_guard_set_add(set, lettered('a'), &rig.err), GK_ERR_ARGUMENT, "runtime");
    rig_expect_error(gk_guard_set_restore(set, rig_checkpoint(rig.set), &rig.err), GK_ERR_ARGUMENT,
                     "runtime");
    gk_guard_set_destroy(set);
    test_host_close(&other);
    rig_close();
}

TestSuite(checkpoint, .init = rig_open);

Test(checkpoint, is_immutable_and_reusable_in_any_order) {
    gk_checkpoint *early = rig_checkpoint(with(rig.set, "ab"));
    uint64_t fingerprint = gk_guard_set_fingerprint(rig.set);
    gk_checkpoint *late = rig_checkpoint(with(rig.set, "cd"));
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(gk_guard_set_restore(rig.set, early, NULL));
        cr_assert_eq(gk_guard_set_fingerprint(rig.set), fingerprint);
        expect_members(with(rig.set, "e"), "abe");
        ASSERT_OK(gk_guard_set_remove_source(rig.set, rig_item(0), NULL));
        ASSERT_OK(gk_guard_set_restore(rig.set, late, NULL));
        expect_members(rig.set, "abcd");
        gk_guard_set_clear(rig.set);
    }
    rig_close();
}

Test(checkpoint, outlives_its_set_and_restores_into_another) {
    gk_guard_set *set = NULL;
    ASSERT_OK(gk_guard_set_create(rig.host.runtime, &set, NULL));
    gk_checkpoint *checkpoint = rig_checkpoint(with(set, "ba"));
    gk_guard_set_destroy(set);
    ASSERT_OK(gk_guard_set_restore(with(rig.set, "ac"), checkpoint, NULL));
    expect_members(rig.set, "ba");
    rig_close();
}

Test(checkpoint, diff_is_what_the_first_has_and_the_second_lacks_or_none) {
    gk_checkpoint *base = rig_checkpoint(with(rig.set, "a"));
    gk_checkpoint *left = rig_checkpoint(with(rig.set, "dcb"));
    ASSERT_OK(gk_guard_set_restore(rig.set, base, NULL));
    gk_checkpoint *right = rig_checkpoint(with(rig.set, "ce"));
    expect_members(diff(left, base), "dcb");
    expect_members(diff(left, right), "db");
    expect_members(diff(right, left), "e");
    cr_assert_null(diff(base, left));
    cr_assert_null(diff(left, left));
    rig_close();
}

Test(checkpoint, equality_tests_both_directions) {
    gk_checkpoint *subset = rig_checkpoint(with(rig.set, "ab"));
    gk_checkpoint *superset = rig_checkpoint(with(rig.set, "c"));
    cr_assert_not(are_equal(subset, superset));
    cr_assert_not(are_equal(superset, subset));
    cr_assert(are_equal(superset, rig_checkpoint(set_of("cba"))));
    rig_close();
}

static void finalize_nothing(gk_checkpoint *checkpoint) {
    (void)checkpoint;
}

Test(checkpoint, another_type_is_refused) {
    static const gk_checkpoint_type type = {"table", sizeof(gk_checkpoint), finalize_nothing, NULL};
    gk_checkpoint *foreign = gk_checkpoint_allocate(rig.host.runtime, &type, NULL);
    gk_checkpoint *own = rig_checkpoint(with(rig.set, "a"));
    rig_expect_error(gk_guard_set_restore(rig.set, foreign, &rig.err), GK_ERR_ARGUMENT,
                     "of a guard set, not of a table");
    rig_expect_error(gk_checkpoint_diff_guards(own, foreign, rig_new_set(), &rig.err),
                     GK_ERR_ARGUMENT, "not of a table");
    cr_assert_not(are_equal(own, foreign));
    expect_members(rig.set, "a");
    gk_checkpoint_release(foreign);
    rig_close();
}

static gk_guards_context *context;

static void open_context(void) {
    rig_open();
    ASSERT_OK(gk_guards_context_create(rig.host.runtime, &context, NULL));
}

static void close_context(void) {
    gk_guards_context_destroy(context);
    rig_close();
}

TestSuite(guards_context, .init = open_context);

Test(guards_context, duplicate_inputs_are_two_different_sources) {
    rig_expect_error(
        gk_guards_context_add_duplicate_inputs(context, rig_item(0), rig_item(0), &rig.err),
        GK_ERR_ARGUMENT, "itself: 's[0]'");
    cr_assert_null(gk_guards_context_relation(context, 0));
    ASSERT_OK(gk_guards_context_add_duplicate_inputs(context, rig_item(1), rig_item(0), NULL));
    const gk_relation *relation = gk_guards_context_relation(context, 0);
    cr_assert(relation->kind == GK_RELATION_DUPLICATE_INPUTS && relation->source_count == 2);
    cr_assert(relation->sources[0] == rig_item(1) && relation->sources[1] == rig_item(0));
    close_context();
}

Test(guards_context, storage_overlap_lists_those_that_overlap_and_those_that_do_not) {
    gk_source *sources[] = {rig_item(0), rig_item(1), rig_item(2)};
    rig_expect_error(gk_guards_context_add_storage_overlap(context, sources, 3, 4, &rig.err),
                     GK_ERR_ARGUMENT, "4 of only 3");
    ASSERT_OK(gk_guards_context_add_storage_overlap(context, sources, 3, 2, NULL));
    const gk_relation *relation = gk_guards_context_relation(context, 0);
    cr_assert_eq(relation->kind, GK_RELATION_STORAGE_OVERLAP);
    cr_assert(relation->source_count == 3 && relation->related_count == 2);
    cr_assert_arr_eq(relation->sources, sources, sizeof sources);
    close_context();
}

Test(guards_context, restore_rolls_back_neither_relations_nor_export_info) {
    gk_guard_set *set = gk_guards_context_set(context);
    gk_guard *guard = lettered('a');
    ASSERT_OK(gk_guards_context_install(context, guard, NULL));
    gk_checkpoint *checkpoint = rig_checkpoint(set);
    gk_export_update update = {.size = sizeof update, .guard_type = "EQUALS"};
    ASSERT_OK(gk_guard_update_export_info(guard, &update, NULL));
    ASSERT_OK(gk_guards_context_add_duplicate_inputs(context, rig_item(0), rig_item(1), NULL));
    ASSERT_OK(gk_guard_set_restore(with(set, "b"), checkpoint, NULL));
    expect_members(set, "a");
    cr_assert_not_null(gk_guards_context_relation(context, 0));
    cr_assert_not_null(gk_guard_export_info(gk_guard_set_find(set, guard)));
    close_context();
}

Test(guards_context, skipping_installs_nests) {
    bool outer = gk_guards_context_skip_install(context, true);
    gk_guards_context_skip_install(context, gk_guards_context_skip_install(context, true));
    cr_assert(gk_guards_context_skips_install(context));
    ASSERT_OK(gk_guards_context_install(context, lettered('a'), NULL));
    gk_guards_context_skip_install(context, outer);
    ASSERT_OK(gk_guards_context_install(context, lettered('b'), NULL));
    expect_members(gk_guards_context_set(context), "b");
    close_context();
}
