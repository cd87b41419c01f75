/* The index must turn wrong entries away, load nothing unsafely, and never change the answer. */
#include "tests/dispatch/cache_fixture.h"

#include <stdlib.h>

static cache_fixture f;
static int plans_run;

static void close_fixture(void) {
    cache_fixture_close(&f);
}

TestSuite(cache_index, .fini = close_fixture);

static gk_verdict count_plan(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    plans_run++;
    return GK_PASS;
}

/* Its first check counts the times that its plan is begun. */
static void begin_counted_entry(void) {
    static const gk_predicate counter = {.size = sizeof counter, .name = "n", .test = count_plan};
    pend_predicate(&f, f.fields[FIELD_COUNT - 1], &counter, gk_value_none());
}

static void add_entry(void) {
    ASSERT_OK(add_pending(&f, (gk_cache_entry_spec){0}, NULL, NULL));
}

enum { UNGUARDED = -1, ENTRY_COUNT = 64 };

/* Each of 64 entries guards the fields that `fill` sets, and must be found by one run of a plan. */
static void assert_found_directly(void (*fill)(int64_t number, int64_t *state)) {
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = ENTRY_COUNT});
    int64_t states[ENTRY_COUNT][FIELD_COUNT];
    memset(states, 0xFF, sizeof states);
    for (int64_t i = 0; i < ENTRY_COUNT; i++) {
        fill(i, states[i]);
        begin_counted_entry();
        for (size_t j = 0; j < FIELD_COUNT; j++) {
            if (states[i][j] != UNGUARDED) {
                pend_identical(&f, f.fields[j], gk_value_int(states[i][j]));
            }
        }
        add_entry();
    }
    for (int64_t i = 0; i < ENTRY_COUNT; i++) {
        cr_assert_eq(hit_number(&f, states[i]), i);
    }
    cr_assert_eq(plans_run, ENTRY_COUNT);
}

static void by_one_field(int64_t number, int64_t *state) {
    state[0] = 7;
    state[1] = number;
}

static void by_six_flags(int64_t number, int64_t *state) {
    for (int bit = 0; bit < 6; bit++) {
        state[bit] = number >> bit & 1;
    }
}

static void by_fields_that_depend_on_a_mode(int64_t number, int64_t *state) {
    state[0] = number % 4;
    state[1 + number % 4] = number / 4;
}

Test(cache_index, finds_an_entry_by_one_field) {
    assert_found_directly(by_one_field);
}

Test(cache_index, finds_an_entry_by_a_combination_of_flags) {
    assert_found_directly(by_six_flags);
}

Test(cache_index, finds_an_entry_among_others_that_guard_other_fields) {
    assert_found_directly(by_fields_that_depend_on_a_mode);
}

static void pend_expression(gk_source *source, const gk_expr_node *nodes, size_t count) {
    gk_guard *guard = NULL;
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = nodes,
                         .node_count = count,
                         .sources = &source,
                         .source_count = 1};
    ASSERT_OK(gk_guard_expr(&spec, &guard, NULL));
    pend(&f, guard);
}

/* `low <op> source <joint> source < high` */
static void pend_bounds(gk_source *source, int64_t low, gk_expr_op op, gk_expr_op joint,
                        int64_t high) {
    gk_expr_node nodes[] = {gk_expr_constant(gk_value_int(low)),
                            gk_expr_operand(0),
                            gk_expr_operator(op),
                            gk_expr_operand(0),
                            gk_expr_constant(gk_value_int(high)),
                            gk_expr_operator(GK_EXPR_LT),
                            gk_expr_operator(joint)};
    if (joint == GK_EXPR_CONSTANT) { /* As two guards. */
        pend_expression(source, nodes, 3);
        pend_expression(source, nodes + 3, 3);
    } else {
        pend_expression(source, nodes, 7);
    }
}

