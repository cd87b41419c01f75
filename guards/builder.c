#include "base/runtime.h"
#include "guards/checks.h"
#include "guards/expr.h"
#include "guards/guard.h"
#include "guards/operands.h"

typedef struct request {
    gk_check_kind kind;
    const gk_predicate *predicate;
    gk_source *const *sources;
    size_t source_count;
    const gk_value *args;
    size_t arg_count;
    const gk_expr_node *nodes;
    size_t node_count;
} request;

static gk_status validate(const gk_builder *builder, const request *wanted, gk_error *err) {
    if (wanted->source_count == 0) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a check needs at least one source");
    }
    if (builder->checks->count >= GK_CHECKS_MAX_SIZE) {
        return gk_error_set(err, GK_ERR_LIMIT, "a set lowers to at most %d checks",
                            GK_CHECKS_MAX_SIZE);
    }
    return gk_sources_validate(builder->checks->runtime, wanted->sources, wanted->source_count,
                               err);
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
static gk_status keep_operands(gk_checks *checks, const request *wanted, gk_check *check,
                               gk_error *err) {
    size_t arg_count = check->test.args ? 0 : wanted->arg_count;
    size_t source_count = check->sources ? 0 : wanted->source_count;
    size_t node_bytes = wanted->node_count * sizeof(gk_expr_node);
    size_t bytes = arg_count * sizeof(gk_value) + source_count * sizeof(gk_source *) + node_bytes;
    if (bytes == 0) {
        return GK_OK;
    }
    gk_check_block *block = gk_allocate(checks->runtime, 1, sizeof *block + bytes, err);
    if (!block) {
        return GK_ERR_NO_MEMORY;
    }
    gk_status status = gk_args_keep(checks->runtime, block->args, wanted->args, arg_count, err);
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
        check->nodes = memcpy(sources + source_count, wanted->nodes, node_bytes);
    }
    return GK_OK;
}

static gk_status add_check(gk_builder *builder, const request *wanted, gk_error *err) {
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
        .test.predicate = wanted->predicate,
        .test.host = checks->runtime->options.host,
        .test.args = matching_tail(guard->args, guard->arg_count * sizeof(gk_value), wanted->args,
                                   wanted->arg_count * sizeof(gk_value)),
        .test.arg_count = (uint32_t)wanted->arg_count,
        .test.value_count = (uint32_t)wanted->source_count,
        .sources = matching_tail(gk_guard_sources(guard), guard->source_count * sizeof(gk_source *),
                                 wanted->sources, wanted->source_count * sizeof(gk_source *)),
        .guard = guard,
        .node_count = (uint32_t)wanted->node_count,
        .kind = wanted->kind,
    };
    status = keep_operands(checks, wanted, &check, err);
    if (status == GK_OK) {
        checks->items[checks->count++] = check;
    }
    return status;
}

void *gk_builder_context(const gk_builder *builder) {
    return builder->context;
}

gk_status gk_builder_require_present(gk_builder *builder, gk_source *source, gk_error *err) {
    request wanted = {.kind = GK_CHECK_PRESENT, .sources = &source, .source_count = 1};
    return add_check(builder, &wanted, err);
}

static gk_verdict test_text(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)err;
    gk_value expected = test->args[0];
    bool equal = values[0].kind == GK_VALUE_TEXT && values[0].tag == expected.tag &&
                 values[0].as.text && strcmp(values[0].as.text, expected.as.text) == 0;
    return equal ? GK_PASS : GK_MISS;
}

const gk_predicate gk_predicate_text = {
    .size = sizeof(gk_predicate), .name = "text", .test = test_text};

gk_status gk_builder_require_identical(gk_builder *builder, gk_source *source, gk_value expected,
                                       gk_error *err) {
    /* The library keeps a copy of text, whose address nothing would match. */
    if (expected.kind == GK_VALUE_TEXT) {
        return gk_builder_require_predicate(builder, &gk_predicate_text, &source, 1, &expected, 1,
                                            err);
    }
    request wanted = {GK_CHECK_IDENTICAL, NULL, &source, 1, &expected, 1, NULL, 0};
    return add_check(builder, &wanted, err);
}

gk_status gk_builder_require_predicate(gk_builder *builder, const gk_predicate *predicate,
                                       gk_source *const *sources, size_t source_count,
                                       const gk_value *args, size_t arg_count, gk_error *err) {
    request wanted = {.kind = GK_CHECK_PREDICATE,
                      .predicate = predicate,
                      .sources = sources,
                      .source_count = source_count,
                      .args = args,
                      .arg_count = arg_count};
    gk_status status = gk_predicate_validate(predicate, args, arg_count, err);
    return status ? status : add_check(builder, &wanted, err);
}

gk_status gk_builder_require_same(gk_builder *builder, gk_source *a, gk_source *b, gk_error *err) {
    gk_source *sources[] = {a, b};
    request wanted = {.kind = GK_CHECK_SAME, .sources = sources, .source_count = 2};
    return add_check(builder, &wanted, err);
}

gk_status gk_builder_require_distinct(gk_builder *builder, gk_source *const *sources, size_t count,
                                      gk_error *err) {
    request wanted = {.kind = GK_CHECK_DISTINCT, .sources = sources, .source_count = count};
    return add_check(builder, &wanted, err);
}

gk_status gk_builder_require_expr(gk_builder *builder, const gk_expr_spec *spec, gk_error *err) {
    gk_expr_spec given;
    gk_status status = gk_expr_spec_read(&given, spec, err);
    if (status != GK_OK) {
        return status;
    }
    /* An expression of constants alone still belongs to a source. */
    bool has_sources = given.source_count > 0;
    request wanted = {
        .kind = GK_CHECK_EXPR,
        .predicate = given.fallback,
        .sources = has_sources ? given.sources : gk_guard_sources(builder->guard),
        .source_count = has_sources ? given.source_count : 1,
        .args = given.args,
        .arg_count = given.arg_count,
        .nodes = given.nodes,
        .node_count = given.node_count,
    };
    return add_check(builder, &wanted, err);
}
