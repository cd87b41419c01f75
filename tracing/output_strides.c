#include "tracing/context.h"

typedef struct output {
    int64_t *strides; /* NULL if unknown. */
    size_t rank;
} output;

struct gk_output_strides {
    gk_runtime *runtime;
    output *outputs;
    size_t count;
    size_t capacity;
};

static gk_status leave(const gk_scope *scope, gk_status status, gk_error *err) {
    (void)err;
    gk_tracing_context *context = scope->context;
    gk_output_strides *list = scope->saved[1];
    context->output_strides = scope->saved[0];
    for (size_t i = 0; i < list->count; i++) {
        gk_free(list->runtime, list->outputs[i].strides);
    }
    gk_free(list->runtime, list->outputs);
    gk_free(list->runtime, list);
    return status;
}

gk_status gk_tracing_enter_output_strides(gk_scope *scope, gk_output_strides **out, gk_error *err) {
    scope->leave = NULL;
    gk_tracing_context *context = gk_tracing_context_current();
    gk_output_strides *list = NULL;
    if (context) {
        list = gk_allocate(context->runtime, 1, sizeof *list, err);
        if (!list) {
            return GK_ERR_NO_MEMORY;
        }
        list->runtime = context->runtime;
        gk_scope_enter(scope, GK_SCOPE_KIND_OUTPUT_STRIDES,
                       (gk_scope){leave, context, {context->output_strides, list}});
        context->output_strides = list;
    }
    *out = list;
    return GK_OK;
}

gk_output_strides *gk_tracing_output_strides(void) {
    const gk_tracing_context *context = gk_tracing_context_current();
    return context ? context->output_strides : NULL;
}

/* Takes over the strides, also on failure. */
static gk_status append(gk_output_strides *list, output next, gk_error *err) {
    gk_status status = gk_reserve(list->runtime, &list->outputs, &list->capacity, list->count + 1,
                                  sizeof next, err);
    if (status == GK_OK) {
        list->outputs[list->count++] = next;
    } else {
        gk_free(list->runtime, next.strides);
    }
    return status;
}

gk_status gk_output_strides_append(gk_output_strides *list, const int64_t *strides, size_t rank,
                                   gk_error *err) {
    if (rank > 0 && !strides) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the strides of an output of rank %zu are NULL",
                            rank);
    }
    int64_t *copy = gk_allocate(list->runtime, rank, sizeof *copy, err);
    if (!copy) {
        return GK_ERR_NO_MEMORY;
    }
    if (rank > 0) {
        memcpy(copy, strides, rank * sizeof *copy);
    }
    return append(list, (output){copy, rank}, err);
}

gk_status gk_output_strides_append_unknown(gk_output_strides *list, gk_error *err) {
    return append(list, (output){NULL, 0}, err);
}

size_t gk_output_strides_count(const gk_output_strides *list) {
    return list->count;
}

const int64_t *gk_output_strides_get(const gk_output_strides *list, size_t index, size_t *rank) {
    output found = index < list->count ? list->outputs[index] : (output){NULL, 0};
    *rank = found.rank;
    return found.strides;
}
