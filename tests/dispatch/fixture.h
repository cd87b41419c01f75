/* A toy model: a root whose entries are layers, each with enough guards to be a large subtree. */
#ifndef GK_TESTS_DISPATCH_FIXTURE_H
#define GK_TESTS_DISPATCH_FIXTURE_H

#include "tests/support/toy_host.h"

static inline toy_object *new_tree(toy_host *host, size_t depth) {
    toy_object *object = toy_new(host);
    for (size_t i = 0; depth > 0 && i < TOY_WIDTH; i++) {
        toy_set_entry(host, object, i, new_tree(host, depth - 1));
    }
    return object;
}

static inline void guard_tree(toy_host *host, gk_source *source, size_t depth) {
    toy_require(host, source, &toy_parity, 0);
    for (size_t i = 0; depth > 0 && i < TOY_WIDTH; i++) {
        guard_tree(host, toy_source(host, source, &toy_entry, i), depth - 1);
    }
}

/* What one check did. */
typedef struct effort {
    gk_verdict verdict;
    gk_outcome outcome;
    size_t callbacks;
    size_t proofs;
} effort;

static inline effort check(toy_host *host, gk_plan *plan, toy_object *root) {
    effort spent = {0};
    host->callbacks = host->proofs = 0;
    spent.verdict = gk_plan_check(plan, gk_value_object(root), &spent.outcome, NULL);
    spent.callbacks = host->callbacks;
    spent.proofs = host->proofs;
    return spent;
}

/* Check `times` times, and return the last. Each must pass. */
static inline effort warm(toy_host *host, gk_plan *plan, toy_object *root, size_t times) {
    effort spent = {0};
    while (times-- > 0) {
        spent = check(host, plan, root);
        if (spent.verdict != GK_PASS) {
            cr_assert_fail("a check did not pass");
        }
    }
    return spent;
}

static inline void finish(toy_host *host, gk_plan *plan, toy_object *root) {
    gk_plan_destroy(plan);
    toy_release(host, root);
    toy_close(host);
}

#endif
