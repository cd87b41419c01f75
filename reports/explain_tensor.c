/* Names each field of a tensor that differs from a pattern. The PyTorch host explains its own
 * tensor guards, in PyTorch's terms: guards/tensor_guards.h says why it has them. */
#include "guards/tensor_guards.h"
#include "reports/explain.h"

#include <inttypes.h>
#include <stdio.h>

static void write_dtype(gk_text *text, int64_t dtype) {
    const char *name = gk_dtype_name((gk_dtype)dtype);
    gk_text_printf(text, "%s", name ? name : "an unknown dtype");
}

static void write_device(gk_text *text, gk_device device) {
    const char *name = gk_device_type_name(device.type);
    gk_text_printf(text, "%s", name ? name : "an unknown device");
    if (device.type == GK_DEVICE_CUDA) {
        gk_text_printf(text, ":%" PRId32, device.index);
    }
}

static void write_flags(gk_text *text, uint64_t flags) {
    static const struct {
        uint32_t flag;
        const char *name;
    } names[] = {{GK_TENSOR_REQUIRES_GRAD, "requires_grad"},
                 {GK_TENSOR_CONJ, "conj"},
                 {GK_TENSOR_NEG, "neg"},
                 {GK_TENSOR_PARAMETER, "parameter"},
                 {GK_TENSOR_NON_LEAF, "non_leaf"},
                 {GK_TENSOR_HOOKED, "hooked"},
                 {GK_TENSOR_NAMED, "named"}};
    const char *separator = "";
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (flags & names[i].flag) {
            gk_text_printf(text, "%s%s", separator, names[i].name);
            separator = " and ";
        }
    }
    gk_text_printf(text, "%s", *separator ? "" : "no flags");
}

static void write_dimensions(gk_text *text, const int64_t *dimensions, size_t rank) {
    gk_text_printf(text, "[");
    for (size_t i = 0; i < rank; i++) {
        gk_text_printf(text, "%s", i ? ", " : "");
        if (dimensions[i] < 0) {
            gk_text_printf(text, dimensions[i] == GK_DIMENSION_ANY ? "any" : "row-major");
        } else {
            gk_text_printf(text, "%" PRId64, dimensions[i]);
        }
    }
    gk_text_printf(text, "]");
}

static void read_pattern(const gk_test *test, gk_tensor_facts *pattern) {
    const gk_value *args = test->args;
    pattern->desc = (gk_tensor_desc){
        .dtype = (gk_dtype)args[GK_TENSOR_ARG_DTYPE].as.integer,
        .flags = (uint32_t)args[GK_TENSOR_ARG_FLAGS].as.bits,
        .device = {(gk_device_type)args[GK_TENSOR_ARG_DEVICE_TYPE].as.integer,
                   (int32_t)args[GK_TENSOR_ARG_DEVICE_INDEX].as.integer},
        .rank = (test->arg_count - GK_TENSOR_ARG_DIMENSIONS) / 2,
        .sizes = pattern->sizes,
        .strides = pattern->strides,
    };
    for (size_t i = 0; i < pattern->desc.rank; i++) {
        pattern->sizes[i] = args[GK_TENSOR_ARG_DIMENSIONS + 2 * i].as.integer;
        pattern->strides[i] = args[GK_TENSOR_ARG_DIMENSIONS + 2 * i + 1].as.integer;
    }
}

static void describe(gk_draft *draft, const gk_tensor_desc *pattern) {
    gk_text *text = &draft->expected;
    write_dtype(text, pattern->dtype);
    write_dimensions(text, pattern->sizes, pattern->rank);
    gk_text_printf(text, " with strides ");
    write_dimensions(text, pattern->strides, pattern->rank);
    gk_text_printf(text, " on ");
    write_device(text, pattern->device);
    gk_text_printf(text, ", ");
    write_flags(text, pattern->flags);
    gk_draft_submit(draft, "tensor", NULL);
}

/* Strides follow from sizes, so they are a cause only where the sizes fit. */
static void compare_dimensions(gk_draft *draft, const gk_test *test, const gk_tensor_desc *pattern,
                               const gk_tensor_desc *found) {
    size_t at = 0;
    while (pattern->rank == found->rank && at < found->rank &&
           (pattern->sizes[at] == GK_DIMENSION_ANY || pattern->sizes[at] == found->sizes[at])) {
        at++;
    }
    if (pattern->rank != found->rank || at < found->rank) {
        char remedy[64];
        (void)snprintf(remedy, sizeof remedy, "make dimension %zu dynamic", at);
        write_dimensions(&draft->expected, pattern->sizes, pattern->rank);
        write_dimensions(&draft->actual, found->sizes, found->rank);
        gk_draft_submit(draft, "shape", pattern->rank == found->rank ? remedy : NULL);
    } else if (!gk_dimensions_fit(found, test->args + GK_TENSOR_ARG_DIMENSIONS)) {
        write_dimensions(&draft->expected, pattern->strides, pattern->rank);
        if (found->strides) {
            write_dimensions(&draft->actual, found->strides, found->rank);
        } else {
            gk_text_printf(&draft->actual, "row-major");
        }
        gk_draft_submit(draft, "strides", NULL);
    }
}

void gk_explain_tensor(gk_findings *findings, const gk_test *test, const gk_value *values) {
    gk_draft draft = gk_draft_for(findings);
    gk_tensor_facts pattern;
    gk_tensor_facts found;
    read_pattern(test, &pattern);
    if (!values) {
        describe(&draft, &pattern.desc);
        return;
    }
    if (gk_test_inspect(test, values[0], &found, NULL) != GK_PASS) {
        return;
    }
    if (found.desc.dtype != pattern.desc.dtype) {
        write_dtype(&draft.expected, pattern.desc.dtype);
        write_dtype(&draft.actual, found.desc.dtype);
        gk_draft_submit(&draft, "dtype", NULL);
    }
    if (!gk_device_equal(found.desc.device, pattern.desc.device)) {
        write_device(&draft.expected, pattern.desc.device);
        write_device(&draft.actual, found.desc.device);
        gk_draft_submit(&draft, "device", NULL);
    }
    uint64_t flags = found.desc.flags & test->args[GK_TENSOR_ARG_FLAG_MASK].as.bits;
    if (flags != pattern.desc.flags) {
        write_flags(&draft.expected, pattern.desc.flags);
        write_flags(&draft.actual, flags);
        gk_draft_submit(&draft, "flags", NULL);
    }
    compare_dimensions(&draft, test, &pattern.desc, &found.desc);
}
