/* A small C host for the tests of replication: counted modules that hold gk_tensor pointers. */
#ifndef GK_TESTS_SHARING_TOY_NETWORK_H
#define GK_TESTS_SHARING_TOY_NETWORK_H

#include <guardkit/replicate.h>

#include "tests/tensors/fixture.h"

#include <string.h>

enum { TOY_SLOTS = 10, TOY_MODULES = 1 << 18, TOY_TENSORS = 32 };

typedef struct toy_module {
    test_object object;
    gk_slot slots[TOY_SLOTS]; /* They borrow their targets. */
    size_t slot_count;
    bool script;
    size_t listed;                   /* The turn in which it was last listed, from 1. */
    const struct toy_module *copied; /* The original, if this is a replica. */
    size_t replica;
} toy_module;

/* Everything that a test makes, which toy_close() frees. */
static struct {
    toy_module *modules;
    size_t module_count;
    gk_tensor *tensors[TOY_TENSORS];
    size_t tensor_count;
    gk_replicas *results[TOY_TENSORS];
    size_t result_count;
    size_t turns;
    test_host *counter;
    gk_module_host host;
    gk_replicate_options options;
    gk_error err;
} toy;

static inline toy_module *toy_new(void) {
    cr_assert_lt(toy.module_count, (size_t)TOY_MODULES);
    return &toy.modules[toy.module_count++];
}

static inline gk_status toy_list(void *context, gk_value value, gk_slot_list *list, gk_error *err) {
    (void)context;
    toy_module *module = value.as.pointer;
    module->listed = ++toy.turns;
    gk_status status = GK_OK;
    for (size_t i = 0; i < module->slot_count && status == GK_OK; i++) {
        status = gk_slot_list_add(list, &module->slots[i], err);
    }
    return status;
}

static inline bool toy_is_script(void *context, gk_value module) {
    (void)context;
    return ((toy_module *)module.as.pointer)->script;
}

static inline gk_status toy_copy(void *context, gk_value module, size_t replica, gk_value *out,
                                 gk_error *err) {
    (void)context, (void)err;
    toy_module *copy = &toy.modules[toy.module_count++];
    copy->copied = module.as.pointer;
    copy->script = copy->copied->script;
    copy->replica = replica;
    *out = test_host_retain(toy.counter, &copy->object);
    return GK_OK;
}

static inline gk_status toy_wire(void *context, gk_value value, size_t replica,
                                 const gk_slot *slots, const gk_value *targets, size_t count,
                                 gk_error *err) {
    (void)context;
    toy_module *copy = value.as.pointer;
    if (copy->replica != replica || copy->slot_count) {
        return gk_error_set(err, GK_ERR_HOST, "wired twice, or for another replica");
    }
    for (; copy->slot_count < count; copy->slot_count++) {
        copy->slots[copy->slot_count] = slots[copy->slot_count];
        copy->slots[copy->slot_count].target = targets[copy->slot_count];
    }
    return GK_OK;
}

static inline void toy_open(void) {
    open_host();
    toy.modules = calloc(TOY_MODULES, sizeof *toy.modules);
    cr_assert_not_null(toy.modules);
    toy.counter = &host;
    toy.host = (gk_module_host){.size = sizeof toy.host,
                                .list_slots = toy_list,
                                .is_script = toy_is_script,
                                .copy_module = toy_copy,
                                .wire_module = toy_wire};
    toy.options.size = sizeof toy.options;
}

static inline void toy_close(void) {
    while (toy.result_count) {
        gk_replicas_release(toy.results[--toy.result_count]);
    }
    while (toy.tensor_count) {
        gk_tensor_release(toy.tensors[--toy.tensor_count]);
    }
    free(toy.modules);
    close_host();
}

static inline gk_tensor *toy_keep(gk_tensor *tensor) {
    cr_assert_lt(toy.tensor_count, (size_t)TOY_TENSORS);
    return toy.tensors[toy.tensor_count++] = tensor;
}

/* The floats `first`, `first` + 1, and so on. */
static inline gk_tensor *toy_floats(int64_t count, float first, uint32_t flags) {
    gk_tensor *tensor = toy_keep(zeros(DESC(FLOAT32, SHAPE(count), .flags = flags)));
    for (int64_t i = 0; i < count; i++) {
        ((float *)gk_tensor_data(tensor))[i] = first + (float)i;
    }
    return tensor;
}

/* Add a slot, which is null if `target` is. Returns `target`. */
static inline void *toy_add(toy_module *module, gk_slot_kind kind, const char *name, void *target) {
    bool tensor = kind == GK_SLOT_PARAMETER || kind == GK_SLOT_BUFFER;
    gk_value value = tensor ? gk_value_pointer(target) : gk_value_object(target);
    gk_slot slot = {kind, name, gk_value_int((int64_t)module->slot_count),
                    target ? value : gk_value_none()};
    module->slots[module->slot_count++] = slot;
    return target;
}

static inline toy_module *toy_child(toy_module *module, const char *name) {
    toy_module *child = toy_new();
    toy_add(module, GK_SLOT_CHILD, name, child);
    return child;
}

static inline void *toy_get(const toy_module *module, const char *name) {
    size_t i = 0;
    while (i < module->slot_count && strcmp(module->slots[i].name, name) != 0) {
        i++;
    }
    cr_assert_lt(i, module->slot_count, "no slot '%s'", name);
    return module->slots[i].target.as.pointer;
}

static inline toy_module *toy_root(const gk_replicas *replicas, size_t replica) {
    return gk_replicas_root(replicas, replica).as.pointer;
}

#define TOY_CPU gk_value_text("cpu")
#define TOY_DEVICES(...) \
    (const gk_value[]){__VA_ARGS__}, sizeof((const gk_value[]){__VA_ARGS__}) / sizeof(gk_value)

/* NULL on failure, with the cause in toy.err. */
static inline gk_replicas *toy_try(toy_module *root, const gk_value *devices, size_t count) {
    gk_replicas *replicas = NULL;
    gk_status status = gk_replicate(host.runtime, &toy.host, gk_value_object(root), devices, count,
                                    &toy.options, &replicas, &toy.err);
    cr_assert_eq(status == GK_OK, replicas != NULL);
    return toy.results[toy.result_count++] = replicas;
}

static inline gk_replicas *toy_replicate(toy_module *root, const gk_value *devices, size_t count) {
    gk_replicas *replicas = toy_try(root, devices, count);
    cr_assert_not_null(replicas, "%s", toy.err.message);
    return replicas;
}

static inline gk_replicas *toy_twice(toy_module *root) {
    return toy_replicate(root, TOY_DEVICES(TOY_CPU, TOY_CPU));
}

static inline void toy_assert_error(gk_status status, const char *text) {
    cr_assert_eq(toy.err.status, status, "%s", toy.err.message);
    cr_assert_not_null(strstr(toy.err.message, text), "'%s' lacks '%s'", toy.err.message, text);
    gk_error_clear(&toy.err);
}

#endif
