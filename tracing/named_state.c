/* The module and global contexts. A checkpoint owns a copy of the table, and a restore copies it
 * back, so neither ever aliases live state. */
#include "base/callback.h"
#include "guards/checkpoint.h"
#include "tracing/bindings.h"

typedef struct table_checkpoint {
    gk_checkpoint header;
    gk_bindings bindings;
} table_checkpoint;

static const gk_bindings *bindings_of(const gk_checkpoint *checkpoint) {
    return &((const table_checkpoint *)checkpoint)->bindings;
}

/* Returns how many keys `a` has and `b` lacks, and lists them in `keys` unless that is NULL. */
static size_t subtract(const gk_checkpoint *a, const gk_checkpoint *b, const char **keys) {
    size_t count = 0;
    for (const gk_binding *binding = bindings_of(a)->first; binding; binding = binding->hh.next) {
        if (!gk_bindings_find(bindings_of(b), binding->name)) {
            if (keys) {
                keys[count] = binding->name;
            }
            count++;
        }
    }
    return count;
}

static void finalize(gk_checkpoint *checkpoint) {
    gk_bindings_replace(&((table_checkpoint *)checkpoint)->bindings, NULL);
}

static gk_status have_equal_keys(const gk_checkpoint *a, const gk_checkpoint *b, bool *equal,
                                 gk_error *err) {
    (void)err;
    *equal = subtract(a, b, NULL) == 0 && subtract(b, a, NULL) == 0;
    return GK_OK;
}

static const gk_checkpoint_type module_type = {.name = "module context",
                                               .bytes = sizeof(table_checkpoint),
                                               .finalize = finalize,
                                               .equal = have_equal_keys};
static const gk_checkpoint_type global_type = {.name = "global context",
                                               .bytes = sizeof(table_checkpoint),
                                               .finalize = finalize,
                                               .equal = have_equal_keys};

static gk_status take_checkpoint(const gk_bindings *bindings, const gk_checkpoint_type *type,
                                 gk_checkpoint **out, gk_error *err) {
    table_checkpoint *checkpoint = gk_checkpoint_allocate(bindings->runtime, type, err);
    if (!checkpoint) {
        return GK_ERR_NO_MEMORY;
    }
    gk_status status = gk_bindings_copy(bindings, &checkpoint->bindings, err);
    if (status == GK_OK) {
        *out = &checkpoint->header;
    } else {
        gk_checkpoint_release(&checkpoint->header);
    }
    return status;
}

static gk_status restore(gk_bindings *bindings, const gk_checkpoint *checkpoint, gk_error *err) {
    gk_bindings copy;
    gk_status status = gk_bindings_copy(bindings_of(checkpoint), &copy, err);
    for (const gk_binding *at = copy.first; at && status == GK_OK; at = at->hh.next) {
        if (at->setter) {
            gk_error spare;
            gk_error *lent = gk_error_lend(err, &spare);
            status = at->setter(bindings->runtime->options.host, at->name, at->value, lent);
            status = gk_callback_result(status, "the setter of a global state", err, lent);
        }
    }
    if (status == GK_OK) {
        gk_bindings_replace(bindings, copy.first);
    } else {
        gk_bindings_replace(&copy, NULL);
    }
    return status;
}

static const gk_value *find_value(const gk_bindings *bindings, const char *name) {
    const gk_binding *binding = gk_bindings_find(bindings, name);
    return binding ? &binding->value : NULL;
}

gk_status gk_checkpoint_diff_keys(const gk_checkpoint *a, const gk_checkpoint *b,
                                  const char ***keys, size_t *count, gk_error *err) {
    if (a->type != &module_type && a->type != &global_type) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the checkpoint of a %s has no keys",
                            a->type->name);
    }
    gk_status status = gk_checkpoint_expect(b, a->type, a->runtime, err);
    if (status != GK_OK) {
        return status;
    }
    const char **found = NULL;
    size_t found_count = subtract(a, b, NULL);
    if (found_count > 0) {
        found = gk_allocate(a->runtime, found_count, sizeof *found, err);
        if (!found) {
            return GK_ERR_NO_MEMORY;
        }
        subtract(a, b, found);
    }
    *keys = found;
    *count = found_count;
    return GK_OK;
}

