#include "guards/checks.h"

#include "base/callback.h"
#include "base/runtime.h"
#include "guards/guard_set.h"
#include "guards/guard_text.h"
#include "guards/operands.h"
#include "guards/order.h"

static gk_status lower(gk_builder *builder, gk_guard *guard, const gk_checks_options *options,
                       gk_error *err) {
    gk_namespace space = GK_NAMESPACE_NONE;
    gk_status status =
        gk_source_kind_select(gk_source_get_kind(gk_guard_source(guard)), &space, err);
    if (status != GK_OK) {
        return status;
    }
    builder->guard = guard;
    builder->context =
        space == GK_NAMESPACE_LOCAL ? options->local_context : options->global_context;
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    status = gk_guard_get_type(guard)->create(builder, guard, lent);
    if (status != GK_OK) {
        gk_guard_blame(guard, status, lent);
    }
    gk_error_take_back(err, lent, status != GK_OK);
    return status;
}

static gk_status order_checks(gk_checks *checks, gk_error *err) {
    size_t prelude_count = 0;
    gk_status status = gk_checks_order(checks, &prelude_count, err);
    if (status == GK_OK && prelude_count > 0) {
        checks->prelude = gk_prelude_create(checks, prelude_count, err);
        status = checks->prelude ? GK_OK : GK_ERR_NO_MEMORY;
    }
    return status;
}

gk_status gk_checks_create_with(const gk_guard_set *set, const gk_checks_options *options,
                                gk_checks **out, gk_error *err) {
    if (!set) {
        return gk_guard_set_refuse_null(err);
    }
    gk_checks_options given;
    gk_status status = gk_read_sized(&given, sizeof given, options, "gk_checks_options", err);
    if (status != GK_OK) {
        return status;
    }
    gk_checks *checks =
        gk_allocate(set->runtime, 1, sizeof *checks + set->size * sizeof(gk_guard *), err);
    if (!checks) {
        return GK_ERR_NO_MEMORY;
    }
    atomic_init(&checks->references, 1);
    checks->runtime = set->runtime;
    /* Take the members before any host code can change the set. */
    size_t cursor = 0;
    while (checks->guard_count < set->size) {
        checks->guards[checks->guard_count++] = gk_guard_retain(gk_guard_set_next(set, &cursor));
    }
    gk_builder builder = {.checks = checks};
    status = gk_reserve(checks->runtime, &checks->items, &builder.capacity, checks->guard_count,
                        sizeof *checks->items, err);
    for (size_t i = 0; status == GK_OK && i < checks->guard_count; i++) {
        status = lower(&builder, checks->guards[i], &given, err);
    }
    if (status == GK_OK) {
        gk_trim(checks->runtime, &checks->items, builder.capacity, checks->count,
                sizeof *checks->items);
        status = order_checks(checks, err);
    }
    if (status != GK_OK) {
        gk_checks_release(checks);
        return status;
    }
    *out = checks;
    return GK_OK;
}

gk_status gk_checks_create(const gk_guard_set *set, gk_checks **out, gk_error *err) {
    return gk_checks_create_with(set, NULL, out, err);
}

gk_checks *gk_checks_retain(gk_checks *checks) {
    atomic_fetch_add_explicit(&checks->references, 1, memory_order_relaxed);
    return checks;
}

void gk_checks_release(gk_checks *checks) {
    if (!checks || atomic_fetch_sub(&checks->references, 1) != 1) {
        return;
    }
    gk_runtime *runtime = checks->runtime;
    while (checks->blocks) {
        gk_check_block *block = checks->blocks;
        checks->blocks = block->next;
        gk_args_drop(runtime, block->args, block->arg_count);
        gk_sources_drop(gk_check_block_sources(block), block->source_count);
        gk_free(runtime, block);
    }
    for (size_t i = 0; i < checks->guard_count; i++) {
        gk_guard_release(checks->guards[i]);
    }
    gk_free(runtime, checks->items);
    gk_free(runtime, checks->order);
    gk_prelude_destroy(checks->prelude);
    gk_free(runtime, checks);
}

gk_guard *const *gk_checks_guards(const gk_checks *checks, size_t *count) {
    *count = checks->guard_count;
    return checks->guards;
}

gk_runtime *gk_checks_runtime(const gk_checks *checks) {
    return checks->runtime;
}

const gk_check *gk_checks_items(const gk_checks *checks, size_t *count) {
    *count = checks->count;
    return checks->items;
}
