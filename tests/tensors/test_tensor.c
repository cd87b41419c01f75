#include <guardkit/dlpack.h>
#include <guardkit/fake_mode.h>

#include "tensors/weak_table.h"
#include "tests/tensors/fixture.h"

#include <dlpack/dlpack.h>
#include <stdlib.h>
#include <string.h>

TestSuite(tensor, .init = open_host, .fini = close_host);

Test(tensor, strides_default_to_row_major) {
    gk_tensor *tensor = zeros(DESC(FLOAT32, SHAPE(2, 3, 4)));
    cr_assert_arr_eq(gk_tensor_describe(tensor)->strides, NUMBERS(12, 4, 1), 3 * sizeof(int64_t));
    cr_assert_eq(gk_storage_bytes(gk_tensor_storage(tensor)), 96);
    cr_assert_eq(gk_tensor_element_count(tensor), 24);
    RELEASE(tensor);
}

Test(tensor, bad_descriptors_are_refused_with_their_cause) {
    const struct {
        const gk_tensor_desc *desc;
        const char *cause;
    } cases[] = {
        {DESC(INT32, SHAPE(5)), "outside"},
        {DESC(INT32, SHAPE(4), .offset = 1), "outside"},
        {DESC(INT32, SHAPE(-1)), "negative size"},
        {DESC(INT32, SHAPE(2), .strides = NUMBERS(-1)), "negative stride"},
        {DESC(INT32, SHAPE(3), .strides = NUMBERS(INT64_MAX)), "64 bits"},
        {DESC(INT32, SHAPE(INT64_MAX, 2), .strides = NUMBERS(0, 0)), "64 bits"},
        {DESC(INT32, .rank = GK_MAX_RANK + 1), "at most 64"},
        {DESC(INT32, .device = {GK_DEVICE_CUDA, 1}), "cuda:1"},
    };
    gk_tensor *base = zeros(DESC(INT32, SHAPE(4)));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gk_error err = GK_ERROR_INIT;
        gk_tensor *tensor = NULL;
        cr_assert_neq(gk_tensor_create(gk_tensor_storage(base), cases[i].desc, &tensor, &err),
                      GK_OK);
        cr_assert(strstr(err.message, cases[i].cause), "%s", err.message);
    }
    RELEASE(base);
}

Test(tensor, views_follow_a_storage_that_grows) {
    gk_tensor *tensor = zeros(DESC(INT32, SHAPE(1)));
    *(int32_t *)gk_tensor_data(tensor) = 7;
    ASSERT_OK(gk_storage_grow(gk_tensor_storage(tensor), 4096, NULL));
    cr_assert_eq(*(int32_t *)gk_tensor_data(tensor), 7);
    RELEASE(tensor);
}

static void count_call(void *owner) {
    ++*(int *)owner;
}

Test(tensor, a_weak_reference_upgrades_until_the_storage_expires) {
    int deletions = 0;
    gk_storage *storage = NULL;
    ASSERT_OK(gk_storage_wrap(host.runtime, (gk_device){0}, &deletions, sizeof deletions,
                              count_call, &deletions, &storage, NULL));
    cr_assert_eq(gk_storage_grow(storage, 100, NULL), GK_ERR_STATE);
    gk_weak_storage *weak = gk_storage_weaken(storage);
    void *handle = gk_storage_weaken(storage);
    cr_assert_eq(gk_weak_storage_adopt(handle), weak);
    cr_assert_eq(gk_weak_storage_upgrade(weak), storage);
    gk_storage_release(storage);
    cr_assert_not(gk_weak_storage_expired(weak));
    gk_storage_release(storage);
    cr_assert_eq(deletions, 1);
    cr_assert(gk_weak_storage_expired(weak));
    cr_assert_null(gk_weak_storage_upgrade(weak));
    gk_weak_storage_release(weak);
    gk_weak_storage_release(gk_weak_storage_adopt(handle));
}

