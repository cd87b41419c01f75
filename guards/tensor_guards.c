#include "guards/tensor_guards.h"

#include "base/runtime.h"
#include "guards/builtin_guards.h"
#include "guards/operands.h"
#include "sources/field.h"
#include "tensors/dlpack.h"
#include "tensors/storage.h"

static gk_status validate_inspector(const gk_tensor_inspector *inspector, gk_error *err) {
    if (inspector && !GK_PROVIDES(inspector, describe)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "an inspector needs a size and a callback");
    }
    return GK_OK;
}

static bool has_dimensions(const gk_tensor_desc *desc) {
    return desc->rank <= GK_MAX_RANK && (desc->rank == 0 || desc->sizes);
}

gk_verdict gk_test_inspect(const gk_test *test, gk_value value, gk_tensor_facts *facts,
                           gk_error *err) {
    const gk_tensor_inspector *inspector = test->args[GK_TENSOR_ARG_INSPECTOR].as.pointer;
    facts->storage = 0;
    if (!inspector) {
        if (value.kind != GK_VALUE_POINTER || !value.as.pointer) {
            return GK_MISS;
        }
        facts->desc = *gk_tensor_describe(value.as.pointer);
        return GK_PASS;
    }
    facts->desc = (gk_tensor_desc){.size = sizeof facts->desc};
    gk_verdict verdict = inspector->describe(test->host, value, facts, err);
    if (verdict == GK_PASS && !has_dimensions(&facts->desc)) {
        gk_error_set(err, GK_ERR_HOST, "the inspector gave no sizes, or a rank above %d",
                     GK_MAX_RANK);
        return GK_FAILED;
    }
    return verdict;
}

static gk_verdict describe_dltensor(void *host, gk_value value, gk_tensor_facts *facts,
                                    gk_error *err) {
    (void)host, (void)err;
    bool is_tensor = gk_field_has_base(value) &&
                     gk_dltensor_describe(value.as.pointer, &facts->desc, &facts->storage);
    return is_tensor ? GK_PASS : GK_MISS;
}

const gk_tensor_inspector gk_tensor_inspector_dlpack = {sizeof(gk_tensor_inspector),
                                                        describe_dltensor};

/* One tensor */

/* The row-major stride of the dimension outside one of this stride and size. It is
 * GK_DIMENSION_ROW_MAJOR from the first size that is not known, or too large. */
static int64_t outer_stride(int64_t stride, int64_t size) {
    int64_t outer = 0;
    if (stride < 0 || size < 0 || __builtin_mul_overflow(stride, size ? size : 1, &outer)) {
        return GK_DIMENSION_ROW_MAJOR;
    }
    return outer;
}

bool gk_dimensions_fit(const gk_tensor_desc *desc, const gk_value *expected) {
    int64_t row_major = 1;
    for (size_t i = desc->rank; i-- > 0;) {
        int64_t size = expected[2 * i].as.integer;
        int64_t stride = expected[2 * i + 1].as.integer;
        stride = stride == GK_DIMENSION_ROW_MAJOR ? row_major : stride;
        if ((size != GK_DIMENSION_ANY && size != desc->sizes[i]) ||
            (stride != GK_DIMENSION_ANY &&
             stride != (desc->strides ? desc->strides[i] : row_major))) {
            return false;
        }
        row_major = outer_stride(row_major, desc->sizes[i]);
    }
    return true;
}

gk_verdict gk_test_tensor(const gk_test *test, gk_value value, gk_error *err) {
    gk_tensor_facts facts;
    gk_verdict verdict = gk_test_inspect(test, value, &facts, err);
    if (verdict != GK_PASS) {
        return verdict;
    }
    const gk_tensor_desc *desc = &facts.desc;
    const gk_value *args = test->args;
    bool fits = desc->dtype == args[GK_TENSOR_ARG_DTYPE].as.integer &&
                desc->device.type == args[GK_TENSOR_ARG_DEVICE_TYPE].as.integer &&
                desc->device.index == args[GK_TENSOR_ARG_DEVICE_INDEX].as.integer &&
                (desc->flags & args[GK_TENSOR_ARG_FLAG_MASK].as.bits) ==
                    args[GK_TENSOR_ARG_FLAGS].as.bits &&
                GK_TENSOR_ARG_DIMENSIONS + 2 * desc->rank == test->arg_count &&
                gk_dimensions_fit(desc, args + GK_TENSOR_ARG_DIMENSIONS);
    return fits ? GK_PASS : GK_MISS;
}

