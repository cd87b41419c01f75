#include "tests/support/guard_rig.h"

#include <guardkit/tensor_guards.h>

#include <dlpack/dlpack.h>

TestSuite(tensor_guard, .init = rig_open);

/* The host's tensors are pointers to descriptors, all over one storage. */
static gk_verdict describe(void *host, gk_value value, gk_tensor_facts *facts, gk_error *err) {
    (void)host, (void)err;
    if (value.kind != GK_VALUE_POINTER) {
        return GK_MISS;
    }
    facts->desc = *(const gk_tensor_desc *)value.as.pointer;
    facts->storage = 4096;
    return GK_PASS;
}

static const gk_tensor_inspector inspector = {sizeof inspector, describe};

#define DIMS(...) ((const int64_t[]){__VA_ARGS__})

static gk_tensor_desc matrix(const int64_t *sizes, const int64_t *strides) {
    return (gk_tensor_desc){.size = sizeof(gk_tensor_desc),
                            .dtype = GK_DTYPE_FLOAT32,
                            .rank = 2,
                            .sizes = sizes,
                            .strides = strides};
}

static gk_guard *guard_like(gk_tensor_desc like, gk_tensor_pattern pattern) {
    pattern.size = sizeof pattern;
    pattern.like = &like;
    pattern.inspector = &inspector;
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_tensor(rig_item(0), &pattern, guard, NULL));
    return *guard;
}

static gk_verdict verdict_on(gk_guard *guard, gk_tensor_desc desc) {
    gk_value item = gk_value_pointer(&desc);
    return rig_verdict(guard, &item);
}

Test(tensor_guard, every_property_but_the_offset_counts) {
    gk_tensor_desc like = matrix(DIMS(2, 3), DIMS(3, 1));
    like.device = (gk_device){GK_DEVICE_CUDA, 0};
    gk_guard *guard = guard_like(like, (gk_tensor_pattern){.ignored_flags = GK_TENSOR_HOOKED});
    gk_tensor_desc changed[] = {like, like, like, like, like, like, like};
    changed[0].dtype = GK_DTYPE_INT32;
    changed[1].device.type = GK_DEVICE_CPU;
    changed[2].device.index = 1;
    changed[3].flags = GK_TENSOR_REQUIRES_GRAD;
    changed[4].rank = 1;
    changed[5].sizes = DIMS(1, 3);
    changed[6].strides = DIMS(1, 2);
    for (size_t i = 0; i < COUNT_OF(changed); i++) {
        cr_assert_eq(verdict_on(guard, changed[i]), GK_MISS, "change %zu", i);
    }
    like.offset = 5;
    like.flags = GK_TENSOR_HOOKED;
    like.strides = NULL;
    cr_assert_eq(verdict_on(guard, like), GK_PASS);
    gk_value number = gk_value_int(1);
    cr_assert_eq(rig_verdict(guard, &number), GK_MISS);
    like.rank = GK_MAX_RANK + 1;
    cr_assert_eq(verdict_on(guard, like), GK_FAILED);
    rig_close();
}

Test(tensor_guard, a_dynamic_size_or_stride_may_be_anything) {
    gk_guard *guard = guard_like(matrix(DIMS(2, -1), DIMS(3, 1)),
                                 (gk_tensor_pattern){.dynamic_sizes = 2, .dynamic_strides = 1});
    cr_assert_eq(verdict_on(guard, matrix(DIMS(2, 9), DIMS(50, 1))), GK_PASS);
    cr_assert_eq(verdict_on(guard, matrix(DIMS(3, 9), DIMS(50, 1))), GK_MISS);
    cr_assert_eq(verdict_on(guard, matrix(DIMS(2, 9), DIMS(50, 2))), GK_MISS);
    rig_close();
}

Test(tensor_guard, null_strides_mean_row_major_for_the_sizes_that_are_found) {
    gk_guard *guard = guard_like(matrix(DIMS(2, 3), NULL), (gk_tensor_pattern){.dynamic_sizes = 2});
    cr_assert_eq(verdict_on(guard, matrix(DIMS(2, 9), DIMS(9, 1))), GK_PASS);
    cr_assert_eq(verdict_on(guard, matrix(DIMS(2, 0), DIMS(1, 1))), GK_PASS);
    cr_assert_eq(verdict_on(guard, matrix(DIMS(2, 2), DIMS(3, 1))), GK_MISS);
    rig_close();
}

Test(tensor_guard, patterns_of_one_meaning_make_equal_guards) {
    gk_tensor_pattern any_rows = {.dynamic_sizes = 1};
    gk_guard *guard = guard_like(matrix(DIMS(2, 3), NULL), any_rows);
    cr_assert(gk_guard_equal(guard, guard_like(matrix(DIMS(8, 3), DIMS(3, 1)), any_rows)));
    cr_assert_not(gk_guard_equal(guard, guard_like(matrix(DIMS(2, 4), NULL), any_rows)));
    rig_close();
}

Test(tensor_guard, an_invalid_pattern_is_refused) {
    gk_tensor_desc like = matrix(DIMS(2, -1), NULL);
    gk_tensor_pattern pattern = {.size = sizeof pattern};
    gk_guard **guard = rig_new_guard();
    rig_expect_error(gk_guard_tensor(rig.scope, &pattern, guard, &rig.err), GK_ERR_ARGUMENT,
                     "needs a tensor");
    pattern.like = &like;
    rig_expect_error(gk_guard_tensor(rig.scope, &pattern, guard, &rig.err), GK_ERR_ARGUMENT,
                     "dimension 1");
    rig_close();
}

