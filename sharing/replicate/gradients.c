/* Sums the gradients of a tensor's copies. The sum is made in scratch memory on the CPU and written
 * back last, so a failure leaves the total as it was. */
#include "sharing/replicate/devices.h"
#include "sharing/replicate/replicas.h"

#include <math.h>

/* Arithmetic */

/* The bits of the fraction of each 16-bit format; the exponent has the rest but the sign. */
enum { FLOAT16_FRACTION = 10, BFLOAT16_FRACTION = 7, SIGN_BIT = 0x8000 };

static int top_exponent(int fraction_bits) {
    return (SIGN_BIT - 1) >> fraction_bits;
}

/* The power of two of the last bit of a subnormal number. */
static int least_power(int fraction_bits) {
    return 1 - top_exponent(fraction_bits) / 2 - fraction_bits;
}

static double widen(uint16_t bits, int fraction_bits) {
    int one = 1 << fraction_bits;
    int fraction = bits & (one - 1);
    int exponent = (bits & (SIGN_BIT - 1)) >> fraction_bits;
    double magnitude;
    if (exponent == top_exponent(fraction_bits)) {
        magnitude = fraction ? NAN : INFINITY;
    } else if (exponent) {
        magnitude = ldexp(one + fraction, least_power(fraction_bits) + exponent - 1);
    } else {
        magnitude = ldexp(fraction, least_power(fraction_bits));
    }
    return bits & SIGN_BIT ? -magnitude : magnitude;
}

/* Rounds to the nearest, with ties to even. */
static uint16_t narrow(double value, int fraction_bits) {
    int infinity = top_exponent(fraction_bits) << fraction_bits;
    int bits = isnan(value) ? SIGN_BIT - 1 : infinity;
    if (isfinite(value)) {
        int least = least_power(fraction_bits);
        int power = value == 0 ? least : ilogb(value) - fraction_bits;
        power = power < least ? least : power;
        /* The leading one, and any carry out of the fraction, count into the exponent. */
        bits = ((power - least) << fraction_bits) + (int)nearbyint(ldexp(fabs(value), -power));
        bits = bits < infinity ? bits : infinity;
    }
    return (uint16_t)(signbit(value) ? bits | SIGN_BIT : bits);
}

/* Adds `sign` times the real number at `term` to that at `sum`. */
typedef void (*add_fn)(void *sum, const void *term, int sign);

static void add_16_bits(uint16_t *sum, const uint16_t *term, int sign, int fraction_bits) {
    *sum = narrow(widen(*sum, fraction_bits) + sign * widen(*term, fraction_bits), fraction_bits);
}

static void add_float16(void *sum, const void *term, int sign) {
    add_16_bits(sum, term, sign, FLOAT16_FRACTION);
}

static void add_bfloat16(void *sum, const void *term, int sign) {
    add_16_bits(sum, term, sign, BFLOAT16_FRACTION);
}

static void add_float32(void *sum, const void *term, int sign) {
    *(float *)sum += (float)sign * *(const float *)term;
}

static void add_float64(void *sum, const void *term, int sign) {
    *(double *)sum += sign * *(const double *)term;
}

typedef struct arithmetic {
    gk_dtype real;
    gk_dtype pair;
    add_fn add;
} arithmetic;

static const arithmetic *arithmetic_of(gk_dtype dtype) {
    static const arithmetic table[] = {
        {GK_DTYPE_FLOAT16, GK_DTYPE_COMPLEX32, add_float16},
        {GK_DTYPE_BFLOAT16, GK_DTYPE_BCOMPLEX32, add_bfloat16},
        {GK_DTYPE_FLOAT32, GK_DTYPE_COMPLEX64, add_float32},
        {GK_DTYPE_FLOAT64, GK_DTYPE_COMPLEX128, add_float64},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (dtype == table[i].real || dtype == table[i].pair) {
            return &table[i];
        }
    }
    return NULL;
}

/* Add `count` elements, laid out at `data` as `desc` says, to the row-major `sum`. */
static void add_elements(const arithmetic *kind, char *sum, const char *data,
                         const gk_tensor_desc *desc, int64_t count) {
    size_t width = gk_dtype_bytes(desc->dtype);
    int real_sign = desc->flags & GK_TENSOR_NEG ? -1 : 1;
    int imaginary_sign = desc->flags & GK_TENSOR_CONJ ? -real_sign : real_sign;
    int64_t indices[GK_MAX_RANK] = {0};
    for (; count > 0; count--, sum += width) {
        kind->add(sum, data, real_sign);
        if (desc->dtype == kind->pair) {
            kind->add(sum + width / 2, data + width / 2, imaginary_sign);
        }
        for (size_t dim = desc->rank; dim-- > 0;) {
            size_t step = (size_t)desc->strides[dim] * width;
            if (++indices[dim] < desc->sizes[dim]) {
                data += step;
                break;
            }
            data -= step * (size_t)(indices[dim] - 1);
            indices[dim] = 0;
        }
    }
}

