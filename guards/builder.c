#include "base/runtime.h"
#include "guards/checks.h"
#include "guards/conjunction.h"
#include "guards/expr.h"
#include "guards/guard.h"
#include "guards/impossible.h"
#include "guards/operands.h"

static gk_status validate(const gk_builder *builder, const gk_check *wanted, gk_error *err) {
    if (builder->checks->count >= GK_CHECKS_MAX_SIZE) {
        return gk_error_set(err, GK_ERR_LIMIT, "a set lowers to at most %d checks",
                            GK_CHECKS_MAX_SIZE);
    }
    return gk_check_refuse_impossible(builder->checks->runtime, wanted, err);
}

/* The end of `owned`, if it equals `wanted`; else NULL. */
static const void *matching_tail(const void *owned, size_t owned_bytes, const void *wanted,
                                 size_t bytes) {
    if (bytes > owned_bytes) {
        return NULL;
    }
    const char *tail = (const char *)owned + (owned_bytes - bytes);
    return bytes == 0 || memcmp(tail, wanted, bytes) == 0 ? tail : NULL;
}

/* Copy what `check` still lacks into a block of its own. */
static gk_status keep_operands(gk_checks *checks, const gk_check *wanted, gk_check *check,
                               gk_error *err) {
    size_t arg_count = check->test.args ? 0 : wanted->test.arg_count;
    size_t source_count = check->sources ? 0 : wanted->test.value_count;
    size_t node_bytes = wanted->node_count * sizeof(gk_expr_node);
    size_t bytes = arg_count * sizeof(gk_value) + source_count * sizeof(gk_source *) + node_bytes;
    if (bytes == 0) {
        return GK_OK;
    }
    gk_check_block *block = gk_allocate(checks->runtime, 1, sizeof *block + bytes, err);
    if (!block) {
        return GK_ERR_NO_MEMORY;
    }
    gk_status status =
        gk_args_keep(checks->runtime, block->args, wanted->test.args, arg_count, err);
    if (status != GK_OK) {
        gk_free(checks->runtime, block);
        return status;
    }
    block->arg_count = (uint32_t)arg_count;
    block->source_count = (uint32_t)source_count;
    block->next = checks->blocks;
    checks->blocks = block;
    gk_source **sources = gk_check_block_sources(block);
    gk_sources_keep(sources, wanted->sources, source_count);
    if (arg_count > 0) {
        check->test.args = block->args;
    }
    if (source_count > 0) {
        check->sources = sources;
    }
    if (node_bytes > 0) {
        gk_expr_node *nodes = memcpy(sources + source_count, wanted->nodes, node_bytes);
        gk_expr_mark_operands(nodes, wanted->node_count, wanted->sources, wanted->test.predicate);
        check->nodes = nodes;
    }
    return GK_OK;
}

static gk_status append(gk_builder *builder, const gk_check *wanted, gk_error *err) {
    gk_checks *checks = builder->checks;
    gk_status status = validate(builder, wanted, err);
    if (status == GK_OK) {
        status = gk_reserve(checks->runtime, &checks->items, &builder->capacity, checks->count + 1,
                            sizeof *checks->items, err);
    }
    if (status != GK_OK) {
        return status;
    }
    /* Most checks have their guard's operands, and the guard outlives them. */
    const gk_guard *guard = builder->guard;
    gk_check check = {
        .test.predicate = wanted->test.predicate,
        .test.host = checks->runtime->options.host,
        .test.args = matching_tail(guard->args, guard->arg_count * sizeof(gk_value),
                                   wanted->test.args, wanted->test.arg_count * sizeof(gk_value)),
        .test.arg_count = wanted->test.arg_count,
        .test.value_count = wanted->test.value_count,
        .sources = matching_tail(gk_guard_sources(guard), guard->source_count * sizeof(gk_source *),
                                 wanted->sources, wanted->test.value_count * sizeof(gk_source *)),
        .guard = guard,
        .node_count = wanted->node_count,
        .kind = wanted->kind,
    };
    status = keep_operands(checks, wanted, &check, err);
    if (status == GK_OK) {
        checks->items[checks->count++] = check;
    }
    return status;
}