Test(cache_index, finds_an_entry_by_the_ranges_of_two_sizes) {
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = ENTRY_COUNT + 1});
    for (int64_t i = 0; i < ENTRY_COUNT; i++) {
        begin_counted_entry();
        pend_bounds(f.fields[0], i / 8 * 10, GK_EXPR_LE, GK_EXPR_AND, i / 8 * 10 + 10);
        pend_bounds(f.fields[1], i % 8 * 4, GK_EXPR_LT, GK_EXPR_CONSTANT, i % 8 * 4 + 5);
        add_entry();
    }
    pend_bounds(f.fields[0], 0, GK_EXPR_LE, GK_EXPR_AND, INT64_MAX); /* It overlaps them all. */
    add_entry();
    for (int64_t rows = 0; rows < 80; rows++) {
        for (int64_t width = 1; width <= 32; width++) {
            cr_assert_eq(hit_number(&f, (int64_t[FIELD_COUNT]){rows, width}),
                         rows / 10 * 8 + (width - 1) / 4);
        }
    }
    cr_assert_eq(plans_run, 80 * 32);
    cr_assert_eq(hit_number(&f, (int64_t[FIELD_COUNT]){80, 1}), ENTRY_COUNT);
    cr_assert_eq(hit_number(&f, (int64_t[FIELD_COUNT]){1LL << 40, 1}), ENTRY_COUNT);
}

Test(cache_index, keeps_its_ranges_when_an_addition_runs_out_of_memory) {
    cache_fixture_open(&f, (gk_cache_options){0});
    for (int64_t i = 0; i < 4; i++) {
        gk_cache_entry_spec spec = {.size = sizeof spec};
        pend_bounds(f.fields[0], i * 10, GK_EXPR_LE, GK_EXPR_AND, i * 10 + 10);
        pend_bounds(f.fields[1], i, GK_EXPR_LE, GK_EXPR_AND, 9); /* These overlap. */
        ASSERT_OK(gk_checks_create(f.pending, &spec.checks, NULL));
        gk_guard_set_clear(f.pending);
        gk_status status = GK_ERR_NO_MEMORY;
        for (size_t nth = 1; status == GK_ERR_NO_MEMORY; nth++) {
            test_host_fail(&f.host, nth, i % 2);
            status = gk_cache_add(f.cache, &spec, NULL, NULL);
            test_host_fail(&f.host, 0, false);
            for (int64_t j = 0; j <= i; j++) {
                cr_assert_eq(hit_number(&f, (int64_t[FIELD_COUNT]){j * 10, 8}),
                             j < i || status == GK_OK ? j : NO_HIT);
            }
        }
        ASSERT_OK(status);
        gk_checks_release(spec.checks);
    }
}

Test(cache_index, never_passes_over_an_entry_with_random_ranges) {
    static const int64_t far[] = {-3, INT32_MAX, INT32_MAX + 1LL, 1 << 29};
    unsigned state = 1;
    int hits = 0;
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = 16, .tier = GK_TIER_VERIFY_PLAN});
    for (int round = 0; round < 200 * 16; round++) {
        if (round % 16 == 0) {
            gk_cache_clear(f.cache);
        }
        for (size_t field = 0; field < 2; field++) {
            static const gk_expr_op joints[] = {GK_EXPR_AND, GK_EXPR_CONSTANT, GK_EXPR_AND,
                                                GK_EXPR_OR};
            int64_t low = rand_r(&state) % 8 * 3 - 3;
            int64_t high = rand_r(&state) % 8 ? low + rand_r(&state) % 5 : far[rand_r(&state) % 4];
            gk_expr_op op = rand_r(&state) % 2 ? GK_EXPR_LE : GK_EXPR_EQ + rand_r(&state) % 6;
            pend_bounds(f.fields[field], low, op, joints[rand_r(&state) % 4], high);
        }
        add_entry();
        for (int lookup = 0; lookup < 8; lookup++) {
            int64_t fields[FIELD_COUNT] = {rand_r(&state) % 24 - 3, rand_r(&state) % 8
                                                                        ? rand_r(&state) % 24
                                                                        : far[rand_r(&state) % 4]};
            int64_t number = hit_number(&f, fields);
            cr_assert_neq(number, LOOKUP_FAILED, "round %d", round);
            hits += number >= 0;
        }
    }
    cr_assert_gt(hits, 2000);
}