typedef struct pattern_args {
    gk_value items[GK_TENSOR_ARG_DIMENSIONS + 2 * GK_MAX_RANK];
    size_t count;
} pattern_args;

static gk_status bind_dimensions(const gk_tensor_pattern *pattern, const gk_tensor_desc *like,
                                 gk_value *args, gk_error *err) {
    int64_t row_major = 1;
    for (size_t i = like->rank; i-- > 0;) {
        bool any_size = pattern->dynamic_sizes >> i & 1;
        bool any_stride = pattern->dynamic_strides >> i & 1;
        if ((!any_size && like->sizes[i] < 0) ||
            (!any_stride && like->strides && like->strides[i] < 0)) {
            return gk_error_set(err, GK_ERR_ARGUMENT,
                                "dimension %zu has a negative size or stride, and is not dynamic",
                                i);
        }
        int64_t size = any_size ? GK_DIMENSION_ANY : like->sizes[i];
        int64_t stride = like->strides ? like->strides[i] : row_major;
        args[2 * i] = gk_value_int(size);
        args[2 * i + 1] = gk_value_int(any_stride ? GK_DIMENSION_ANY : stride);
        row_major = outer_stride(row_major, size);
    }
    return GK_OK;
}

static gk_status bind_pattern(const gk_tensor_pattern *pattern, pattern_args *args, gk_error *err) {
    gk_tensor_pattern given;
    gk_tensor_desc like;
    if (gk_read_sized(&given, sizeof given, pattern, "gk_tensor_pattern", err) ||
        gk_read_sized(&like, sizeof like, given.like, "gk_tensor_desc", err) ||
        validate_inspector(given.inspector, err) || gk_device_check(like.device, err)) {
        return GK_ERR_ARGUMENT;
    }
    if (!given.like || !gk_dtype_name(like.dtype) || !has_dimensions(&like)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a pattern needs a tensor with a dtype, sizes and a rank up to %d",
                            GK_MAX_RANK);
    }
    args->items[GK_TENSOR_ARG_INSPECTOR] = gk_value_pointer(given.inspector);
    args->items[GK_TENSOR_ARG_DTYPE] = gk_value_int(like.dtype);
    args->items[GK_TENSOR_ARG_DEVICE_TYPE] = gk_value_int(like.device.type);
    args->items[GK_TENSOR_ARG_DEVICE_INDEX] = gk_value_int(like.device.index);
    args->items[GK_TENSOR_ARG_FLAG_MASK] = gk_value_int(~given.ignored_flags);
    args->items[GK_TENSOR_ARG_FLAGS] = gk_value_int(like.flags & ~given.ignored_flags);
    args->count = GK_TENSOR_ARG_DIMENSIONS + 2 * like.rank;
    return bind_dimensions(&given, &like, args->items + GK_TENSOR_ARG_DIMENSIONS, err);
}

