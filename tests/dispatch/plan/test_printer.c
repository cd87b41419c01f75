#include "tests/dispatch/fixture.h"

static gk_plan *make_plan(toy_host *host, gk_tier tier) {
    gk_source *first = toy_source(host, host->scope, &toy_entry, 0);
    gk_source *second = toy_source(host, host->scope, &toy_entry, 1);
    gk_source *inside = toy_source(host, first, &toy_inside, 0);
    toy_require(host, first, &toy_parity, 0);
    toy_expect(host, toy_field(host, inside, offsetof(toy_plain, ratio), GK_FIELD_F32, 0),
               gk_value_float(0));
    toy_require(host, second, &toy_unprovable_parity, 0);
    toy_require_distinct(host, (gk_source *[]){first, second}, 2);
    toy_require_gap(host, toy_source(host, first, &toy_number, 0),
                    toy_source(host, second, &toy_number, 0), 3);
    return toy_plan(host, tier);
}

Test(printer, shows_the_ops_the_relations_and_what_a_witness_leaves) {
    toy_host host;
    toy_open(&host, true);
    toy_object *model = new_tree(&host, 1);
    gk_plan *plan = make_plan(&host, GK_TIER_WITNESS);
    warm(&host, plan, model, 2);
    char *text = NULL;
    ASSERT_OK(gk_plan_format(plan, &text, NULL));
    cr_assert_str_eq(text, "ops: 11, relations: 2\n"
                           "   0 load 'root'  [witnesses: 1, words: 2, residual: 9-10, "
                           "relations: 1]\n"
                           "   1   load 'root.entries[0]'\n"
                           "   2     test toy_parity(0)\n"
                           "   3     load 'root.entries[0].plain'\n"
                           "   4       skip to 7 if the raw bytes match\n"
                           "   5       load 'root.entries[0].plain->field'\n"
                           "   6         is 0.0\n"
                           "   7     load 'root.entries[0].number'\n"
                           "   8   load 'root.entries[1]'\n"
                           "   9     test toy_unprovable_parity(0)\n"
                           "  10     load 'root.entries[1].number'\n"
                           "  11 distinct 'root.entries[0]', 'root.entries[1]'\n"
                           "  12 linear (root.entries[0].number - root.entries[1].number) <= 3\n");
    gk_runtime_free(host.runtime, text);
    finish(&host, plan, model);
}

Test(printer, a_failed_allocation_gives_an_error_and_no_text) {
    toy_host host;
    toy_open(&host, true);
    gk_plan *plan = make_plan(&host, GK_TIER_PLAN);
    char *text = NULL;
    size_t attempts = 0;
    for (gk_status status = GK_ERR_NO_MEMORY; status != GK_OK;) {
        test_host_fail(&host.memory, ++attempts, false);
        status = gk_plan_format(plan, &text, NULL);
        cr_assert_eq(status, text ? GK_OK : GK_ERR_NO_MEMORY);
    }
    cr_assert_gt(attempts, 1);
    gk_runtime_free(host.runtime, text);
    finish(&host, plan, NULL);
}
