/* That every real program and witness is sound, the library asserts in the sanitized builds of all
 * the tests. These show that the verifier can tell. */
#include "dispatch/plan/verifier.h"
#include "tests/support/toy_host.h"

static toy_host toy;
static gk_plan *plan;
static gk_program program;

/* The ops, and their number. */
enum { SCOPE, ITEM, ITEM_TEST, INSIDE, RUN, FIELD, FIELD_TEST, OTHER_ITEM, OP_COUNT };

static void make_program(void) {
    toy_open(&toy, true);
    gk_source *item = toy_source(&toy, toy.scope, &toy_item, 0);
    gk_source *inside = toy_source(&toy, item, &toy_inside, 0);
    toy_require(&toy, item, &toy_parity, 0);
    toy_expect(&toy, toy_field(&toy, inside, 0, GK_FIELD_U8, 0), gk_value_int(0));
    toy_require_colors(&toy, item, toy_source(&toy, toy.scope, &toy_item, 1), 0);
    gk_source *pair[] = {item, toy_source(&toy, toy.scope, &toy_item, 1)};
    toy_require_distinct(&toy, pair, 2);
    plan = toy_plan(&toy, GK_TIER_PLAN);
    ASSERT_OK(gk_program_init(&program, gk_plan_checks(plan), NULL));
    cr_assert_eq(program.op_count, OP_COUNT);
    cr_assert_null(gk_program_fault(&program));
}

static void clear_program(void) {
    gk_program_clear(toy.runtime, &program);
    gk_plan_destroy(plan);
    toy_close(&toy);
}

TestSuite(verifier, .init = make_program, .fini = clear_program);

/* Setting `place` to `value` must make `fault` name a rule with the words `rule`. */
#define ASSERT_CAUGHT(fault, place, value, rule)                                          \
    do {                                                                                  \
        __typeof__(place) sound = (place);                                                \
        (place) = (value);                                                                \
        const char *found = (fault);                                                      \
        (place) = sound;                                                                  \
        cr_assert(found &&strstr(found, rule), "%s: %s", #place, found ? found : "none"); \
    } while (0)

Test(verifier, names_the_rule_that_a_program_breaks) {
#define DAMAGE(place, value, rule) \
    ASSERT_CAUGHT(gk_program_fault(&program), program.place, value, rule)
    DAMAGE(ops[ITEM].code, 99, "known code");
    DAMAGE(ops[ITEM].end, OP_COUNT + 1, "subtrees nest");
    DAMAGE(ops[ITEM_TEST].end, RUN, "a check is a leaf");
    DAMAGE(ops[FIELD].input, 0, "its parent's slot");
    DAMAGE(ops[INSIDE].output, 1, "the slot of its depth");
    DAMAGE(ops[FIELD].need, GK_NEED_OBJECT, "skips no value");
    DAMAGE(ops[FIELD_TEST].code, GK_OP_PREDICATE, "skips only whole fields");
    DAMAGE(ops[ITEM].need, GK_NEED_IDENTITY, "keeps what a relation needs");
    DAMAGE(origins[OTHER_ITEM].parent, ITEM, "the load around it");
    DAMAGE(origins[ITEM].gate_end, ITEM_TEST, "in its load's gate");
    DAMAGE(origins[ITEM].gate_end, FIELD, "between two children");
    DAMAGE(origins[ITEM].guard, NULL, "has a guard");
    DAMAGE(relation_slots[1], 1, "the slots of its loads");
    DAMAGE(widest_relation, 1, "room for every relation");
    DAMAGE(load_count, 1, "room for every load");
#undef DAMAGE
}

Test(verifier, names_the_rule_that_a_witness_breaks) {
    gk_residual residuals[] = {{.begin = INSIDE, .end = OTHER_ITEM},
                               {.begin = OTHER_ITEM, .end = OP_COUNT}};
    gk_export exports[] = {{.slot = program.ops[ITEM].output}, {.slot = 0}};
    uint32_t covered[] = {1};
    gk_witness witness = {
        .rest = {residuals, exports, NULL, covered, .residual_count = 2, .export_count = 1}};
    cr_assert_null(gk_witness_fault(&program, SCOPE, &witness));
#define DAMAGE(place, value, rule) \
    ASSERT_CAUGHT(gk_witness_fault(&program, SCOPE, &witness), place, value, rule)
    DAMAGE(residuals[0].end, FIELD, "whole subtrees");
    DAMAGE(residuals[0].end, OP_COUNT, "one input");
    DAMAGE(residuals[1].end, OP_COUNT + 1, "within its site");
    DAMAGE(witness.rest.residual_count, 1, "exports each value");
    DAMAGE(witness.rest.export_count, 2, "exports only");
    DAMAGE(witness.rest.needed_count, 2, "what a witness retains");
    DAMAGE(witness.rest.covered_count, 1, "knows each operand");
    covered[0] = 0;
    DAMAGE(witness.rest.covered_count, 1, "only relations of identity");
    covered[0] = 2;
    DAMAGE(witness.rest.covered_count, 1, "covered relations exist");
#undef DAMAGE
}
