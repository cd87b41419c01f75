#include "guards/builtin_guards.h"

#include "base/runtime.h"
#include "guards/guard.h"
#include "guards/impossible.h"
#include "guards/operands.h"

gk_runtime *gk_first_source_runtime(gk_source *const *sources, size_t count, gk_error *err) {
    if (count == 0 || !sources || !sources[0]) {
        gk_error_set(err, GK_ERR_ARGUMENT, "a guard needs a source");
        return NULL;
    }
    return gk_source_runtime(sources[0]);
}

gk_status gk_guard_over(const gk_guard_type *type, gk_source *const *sources, size_t source_count,
                        const gk_value *args, size_t arg_count, gk_guard **out, gk_error *err) {
    if (!gk_first_source_runtime(sources, source_count, err)) {
        return GK_ERR_ARGUMENT;
    }
    gk_guard_spec spec = {.size = sizeof spec,
                          .source = sources[0],
                          .type = type,
                          .args = args,
                          .arg_count = arg_count,
                          .others = sources + 1,
                          .other_count = source_count - 1};
    return gk_guard_create(&spec, out, err);
}

enum { SORTS_LAST = 1000 }; /* In place of a line: after the types that are written out below. */

static gk_status create_by_kind(gk_builder *builder, gk_guard *guard, gk_error *err);

static const gk_guard_type types_by_kind[] = {
#define GK_ROW(kind, name, dereferences) \
    {sizeof(gk_guard_type), #name, create_by_kind, 0, SORTS_LAST + GK_CHECK_##kind},
    GK_CHECK_KINDS(GK_ROW)
#undef GK_ROW
};

static gk_status create_by_kind(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require(builder, (gk_check_kind)(guard->type - types_by_kind),
                              gk_guard_sources(guard), guard->source_count, guard->args,
                              guard->arg_count, err);
}

gk_status gk_guard_of_kind(gk_check_kind kind, gk_source *const *sources, size_t source_count,
                           const gk_value *args, size_t arg_count, gk_guard **out, gk_error *err) {
    return gk_guard_over(&types_by_kind[kind], sources, source_count, args, arg_count, out, err);
}

/* These types are public, so a gk_guard_spec can give them any arguments and sources. Ignoring
 * one would check less than the host meant to. */
static gk_status expect_operands(const gk_guard *guard, size_t arg_count, bool has_others,
                                 gk_error *err) {
    if (guard->arg_count != arg_count) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the guard has %u arguments, and takes %zu",
                            guard->arg_count, arg_count);
    }
    if (guard->source_count > 1 && !has_others) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the guard takes no other sources");
    }
    return GK_OK;
}

static gk_status create_present(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_status status = expect_operands(guard, 0, false, err);
    return status ? status : gk_builder_require_present(builder, gk_guard_source(guard), err);
}

static gk_status create_identical(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_status status = expect_operands(guard, 1, false, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_builder_require_identical(builder, gk_guard_source(guard), guard->args[0], err);
}

static gk_status create_same(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_source *const *sources = gk_guard_sources(guard);
    gk_status status = expect_operands(guard, 0, true, err);
    if (status == GK_OK && guard->source_count == 1) {
        status = gk_builder_require_present(builder, sources[0], err);
    }
    for (size_t i = 1; status == GK_OK && i < guard->source_count; i++) {
        status = gk_builder_require_same(builder, sources[0], sources[i], err);
    }
    return status;
}

static gk_status create_distinct(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_status status = expect_operands(guard, 0, true, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_builder_require_distinct(builder, gk_guard_sources(guard), guard->source_count, err);
}

/* The first argument is the predicate, and the rest are its own. */
static gk_status create_predicate(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_predicate(builder, guard->args[0].as.pointer, gk_guard_sources(guard),
                                        guard->source_count, guard->args + 1, guard->arg_count - 1,
                                        err);
}

const gk_guard_type gk_guard_type_present = GK_BUILTIN_TYPE("present", create_present, 0);
const gk_guard_type gk_guard_type_identical = GK_BUILTIN_TYPE("identical", create_identical, 0);
const gk_guard_type gk_guard_type_same =
    GK_BUILTIN_TYPE("same", create_same, GK_GUARD_IS_SYMMETRIC | GK_GUARD_IS_DUPLICATE_INPUT);
const gk_guard_type gk_guard_type_distinct =
    GK_BUILTIN_TYPE("distinct", create_distinct, GK_GUARD_IS_SYMMETRIC);
static const gk_guard_type predicate_type = GK_BUILTIN_TYPE("predicate", create_predicate, 0);

gk_status gk_guard_present(gk_source *source, gk_guard **out, gk_error *err) {
    return gk_guard_over(&gk_guard_type_present, &source, 1, NULL, 0, out, err);
}

gk_status gk_guard_identical(gk_source *source, gk_value expected, gk_guard **out, gk_error *err) {
    if (source && gk_refuse_impossible_value(source, expected, err) != GK_OK) {
        return GK_ERR_ARGUMENT;
    }
    return gk_guard_over(&gk_guard_type_identical, &source, 1, &expected, 1, out, err);
}

gk_status gk_guard_same(gk_source *a, gk_source *b, gk_guard **out, gk_error *err) {
    gk_source *sources[] = {a, b};
    return gk_guard_over(&gk_guard_type_same, sources, 2, NULL, 0, out, err);
}

gk_status gk_guard_distinct(gk_source *const *sources, size_t count, gk_guard **out,
                            gk_error *err) {
    return gk_guard_over(&gk_guard_type_distinct, sources, count, NULL, 0, out, err);
}

gk_status gk_guard_predicate(const gk_predicate *predicate, gk_source *const *sources,
                             size_t source_count, const gk_value *args, size_t arg_count,
                             gk_guard **out, gk_error *err) {
    gk_runtime *runtime = gk_first_source_runtime(sources, source_count, err);
    if (!runtime) {
        return GK_ERR_ARGUMENT;
    }
    gk_status status = gk_predicate_validate(predicate, args, arg_count, err);
    if (status != GK_OK) {
        return status;
    }
    gk_value *bound = gk_allocate(runtime, 1 + arg_count, sizeof *bound, err);
    if (!bound) {
        return GK_ERR_NO_MEMORY;
    }
    bound[0] = gk_value_pointer(predicate);
    for (size_t i = 0; i < arg_count; i++) {
        bound[1 + i] = args[i];
    }
    status = gk_guard_over(&predicate_type, sources, source_count, bound, 1 + arg_count, out, err);
    gk_free(runtime, bound);
    return status;
}
