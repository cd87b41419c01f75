/* What visits a source's links from the root up: emitting code, and cloning. */
#include "base/callback.h"
#include "base/runtime.h"
#include "sources/source.h"

/* The depth + 1 links of `source`, root first, or NULL with GK_ERR_NO_MEMORY in `err`. */
static const gk_source **list_links(const gk_source *source, gk_error *err) {
    const gk_source **links =
        gk_allocate(source->step.runtime, gk_source_depth(source) + 1, sizeof(gk_source *), err);
    for (; links && source; source = source->base) {
        links[source->depth] = source;
    }
    return links;
}

gk_status gk_source_emit(const gk_source *source, void *codegen, gk_error *err) {
    const gk_source *link = source;
    do {
        if (!GK_PROVIDES(link->step.type, emit)) {
            return gk_error_set(err, GK_ERR_UNSUPPORTED, "sources of type %s cannot emit code",
                                link->step.type->name);
        }
        link = link->base;
    } while (link);
    const gk_source **links = list_links(source, err);
    gk_status status = links ? GK_OK : GK_ERR_NO_MEMORY;
    for (size_t i = 0; status == GK_OK && i <= source->depth; i++) {
        gk_error spare;
        gk_error *lent = gk_error_lend(err, &spare);
        status = links[i]->step.type->emit(&links[i]->step, codegen, lent);
        status = gk_callback_result(status, "a source's emit hook", err, lent);
    }
    gk_free(source->step.runtime, links);
    return status;
}

static gk_status rebase(const gk_source *link, gk_source *base, gk_source **out, gk_error *err) {
    gk_source_spec spec = {.size = sizeof spec,
                           .type = link->step.type,
                           .base = base,
                           .kind = gk_source_get_kind(link),
                           .name = link->name,
                           .operand = link->step.operand,
                           .flags = link->own_flags};
    return gk_source_create(link->step.runtime, &spec, out, err);
}

gk_status gk_source_clone(const gk_source *source, gk_source_transform_fn transform, void *context,
                          gk_source **out, gk_error *err) {
    const gk_source **links = list_links(source, err);
    if (!links) {
        return GK_ERR_NO_MEMORY;
    }
    gk_status status = GK_OK;
    gk_source *clone = NULL;
    for (size_t i = 0; status == GK_OK && i <= source->depth; i++) {
        gk_source *rebased = NULL;
        status = rebase(links[i], clone, &rebased, err);
        gk_source_release(clone);
        clone = NULL;
        if (status == GK_OK) {
            gk_error spare;
            gk_error *lent = gk_error_lend(err, &spare);
            status = transform(context, rebased, &clone, lent);
            status = gk_callback_result(status, "the transform", err, lent);
        }
        if (status == GK_OK && !clone) {
            status = gk_error_set(err, GK_ERR_HOST, "the transform gave no source");
        }
        gk_source_release(rebased);
    }
    gk_free(source->step.runtime, links);
    if (status == GK_OK) {
        *out = clone;
    }
    return status;
}
