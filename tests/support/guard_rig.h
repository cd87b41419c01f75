/* A test host with a scope and a guard set. The rig owns whatever its functions return. */
#ifndef GK_TESTS_SUPPORT_GUARD_RIG_H
#define GK_TESTS_SUPPORT_GUARD_RIG_H

#include "tests/support/test_host.h"

#include <guardkit/builtin_guards.h>
#include <guardkit/checks.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct guard_rig {
    test_host host;
    gk_source *scope; /* Named "s". */
    gk_guard_set *set;
    gk_error err;
} guard_rig;

/* Criterion runs each test in a process of its own. */
extern guard_rig rig;

void rig_open(void);

/* Release it all, and assert that nothing is left. */
void rig_close(void);

gk_source *rig_source(gk_source_spec spec);
gk_source *rig_root(const char *name, gk_source_kind kind);

/* An element of the array of gk_value that `base` points to. It misses on NONE, fails on the text
 * "fail", and asserts that its base is a pointer. */
gk_source *rig_item_of(gk_source *base, size_t index, uint32_t flags);
gk_source *rig_item(size_t index);

gk_source *rig_field(gk_source *base, size_t offset, gk_field_type type, uint32_t flags);

/* Where to make a guard, or a set, that the rig is to own. */
gk_guard **rig_new_guard(void);
gk_guard_set **rig_new_set(void);
gk_checkpoint **rig_new_checkpoint(void);

gk_guard *rig_guard(gk_guard_spec spec);
gk_guard *rig_equals(gk_source *source, int64_t expected);
gk_traceback *rig_stack(gk_traceback *parent, uint32_t line);
gk_checkpoint *rig_checkpoint(const gk_guard_set *set);

/* Add to the rig's set, and return `guard`. */
gk_guard *rig_add(gk_guard *guard);

/* The checks of the rig's set. */
gk_checks *rig_checks(void);

/* Evaluate one guard, with `items` as the scope and the rig's error. */
gk_verdict rig_verdict(gk_guard *guard, const gk_value *items);

/* Assert that the status and the rig's error are these, and clear the error. */
void rig_expect_error(gk_status status, gk_status expected, const char *part_of_message);

#endif
