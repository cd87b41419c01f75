#include "tracing/bindings.h"

#include "base/intern.h"

gk_binding *gk_bindings_find(const gk_bindings *bindings, const char *name) {
    gk_binding *binding = NULL;
    if (name) {
        HASH_FIND_STR(bindings->first, name, binding);
    }
    return binding;
}

static void free_binding(gk_runtime *runtime, gk_binding *binding) {
    gk_text_release(runtime, binding->name);
    gk_value_drop(runtime, binding->value);
    gk_free(runtime, binding);
}

/* A new binding of `name` to none, or NULL. */
static gk_binding *append(gk_bindings *bindings, const char *name) {
    gk_runtime *runtime = bindings->runtime;
    gk_binding *binding = gk_allocate(runtime, 1, sizeof *binding, NULL);
    if (!binding) {
        return NULL;
    }
    binding->name = gk_text_intern(runtime, name, NULL);
    if (binding->name) {
        HASH_ADD_KEYPTR(hh, bindings->first, binding->name, strlen(name), binding);
    }
    if (!GK_TABLE_ADDED(binding)) {
        free_binding(runtime, binding);
        return NULL;
    }
    return binding;
}

gk_status gk_bindings_put(gk_bindings *bindings, const char *name, gk_value value,
                          gk_global_setter_fn setter, gk_error *err) {
    if (!name) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the name is NULL");
    }
    gk_status status = gk_value_keep(bindings->runtime, value, &value, err);
    if (status != GK_OK) {
        return status;
    }
    gk_binding *binding = gk_bindings_find(bindings, name);
    if (!binding) {
        binding = append(bindings, name);
    }
    if (!binding) {
        gk_value_drop(bindings->runtime, value);
        return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory to store '%.200s'", name);
    }
    gk_value replaced = binding->value;
    binding->value = value;
    binding->setter = setter;
    gk_value_drop(bindings->runtime, replaced);
    return GK_OK;
}

gk_status gk_bindings_copy(const gk_bindings *bindings, gk_bindings *copy, gk_error *err) {
    *copy = (gk_bindings){bindings->runtime, NULL};
    for (const gk_binding *binding = bindings->first; binding; binding = binding->hh.next) {
        gk_status status =
            gk_bindings_put(copy, binding->name, binding->value, binding->setter, err);
        if (status != GK_OK) {
            gk_bindings_replace(copy, NULL);
            return status;
        }
    }
    return GK_OK;
}

void gk_bindings_replace(gk_bindings *bindings, gk_binding *first) {
    gk_runtime *runtime = bindings->runtime;
    gk_binding *binding = bindings->first;
    HASH_CLEAR(hh, bindings->first);
    bindings->first = first;
    while (binding) {
        gk_binding *next = binding->hh.next;
        free_binding(runtime, binding);
        binding = next;
    }
}
