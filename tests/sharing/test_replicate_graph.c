/* The walk, its checks, and the wiring of the copies. */
#include "tests/sharing/toy_network.h"

TestSuite(replicate_graph, .init = toy_open, .fini = toy_close);

Test(replicate_graph, gives_one_root_a_device_and_leaves_the_original) {
    toy_module *root = toy_new();
    gk_tensor *weight = toy_floats(2, 5, GK_TENSOR_REQUIRES_GRAD);
    toy_add(toy_child(root, "layer"), GK_SLOT_PARAMETER, "weight", weight);
    gk_replicas *replicas = toy_replicate(root, TOY_DEVICES(TOY_CPU, TOY_CPU, TOY_CPU));
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(toy_root(replicas, i)->copied, root);
        cr_assert_eq(toy_root(replicas, i)->replica, i);
    }
    cr_assert_eq(gk_replicas_root(replicas, 3).kind, GK_VALUE_NONE);
    cr_assert_eq(toy_get(toy_get(root, "layer"), "weight"), weight);
    cr_assert_eq(gk_tensor_describe(weight)->flags, GK_TENSOR_REQUIRES_GRAD);
    cr_assert_eq(root->object.references, 0);
}

Test(replicate_graph, a_script_module_holds_only_script_modules) {
    toy_module *root = toy_new();
    toy_module *plain = toy_child(root, "seen first");
    toy_module *outer = toy_child(root, "outer");
    toy_module *inner = toy_child(outer, "inner");
    outer->script = inner->script = true;
    toy_add(inner, GK_SLOT_CHILD, "cycle", outer);
    cr_assert(toy_root(toy_twice(root), 1)->copied == root);

    toy_add(inner, GK_SLOT_CHILD, "plain", plain);
    size_t made = toy.module_count;
    cr_assert_null(toy_try(root, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "module 'outer.inner.plain': a plain module inside a script");
    cr_assert_null(toy_try(root, TOY_DEVICES(gk_value_text("nowhere"))));
    toy_assert_error(GK_ERR_ARGUMENT, "outer.inner.plain");
    cr_assert_eq(toy.module_count, made);

    toy.host.is_script = NULL;
    cr_assert_not_null(toy_try(root, TOY_DEVICES(TOY_CPU)));
}

Test(replicate_graph, no_devices_give_no_replicas) {
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_BUFFER, "elsewhere",
            toy_keep(zeros(DESC(INT8, .device = {GK_DEVICE_META, 0}))));
    gk_replicas *replicas = toy_replicate(root, NULL, 0);
    cr_assert_null(toy_root(replicas, 0));
    cr_assert_eq(gk_replicas_tensor_count(replicas), 0);
    cr_assert_eq(toy.module_count, 1);
}

static gk_status four_gpus(void *context, int32_t *index, gk_error *err) {
    (void)context;
    *index = *index == -1 ? 2 : *index;
    return *index < 4 ? GK_OK : gk_error_set(err, GK_ERR_DEVICE, "there are four");
}

static gk_status measure_on_gpu(void *context, gk_value tensor, gk_tensor_footprint *out,
                                gk_error *err) {
    (void)context, (void)tensor, (void)err;
    out->device = (gk_device){GK_DEVICE_CUDA, 3};
    return GK_OK;
}

static gk_status note_devices(void *context, const gk_broadcast *plan, gk_value *copies,
                              gk_error *err) {
    (void)err;
    for (size_t i = 0; i < plan->device_count; i++) {
        ((gk_device *)context)[i] = plan->devices[i];
        copies[i] = gk_value_int(0);
    }
    return GK_OK;
}