Test(tensor, a_weak_table_sweeps_the_dead_and_never_the_live) {
    gk_weak_table table = gk_weak_table_empty(host.runtime);
    gk_tensor *tensor = zeros(DESC(INT8, SHAPE(1)));
    for (int key = 1; key <= 519; key++) {
        ASSERT_OK(gk_weak_table_put(&table, &key, sizeof key, gk_tensor_storage(tensor), NULL));
        cr_assert_eq(table.limit, key < 129 ? 128 : key < 259 ? 258 : key < 519 ? 518 : 1038);
    }
    RELEASE(tensor);
    cr_assert_null(gk_weak_table_get(&table, &(int){1}, sizeof(int)));
    for (int key = 520; key <= 1039; key++) {
        cr_assert_eq(gk_weak_table_count(&table), (size_t)key - 1);
        tensor = zeros(DESC(INT8, SHAPE(1)));
        ASSERT_OK(gk_weak_table_put(&table, &key, sizeof key, gk_tensor_storage(tensor), NULL));
        RELEASE(tensor);
    }
    cr_assert_eq(gk_weak_table_count(&table), 1);
    cr_assert_eq(table.limit, 128);
    gk_weak_table_clear(&table);
}

/* Add `bit` to every byte of `marks` that the tensor, of rank 3, covers. */
static void mark(const gk_tensor_desc *desc, unsigned char *marks, unsigned char bit) {
    const int64_t *sizes = desc->sizes;
    const int64_t *strides = desc->strides;
    int64_t width = (int64_t)gk_dtype_bytes(desc->dtype);
    for (int64_t i = 0; i < sizes[0] * sizes[1] * sizes[2] * width; i++) {
        int64_t n = i / width;
        int64_t element = desc->offset + n % sizes[0] * strides[0] +
                          n / sizes[0] % sizes[1] * strides[1] +
                          n / sizes[0] / sizes[1] * strides[2];
        marks[element * width + i % width] |= bit;
    }
}

Test(tensor, overlap_agrees_with_marking_every_byte) {
    enum { BYTES = 1024, TRIALS = 20000 };
    unsigned seed = 1;
    int overlapping = 0;
    gk_tensor *base = zeros(DESC(UINT8, SHAPE(BYTES)));
    for (int trial = 0; trial < TRIALS; trial++) {
        unsigned char marks[BYTES] = {0};
        gk_tensor *pair[2];
        for (int side = 0; side < 2; side++) {
            int64_t numbers[6];
            for (int i = 0; i < 6; i++) {
                numbers[i] = rand_r(&seed) % (i < 3 ? 5 : 20);
            }
            gk_tensor_desc *desc = DESC(INT8, .rank = 3, .sizes = numbers, .strides = numbers + 3);
            desc->dtype = (gk_dtype)(GK_DTYPE_INT8 + rand_r(&seed) % 3);
            desc->offset = rand_r(&seed) % 30;
            pair[side] = view(base, desc);
            mark(desc, marks, (unsigned char)(1 << side));
        }
        bool expected = memchr(marks, 3, BYTES);
        overlapping += expected;
        cr_assert_eq(gk_tensor_overlap(pair[0], pair[1]),
                     expected ? GK_OVERLAP_YES : GK_OVERLAP_NO);
        RELEASE(pair[0], pair[1]);
    }
    cr_assert_gt(overlapping, TRIALS / 20);
    RELEASE(base);
}

Test(tensor, overlap_is_exact_for_column_blocks_of_a_large_matrix) {
    const gk_tensor_desc *left = DESC(FLOAT32, SHAPE(1000000, 512), .strides = NUMBERS(1024, 1));
    gk_tensor_desc right = *left;
    right.offset = 512;
    cr_assert_eq(gk_tensor_desc_overlap(left, 4096, &right, 4096), GK_OVERLAP_NO);
    cr_assert_eq(gk_tensor_desc_overlap(left, 4097, &right, 4096), GK_OVERLAP_YES);
}