Test(cache_index, holds_a_thousand_entries) {
    enum { COUNT = 1000 };
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = COUNT});
    for (int64_t i = 0; i < COUNT; i++) {
        begin_counted_entry();
        pend_identical(&f, f.fields[0], gk_value_int(i << 40));
        add_entry();
    }
    for (int64_t i = 0; i < COUNT; i++) {
        cr_assert_eq(hit_number(&f, (int64_t[FIELD_COUNT]){i << 40}), i);
    }
    cr_assert_eq(plans_run, COUNT);
}

static int inspections;

/* The scope is a rank, or -1 if it is no tensor, and then the sizes. */
static gk_verdict describe(void *host, gk_value value, gk_tensor_facts *facts, gk_error *err) {
    (void)host, (void)err;
    const int64_t *state = value.as.pointer;
    if (state[0] < 0) {
        cr_assert_fail("what is no tensor was inspected");
    }
    inspections++;
    facts->desc.dtype = GK_DTYPE_FLOAT32;
    facts->desc.rank = (size_t)state[0];
    facts->desc.sizes = state + 1;
    return GK_PASS;
}

static gk_verdict is_tensor(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)err;
    return *(const int64_t *)values[0].as.pointer < 0 ? GK_MISS : GK_PASS;
}

Test(cache_index, finds_an_entry_by_the_static_sizes_of_a_tensor) {
    static const gk_tensor_inspector inspector = {sizeof inspector, describe};
    static const gk_predicate gate = {.size = sizeof gate, .name = "tensor", .test = is_tensor};
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = ENTRY_COUNT});
    for (int64_t i = 0; i < ENTRY_COUNT; i++) {
        gk_tensor_desc like = {.size = sizeof like,
                               .dtype = GK_DTYPE_FLOAT32,
                               .rank = 2 + i % 2,
                               .sizes = (int64_t[]){8, i / 2, 3}};
        gk_tensor_pattern pattern = {.size = sizeof pattern,
                                     .like = &like,
                                     .dynamic_sizes = i % 3 == 0,
                                     .inspector = &inspector};
        gk_guard *guard = NULL;
        pend_predicate(&f, f.scope, &gate, gk_value_none());
        ASSERT_OK(gk_guard_tensor(f.scope, &pattern, &guard, NULL));
        pend(&f, guard);
        add_entry();
    }
    cr_assert_eq(hit_number(&f, (int64_t[]){-1}), NO_HIT);
    for (int64_t i = 0; i < ENTRY_COUNT; i++) {
        inspections = 0;
        cr_assert_eq(hit_number(&f, (int64_t[]){2 + i % 2, 8, i / 2, 3}), i);
        cr_assert_eq(inspections, 3, "one for each of the two keys, and one for the plan");
        cr_assert_eq(hit_number(&f, (int64_t[]){2 + i % 2, 5, i / 2, 3}), i % 3 ? NO_HIT : i);
    }
}

static gk_verdict load_name(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)step, (void)err;
    *out = gk_value_text(base.as.pointer);
    return GK_PASS;
}

Test(cache_index, finds_an_entry_by_the_characters_of_text) {
    static const gk_source_type type = {.size = sizeof type, .name = "name", .load = load_name};
    cache_fixture_open(&f, (gk_cache_options){0});
    gk_source_spec spec = {.size = sizeof spec, .type = &type, .name = "name"};
    gk_source *name = NULL;
    int64_t state[FIELD_COUNT] = {0}; /* Its first byte is a name. */
    ASSERT_OK(gk_source_create(f.host.runtime, &spec, &name, NULL));
    for (state[0] = 'a'; state[0] <= 'd'; state[0]++) {
        begin_counted_entry();
        pend_identical(&f, name, gk_value_text((const char *)state));
        add_entry();
    }
    gk_source_release(name);
    cr_assert(hit_number(&f, (int64_t[FIELD_COUNT]){'c'}) == 2 && plans_run == 1);
    cr_assert(hit_number(&f, state) == NO_HIT && hit_number(&f, NULL) == NO_HIT);
}

/* A host whose objects are a tree of tagged nodes. A load asserts what it may rely on. */

typedef struct node {
    test_object object;
    int64_t kind;
    int64_t numbers[2];
    struct node *children[2];
} node;

enum { KIND, NUMBER, CHILD, PART_COUNT, BROKEN = 99 };