/* Checks */

static gk_status check_like(const gk_tensor *gradient, const gk_tensor_desc *original,
                            gk_error *err) {
    const gk_tensor_desc *desc = gk_tensor_describe(gradient);
    if (desc->dtype != original->dtype) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "is %s, but the tensor is %s",
                            gk_dtype_name(desc->dtype), gk_dtype_name(original->dtype));
    }
    if (desc->rank != original->rank ||
        (desc->rank && memcmp(desc->sizes, original->sizes, desc->rank * sizeof(int64_t)) != 0)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "does not have the tensor's sizes");
    }
    if (desc->device.type == GK_DEVICE_META) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "is a meta tensor");
    }
    return GK_OK;
}

static bool is_plain_row_major(const gk_tensor *tensor) {
    const gk_tensor_desc *desc = gk_tensor_describe(tensor);
    int64_t expected = 1;
    for (size_t dim = gk_tensor_element_count(tensor) ? desc->rank : 0; dim-- > 0;) {
        if (desc->sizes[dim] != 1 && desc->strides[dim] != expected) {
            return false;
        }
        expected *= desc->sizes[dim];
    }
    return !(desc->flags & (GK_TENSOR_CONJ | GK_TENSOR_NEG));
}

static gk_status check_operands(const gk_replicas *replicas, const gk_tensor_desc *original,
                                const gk_tensor *const *gradients, const gk_tensor *total,
                                gk_error *err) {
    gk_error cause = GK_ERROR_INIT;
    for (size_t i = 0; i < replicas->device_count; i++) {
        if (gradients[i] && check_like(gradients[i], original, &cause) != GK_OK) {
            return gk_error_set(err, cause.status, "the gradient of replica %zu %s", i,
                                cause.message);
        }
    }
    if (check_like(total, original, &cause) != GK_OK) {
        return gk_error_set(err, cause.status, "the total %s", cause.message);
    }
    if (!is_plain_row_major(total)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "the total must be row-major, and neither conjugated nor negated");
    }
    return GK_OK;
}

/* The sum */

static const gk_device cpu = {GK_DEVICE_CPU, 0};

/* A copy, on the CPU, of the bytes from the tensor's first element to its last. The caller frees
 * `*out`, even on failure. */
static gk_status fetch(const gk_runtime *runtime, const gk_tensor *tensor, char **out,
                       size_t *bytes, gk_error *err) {
    gk_tensor_footprint footprint;
    gk_status status = gk_replicas_measure_own(gk_value_pointer(tensor), &footprint, err);
    if (status != GK_OK) {
        return status;
    }
    *bytes = footprint.bytes;
    *out = gk_allocate(runtime, *bytes, 1, err);
    return *out ? gk_device_copy(cpu, *out, footprint.device, gk_tensor_data(tensor), *bytes, err)
                : GK_ERR_NO_MEMORY;
}

static gk_status add_gradient(const gk_runtime *runtime, const arithmetic *kind, char *sum,
                              const gk_tensor *gradient, gk_error *err) {
    char *data = NULL;
    size_t bytes = 0;
    gk_status status = fetch(runtime, gradient, &data, &bytes, err);
    if (status == GK_OK) {
        add_elements(kind, sum, data, gk_tensor_describe(gradient),
                     gk_tensor_element_count(gradient));
    }
    gk_free(runtime, data);
    return status;
}

gk_status gk_replicas_sum_gradients(const gk_replicas *replicas, size_t tensor,
                                    const gk_tensor *const *gradients, gk_tensor *total,
                                    gk_error *err) {
    if (tensor >= replicas->tensor_count) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "there is no tensor %zu among %zu", tensor,
                            replicas->tensor_count);
    }
    if (replicas->host_tensors) {
        return gk_error_set(err, GK_ERR_STATE, "the host made the copies, and sums the gradients");
    }
    if (!replicas->placements[tensor].linked) {
        return gk_error_set(err, GK_ERR_STATE, "tensor %zu is detached or requires no gradient",
                            tensor);
    }
    const gk_tensor_desc *original = gk_tensor_describe(replicas->originals[tensor].as.pointer);
    const arithmetic *kind = arithmetic_of(original->dtype);
    if (!kind) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "gradients of %s cannot be summed",
                            gk_dtype_name(original->dtype));
    }
    char *sum = NULL;
    size_t bytes = 0;
    gk_status status = check_operands(replicas, original, gradients, total, err);
    if (status == GK_OK) {
        status = fetch(replicas->runtime, total, &sum, &bytes, err);
    }
    for (size_t i = 0; i < replicas->device_count && status == GK_OK; i++) {
        if (gradients[i]) {
            status = add_gradient(replicas->runtime, kind, sum, gradients[i], err);
        }
    }
    if (status == GK_OK) {
        status = gk_device_copy(gk_tensor_describe(total)->device, gk_tensor_data(total), cpu, sum,
                                bytes, err);
    }
    gk_free(replicas->runtime, sum);
    return status;
}
