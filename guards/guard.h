/* The layout of a guard: one block, with its arguments and then its sources at the end. */
#ifndef GK_GUARDS_GUARD_H
#define GK_GUARDS_GUARD_H

#include <guardkit/export.h>

#include <stdatomic.h>

/* A guard's export info, which export.c keeps. Destroying NULL does nothing. */
typedef struct gk_export_record gk_export_record;
void gk_export_record_destroy(gk_runtime *runtime, gk_export_record *record);

struct gk_guard {
    atomic_uint references;
    uint32_t arg_count;
    uint32_t source_count; /* Its source, then the others. */
    bool is_volatile;
    bool is_symmetric; /* The sources are then followed by a sorted copy. */
    uint64_t digest;   /* A hash of all that gk_guard_equal() compares. */
    const gk_guard_type *type;
    _Atomic(gk_traceback *) user_stack;
    _Atomic(gk_native_stack *) native_stack;
    gk_export_record *export_record; /* NULL until it is first updated. */
    gk_value args[];
};

static inline gk_source *const *gk_guard_sources(const gk_guard *guard) {
    return (gk_source *const *)(guard->args + guard->arg_count);
}

static inline gk_runtime *gk_guard_runtime(const gk_guard *guard) {
    return gk_source_runtime(gk_guard_sources(guard)[0]);
}

bool gk_guard_type_is(const gk_guard_type *type, uint32_t flag);

/* Give the guard these stacks, except where it has one already. Either may be NULL. Any thread may
 * call. */
void gk_guard_fill_stacks(gk_guard *guard, gk_traceback *user_stack, gk_native_stack *native_stack);

#endif
