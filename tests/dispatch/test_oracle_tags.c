/* Chains of cells, in which a cell can be read only while the one before it is valid. What makes a
 * cell valid is guarded in a random style, and the guards come in a random order. The page of a
 * cell that must not be read is protected, so a load, a witness, the index or a report that goes
 * there crashes. */
#include "tests/dispatch/oracle.h"

#include <stddef.h>

enum { CHAINS = 2, LENGTH = 4, KEY = 7, MOST_GUARDS = CHAINS * (2 * LENGTH + 1), ENTRIES = 3 };

typedef struct descriptor {
    const struct descriptor *self;
    int64_t key;
} descriptor;

typedef struct cell {
    descriptor own;          /* The cell is valid if its key is KEY. */
    const descriptor *type;  /* &own. */
    const struct cell *next; /* Also a descriptor, whose key is that of the next cell. */
    int64_t always_key;
    const char *valid_self; /* The cell's address, with the low bit set unless it is valid. */
    int64_t leaf;
} cell;

typedef enum style {
    IDENTICAL,
    EXPRESSION,
    PREDICATE,       /* It has no proof, and so is left out of witnesses. */
    SAME_AS_SIBLING, /* The sibling is no tag. */
    BELOW_SIBLING,
    SAME_AS_CONSTANT,
    SAME_AS_OTHER_CHAIN, /* A cell of the first chain, which has guards of its own. */
    NESTED_TAG,
    UNDER_A_TAG, /* Two pointers away, and no tag itself. */
    PREDICATE_UNDER_A_TAG,
    HOST_LOAD_UNDER_A_TAG, /* No word of a witness then shows that the key has changed. */
    TWO_TAGS,       /* One is a pointer, which may be followed only once the other has passed. */
    TAGGED_POINTER, /* No tag: an expression on the base itself. */
    STYLE_COUNT,
} style;

typedef struct world {
    const cell *heads[CHAINS];
    char *pages[CHAINS][LENGTH];
    gk_source *cells[CHAINS][LENGTH];
    gk_guard *guards[MOST_GUARDS];
    size_t guard_count;
} world;

TestSuite(tag_oracle, .init = rig_open);

static gk_verdict test_is_key(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)err;
    return values[0].as.integer == KEY ? GK_PASS : GK_MISS;
}

static gk_guard *new_is_key(gk_source *source) {
    static const gk_predicate is_key = {sizeof is_key, "is_key", test_is_key, NULL};
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_predicate(&is_key, &source, 1, NULL, 0, &guard, NULL));
    return guard;
}

static gk_verdict load_key(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)step, (void)err;
    *out = gk_value_int(((const descriptor *)base.as.pointer)->key);
    return GK_PASS;
}

static gk_source *key_by_host(gk_source *base) {
    static const gk_source_type type = {.size = sizeof type, .name = "key", .load = load_key};
    return rig_source((gk_source_spec){.type = &type, .base = base, .name = "{}.key"});
}

static gk_guard *new_same(gk_source *a, gk_source *b, bool swaps) {
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_same(swaps ? b : a, swaps ? a : b, &guard, NULL));
    return guard;
}

#define INTEGER(base, member, flags) rig_field(base, offsetof(cell, member), GK_FIELD_I64, flags)
#define POINTER(base, member, flags) \
    rig_field(base, offsetof(cell, member), GK_FIELD_POINTER, flags)

static gk_guard *new_validity(world *w, gk_source *base, style how, size_t other) {
    const uint32_t tag = GK_SOURCE_IS_TAG;
    gk_source *key = INTEGER(base, own.key, tag);
    gk_source *deep_key = INTEGER(POINTER(POINTER(base, type, tag), own.self, 0), own.key, 0);
    gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_constant(gk_value_int(KEY)),
                            gk_expr_operator(GK_EXPR_LE)};
    switch (how) {
    case EXPRESSION:
        return new_expr(&key, 1, nodes, 3);
    case PREDICATE:
        return new_is_key(key);
    case SAME_AS_SIBLING:
        return new_same(key, INTEGER(base, always_key, 0), other % 2);
    case BELOW_SIBLING:
        nodes[1] = gk_expr_operand(1);
        return new_expr((gk_source *[]){key, INTEGER(base, always_key, 0)}, 2, nodes, 3);
    case SAME_AS_CONSTANT:
        return new_same(key,
                        rig_source((gk_source_spec){.size = sizeof(gk_source_spec),
                                                    .type = &gk_source_type_constant,
                                                    .name = "KEY",
                                                    .operand = gk_value_int(KEY)}),
                        other % 2);
    case SAME_AS_OTHER_CHAIN:
        return new_same(key, INTEGER(w->cells[0][other], always_key, 0), other % 2);
    case NESTED_TAG:
        return new_identical(INTEGER(POINTER(base, type, tag), own.key, tag), gk_value_int(KEY));
    case UNDER_A_TAG:
        return new_identical(deep_key, gk_value_int(KEY));
    case HOST_LOAD_UNDER_A_TAG:
        return new_identical(key_by_host(gk_source_base(deep_key)), gk_value_int(KEY));
    case PREDICATE_UNDER_A_TAG:
        return new_is_key(deep_key);
    default:
        return new_identical(key, gk_value_int(KEY));
    }
}

