#include "guards/guard.h"

#include "base/intern.h"
#include "guards/operands.h"

static gk_status validate(const gk_guard_spec *spec, gk_error *err) {
    if (gk_source_get_kind(spec->source) == GK_SOURCE_CONSTANT) {
        char name[GK_ERROR_MESSAGE_SIZE];
        gk_source_name(spec->source, name, sizeof name);
        return gk_error_set(err, GK_ERR_ARGUMENT, "a constant cannot be guarded: '%s'", name);
    }
    if (!spec->type || !GK_PROVIDES(spec->type, create) || !spec->type->name) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a guard needs a type with a size, a name and a create function");
    }
    gk_status status = gk_args_validate(spec->args, spec->arg_count, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_sources_validate(gk_source_runtime(spec->source), spec->others, spec->other_count,
                               err);
}

/* The sources, in the order that equality compares. */
static gk_source *const *compared_sources(const gk_guard *guard) {
    return gk_guard_sources(guard) + (guard->is_symmetric ? guard->source_count : 0);
}

static uint64_t digest_of(const gk_guard *guard) {
    uint64_t sources = guard->is_volatile;
    for (size_t i = 0; i < guard->source_count; i++) {
        if (i > 0 && !guard->is_symmetric) {
            sources = gk_value_hash(gk_value_none(), sources);
        }
        sources += gk_source_hash(gk_guard_sources(guard)[i]);
    }
    uint64_t digest = gk_value_hash(gk_value_pointer(guard->type), sources);
    for (size_t i = 0; i < guard->arg_count; i++) {
        digest = gk_value_hash(guard->args[i], digest);
    }
    return digest;
}

gk_status gk_guard_create(const gk_guard_spec *spec, gk_guard **out, gk_error *err) {
    gk_guard_spec given;
    gk_status status = gk_read_sized(&given, sizeof given, spec, "gk_guard_spec", err);
    if (status != GK_OK) {
        return status;
    }
    if (!given.source) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a guard needs a source");
    }
    status = validate(&given, err);
    if (status != GK_OK) {
        return status;
    }
    gk_runtime *runtime = gk_source_runtime(given.source);
    size_t source_count = 1 + given.other_count;
    size_t source_bytes = source_count * sizeof(gk_source *);
    bool is_symmetric = gk_guard_type_is(given.type, GK_GUARD_IS_SYMMETRIC);
    size_t bytes = given.arg_count * sizeof(gk_value) + source_bytes * (is_symmetric ? 2 : 1);
    gk_guard *guard = gk_allocate(runtime, 1, sizeof *guard + bytes, err);
    if (!guard) {
        return GK_ERR_NO_MEMORY;
    }
    status = gk_args_keep(runtime, guard->args, given.args, given.arg_count, err);
    if (status != GK_OK) {
        gk_free(runtime, guard);
        return status;
    }
    gk_source **sources = (gk_source **)(guard->args + given.arg_count);
    sources[0] = gk_source_retain(given.source);
    gk_sources_keep(sources + 1, given.others, given.other_count);
    if (is_symmetric) {
        memcpy(sources + source_count, sources, source_bytes);
        gk_sources_sort(sources + source_count, source_count);
    }
    atomic_init(&guard->references, 1);
    atomic_init(&guard->user_stack, gk_traceback_retain(given.user_stack));
    gk_guard_fill_stacks(guard, NULL, given.native_stack);
    guard->arg_count = (uint32_t)given.arg_count;
    guard->source_count = (uint32_t)source_count;
    guard->is_volatile = given.is_volatile;
    guard->is_symmetric = is_symmetric;
    guard->type = given.type;
    guard->digest = digest_of(guard);
    *out = guard;
    return GK_OK;
}

gk_guard *gk_guard_retain(gk_guard *guard) {
    atomic_fetch_add_explicit(&guard->references, 1, memory_order_relaxed);
    return guard;
}

void gk_guard_release(gk_guard *guard) {
    if (!guard || atomic_fetch_sub(&guard->references, 1) != 1) {
        return;
    }
    gk_runtime *runtime = gk_guard_runtime(guard);
    gk_export_record_destroy(runtime, guard->export_record);
    gk_traceback_release(guard->user_stack);
    gk_native_stack_release(guard->native_stack);
    gk_args_drop(runtime, guard->args, guard->arg_count);
    gk_sources_drop(gk_guard_sources(guard), guard->source_count);
    gk_free(runtime, guard);
}

void gk_guard_fill_stacks(gk_guard *guard, gk_traceback *user_stack,
                          gk_native_stack *native_stack) {
    gk_traceback *no_user_stack = NULL;
    if (user_stack &&
        atomic_compare_exchange_strong(&guard->user_stack, &no_user_stack, user_stack)) {
        gk_traceback_retain(user_stack);
    }
    gk_native_stack *no_native_stack = NULL;
    if (native_stack &&
        atomic_compare_exchange_strong(&guard->native_stack, &no_native_stack, native_stack)) {
        gk_native_stack_retain(native_stack);
    }
}

gk_source *gk_guard_source(const gk_guard *guard) {
    return gk_guard_sources(guard)[0];
}

const gk_guard_type *gk_guard_get_type(const gk_guard *guard) {
    return guard->type;
}

bool gk_guard_type_is(const gk_guard_type *type, uint32_t flag) {
    return GK_PROVIDES(type, flags) && (type->flags & flag);
}

const gk_value *gk_guard_args(const gk_guard *guard, size_t *count) {
    if (count) {
        *count = guard->arg_count;
    }
    return guard->args;
}

gk_source *const *gk_guard_others(const gk_guard *guard, size_t *count) {
    if (count) {
        *count = guard->source_count - 1;
    }
    return gk_guard_sources(guard) + 1;
}

gk_traceback *gk_guard_user_stack(const gk_guard *guard) {
    return guard->user_stack;
}

gk_native_stack *gk_guard_native_stack(const gk_guard *guard) {
    return guard->native_stack;
}

bool gk_guard_is_volatile(const gk_guard *guard) {
    return guard->is_volatile;
}

bool gk_guard_equal(const gk_guard *a, const gk_guard *b) {
    if (a->digest != b->digest || a->type != b->type || a->is_volatile != b->is_volatile ||
        a->arg_count != b->arg_count || a->source_count != b->source_count) {
        return false;
    }
    bool equal = true;
    for (size_t i = 0; equal && i < a->arg_count; i++) {
        equal = gk_value_identical(a->args[i], b->args[i]);
    }
    return equal && memcmp(compared_sources(a), compared_sources(b),
                           a->source_count * sizeof(gk_source *)) == 0;
}

uint64_t gk_guard_hash(const gk_guard *guard) {
    return gk_value_hash(gk_value_pointer(guard->type), gk_source_hash(compared_sources(guard)[0]));
}
