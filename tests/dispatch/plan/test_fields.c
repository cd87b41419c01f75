/* Plain C data, which the plan tests in runs of raw bytes. */
#include "tests/support/toy_host.h"

#include <stdlib.h>

enum { MOST_BYTES = 24, MOST_FIELDS = 6 };

static const size_t widths[] = {
#define GK_ROW(name, width, kind, is_signed) width,
    GK_FIELD_TYPES(GK_ROW)
#undef GK_ROW
};

/* Guard random fields of `bytes`, which may overlap and need not be aligned, as they are now. */
static void guard_fields(toy_host *host, gk_source *base, unsigned char *bytes, size_t size,
                         unsigned *seed) {
    for (int count = 1 + rand_r(seed) % MOST_FIELDS; count > 0; count--) {
        gk_field_type type = (gk_field_type)(rand_r(seed) % GK_FIELD_POINTER);
        type = widths[type] <= size ? type : GK_FIELD_U8;
        gk_source *field = toy_field(host, base, rand_r(seed) % (size - widths[type] + 1), type, 0);
        const gk_step *step = gk_source_step(field);
        gk_value value;
        step->type->load(step, gk_value_pointer(bytes), &value, NULL);
        toy_expect(host, field, value);
    }
}

Test(fields, a_run_sees_exactly_the_bytes_of_its_fields) {
    size_t verdicts[2] = {0};
    for (unsigned round = 1; round <= 300; round++) {
        unsigned seed = round;
        toy_host host;
        toy_open(&host, true);
        size_t size = 1 + rand_r(&seed) % MOST_BYTES;
        unsigned char *bytes = malloc(size);
        for (size_t i = 0; i < size; i++) {
            bytes[i] = (unsigned char)rand_r(&seed);
        }
        gk_source *pointer = toy_field(&host, host.scope, 0, GK_FIELD_POINTER, 0);
        guard_fields(&host, pointer, bytes, size, &seed);
        gk_plan *plan = toy_plan(&host, GK_TIER_VERIFY);
        gk_value scope = gk_value_pointer(&bytes);
        cr_assert_eq(gk_plan_check(plan, scope, NULL, NULL), GK_PASS);
        for (size_t i = 0; i < size; i++) {
            unsigned char bit = (unsigned char)(1 << rand_r(&seed) % 8);
            bytes[i] ^= bit;
            gk_verdict verdict = gk_plan_check(plan, scope, NULL, NULL);
            cr_assert_neq(verdict, GK_FAILED, "round %u, byte %zu", round, i);
            verdicts[verdict]++;
            bytes[i] ^= bit;
        }
        free(bytes);
        bytes = NULL;
        cr_assert_eq(gk_plan_check(plan, scope, NULL, NULL), GK_MISS);
        gk_plan_destroy(plan);
        toy_close(&host);
    }
    cr_assert(verdicts[GK_MISS] > 1000 && verdicts[GK_PASS] > 1000);
}

Test(fields, a_witness_that_has_settled_still_sees_every_change) {
    enum { GENERATIONS = 12 };
    toy_host host;
    toy_open(&host, true);
    toy_plain leaves[GENERATIONS] = {0};
    toy_plain root = {0};
    gk_source *next = toy_field(&host, host.scope, offsetof(toy_plain, next), GK_FIELD_POINTER, 0);
    toy_expect(&host, toy_field(&host, next, offsetof(toy_plain, wide), GK_FIELD_I64, 0),
               gk_value_int(0));
    gk_plan *plan = toy_plan(&host, GK_TIER_WITNESS);
    for (root.next = leaves; root.next < leaves + GENERATIONS; root.next++) {
        size_t held = 0;
        for (size_t i = 0; i < 1000; i++) {
            gk_outcome outcome;
            held += gk_plan_check(plan, gk_value_pointer(&root), &outcome, NULL) == GK_PASS &&
                    outcome.witnesses_held == 1;
        }
        cr_assert_eq(held, 999);
        root.next->wide = 1;
        cr_assert_eq(gk_plan_check(plan, gk_value_pointer(&root), NULL, NULL), GK_MISS);
    }
    gk_plan_destroy(plan);
    toy_close(&host);
}