static gk_guard *overlap_of(const gk_tensor_inspector *by, const char *indices,
                            size_t overlapping) {
    gk_source *sources[4];
    size_t count = 0;
    for (; indices[count]; count++) {
        sources[count] = rig_item((size_t)(indices[count] - '0'));
    }
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_overlap(by, sources, count, overlapping, guard, NULL));
    return *guard;
}

Test(tensor_guard, overlap_holds_for_exactly_the_tensors_that_overlap_another) {
    gk_tensor_desc columns = matrix(DIMS(4, 1), DIMS(4, 1));
    gk_tensor_desc descs[] = {columns, columns, columns};
    gk_value items[] = {gk_value_pointer(descs), gk_value_pointer(descs + 1),
                        gk_value_pointer(descs + 2)};
    gk_guard *none = overlap_of(&inspector, "012", 0);
    gk_guard *outer = overlap_of(&inspector, "021", 2);
    cr_assert(gk_guard_equal(outer, overlap_of(&inspector, "201", 2)));
    cr_assert_not(gk_guard_equal(outer, overlap_of(&inspector, "012", 2)));
    cr_assert_eq(rig_verdict(outer, items), GK_MISS);
    descs[1].offset = 1;
    cr_assert(rig_verdict(outer, items) == GK_PASS && rig_verdict(none, items) == GK_MISS);
    descs[2].offset = 2;
    cr_assert(rig_verdict(outer, items) == GK_MISS && rig_verdict(none, items) == GK_PASS);
    items[2] = gk_value_int(0);
    cr_assert_eq(rig_verdict(none, items), GK_MISS);
    rig_expect_error(gk_guard_overlap(NULL, &rig.scope, 1, 1, rig_new_guard(), &rig.err),
                     GK_ERR_ARGUMENT, "exactly 1 of 1");
    rig_close();
}

static gk_tensor *tensors[2];

static gk_status create_for_pair(gk_builder *builder, gk_guard *guard, gk_error *err) {
    (void)guard;
    gk_source *sources[] = {rig_item(0), rig_item(1)};
    gk_tensor_pattern pattern = {.size = sizeof pattern, .like = gk_tensor_describe(tensors[0])};
    ASSERT_OK(gk_builder_require_tensor(builder, sources[0], &pattern, err));
    return gk_builder_require_overlap(builder, NULL, sources, 2, 0, err);
}

Test(tensor_guard, a_builder_checks_the_tensors_of_the_library_without_an_inspector) {
    static const gk_guard_type type = {.size = sizeof type, "pair", create_for_pair};
    gk_tensor_desc descs[] = {matrix(DIMS(2, 3), NULL), matrix(DIMS(3, 2), NULL)};
    ASSERT_OK(gk_tensor_zeros(rig.host.runtime, &descs[0], &tensors[0], NULL));
    ASSERT_OK(gk_tensor_zeros(rig.host.runtime, &descs[1], &tensors[1], NULL));
    gk_guard *guard = rig_guard((gk_guard_spec){.source = rig.scope, .type = &type});
    gk_value a = gk_value_pointer(tensors[0]);
    gk_value items[] = {a, gk_value_pointer(tensors[1]), a, a, gk_value_pointer(NULL)};
    cr_assert_eq(rig_verdict(guard, items), GK_PASS);
    for (size_t i = 1; i + 1 < COUNT_OF(items); i++) {
        cr_assert_eq(rig_verdict(guard, items + i), GK_MISS, "pair %zu", i);
    }
    gk_tensor_release(tensors[0]);
    gk_tensor_release(tensors[1]);
    rig_close();
}

static gk_verdict verdict_on_dltensor(gk_guard *guard, DLTensor tensor) {
    gk_value item = gk_value_pointer(&tensor);
    return rig_verdict(guard, &item);
}

Test(tensor_guard, reads_a_dltensor_in_place) {
    float data[24];
    const DLTensor given = {data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, (int64_t[]){4, 3}, NULL, 0};
    gk_tensor_desc like = matrix(DIMS(2, 3), NULL);
    gk_tensor_pattern pattern = {sizeof pattern, &like, .dynamic_sizes = 1,
                                 .inspector = &gk_tensor_inspector_dlpack};
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_tensor(rig_item(0), &pattern, guard, NULL));
    DLTensor others[] = {given, given, given, given, given, given, given, given, given};
    others[0].strides = (int64_t[]){3, 1};
    others[1].strides = (int64_t[]){-3, 1};
    others[2].shape = (int64_t[]){4, 2};
    others[3].dtype.lanes = 4;
    others[4].dtype.code = kDLInt;
    others[5].device.device_type = kDLCUDA;
    others[6].device.device_type = kDLOpenCL;
    others[7].ndim = -1;
    others[8].shape = NULL;
    cr_assert_eq(verdict_on_dltensor(*guard, given), GK_PASS);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        cr_assert_eq(verdict_on_dltensor(*guard, others[i]), i ? GK_MISS : GK_PASS, "%zu", i);
    }
    cr_assert_eq(rig_verdict(*guard, (gk_value[]){gk_value_pointer(NULL)}), GK_MISS);

    gk_source *both[] = {rig_item(0), rig_item(1)};
    DLTensor second = given;
    gk_value items[] = {gk_value_pointer(&given), gk_value_pointer(&second)};
    guard = rig_new_guard();
    ASSERT_OK(gk_guard_overlap(&gk_tensor_inspector_dlpack, both, 2, 0, guard, NULL));
    second.byte_offset = 12 * sizeof(float);
    cr_assert_eq(rig_verdict(*guard, items), GK_PASS);
    second.byte_offset = 11 * sizeof(float);
    cr_assert_eq(rig_verdict(*guard, items), GK_MISS);
    rig_close();
}
