/* The plan of the broadcasts, the library's own copies, and the sums of gradients. */
#include "sharing/cuda_driver.h"
#include "sharing/replicate/devices.h"
#include "tests/sharing/toy_network.h"

#include <stdio.h>

TestSuite(replicate_tensors, .init = toy_open, .fini = toy_close);

enum { GRAD = GK_TENSOR_REQUIRES_GRAD };
static const gk_device cpu = {GK_DEVICE_CPU, 0};

static float *floats(const gk_tensor *tensor) {
    return gk_tensor_data(tensor);
}

static gk_tensor *copy_of(const gk_replicas *replicas, size_t replica, size_t tensor) {
    return gk_replicas_copy(replicas, replica, tensor).as.pointer;
}

/* A module whose parameters are `tensors`, which end with NULL. */
static toy_module *holding(gk_tensor *const *tensors) {
    toy_module *root = toy_new();
    for (; *tensors; tensors++) {
        toy_add(root, GK_SLOT_PARAMETER, "weight", *tensors);
    }
    return root;
}

#define HOLDING(...) holding((gk_tensor *const[]){__VA_ARGS__, NULL})
#define GRADIENTS(...) ((const gk_tensor *const[]){__VA_ARGS__})

/* A host with tensors of its own: each is a number of bytes, and an odd one requires a gradient. */

static char plans[256];

static gk_status measure_number(void *context, gk_value tensor, gk_tensor_footprint *out,
                                gk_error *err) {
    (void)context, (void)err;
    *out = (gk_tensor_footprint){cpu, (size_t)tensor.as.integer, tensor.as.integer % 2};
    return GK_OK;
}

#define NOTE(...) snprintf(plans + strlen(plans), sizeof plans - strlen(plans), __VA_ARGS__)

/* Notes a plan as "group: bytes@bucket+offset ... [bucket bytes]", with * for a link. */
static gk_status note_plan(void *context, const gk_broadcast *plan, gk_value *copies,
                           gk_error *err) {
    (void)err;
    NOTE("%d:", (int)plan->group);
    for (size_t i = 0; i < plan->tensor_count; i++) {
        const gk_placement *place = &plan->placements[i];
        NOTE(" %zu%s", place->bytes, place->linked ? "*" : "");
        if (place->bucket != GK_NO_BUCKET) {
            NOTE("@%zu+%zu", place->bucket, place->offset);
        }
        for (size_t device = context ? 1 : 0; device < plan->device_count; device++) {
            copies[device * plan->tensor_count + i] =
                gk_value_int(plan->tensors[i].as.integer + 1000 * (int64_t)device);
        }
    }
    for (size_t i = 0; i < plan->bucket_count; i++) {
        NOTE(" [%zu]", plan->bucket_bytes[i]);
    }
    NOTE("\n");
    return GK_OK;
}

static toy_module *numbers(const char *kinds, const int64_t *bytes) {
    toy.host.measure_tensor = measure_number;
    toy.host.broadcast = note_plan;
    toy_module *root = toy_new();
    for (size_t i = 0; kinds[i]; i++) {
        toy_add(root, kinds[i] == 'p' ? GK_SLOT_PARAMETER : GK_SLOT_BUFFER, "number", NULL);
        root->slots[i].target = gk_value_int(bytes[i]);
    }
    return root;
}

Test(replicate_tensors, three_broadcasts_indexed_by_device_and_tensor) {
    toy_module *root = numbers("bbpp", NUMBERS(2, 3, 4, 5));
    gk_replicas *replicas = toy_twice(root);
    cr_assert_str_eq(plans, "0: 4@0+0 5*@0+256 [261]\n1: 3*@0+0 [3]\n2: 2@0+0 [2]\n");
    for (size_t i = 0; i < 4; i++) {
        cr_assert_eq(toy_root(replicas, 0)->slots[i].target.as.integer, (int64_t)i + 2);
        cr_assert_eq(toy_root(replicas, 1)->slots[i].target.as.integer, (int64_t)i + 1002);
    }
    cr_assert_eq(gk_replicas_sum_gradients(replicas, 1, GRADIENTS(NULL, NULL), NULL, NULL),
                 GK_ERR_STATE);

    plans[0] = '\0';
    toy.options.detach = true;
    toy_twice(root);
    cr_assert_str_eq(plans, "0: 4@0+0 5@0+256 [261]\n2: 2@0+0 3@0+256 [259]\n");

    toy.host.context = root;
    cr_assert_null(toy_try(root, TOY_DEVICES(TOY_CPU)));
    toy_assert_error(GK_ERR_HOST, "left out a copy");
}