Test(tensor, fakes_keep_aliasing_and_not_the_memory) {
    gk_fake_mode *mode = NULL;
    gk_fake_mode *other = NULL;
    ASSERT_OK(gk_fake_mode_create(host.runtime, NULL, &mode, NULL));
    ASSERT_OK(gk_fake_mode_create(host.runtime, NULL, &other, NULL));
    gk_tensor *real[3] = {zeros(DESC(INT8, SHAPE(4))), zeros(DESC(INT8, SHAPE(4)))};
    real[2] = view(real[0], DESC(INT8, SHAPE(2), .offset = 1));
    gk_weak_storage *memory = gk_storage_weaken(gk_tensor_storage(real[0]));
    gk_tensor *fake[4];
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(gk_tensor_make_fake(real[i], mode, &fake[i], NULL));
        RELEASE(real[i]);
        cr_assert_eq(gk_tensor_fake_mode(fake[i]), mode);
        cr_assert_eq(gk_tensor_describe(fake[i])->device.type, GK_DEVICE_CPU);
        cr_assert_null(gk_tensor_data(fake[i]));
    }
    cr_assert(gk_weak_storage_expired(memory));
    cr_assert_eq(gk_tensor_overlap(fake[0], fake[1]), GK_OVERLAP_NO);
    cr_assert_eq(gk_tensor_overlap(fake[0], fake[2]), GK_OVERLAP_YES);
    cr_assert_eq(gk_tensor_make_fake(fake[0], other, &fake[3], NULL), GK_ERR_ARGUMENT);
    ASSERT_OK(gk_tensor_make_fake(fake[0], mode, &fake[3], NULL));
    cr_assert_eq(fake[3], fake[0]);
    gk_weak_storage_release(memory);
    gk_fake_mode_release(mode);
    gk_fake_mode_release(other);
    RELEASE(fake[0], fake[1], fake[2], fake[3]);
}

Test(tensor, dlpack_carries_a_view_without_a_copy) {
    gk_tensor *base = zeros(DESC(BFLOAT16, SHAPE(12)));
    gk_tensor *sent =
        view(base, DESC(BFLOAT16, SHAPE(2, 2), .strides = NUMBERS(1, 4), .offset = 3));
    gk_tensor *negated = view(base, DESC(BFLOAT16, .flags = GK_TENSOR_NEG));
    DLManagedTensor *managed = NULL;
    gk_tensor *back = NULL;
    cr_assert_eq(gk_tensor_to_dlpack(negated, &managed, NULL), GK_ERR_UNSUPPORTED);
    ASSERT_OK(gk_tensor_to_dlpack(sent, &managed, NULL));
    cr_assert_eq(managed->dl_tensor.dtype.code, kDLBfloat);
    ASSERT_OK(gk_tensor_from_dlpack(host.runtime, managed, &back, NULL));
    cr_assert_eq(gk_tensor_data(back), gk_tensor_data(sent));
    cr_assert_eq(gk_tensor_describe(back)->strides[1], 4);
    cr_assert_eq(gk_tensor_overlap(back, base), GK_OVERLAP_YES);
    struct DLManagedTensorVersioned *versioned = NULL;
#ifdef DLPACK_MAJOR_VERSION
    RELEASE(back);
    ASSERT_OK(gk_tensor_to_dlpack_versioned(sent, &versioned, NULL));
    ASSERT_OK(gk_tensor_from_dlpack_versioned(host.runtime, versioned, &back, NULL));
    cr_assert_eq(gk_tensor_data(back), gk_tensor_data(sent));
#else
    cr_assert_eq(gk_tensor_to_dlpack_versioned(sent, &versioned, NULL), GK_ERR_UNSUPPORTED);
#endif
    RELEASE(base, sent, negated, back);
}

static gk_status export_and_fake(test_host *failing, void *context, gk_error *err) {
    (void)context;
    gk_tensor *tensors[3] = {0};
    gk_fake_mode *mode = NULL;
    DLManagedTensor *managed = NULL;
    gk_status status = gk_tensor_zeros(failing->runtime, DESC(INT8, SHAPE(4)), &tensors[0], err);
    status = status ? status : gk_tensor_to_dlpack(tensors[0], &managed, err);
    status = status ? status : gk_tensor_from_dlpack(failing->runtime, managed, &tensors[1], err);
    if (managed && !tensors[1]) {
        managed->deleter(managed);
    }
    status = status ? status : gk_fake_mode_create(failing->runtime, NULL, &mode, err);
    status = status ? status : gk_tensor_make_fake(tensors[1], mode, &tensors[2], err);
    gk_fake_mode_release(mode);
    RELEASE(tensors[0], tensors[1], tensors[2]);
    return status;
}

Test(tensor, every_allocation_may_fail) {
    test_each_allocation_failing(export_and_fake, NULL);
}