/* Modules */

gk_status gk_module_context_put(gk_module_context *context, const char *name, gk_value module,
                                gk_error *err) {
    return gk_bindings_put(&context->bindings, name, module, NULL, err);
}

const gk_value *gk_module_context_get(const gk_module_context *context, const char *name) {
    return find_value(&context->bindings, name);
}

const char *gk_module_context_next(const gk_module_context *context, const char *name) {
    const gk_binding *next = context->bindings.first;
    if (name) {
        const gk_binding *binding = gk_bindings_find(&context->bindings, name);
        next = binding ? binding->hh.next : NULL;
    }
    return next ? next->name : NULL;
}

gk_status gk_module_context_checkpoint(const gk_module_context *context, gk_checkpoint **out,
                                       gk_error *err) {
    return take_checkpoint(&context->bindings, &module_type, out, err);
}

gk_status gk_module_context_restore(gk_module_context *context, const gk_checkpoint *checkpoint,
                                    gk_error *err) {
    gk_status status =
        gk_checkpoint_expect(checkpoint, &module_type, context->bindings.runtime, err);
    return status == GK_OK ? restore(&context->bindings, checkpoint, err) : status;
}

/* Global state */

gk_status gk_global_context_put(gk_global_context *context, const char *key,
                                gk_global_setter_fn setter, gk_value value, gk_error *err) {
    if (!setter) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "global state needs a setter");
    }
    return gk_bindings_put(&context->bindings, key, value, setter, err);
}

const gk_value *gk_global_context_get(const gk_global_context *context, const char *key) {
    return find_value(&context->bindings, key);
}

gk_status gk_global_context_checkpoint(const gk_global_context *context, gk_checkpoint **out,
                                       gk_error *err) {
    return take_checkpoint(&context->bindings, &global_type, out, err);
}

static gk_status validate_global_keys(const gk_bindings *bindings, gk_error *err) {
    static const char *const required[] = {GK_GLOBAL_GRAD,
                                           GK_GLOBAL_AUTOCAST,
                                           GK_GLOBAL_AUTOCAST_CPU,
                                           GK_GLOBAL_AUTOCAST_GPU_DTYPE,
                                           GK_GLOBAL_AUTOCAST_CPU_DTYPE,
                                           GK_GLOBAL_AUTOCAST_CACHE};
    const size_t count = sizeof required / sizeof *required;
    for (size_t i = 0; i < count; i++) {
        if (!gk_bindings_find(bindings, required[i])) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "the global state lacks the key '%s'",
                                required[i]);
        }
    }
    for (const gk_binding *binding = bindings->first; binding; binding = binding->hh.next) {
        bool is_known = strcmp(binding->name, GK_GLOBAL_TORCH_FUNCTION) == 0;
        for (size_t i = 0; i < count && !is_known; i++) {
            is_known = strcmp(binding->name, required[i]) == 0;
        }
        if (!is_known) {
            return gk_error_set(err, GK_ERR_ARGUMENT,
                                "the global state has the unknown key '%.200s'", binding->name);
        }
    }
    return GK_OK;
}

gk_status gk_global_context_restore(gk_global_context *context, const gk_checkpoint *checkpoint,
                                    gk_error *err) {
    gk_status status =
        gk_checkpoint_expect(checkpoint, &global_type, context->bindings.runtime, err);
    if (status == GK_OK) {
        status = validate_global_keys(bindings_of(checkpoint), err);
    }
    return status == GK_OK ? restore(&context->bindings, checkpoint, err) : status;
}