Test(replicate_tensors, small_tensors_share_buckets_of_ten_mebibytes) {
    toy_twice(numbers("ppppp", NUMBERS(6 << 20, 10 << 20, 0, 4 << 20, 2)));
    cr_assert_str_eq(plans, "0: 6291456@0+0 10485760 0 4194304@0+6291456 2@1+0 [10485760] [2]\n");
}

Test(replicate_tensors, padding_counts_against_the_limit) {
    toy.options.bucket_bytes = 300;
    toy_twice(numbers("pppp", NUMBERS(260, 2, 46, 44)));
    cr_assert_str_eq(plans, "0: 260@0+0 2@1+0 46@2+0 44@2+256 [260] [2] [300]\n");
}

/* The library's copies */

Test(replicate_tensors, copies_are_linked_unless_detached) {
    toy_module *root = HOLDING(toy_floats(1, 0, GRAD | GK_TENSOR_PARAMETER), toy_floats(1, 0, 0));
    gk_replicas *linked = toy_twice(root);
    toy.options.detach = true;
    gk_replicas *detached = toy_twice(root);
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(gk_tensor_describe(copy_of(linked, i, 0))->flags, GRAD | GK_TENSOR_NON_LEAF);
        cr_assert_eq(gk_tensor_describe(copy_of(linked, i, 1))->flags, 0);
        cr_assert_eq(gk_tensor_describe(copy_of(detached, i, 0))->flags, 0);
    }
    gk_tensor *total = toy_floats(1, 1, 0);
    const gk_tensor *const *gradients = GRADIENTS(toy_floats(1, 10, 0), toy_floats(1, 100, 0));
    ASSERT_OK(gk_replicas_sum_gradients(linked, 0, gradients, total, NULL));
    cr_assert_eq(gk_replicas_sum_gradients(linked, 1, gradients, total, NULL), GK_ERR_STATE);
    cr_assert_eq(gk_replicas_sum_gradients(detached, 0, gradients, total, NULL), GK_ERR_STATE);
    cr_assert_eq(*floats(total), 111);
}

Test(replicate_tensors, tensors_must_be_on_the_first_device) {
    toy_module *root = HOLDING(toy_floats(1, 0, 0));
    toy_add(toy_child(root, "norm"), GK_SLOT_BUFFER, "mean",
            toy_keep(zeros(DESC(FLOAT32, .device = {GK_DEVICE_META, 0}))));
    cr_assert_null(toy_try(root, TOY_DEVICES(TOY_CPU)));
    toy_assert_error(GK_ERR_ARGUMENT,
                     "buffer 'norm.mean': it is on meta, not on the first device, cpu");
    cr_assert_eq(toy.module_count, 2);
}

static const gk_tensor_desc *layout(size_t i) {
    static const int64_t sizes[][2] = {{2, 3}, {3, 2}, {2, 2}, {0, 3}, {16, 4}, {4, 2}};
    static const int64_t strides[][2] = {{3, 1}, {1, 3}, {8, 2}, {3, 1}, {4, 1}, {0, 1}};
    static const gk_dtype dtypes[] = {GK_DTYPE_INT8,    GK_DTYPE_COMPLEX128, GK_DTYPE_FLOAT16,
                                      GK_DTYPE_FLOAT32, GK_DTYPE_COMPLEX64,  GK_DTYPE_INT64};
    static gk_tensor_desc desc;
    desc = *DESC(INT8, .rank = 2, .sizes = sizes[i], .strides = strides[i], .offset = (int64_t)i);
    desc.dtype = dtypes[i];
    desc.flags = i == 1 ? GK_TENSOR_CONJ : 0;
    return &desc;
}

enum { LAYOUTS = 6, BASE_FLOATS = 160 };