/* The operand is the part, its index, and the kind that the node was checked to be, in digits. */
static gk_verdict load_part(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    node *from = base.as.pointer;
    int64_t part = step->operand.as.integer % 10;
    int64_t index = step->operand.as.integer / 10 % 10;
    if (part == KIND) {
        *out = gk_value_int(from->kind);
        return GK_PASS;
    }
    if (from->kind != step->operand.as.integer / 100) {
        cr_assert_fail("a node was read as a kind that it is not");
    }
    if (part == CHILD && from->children[index]) {
        *out = test_host_retain(step->host, &from->children[index]->object);
        return GK_PASS;
    }
    if (part == NUMBER && from->numbers[index] == BROKEN) {
        gk_error_set(err, GK_ERR_HOST, "the number is broken");
        return GK_FAILED;
    }
    *out = gk_value_int(from->numbers[index]);
    return part == NUMBER ? GK_PASS : GK_MISS;
}

static gk_source *part_of(gk_source *base, int64_t part, int64_t index, int64_t kind) {
    static const gk_source_type type = {.size = sizeof type, .name = "part", .load = load_part};
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &type,
                           .base = base,
                           .name = "{}.part",
                           .operand = gk_value_int(kind * 100 + index * 10 + part),
                           .flags = part == KIND ? GK_SOURCE_IS_TAG : 0};
    gk_source *source = NULL;
    ASSERT_OK(gk_source_create(f.host.runtime, &spec, &source, NULL));
    return source;
}

static void pend_part(gk_source *base, int64_t part, int64_t index, int64_t kind, int64_t value) {
    gk_source *source = part_of(base, part, index, kind);
    pend_identical(&f, source, gk_value_int(value));
    gk_source_release(source);
}

static gk_verdict has_kind(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)err;
    return ((node *)values[0].as.pointer)->kind == test->args[0].as.integer ? GK_PASS : GK_MISS;
}

static unsigned seed;

static int pick(int count) {
    return rand_r(&seed) / 256 % count;
}

/* Guard a random path. The kind is guarded last, by its tag or by a check of the node itself. */
static void pend_random_path(void) {
    static const gk_predicate kind_test = {
        .size = sizeof kind_test, .name = "is", .test = has_kind};
    gk_source *base = gk_source_retain(f.scope);
    for (int depth = pick(3); depth >= 0; depth--) {
        int64_t kind = pick(4) == 0;
        for (int64_t index = 0; index < 2; index++) {
            if (pick(2)) {
                pend_part(base, NUMBER, index, kind, pick(3));
            }
        }
        if (pick(4)) {
            pend_part(base, KIND, 0, 0, kind);
        } else {
            pend_predicate(&f, base, &kind_test, gk_value_int(kind));
        }
        gk_source *child = part_of(base, CHILD, pick(2), kind);
        gk_source_release(base);
        base = child;
    }
    gk_source_release(base);
}

static int64_t hit_in_turn(const node *root) {
    int64_t number = NO_HIT;
    uint64_t cursor = 0;
    for (gk_cache_entry *entry; number < 0 && (entry = gk_cache_next_entry(f.cache, &cursor));) {
        if (gk_checks_evaluate(gk_cache_entry_checks(entry), gk_value_pointer(root), NULL, NULL)) {
            number = gk_cache_entry_id(entry).frame_compile_id;
        }
        gk_cache_entry_release(entry);
    }
    return number;
}