gk_status gk_builder_require_tensor(gk_builder *builder, gk_source *source,
                                    const gk_tensor_pattern *pattern, gk_error *err) {
    pattern_args args = {0};
    gk_status status = bind_pattern(pattern, &args, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_builder_require(builder, GK_CHECK_TENSOR, &source, 1, args.items, args.count, err);
}

gk_status gk_guard_tensor(gk_source *source, const gk_tensor_pattern *pattern, gk_guard **out,
                          gk_error *err) {
    pattern_args args = {0};
    gk_status status = bind_pattern(pattern, &args, err);
    return status ? status
                  : gk_guard_of_kind(GK_CHECK_TENSOR, &source, 1, args.items, args.count, out, err);
}

/* Overlap */

enum { OVERLAPPING_COUNT = GK_TENSOR_ARG_INSPECTOR + 1, OVERLAP_ARG_COUNT };

/* Set whether the value at `index` may overlap another. */
static gk_verdict find_overlap(const gk_test *test, const gk_value *values, size_t index,
                               bool *found, gk_error *err) {
    gk_tensor_facts a;
    gk_tensor_facts b;
    gk_verdict verdict = gk_test_inspect(test, values[index], &a, err);
    for (size_t i = 0; verdict == GK_PASS && !*found && i < test->value_count; i++) {
        if (i == index) {
            continue;
        }
        verdict = gk_test_inspect(test, values[i], &b, err);
        if (verdict == GK_PASS) {
            gk_overlap overlap =
                test->args[GK_TENSOR_ARG_INSPECTOR].as.pointer
                    ? gk_tensor_desc_overlap(&a.desc, a.storage, &b.desc, b.storage)
                    : gk_tensor_overlap(values[index].as.pointer, values[i].as.pointer);
            *found = overlap != GK_OVERLAP_NO;
        }
    }
    return verdict;
}

gk_verdict gk_test_overlap(const gk_test *test, const gk_value *values, gk_error *err) {
    gk_verdict verdict = GK_PASS;
    for (size_t i = 0; verdict == GK_PASS && i < test->value_count; i++) {
        bool found = false;
        verdict = find_overlap(test, values, i, &found, err);
        if (verdict == GK_PASS && found != (i < test->args[OVERLAPPING_COUNT].as.bits)) {
            verdict = GK_MISS;
        }
    }
    return verdict;
}

static gk_status bind_overlap(const gk_tensor_inspector *inspector, size_t count,
                              size_t overlapping_count, gk_value *args, gk_error *err) {
    args[GK_TENSOR_ARG_INSPECTOR] = gk_value_pointer(inspector);
    args[OVERLAPPING_COUNT] = gk_value_int((int64_t)overlapping_count);
    if (overlapping_count == 1 || overlapping_count > count) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "exactly %zu of %zu tensors cannot overlap",
                            overlapping_count, count);
    }
    return validate_inspector(inspector, err);
}

gk_status gk_builder_require_overlap(gk_builder *builder, const gk_tensor_inspector *inspector,
                                     gk_source *const *sources, size_t count,
                                     size_t overlapping_count, gk_error *err) {
    gk_value args[OVERLAP_ARG_COUNT];
    gk_status status = bind_overlap(inspector, count, overlapping_count, args, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_builder_require(builder, GK_CHECK_OVERLAP, sources, count, args, OVERLAP_ARG_COUNT,
                              err);
}

gk_status gk_guard_overlap(const gk_tensor_inspector *inspector, gk_source *const *sources,
                           size_t count, size_t overlapping_count, gk_guard **out, gk_error *err) {
    gk_runtime *runtime = gk_first_source_runtime(sources, count, err);
    if (!runtime) {
        return GK_ERR_ARGUMENT;
    }
    gk_value args[OVERLAP_ARG_COUNT];
    gk_status status = bind_overlap(inspector, count, overlapping_count, args, err);
    status = status ? status : gk_sources_validate(runtime, sources, count, err);
    if (status != GK_OK) {
        return status;
    }
    gk_source **sorted = gk_allocate(runtime, count, sizeof *sorted, err);
    if (!sorted) {
        return GK_ERR_NO_MEMORY;
    }
    memcpy(sorted, sources, count * sizeof *sorted);
    gk_sources_sort(sorted, overlapping_count);
    gk_sources_sort(sorted + overlapping_count, count - overlapping_count);
    status = gk_guard_of_kind(GK_CHECK_OVERLAP, sorted, count, args, OVERLAP_ARG_COUNT, out, err);
    gk_free(runtime, sorted);
    return status;
}