/* Guard that the cell at `base` is valid, and return the source of the next. */
static gk_source *guard_cell(world *w, gk_source *base, style how, size_t other) {
    if (how == TAGGED_POINTER) {
        gk_source *self = POINTER(base, valid_self, 0);
        gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_constant(gk_value_int(2)),
                                gk_expr_operator(GK_EXPR_MOD), gk_expr_operator(GK_EXPR_NOT)};
        w->guards[w->guard_count++] = new_expr(&self, 1, nodes, COUNT_OF(nodes));
        return POINTER(self, next, 0);
    }
    w->guards[w->guard_count++] = new_validity(w, base, how, other);
    if (how == TWO_TAGS) {
        w->guards[w->guard_count++] = new_is_key(
            INTEGER(POINTER(base, next, GK_SOURCE_IS_TAG), always_key, GK_SOURCE_IS_TAG));
    }
    return POINTER(base, next, 0);
}

/* Entries with one `styles` seed differ only in their leaves and in the order of their guards. */
static void add_entry(world *w, const tiers *all, int64_t leaf, unsigned styles, unsigned *seed) {
    w->guard_count = 0;
    size_t choice_count = 3 + rand_r(&styles) % 2;
    style favourite = rand_r(&styles) % STYLE_COUNT;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        gk_source *base = rig_field(rig.scope, chain * sizeof(cell *), GK_FIELD_POINTER, 0);
        for (size_t i = 0; i < LENGTH - 1; i++) {
            /* Many entries have few styles, so that no style hides the faults of another. */
            style choices[] = {IDENTICAL, favourite, favourite, rand_r(&styles) % STYLE_COUNT};
            style how = choices[rand_r(&styles) % choice_count];
            w->cells[chain][i] = base;
            base = guard_cell(w, base, how == SAME_AS_OTHER_CHAIN && !chain ? IDENTICAL : how,
                              rand_r(&styles) % LENGTH);
        }
        w->cells[chain][LENGTH - 1] = base;
        w->guards[w->guard_count++] = new_identical(INTEGER(base, leaf, 0), gk_value_int(leaf));
    }
    for (size_t i = w->guard_count; i > 1; i--) {
        size_t other = rand_r(seed) % i;
        gk_guard *moved = w->guards[other];
        w->guards[other] = w->guards[i - 1];
        w->guards[i - 1] = moved;
    }
    tiers_add(all, w->guards, w->guard_count);
}

static cell *cell_in(char *page) {
    return (cell *)(page + page_size()) - 1;
}

/* The first `valid` cells are valid, and those after the next cannot be read. */
static void fill_chain(world *w, size_t chain, size_t valid, int64_t leaf) {
    w->heads[chain] = cell_in(w->pages[chain][0]);
    for (size_t i = 0; i < LENGTH; i++) {
        set_readable(w->pages[chain][i], i <= valid);
        cell *at = cell_in(w->pages[chain][i]);
        if (i <= valid) {
            *at = (cell){{&at->own, i < valid ? KEY : KEY + 1},
                         &at->own,
                         i + 1 < LENGTH ? cell_in(w->pages[chain][i + 1]) : NULL,
                         KEY,
                         (char *)at + (i >= valid),
                         leaf};
        }
    }
}

static int64_t entry_by_plain_c(const world *w) {
    int64_t leaves[CHAINS];
    for (size_t chain = 0; chain < CHAINS; chain++) {
        const cell *at = w->heads[chain];
        for (size_t i = 0; i < LENGTH - 1; i++, at = at->next) {
            if (at->own.key != KEY) {
                return NO_ENTRY;
            }
        }
        leaves[chain] = at->leaf;
    }
    return leaves[0] == leaves[1] && leaves[0] < ENTRIES ? leaves[0] : NO_ENTRY;
}