Test(replicate_graph, a_device_is_an_index_a_name_or_an_object) {
    gk_device seen[7];
    toy.host.context = seen;
    toy.host.resolve_cuda_index = four_gpus;
    toy.host.measure_tensor = measure_on_gpu;
    toy.host.broadcast = note_devices;
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_BUFFER, "buffer", root);
    const gk_device cpu = {GK_DEVICE_CPU, 0};
    const gk_device zero = {GK_DEVICE_CUDA, 0};
    const gk_device current = {GK_DEVICE_CUDA, -1};
    toy_replicate(root, TOY_DEVICES(gk_value_int(3), gk_value_text("cuda:1"), gk_value_text("cuda"),
                                    gk_value_pointer(&zero), gk_value_pointer(&current), TOY_CPU,
                                    gk_value_pointer(&cpu)));
    const int indices[] = {3, 1, 2, 0, 2, 0, 0};
    for (size_t i = 0; i < 7; i++) {
        gk_device expected = {i < 5 ? GK_DEVICE_CUDA : GK_DEVICE_CPU, indices[i]};
        cr_assert(gk_device_equal(seen[i], expected), "device %zu", i);
    }
    cr_assert_null(toy_try(root, TOY_DEVICES(gk_value_int(3), gk_value_int(4))));
    toy_assert_error(GK_ERR_DEVICE, "device 'cuda:4': there are four");
    cr_assert_null(toy_try(root, TOY_DEVICES(gk_value_text("cuda"))));
    toy_assert_error(GK_ERR_ARGUMENT, "it is on cuda:3, not on the first device, cuda:2");
}

Test(replicate_graph, an_unknown_device_is_named) {
    toy_module *root = toy_new();
    const char *const names[] = {"",        "tpu",     "cpu:1", "cuda:",           "cuda:-1",
                                 "cuda:1x", "cuda:99", "meta",  "cuda:99999999999"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cr_assert_null(toy_try(root, TOY_DEVICES(TOY_CPU, gk_value_text(names[i]))));
        toy_assert_error(GK_ERR_DEVICE, names[i]);
    }
    const gk_device strange = {(gk_device_type)77, 0};
    cr_assert_null(toy_try(root, TOY_DEVICES(gk_value_pointer(&strange))));
    toy_assert_error(GK_ERR_DEVICE, "type 77");
    cr_assert_null(toy_try(root, TOY_DEVICES(gk_value_float(0))));
    toy_assert_error(GK_ERR_ARGUMENT, "a device is");
    cr_assert_eq(toy.module_count, 1);
}

Test(replicate_graph, lists_each_module_and_tensor_once_in_pre_order) {
    toy_module *root = toy_new();
    toy_module *left = toy_child(root, "left");
    toy_module *shared = toy_child(root, "shared");
    toy_module *right = toy_child(root, "right");
    toy_add(left, GK_SLOT_CHILD, "shared", shared);
    toy_module *leaf = toy_child(left, "leaf");
    gk_tensor *buffer = toy_add(root, GK_SLOT_BUFFER, "buffer", toy_floats(1, 0, 0));
    gk_tensor *late = toy_add(right, GK_SLOT_PARAMETER, "late", toy_floats(1, 0, 0));
    gk_tensor *tied = toy_add(right, GK_SLOT_PARAMETER, "tied", toy_floats(1, 0, 0));
    toy_add(leaf, GK_SLOT_PARAMETER, "tied", tied);
    gk_tensor *early = toy_add(root, GK_SLOT_PARAMETER, "early", toy_floats(1, 0, 0));
    gk_replicas *replicas = toy_twice(root);

    const size_t turns[] = {root->listed, left->listed, shared->listed, leaf->listed,
                            right->listed};
    cr_assert_arr_eq(turns, ((size_t[]){1, 2, 3, 4, 5}), sizeof turns);
    const gk_tensor *tensors[] = {early, tied, late, buffer, NULL};
    cr_assert_eq(gk_replicas_tensor_count(replicas), 4);
    for (size_t i = 0; i < 5; i++) {
        cr_assert_eq(gk_replicas_original(replicas, i).as.pointer, tensors[i]);
    }
}

