#include "array.h"
#include "tensor_fields.h"

static const char *storage_of(gkpy_impl impl) {
    return *(const char *const *)GKPY_IMPL_FIELD(impl, storage);
}

static uint64_t type_and_device_mask(void) {
    return gkpy_torch.layout.dtype_mask | gkpy_torch.layout.device_mask;
}

bool gkpy_read_tensor(PyObject *value, size_t element_bytes, gkpy_array *out) {
    bool is_tensor = gkpy_torch.tensor_base && PyObject_TypeCheck(value, gkpy_torch.tensor_base);
    gkpy_impl impl = is_tensor ? gkpy_plain_impl(value) : NULL;
    if (!impl || !storage_of(impl)) {
        return false;
    }
    gkpy_shape shape = gkpy_shape_of(impl);
    out->code[0] = *GKPY_IMPL_FIELD(impl, traits) & type_and_device_mask();
    out->code[1] = *GKPY_IMPL_FIELD(impl, keys) & gkpy_torch.layout.lazy_keys;
    out->dtype = out->owner = NULL;
    out->rank = shape.rank;
    out->sizes = shape.sizes;
    out->strides = shape.strides;
    out->address = *gkpy_field_at(storage_of(impl), gkpy_torch.layout.data) +
                   *GKPY_IMPL_FIELD(impl, storage_offset) * element_bytes;
    return true;
}

static void prove_word(gk_recorder *recorder, const uint64_t *field, uint64_t mask) {
    gk_recorder_word(recorder, field, mask, *field);
}

bool gkpy_prove_tensor(gk_recorder *recorder, PyObject *value, bool with_address) {
    gkpy_impl impl = gkpy_prove_plain_impl(recorder, value);
    if (!impl) {
        return false;
    }
    gkpy_prove_shape(recorder, impl);
    prove_word(recorder, GKPY_IMPL_FIELD(impl, traits), type_and_device_mask());
    prove_word(recorder, GKPY_IMPL_FIELD(impl, keys), gkpy_torch.layout.lazy_keys);
    prove_word(recorder, GKPY_IMPL_FIELD(impl, storage), UINT64_MAX);
    if (with_address) {
        prove_word(recorder, gkpy_field_at(storage_of(impl), gkpy_torch.layout.data), UINT64_MAX);
        prove_word(recorder, GKPY_IMPL_FIELD(impl, storage_offset), UINT64_MAX);
    }
    return true;
}