static void assert_random_lookups_agree(gk_tier tier) {
    enum { NODES = 7, ROUNDS = 12, CHANGES = 60, LOOKUPS = 12 };
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = CHANGES, .tier = tier});
    int hits = 0;
    int misses = 0;
    for (int change = 0; change < ROUNDS * CHANGES; change++) {
        if (change % CHANGES == 0) {
            gk_cache_clear(f.cache);
        }
        pend_random_path();
        pend_random_path();
        add_entry();
        gk_cache_entry *victim = gk_cache_next_entry(f.cache, &(uint64_t){pick(change * 4 + 1)});
        gk_cache_evict(f.cache, victim);
        gk_cache_entry_release(victim);
        for (int lookup = 0; lookup < LOOKUPS; lookup++) {
            node nodes[NODES] = {0};
            for (int i = 0; i < NODES; i++) {
                nodes[i].kind = pick(4) == 0;
                for (int j = 0; j < 2; j++) {
                    nodes[i].numbers[j] = pick(3);
                    nodes[i].children[j] = i < NODES / 2 && pick(8) ? &nodes[2 * i + j + 1] : NULL;
                }
            }
            int64_t expected = hit_in_turn(nodes);
            cr_assert_eq(hit_number(&f, nodes), expected, "after change %d", change);
            hits += expected >= 0;
            misses += expected < 0;
        }
    }
    cr_assert(hits > 1000 && misses > 1000, "%d hits and %d misses", hits, misses);
}

Test(cache_index, agrees_with_trying_each_entry_in_turn) {
    assert_random_lookups_agree(GK_TIER_WITNESS);
}

Test(cache_index, passes_its_own_verification) {
    seed = 1;
    assert_random_lookups_agree(GK_TIER_VERIFY);
}

Test(cache_index, reports_a_failing_load_only_if_an_entry_comes_to_it) {
    cache_fixture_open(&f, (gk_cache_options){0});
    pend_part(f.scope, NUMBER, 1, 0, 5);
    add_entry();
    for (int i = 0; i < 3; i++) {
        pend_part(f.scope, NUMBER, 0, 0, i);
        add_entry();
    }
    cr_assert_eq(hit_number(&f, &(node){.numbers = {BROKEN, 5}}), 0);
    cr_assert_eq(hit_number(&f, &(node){.numbers = {BROKEN, 6}}), LOOKUP_FAILED);
}

static gk_verdict load_next_number(const gk_step *step, gk_value base, gk_value *out,
                                   gk_error *err) {
    (void)step, (void)base, (void)err;
    *out = gk_value_int(plans_run++ > 0);
    return GK_PASS;
}

static void assert_a_fickle_load_is_caught(gk_tier tier) {
    static const gk_source_type type = {.size = sizeof type, .name = "n", .load = load_next_number};
    cache_fixture_open(&f, (gk_cache_options){.tier = tier});
    gk_source_spec spec = {.size = sizeof spec, .type = &type, .name = "fickle"};
    gk_source *fickle = NULL;
    ASSERT_OK(gk_source_create(f.host.runtime, &spec, &fickle, NULL));
    for (int i = 0; i < 2; i++) {
        pend_identical(&f, fickle, gk_value_int(i));
        add_entry();
    }
    gk_source_release(fickle);
    gk_error err = GK_ERROR_INIT;
    gk_cache_entry *entry = NULL;
    cr_assert_eq(gk_cache_lookup(f.cache, gk_value_none(), &entry, &err), GK_FAILED);
    cr_assert_str_eq(err.message, "the cache passed over entry 0/1, whose guards hold");
}

Test(cache_index, is_caught_by_verification_if_a_load_is_not_repeatable) {
    assert_a_fickle_load_is_caught(GK_TIER_VERIFY);
}

Test(cache_index, is_verified_without_witnesses_too) {
    assert_a_fickle_load_is_caught(GK_TIER_VERIFY_PLAN);
}

Test(cache_index, leaves_a_source_too_deep_for_a_key_to_the_plans) {
    cache_fixture_open(&f, (gk_cache_options){0});
    struct link {
        struct link *next;
        int64_t number;
    } loop = {&loop, 0};
    gk_source *source = gk_source_retain(f.scope);
    for (int depth = 0; depth <= 1000; depth++) {
        gk_source *base = source;
        ASSERT_OK(gk_source_field(base, "{}.next", depth < 1000 ? 0 : offsetof(struct link, number),
                                  depth < 1000 ? GK_FIELD_POINTER : GK_FIELD_I64, 0, &source,
                                  NULL));
        gk_source_release(base);
    }
    for (int i = 0; i < 3; i++) {
        pend_identical(&f, source, gk_value_int(i));
        add_entry();
    }
    gk_source_release(source);
    for (loop.number = 0; loop.number < 3; loop.number++) {
        cr_assert_eq(hit_number(&f, &loop), loop.number);
    }
}