/* A copy of `tensor` and all its storage on `device`. */
static gk_tensor *moved(const gk_tensor *tensor, gk_device device) {
    gk_tensor_desc desc = *gk_tensor_describe(tensor);
    const gk_storage *from = gk_tensor_storage(tensor);
    gk_storage *to = NULL;
    gk_tensor *copy = NULL;
    ASSERT_OK(gk_device_allocate(host.runtime, device, gk_storage_bytes(from), &to, NULL));
    ASSERT_OK(gk_device_copy(device, gk_storage_data(to), desc.device, gk_storage_data(from),
                             gk_storage_bytes(from), NULL));
    desc.device = device;
    ASSERT_OK(gk_tensor_create(to, &desc, &copy, NULL));
    gk_storage_release(to);
    return copy;
}

static void assert_same_elements(const gk_tensor *copy, const gk_tensor *original) {
    gk_tensor *a = moved(copy, cpu);
    gk_tensor *b = moved(original, cpu);
    const gk_tensor_desc *got = gk_tensor_describe(a);
    const gk_tensor_desc *desc = gk_tensor_describe(b);
    cr_assert(got->dtype == desc->dtype && got->flags == desc->flags);
    cr_assert_arr_eq(got->sizes, desc->sizes, 2 * sizeof(int64_t));
    cr_assert_arr_eq(got->strides, desc->strides, 2 * sizeof(int64_t));
    size_t width = gk_dtype_bytes(desc->dtype);
    for (int64_t i = 0; i < gk_tensor_element_count(b); i++) {
        int64_t at = i / desc->sizes[1] * desc->strides[0] + i % desc->sizes[1] * desc->strides[1];
        cr_assert_arr_eq((char *)gk_tensor_data(a) + at * width,
                         (char *)gk_tensor_data(b) + at * width, width);
    }
    RELEASE(a, b);
}

/* Buckets of 400 bytes: {0, 1} and {2, 5}, while 3 is empty and 4 is large. */
static void assert_every_layout_arrives(gk_device first, gk_device second) {
    gk_tensor *base = toy_keep(moved(toy_floats(BASE_FLOATS, 1.1F, 0), first));
    toy_module *root = toy_new();
    for (size_t i = 0; i < LAYOUTS; i++) {
        gk_tensor_desc desc = *layout(i);
        desc.device = first;
        toy_add(root, GK_SLOT_PARAMETER, "weight", toy_keep(view(base, &desc)));
    }
    toy.options.bucket_bytes = 400;
    gk_value a = gk_value_pointer(&first);
    gk_value b = gk_value_pointer(&second);
    gk_replicas *replicas = toy_replicate(root, TOY_DEVICES(a, b, a, b));
    for (size_t replica = 0; replica < 4; replica++) {
        for (size_t i = 0; i < LAYOUTS; i++) {
            gk_tensor *copy = copy_of(replicas, replica, i);
            gk_tensor *original = gk_replicas_original(replicas, i).as.pointer;
            assert_same_elements(copy, original);
            cr_assert(
                gk_device_equal(gk_tensor_describe(copy)->device, replica % 2 ? second : first));
            cr_assert_eq(gk_tensor_storage(copy) == gk_tensor_storage(original), replica == 0);
            cr_assert_neq(gk_tensor_storage(copy),
                          gk_tensor_storage(copy_of(replicas, (replica + 2) % 4, i)));
        }
    }
    cr_assert_eq(gk_tensor_storage(copy_of(replicas, 1, 0)),
                 gk_tensor_storage(copy_of(replicas, 1, 1)));
    cr_assert_eq(gk_tensor_storage(copy_of(replicas, 1, 2)),
                 gk_tensor_storage(copy_of(replicas, 1, 5)));
}

Test(replicate_tensors, the_first_replica_aliases_and_the_others_get_every_layout) {
    assert_every_layout_arrives(cpu, cpu);
}

/* Gradients */

static gk_replicas *linked_replicas(const gk_tensor_desc *like) {
    gk_tensor_desc desc = *like;
    desc.flags = GRAD;
    return toy_twice(HOLDING(toy_keep(zeros(&desc))));
}