Test(tag_oracle, nothing_is_read_before_the_guards_that_make_it_safe) {
    world w = {0};
    for (size_t i = 0; i < (size_t)CHAINS * LENGTH; i++) {
        w.pages[i / LENGTH][i % LENGTH] = fenced_page();
    }
    size_t hits = 0;
    for (unsigned round = 0, seed = 1; round < 300; round++) {
        tiers all = tiers_open();
        for (int64_t leaf = 0; leaf < ENTRIES; leaf++) {
            add_entry(&w, &all, leaf, round % 4 ? round : (unsigned)rand_r(&seed), &seed);
        }
        for (size_t step = 0; step < 24; step++) {
            int64_t leaf = step % 8 < 6 ? round % ENTRIES : (unsigned)rand_r(&seed) % (ENTRIES + 1);
            for (size_t chain = 0; chain < CHAINS; chain++) {
                bool breaks = step % 2 && rand_r(&seed) % 3;
                fill_chain(&w, chain, breaks ? rand_r(&seed) % (LENGTH - 1) : LENGTH - 1, leaf);
            }
            int64_t expected = entry_by_plain_c(&w);
            hits += expected != NO_ENTRY;
            if (!tiers_pick(&all, w.heads, expected)) {
                cr_assert_fail("round %u, step %zu: %s", round, step, rig.err.message);
            }
        }
        tiers_close(&all);
        rig_close();
        rig_open();
    }
    cr_assert_gt(hits, 3000);
}

Test(tag_oracle, a_root_that_is_a_tag_protects_the_other_roots) {
    char *page = fenced_page();
    int64_t state = KEY;
    gk_source_spec constant = {
        .size = sizeof constant, .type = &gk_source_type_constant, .name = "global"};
    constant.operand = gk_value_pointer(&state);
    constant.flags = GK_SOURCE_IS_TAG;
    gk_source *tag = rig_field(rig_source(constant), 0, GK_FIELD_I64, 0);
    tiers all = tiers_open();
    for (int64_t i = 0; i < ENTRIES; i++) {
        gk_guard *guards[] = {
            new_identical(rig_field(rig.scope, 0, GK_FIELD_I64, 0), gk_value_int(i)),
            new_identical(tag, gk_value_int(KEY))};
        tiers_add(&all, guards, 2);
    }
    for (size_t i = 0; i < 100; i++) {
        cr_assert(tiers_pick(&all, page, 0));
    }
    state = 0;
    set_readable(page, false);
    cr_assert(tiers_pick(&all, page, NO_ENTRY));
    tiers_close(&all);
    rig_close();
}

typedef struct vector {
    int64_t length;
    const struct vector *items;
} vector;

/* `length > 0 and (items->length == KEY and not items->items % 2) and items->items->length == 3` */
static gk_guard *new_conjunction(void) {
    gk_source *items = rig_field(rig.scope, offsetof(vector, items), GK_FIELD_POINTER, 0);
    gk_source *inner = rig_field(items, offsetof(vector, items), GK_FIELD_POINTER, 0);
    gk_source *sources[] = {rig_field(inner, 0, GK_FIELD_I64, 0), inner,
                            rig_field(items, 0, GK_FIELD_I64, GK_SOURCE_IS_TAG),
                            rig_field(rig.scope, 0, GK_FIELD_I64, GK_SOURCE_IS_TAG)};
    gk_expr_node nodes[] = {gk_expr_operand(3),
                            gk_expr_constant(gk_value_int(0)),
                            gk_expr_operator(GK_EXPR_GT),
                            gk_expr_operand(2),
                            gk_expr_constant(gk_value_int(KEY)),
                            gk_expr_operator(GK_EXPR_EQ),
                            gk_expr_operand(1),
                            gk_expr_constant(gk_value_int(2)),
                            gk_expr_operator(GK_EXPR_MOD),
                            gk_expr_operator(GK_EXPR_NOT),
                            gk_expr_operator(GK_EXPR_AND),
                            gk_expr_operator(GK_EXPR_AND),
                            gk_expr_operand(0),
                            gk_expr_constant(gk_value_int(3)),
                            gk_expr_operator(GK_EXPR_EQ),
                            gk_expr_operator(GK_EXPR_AND)};
    return new_expr(sources, COUNT_OF(sources), nodes, COUNT_OF(nodes));
}

Test(tag_oracle, the_left_of_an_and_protects_the_loads_on_its_right) {
    char *page = fenced_page();
    set_readable(page, false);
    const vector *unreadable = (const vector *)page;
    const vector right = {3, NULL};
    const vector wrong = {4, NULL};
    const vector inner[] = {
        {KEY, &right}, {KEY, &wrong}, {0, unreadable}, {KEY, (const vector *)(page + 1)}};
    tiers all = tiers_open();
    tiers_add(&all, (gk_guard *[]){new_conjunction()}, 1);
    for (size_t round = 0; round < 10 * COUNT_OF(inner); round++) {
        size_t i = round % COUNT_OF(inner);
        cr_assert(tiers_pick(&all, &(vector){1, &inner[i]}, i == 0 ? 0 : NO_ENTRY));
        cr_assert(tiers_pick(&all, &(vector){0, unreadable}, NO_ENTRY));
    }
    tiers_close(&all);
    rig_close();
}