/* `wanted` lacks only its sources and arguments. */
static gk_status add(gk_builder *builder, gk_check wanted, gk_source *const *sources,
                     size_t source_count, const gk_value *args, size_t arg_count, gk_error *err) {
    if (source_count == 0) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a check needs at least one source");
    }
    gk_status status = gk_sources_validate(builder->checks->runtime, sources, source_count, err);
    wanted.sources = sources;
    wanted.test.value_count = (uint32_t)source_count;
    wanted.test.args = args;
    wanted.test.arg_count = (uint32_t)arg_count;
    return status ? status : append(builder, &wanted, err);
}

gk_status gk_builder_require(gk_builder *builder, gk_check_kind kind, gk_source *const *sources,
                             size_t source_count, const gk_value *args, size_t arg_count,
                             gk_error *err) {
    return add(builder, (gk_check){.kind = kind}, sources, source_count, args, arg_count, err);
}

void *gk_builder_context(const gk_builder *builder) {
    return builder->context;
}

gk_status gk_builder_require_present(gk_builder *builder, gk_source *source, gk_error *err) {
    return gk_builder_require(builder, GK_CHECK_PRESENT, &source, 1, NULL, 0, err);
}

gk_status gk_builder_require_identical(gk_builder *builder, gk_source *source, gk_value expected,
                                       gk_error *err) {
    /* The library keeps a copy of text, whose address nothing would match. */
    gk_check_kind kind = expected.kind == GK_VALUE_TEXT ? GK_CHECK_TEXT : GK_CHECK_IDENTICAL;
    return gk_builder_require(builder, kind, &source, 1, &expected, 1, err);
}

gk_status gk_builder_require_predicate(gk_builder *builder, const gk_predicate *predicate,
                                       gk_source *const *sources, size_t source_count,
                                       const gk_value *args, size_t arg_count, gk_error *err) {
    gk_status status = gk_predicate_validate(predicate, args, arg_count, err);
    if (status != GK_OK) {
        return status;
    }
    bool is_typed = predicate->test == gk_typed_predicate_test;
    gk_check wanted = {.kind = is_typed ? GK_CHECK_TYPED_PREDICATE : GK_CHECK_PREDICATE,
                       .test.predicate = predicate};
    return add(builder, wanted, sources, source_count, args, arg_count, err);
}

gk_status gk_builder_require_same(gk_builder *builder, gk_source *a, gk_source *b, gk_error *err) {
    gk_source *sources[] = {a, b};
    return gk_builder_require(builder, GK_CHECK_SAME, sources, 2, NULL, 0, err);
}

gk_status gk_builder_require_distinct(gk_builder *builder, gk_source *const *sources, size_t count,
                                      gk_error *err) {
    return gk_builder_require(builder, GK_CHECK_DISTINCT, sources, count, NULL, 0, err);
}

static gk_status add_expr(void *builder, const gk_expr_spec *spec, gk_error *err) {
    gk_check wanted = {.kind = GK_CHECK_EXPR,
                       .test.predicate = spec->fallback,
                       .nodes = spec->nodes,
                       .node_count = (uint32_t)spec->node_count};
    return add(builder, wanted, spec->sources, spec->source_count, spec->args, spec->arg_count,
               err);
}

gk_status gk_builder_require_expr(gk_builder *builder, const gk_expr_spec *spec, gk_error *err) {
    gk_expr_spec given;
    gk_status status = gk_expr_spec_read(&given, spec, err);
    if (status != GK_OK) {
        return status;
    }
    if (given.source_count == 0) { /* An expression of constants alone still needs a source. */
        given.sources = gk_guard_sources(builder->guard);
        given.source_count = 1;
    }
    gk_checks *checks = builder->checks;
    size_t count_before = checks->count;
    status = gk_sources_validate(checks->runtime, given.sources, given.source_count, err);
    status =
        status ? status : gk_conjunction_split(checks->runtime, &given, add_expr, builder, err);
    if (status != GK_OK) {
        checks->count = count_before;
    }
    return status;
}