Test(replicate_tensors, gradients_may_be_strided_conjugate_negative_or_absent) {
    const gk_tensor_desc *desc = DESC(COMPLEX64, SHAPE(2, 2));
    gk_replicas *replicas = linked_replicas(desc);
    gk_tensor *base = toy_floats(10, 0, 0);
    gk_tensor *total = toy_keep(zeros(desc));
    gk_tensor *transposed =
        toy_keep(view(base, DESC(COMPLEX64, SHAPE(2, 2), .offset = 1, .strides = NUMBERS(1, 2),
                                 .flags = GK_TENSOR_CONJ)));
    ASSERT_OK(gk_replicas_sum_gradients(replicas, 0, GRADIENTS(NULL, transposed), total, NULL));
    cr_assert_arr_eq(floats(total), ((float[]){2, -3, 6, -7, 4, -5, 8, -9}), 8 * sizeof(float));
    gk_tensor *expanded = toy_keep(
        view(base, DESC(COMPLEX64, SHAPE(2, 2), .strides = NUMBERS(0, 0), .flags = GK_TENSOR_NEG)));
    ASSERT_OK(gk_replicas_sum_gradients(replicas, 0, GRADIENTS(expanded, expanded), total, NULL));
    cr_assert_arr_eq(floats(total), ((float[]){2, -5, 6, -9, 4, -7, 8, -11}), 8 * sizeof(float));
}

Test(replicate_tensors, sums_scalars_of_double_precision_and_empty_tensors) {
    gk_tensor *total = toy_keep(zeros(DESC(FLOAT64, .rank = 0)));
    *(double *)gk_tensor_data(total) = 0.1;
    ASSERT_OK(gk_replicas_sum_gradients(linked_replicas(gk_tensor_describe(total)), 0,
                                        GRADIENTS(total, total), total, NULL));
    cr_assert_eq(*(double *)gk_tensor_data(total), 0.1 + 0.1 + 0.1);
    gk_tensor *empty = toy_floats(0, 0, 0);
    ASSERT_OK(gk_replicas_sum_gradients(linked_replicas(gk_tensor_describe(empty)), 0,
                                        GRADIENTS(empty, empty), empty, NULL));
}

/* Each row is two terms and their sum. */
static void assert_sums(const gk_tensor_desc *desc, const uint16_t (*rows)[3], size_t count) {
    gk_replicas *replicas = linked_replicas(desc);
    gk_tensor *total = toy_keep(zeros(desc));
    gk_tensor *term = toy_keep(zeros(desc));
    uint16_t *sum = gk_tensor_data(total);
    for (size_t i = 0; i < count; i++) {
        *sum = rows[i][0];
        *(uint16_t *)gk_tensor_data(term) = rows[i][1];
        ASSERT_OK(gk_replicas_sum_gradients(replicas, 0, GRADIENTS(term, NULL), total, NULL));
        cr_assert_eq(*sum, rows[i][2], "row %zu gave %#x", i, *sum);
    }
}

Test(replicate_tensors, sums_of_16_bit_floats_round_to_even) {
    const uint16_t half[][3] = {
        {0x3C00, 0x4000, 0x4200}, {0x3C00, 0x1000, 0x3C00}, {0x3C01, 0x1000, 0x3C02},
        {0x3FFF, 0x1000, 0x4000}, {0x03FF, 0x0001, 0x0400}, {0x0400, 0x8001, 0x03FF},
        {0x7BFF, 0x4C00, 0x7C00}, {0x7BFF, 0x4BFF, 0x7BFF}, {0xFC00, 0x3C00, 0xFC00},
        {0xBC00, 0x3C00, 0x0000}, {0x8000, 0x8000, 0x8000}, {0x7E00, 0x3C00, 0x7FFF},
    };
    const uint16_t brain[][3] = {
        {0x3F80, 0xC040, 0xC000}, {0x3F80, 0x3B80, 0x3F80}, {0x3F81, 0x3B80, 0x3F82},
        {0x007F, 0x0001, 0x0080}, {0x7F7F, 0x7F7F, 0x7F80},
    };
    assert_sums(DESC(FLOAT16, .rank = 0), half, sizeof half / sizeof *half);
    assert_sums(DESC(BFLOAT16, .rank = 0), brain, sizeof brain / sizeof *brain);
}

static void assert_refused(gk_replicas *replicas, gk_tensor *gradient, gk_tensor *total,
                           gk_status status, const char *text) {
    cr_assert_eq(
        gk_replicas_sum_gradients(replicas, 0, GRADIENTS(total, gradient), total, &toy.err),
        status);
    toy_assert_error(status, text);
}