Test(replicate_graph, keeps_ties_shared_modules_and_cycles_but_not_views) {
    toy_module *root = toy_new();
    toy_module *child = toy_add(root, GK_SLOT_CHILD, "again", toy_child(root, "child"));
    toy_add(child, GK_SLOT_CHILD, "parent", root);
    gk_tensor *weight = toy_add(root, GK_SLOT_PARAMETER, "weight", toy_floats(4, 0, 0));
    toy_add(child, GK_SLOT_PARAMETER, "weight", weight);
    toy_add(root, GK_SLOT_BUFFER, "as buffer", weight);
    toy_add(root, GK_SLOT_BUFFER, "view", toy_keep(view(weight, gk_tensor_describe(weight))));
    gk_replicas *replicas = toy_twice(root);
    for (size_t i = 0; i < 2; i++) {
        toy_module *copy = toy_root(replicas, i);
        cr_assert_eq(toy_get(copy, "child"), toy_get(copy, "again"));
        cr_assert_eq(toy_get(toy_get(copy, "child"), "parent"), copy);
        cr_assert_eq(toy_get(toy_get(copy, "child"), "weight"), toy_get(copy, "weight"));
        cr_assert_eq(toy_get(copy, "as buffer"), toy_get(copy, "weight"));
        cr_assert_eq(gk_tensor_overlap(toy_get(copy, "view"), toy_get(copy, "weight")),
                     i == 0 ? GK_OVERLAP_YES : GK_OVERLAP_NO);
    }
}

Test(replicate_graph, copies_each_module_once_for_each_replica) {
    toy_module *root = toy_new();
    toy_module *child = toy_add(root, GK_SLOT_CHILD, "again", toy_child(root, "child"));
    gk_replicas *replicas = toy_twice(root);
    cr_assert_eq(toy.module_count, 6);
    for (size_t i = 0; i < 2; i++) {
        toy_module *copy = toy_get(toy_root(replicas, i), "child");
        cr_assert(copy->copied == child && copy->replica == i);
        cr_assert_eq(copy->object.references, 1);
    }
}

Test(replicate_graph, slots_keep_keys_and_order_and_hold_their_own_replicas_copies) {
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_BUFFER, "z", toy_floats(1, 0, 0));
    toy_child(root, "y");
    toy_add(root, GK_SLOT_BUFFER, "x", toy_floats(1, 0, GK_TENSOR_REQUIRES_GRAD));
    toy_add(root, GK_SLOT_PARAMETER, "w", toy_floats(1, 0, 0));
    gk_replicas *replicas = toy_twice(root);
    for (size_t i = 0; i < 2; i++) {
        toy_module *copy = toy_root(replicas, i);
        cr_assert_eq(copy->slot_count, 4);
        for (size_t slot = 0; slot < 4; slot++) {
            cr_assert_eq(copy->slots[slot].kind, root->slots[slot].kind);
            cr_assert(gk_value_identical(copy->slots[slot].key, root->slots[slot].key));
        }
        cr_assert_eq(toy_get(copy, "w"), gk_replicas_copy(replicas, i, 0).as.pointer);
        cr_assert_eq(toy_get(copy, "x"), gk_replicas_copy(replicas, i, 1).as.pointer);
        cr_assert_eq(toy_get(copy, "z"), gk_replicas_copy(replicas, i, 2).as.pointer);
    }
    cr_assert_null(gk_replicas_copy(replicas, 2, 0).as.pointer);
    cr_assert_null(gk_replicas_copy(replicas, 0, 3).as.pointer);
}

Test(replicate_graph, methods_are_bound_to_the_replica) {
    toy_module *root = toy_new();
    toy_module *outsider = toy_add(root, GK_SLOT_METHOD, "foreign", toy_new());
    toy_add(root, GK_SLOT_METHOD, "own", root);
    toy_module *child = toy_add(root, GK_SLOT_METHOD, "of child", toy_new());
    toy_add(root, GK_SLOT_CHILD, "child", child);
    toy_module *copy = toy_root(toy_twice(root), 1);
    cr_assert_eq(toy_get(copy, "own"), copy);
    cr_assert_eq(toy_get(copy, "of child"), toy_get(copy, "child"));
    cr_assert_eq(toy_get(copy, "foreign"), outsider);
    cr_assert_eq(outsider->listed, 0);
}

Test(replicate_graph, a_replica_of_a_replica_has_weights_of_its_own) {
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_PARAMETER, "weight", toy_floats(1, 7, GK_TENSOR_REQUIRES_GRAD));
    toy_module *middle = toy_root(toy_twice(root), 1);
    gk_tensor *weight = toy_get(toy_root(toy_twice(middle), 1), "weight");
    cr_assert_eq(*(float *)gk_tensor_data(weight), 7);
    cr_assert_eq(gk_tensor_overlap(weight, toy_get(middle, "weight")), GK_OVERLAP_NO);
    cr_assert(gk_tensor_describe(weight)->flags & GK_TENSOR_REQUIRES_GRAD);
}

