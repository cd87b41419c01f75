/* Guards on expressions. Their bound arguments are a header, one value for each node with the
 * operator as its tag, and then the arguments of the fallback. */
#include <guardkit/shape_guard.h>

#include "base/runtime.h"
#include "guards/builtin_guards.h"
#include "guards/expr.h"
#include "guards/expr_text.h"
#include "guards/guard.h"

#include <stdio.h>

enum { FRAMEWORK, USER, SIZE_OBLIVIOUS, FALLBACK, NODE_COUNT, HEADER_SIZE };

size_t gk_sloc_format(gk_sloc sloc, char *buffer, size_t capacity) {
    int length = snprintf(buffer, capacity, "%s%s(%s)", sloc.user ? sloc.user : "",
                          sloc.user ? " " : "", sloc.framework ? sloc.framework : "");
    return length < 0 ? 0 : (size_t)length;
}

/* The caller frees the nodes, which are NULL when out of memory. */
static gk_expr_node *decode_nodes(const gk_guard *guard, size_t *count, gk_error *err) {
    *count = (size_t)guard->args[NODE_COUNT].as.integer;
    gk_expr_node *nodes = gk_allocate(gk_guard_runtime(guard), *count, sizeof *nodes, err);
    for (size_t i = 0; nodes && i < *count; i++) {
        nodes[i].value = guard->args[HEADER_SIZE + i];
        nodes[i].op = (gk_expr_op)nodes[i].value.tag;
        nodes[i].value.tag = 0;
    }
    return nodes;
}

static gk_status create_expr(gk_builder *builder, gk_guard *guard, gk_error *err) {
    size_t count = 0;
    gk_expr_node *nodes = decode_nodes(guard, &count, err);
    if (!nodes) {
        return GK_ERR_NO_MEMORY;
    }
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = nodes,
                         .node_count = count,
                         .sources = gk_guard_sources(guard),
                         .source_count = guard->source_count,
                         .fallback = guard->args[FALLBACK].as.pointer,
                         .args = guard->args + HEADER_SIZE + count,
                         .arg_count = guard->arg_count - HEADER_SIZE - count};
    gk_status status = gk_builder_require_expr(builder, &spec, err);
    gk_free(gk_guard_runtime(guard), nodes);
    return status;
}

static const gk_guard_type expr_type = GK_BUILTIN_TYPE("expression", create_expr, 0);

static gk_value optional_text(const char *text) {
    return text ? gk_value_text(text) : gk_value_none();
}

gk_status gk_guard_shape(const gk_expr_spec *spec, gk_shape_origin origin, gk_traceback *user_stack,
                         gk_guard **out, gk_error *err) {
    gk_expr_spec given;
    gk_status status = gk_expr_spec_read(&given, spec, err);
    if (status != GK_OK) {
        return status;
    }
    gk_runtime *runtime = gk_first_source_runtime(given.sources, given.source_count, err);
    if (!runtime) {
        return GK_ERR_ARGUMENT;
    }
    size_t count = HEADER_SIZE + given.node_count + given.arg_count;
    gk_value *bound = gk_allocate(runtime, count, sizeof *bound, err);
    if (!bound) {
        return GK_ERR_NO_MEMORY;
    }
    bound[FRAMEWORK] = optional_text(origin.sloc.framework);
    bound[USER] = optional_text(origin.sloc.user);
    bound[SIZE_OBLIVIOUS] = gk_value_bool(origin.is_size_oblivious);
    bound[FALLBACK] = gk_value_pointer(given.fallback);
    bound[NODE_COUNT] = gk_value_int((int64_t)given.node_count);
    for (size_t i = 0; i < given.node_count; i++) {
        gk_expr_node node = given.nodes[i];
        bound[HEADER_SIZE + i] = gk_expr_arity(node.op) == 0 ? node.value : gk_value_none();
        bound[HEADER_SIZE + i].tag = node.op;
    }
    for (size_t i = 0; i < given.arg_count; i++) {
        bound[HEADER_SIZE + given.node_count + i] = given.args[i];
    }
    status = gk_guard_over(&expr_type, given.sources, given.source_count, bound, count, out, err);
    if (status == GK_OK) {
        gk_guard_fill_stacks(*out, user_stack, NULL);
    }
    gk_free(runtime, bound);
    return status;
}

gk_status gk_guard_expr(const gk_expr_spec *spec, gk_guard **out, gk_error *err) {
    return gk_guard_shape(spec, (gk_shape_origin){0}, NULL, out, err);
}

bool gk_guard_shape_origin(const gk_guard *guard, gk_shape_origin *out) {
    if (guard->type != &expr_type) {
        return false;
    }
    out->sloc = (gk_sloc){guard->args[FRAMEWORK].as.text, guard->args[USER].as.text};
    out->is_size_oblivious = guard->args[SIZE_OBLIVIOUS].as.integer;
    return true;
}

gk_status gk_guard_shape_format(const gk_guard *guard, char **out, gk_error *err) {
    if (guard->type != &expr_type) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a guard of type '%s' has no expression",
                            guard->type->name);
    }
    size_t count = 0;
    gk_expr_node *nodes = decode_nodes(guard, &count, err);
    if (!nodes) {
        return GK_ERR_NO_MEMORY;
    }
    gk_text text = {.runtime = gk_guard_runtime(guard)};
    gk_text_expr(&text, nodes, count, gk_guard_sources(guard));
    gk_free(text.runtime, nodes);
    return gk_text_finish(&text, out, err);
}