Test(replicate_tensors, a_refused_sum_changes_nothing) {
    gk_tensor *total = toy_floats(2, 1, 0);
    gk_replicas *replicas = linked_replicas(gk_tensor_describe(total));
    assert_refused(replicas, toy_floats(3, 0, 0), total, GK_ERR_ARGUMENT,
                   "the gradient of replica 1 does not have the tensor's sizes");
    assert_refused(replicas, toy_keep(zeros(DESC(FLOAT64, SHAPE(2)))), total, GK_ERR_ARGUMENT,
                   "is float64, but the tensor is float32");
    assert_refused(replicas,
                   toy_keep(zeros(DESC(FLOAT32, SHAPE(2), .device = {GK_DEVICE_META, 0}))), total,
                   GK_ERR_ARGUMENT, "is a meta tensor");
    assert_refused(replicas, total,
                   toy_keep(view(total, DESC(FLOAT32, SHAPE(2), .strides = NUMBERS(0)))),
                   GK_ERR_ARGUMENT, "must be row-major");
    assert_refused(linked_replicas(DESC(FLOAT8_E5M2, SHAPE(2))), total, total, GK_ERR_UNSUPPORTED,
                   "float8_e5m2");
    assert_refused(toy_twice(toy_new()), total, total, GK_ERR_ARGUMENT, "no tensor 0");
    cr_assert(floats(total)[0] == 1 && floats(total)[1] == 2);
}

/* Allocation */

static gk_status replicate_and_sum(test_host *faulty, void *context, gk_error *err) {
    toy.counter = faulty;
    gk_tensor *total = toy.tensors[0];
    *floats(total) = 1;
    gk_replicas *replicas = NULL;
    gk_status status =
        gk_replicate(faulty->runtime, &toy.host, gk_value_object(context),
                     TOY_DEVICES(TOY_CPU, TOY_CPU, TOY_CPU), &toy.options, &replicas, err);
    if (status == GK_OK) {
        status = gk_replicas_sum_gradients(replicas, 0, GRADIENTS(total, NULL, total), total, err);
    }
    cr_assert_eq(*floats(total), status == GK_OK ? 3 : 1);
    gk_replicas_release(replicas);
    return status;
}

Test(replicate_tensors, survives_each_allocation_failing) {
    toy_module *root = HOLDING(toy_floats(1, 0, GRAD), toy_floats(2, 0, 0), toy_floats(99, 0, 0));
    toy_module *last = root;
    for (size_t i = 0; i < 9; i++) {
        last = toy_child(last, "next");
    }
    toy_add(last, GK_SLOT_CHILD, "cycle", root);
    toy_add(last, GK_SLOT_BUFFER, "linked", toy_floats(1, 0, GRAD));
    toy_add(last, GK_SLOT_BUFFER, "empty", toy_floats(0, 0, 0));
    toy.options.bucket_bytes = 300;
    test_each_allocation_failing(replicate_and_sum, root);
}

/* CUDA */

static gk_device gpu(int index) {
    const gk_cuda *cuda = gk_cuda_load(NULL);
    int count = 0;
    if (!cuda || cuda->cuDeviceGetCount(&count) != 0 || index >= count) {
        cr_skip_test("needs %d GPU(s)", index + 1);
    }
    return (gk_device){GK_DEVICE_CUDA, index};
}

Test(replicate_tensors, copies_within_a_gpu) {
    assert_every_layout_arrives(gpu(0), gpu(0));
}

Test(replicate_tensors, copies_to_and_from_a_gpu) {
    assert_every_layout_arrives(cpu, gpu(0));
    assert_every_layout_arrives(gpu(0), cpu);
}

Test(replicate_tensors, copies_between_two_gpus) {
    assert_every_layout_arrives(gpu(0), gpu(1));
}

Test(replicate_tensors, sums_gradients_from_a_gpu_and_the_cpu) {
    gk_device device = gpu(0);
    gk_tensor *weight = toy_keep(moved(toy_floats(3, 0, GRAD), device));
    gk_replicas *replicas = toy_replicate(
        HOLDING(weight), TOY_DEVICES(gk_value_text("cuda"), gk_value_int(0), TOY_CPU));
    gk_tensor *total = toy_keep(moved(toy_floats(3, 100, 0), device));
    const gk_tensor *const *gradients =
        GRADIENTS(weight, toy_keep(moved(toy_floats(3, 10, 0), device)), toy_floats(3, 1000, 0));
    ASSERT_OK(gk_replicas_sum_gradients(replicas, 0, gradients, total, NULL));
    cr_assert_arr_eq(floats(toy_keep(moved(total, cpu))), ((float[]){1110, 1114, 1118}),
                     3 * sizeof(float));
}