Test(replicate_graph, null_slots_stay_null) {
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_CHILD, "child", NULL);
    toy_add(root, GK_SLOT_PARAMETER, "bias", NULL);
    toy_add(root, GK_SLOT_BUFFER, "mask", NULL);
    gk_replicas *replicas = toy_twice(root);
    toy_module *copy = toy_root(replicas, 1);
    cr_assert(!toy_get(copy, "child") && !toy_get(copy, "bias") && !toy_get(copy, "mask"));
    cr_assert_eq(gk_replicas_tensor_count(replicas), 0);
}

Test(replicate_graph, depth_takes_no_stack_and_a_long_path_keeps_its_end) {
    enum { DEPTH = 80000 };
    toy_module *root = toy.modules;
    toy.module_count = DEPTH + 1;
    for (size_t i = 0; i < DEPTH; i++) {
        toy_add(&root[i], GK_SLOT_CHILD, i + 1 < DEPTH ? "next" : "last", &root[i + 1]);
    }
    const toy_module *copy = toy_root(toy_replicate(root, TOY_DEVICES(TOY_CPU)), 0);
    while (copy->slot_count) {
        copy = copy->slots[0].target.as.pointer;
    }
    cr_assert_eq(copy->copied, &root[DEPTH]);

    root[DEPTH - 1].script = true;
    cr_assert_null(toy_try(root, NULL, 0));
    cr_assert_not_null(strstr(toy.err.message, "module '...next.next."));
    toy_assert_error(GK_ERR_ARGUMENT, ".next.last': a plain module");
}

static gk_status copy_all_but_a_leaf(void *context, gk_value module, size_t replica, gk_value *out,
                                     gk_error *err) {
    return replica == 1 && ((toy_module *)module.as.pointer)->slot_count == 0
               ? gk_error_set(err, GK_ERR_HOST, "too precious")
               : toy_copy(context, module, replica, out, err);
}

Test(replicate_graph, a_failure_of_the_host_gets_a_path_and_releases_the_copies) {
    toy_module *root = toy_new();
    toy_add(root, GK_SLOT_PARAMETER, "weight", toy_floats(1, 0, 0));
    toy_child(toy_child(root, "a"), "b");
    toy.host.copy_module = copy_all_but_a_leaf;
    cr_assert_null(toy_try(root, TOY_DEVICES(TOY_CPU, TOY_CPU)));
    toy_assert_error(GK_ERR_HOST, "module 'a.b': too precious");
    gk_replicas *replicas = NULL;
    cr_assert_eq(gk_replicate(host.runtime, &toy.host, gk_value_object(root),
                              TOY_DEVICES(TOY_CPU, TOY_CPU), NULL, &replicas, NULL),
                 GK_ERR_HOST);
    cr_assert_eq(host.object_references, 0);
}

Test(replicate_graph, refuses_a_bad_description) {
    toy_module *root = toy_new();
    cr_assert_null(toy_try(NULL, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "the root must be");
    toy_add(root, GK_SLOT_BUFFER, "buffer", NULL);
    root->slots[0].target = gk_value_int(3);
    cr_assert_null(toy_try(root, TOY_DEVICES(TOY_CPU)));
    toy_assert_error(GK_ERR_ARGUMENT, "buffer 'buffer': it must be a pointer to a gk_tensor");
    root->slots[0].target = gk_value_float(3);
    cr_assert_null(toy_try(root, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "the root module: slot 'buffer' must hold");
    root->slots[0].name = NULL;
    cr_assert_null(toy_try(root, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "needs a name");
    toy.host.broadcast = note_devices;
    cr_assert_null(toy_try(root, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "must be given together");
    toy.host.size = offsetof(gk_module_host, wire_module);
    cr_assert_null(toy_try(root, NULL, 0));
    toy_assert_error(GK_ERR_ARGUMENT, "wire_module");
}
