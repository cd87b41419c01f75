#include "tests/support/guard_rig.h"

#include <stdio.h>
#include <string.h>

guard_rig rig;

typedef struct holding {
    gk_source *source;
    gk_guard *guard;
    gk_guard_set *set;
    gk_checkpoint *checkpoint;
    gk_traceback *stack;
    gk_checks *checks;
} holding;

static holding holdings[1 << 14];
static size_t holding_count;

static holding *hold(void) {
    if (holding_count == COUNT_OF(holdings)) {
        cr_assert_fail("the rig is full");
    }
    holdings[holding_count] = (holding){0};
    return &holdings[holding_count++];
}

void rig_open(void) {
    test_host_open(&rig.host);
    rig.scope = rig_root("s", GK_SOURCE_LOCAL);
    ASSERT_OK(gk_guard_set_create(rig.host.runtime, &rig.set, NULL));
}

void rig_close(void) {
    gk_error_clear(&rig.err);
    gk_guard_set_destroy(rig.set);
    while (holding_count > 0) {
        const holding *held = &holdings[--holding_count];
        gk_source_release(held->source);
        gk_guard_release(held->guard);
        gk_guard_set_destroy(held->set);
        gk_checkpoint_release(held->checkpoint);
        gk_traceback_release(held->stack);
        gk_checks_release(held->checks);
    }
    test_host_close(&rig.host);
}

gk_source *rig_source(gk_source_spec spec) {
    holding *held = hold();
    spec.size = sizeof spec;
    ASSERT_OK(gk_source_create(rig.host.runtime, &spec, &held->source, NULL));
    return held->source;
}

gk_source *rig_root(const char *name, gk_source_kind kind) {
    return rig_source((gk_source_spec){.type = &gk_source_type_scope, .kind = kind, .name = name});
}

static gk_verdict load_item(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    if (base.kind != GK_VALUE_POINTER) {
        cr_assert_fail("a load ran before the check that makes it safe");
    }
    gk_value item = ((const gk_value *)base.as.pointer)[step->operand.as.integer];
    if (item.kind == GK_VALUE_TEXT && strcmp(item.as.text, "fail") == 0) {
        gk_error_set(err, GK_ERR_HOST, "the load failed");
        return GK_FAILED;
    }
    *out = item.kind == GK_VALUE_OBJECT ? test_host_retain(step->host, item.as.pointer) : item;
    return item.kind == GK_VALUE_NONE ? GK_MISS : GK_PASS;
}

gk_source *rig_item_of(gk_source *base, size_t index, uint32_t flags) {
    static const gk_source_type type = {.size = sizeof type, .name = "item", .load = load_item};
    char name[32];
    (void)snprintf(name, sizeof name, "{}[%zu]", index);
    return rig_source((gk_source_spec){.type = &type,
                                       .base = base,
                                       .name = name,
                                       .operand = gk_value_int((int64_t)index),
                                       .flags = flags});
}

gk_source *rig_item(size_t index) {
    return rig_item_of(rig.scope, index, 0);
}

gk_source *rig_field(gk_source *base, size_t offset, gk_field_type type, uint32_t flags) {
    holding *held = hold();
    ASSERT_OK(gk_source_field(base, "{}.field", offset, type, flags, &held->source, NULL));
    return held->source;
}

gk_guard **rig_new_guard(void) {
    return &hold()->guard;
}

gk_guard_set **rig_new_set(void) {
    return &hold()->set;
}

gk_checkpoint **rig_new_checkpoint(void) {
    return &hold()->checkpoint;
}

gk_guard *rig_guard(gk_guard_spec spec) {
    gk_guard **guard = rig_new_guard();
    spec.size = sizeof spec;
    ASSERT_OK(gk_guard_create(&spec, guard, NULL));
    return *guard;
}

gk_guard *rig_equals(gk_source *source, int64_t expected) {
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_identical(source, gk_value_int(expected), guard, NULL));
    return *guard;
}

gk_traceback *rig_stack(gk_traceback *parent, uint32_t line) {
    holding *held = hold();
    gk_frame frame = gk_frame_at("user.lua", line, "f");
    ASSERT_OK(gk_traceback_push(rig.host.runtime, parent, &frame, &held->stack, NULL));
    return held->stack;
}

gk_checkpoint *rig_checkpoint(const gk_guard_set *set) {
    gk_checkpoint **checkpoint = rig_new_checkpoint();
    ASSERT_OK(gk_guard_set_checkpoint(set, checkpoint, NULL));
    return *checkpoint;
}

gk_guard *rig_add(gk_guard *guard) {
    ASSERT_OK(gk_guard_set_add(rig.set, guard, NULL));
    return guard;
}

gk_checks *rig_checks(void) {
    holding *held = hold();
    cr_assert_eq(gk_checks_create(rig.set, &held->checks, &rig.err), GK_OK, "%s", rig.err.message);
    return held->checks;
}

gk_verdict rig_verdict(gk_guard *guard, const gk_value *items) {
    gk_guard_set_clear(rig.set);
    rig_add(guard);
    return gk_checks_evaluate(rig_checks(), gk_value_pointer(items), NULL, &rig.err);
}

void rig_expect_error(gk_status status, gk_status expected, const char *part_of_message) {
    cr_assert(status == expected && rig.err.status == expected, "wanted '%s', got %s: %s",
              part_of_message, gk_status_text(status), rig.err.message);
    cr_assert(strstr(rig.err.message, part_of_message), "'%s' lacks '%s'", rig.err.message,
              part_of_message);
    gk_error_clear(&rig.err);
}
