#include <guardkit/guards_context.h>

#include "base/runtime.h"
#include "guards/operands.h"

typedef struct stored_relation {
    gk_relation relation;
    gk_source *sources[];
} stored_relation;

struct gk_guards_context {
    gk_runtime *runtime;
    gk_guard_set *set;
    stored_relation **relations;
    size_t relation_count;
    size_t relation_capacity;
    bool skips_install;
};

gk_status gk_guards_context_create(gk_runtime *runtime, gk_guards_context **out, gk_error *err) {
    gk_guards_context *context = gk_allocate(runtime, 1, sizeof *context, err);
    gk_status status =
        context ? gk_guard_set_create(runtime, &context->set, err) : GK_ERR_NO_MEMORY;
    if (status != GK_OK) {
        gk_free(runtime, context);
        return status;
    }
    context->runtime = runtime;
    *out = context;
    return GK_OK;
}

void gk_guards_context_destroy(gk_guards_context *context) {
    if (!context) {
        return;
    }
    for (size_t i = 0; i < context->relation_count; i++) {
        stored_relation *stored = context->relations[i];
        gk_sources_drop(stored->sources, stored->relation.source_count);
        gk_free(context->runtime, stored);
    }
    gk_free(context->runtime, context->relations);
    gk_guard_set_destroy(context->set);
    gk_free(context->runtime, context);
}

gk_guard_set *gk_guards_context_set(gk_guards_context *context) {
    return context->set;
}

gk_status gk_guards_context_install(gk_guards_context *context, gk_guard *guard, gk_error *err) {
    return context->skips_install ? GK_OK : gk_guard_set_add(context->set, guard, err);
}

bool gk_guards_context_skip_install(gk_guards_context *context, bool skip) {
    bool skipped = context->skips_install;
    context->skips_install = skip;
    return skipped;
}

bool gk_guards_context_skips_install(const gk_guards_context *context) {
    return context->skips_install;
}

static gk_status add_relation(gk_guards_context *context, gk_relation relation, gk_error *err) {
    gk_runtime *runtime = context->runtime;
    gk_status status = gk_sources_validate(runtime, relation.sources, relation.source_count, err);
    if (status == GK_OK) {
        status = gk_reserve(runtime, &context->relations, &context->relation_capacity,
                            context->relation_count + 1, sizeof *context->relations, err);
    }
    if (status != GK_OK) {
        return status;
    }
    stored_relation *stored =
        gk_allocate(runtime, 1, sizeof *stored + relation.source_count * sizeof(gk_source *), err);
    if (!stored) {
        return GK_ERR_NO_MEMORY;
    }
    gk_sources_keep(stored->sources, relation.sources, relation.source_count);
    stored->relation = relation;
    stored->relation.sources = stored->sources;
    context->relations[context->relation_count++] = stored;
    return GK_OK;
}

gk_status gk_guards_context_add_duplicate_inputs(gk_guards_context *context, gk_source *a,
                                                 gk_source *b, gk_error *err) {
    if (a && a == b) {
        char name[GK_ERROR_MESSAGE_SIZE];
        gk_source_name(a, name, sizeof name);
        return gk_error_set(err, GK_ERR_ARGUMENT, "an input cannot duplicate itself: '%s'", name);
    }
    gk_source *sources[] = {a, b};
    return add_relation(context, (gk_relation){GK_RELATION_DUPLICATE_INPUTS, sources, 2, 2}, err);
}

gk_status gk_guards_context_add_storage_overlap(gk_guards_context *context,
                                                gk_source *const *sources, size_t count,
                                                size_t overlapping_count, gk_error *err) {
    if (overlapping_count > count) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%zu of only %zu sources cannot overlap",
                            overlapping_count, count);
    }
    gk_relation relation = {GK_RELATION_STORAGE_OVERLAP, sources, count, overlapping_count};
    return add_relation(context, relation, err);
}

const gk_relation *gk_guards_context_relation(const gk_guards_context *context, size_t index) {
    return index < context->relation_count ? &context->relations[index]->relation : NULL;
}
