/* Tensors: immutable, counted, strided views of a storage. */
#ifndef GUARDKIT_TENSOR_H
#define GUARDKIT_TENSOR_H

#include <guardkit/storage.h>

GK_BEGIN_DECLS

/* Name, PyTorch's name, and bytes an element. The values are PyTorch's ScalarType codes. Rows are
 * only ever appended. */
#define GK_DTYPES(X)                           \
    X(UINT8, "uint8", 1)                       \
    X(INT8, "int8", 1)                         \
    X(INT16, "int16", 2)                       \
    X(INT32, "int32", 4)                       \
    X(INT64, "int64", 8)                       \
    X(FLOAT16, "float16", 2)                   \
    X(FLOAT32, "float32", 4)                   \
    X(FLOAT64, "float64", 8)                   \
    X(COMPLEX32, "complex32", 4)               \
    X(COMPLEX64, "complex64", 8)               \
    X(COMPLEX128, "complex128", 16)            \
    X(BOOL, "bool", 1)                         \
    X(QINT8, "qint8", 1)                       \
    X(QUINT8, "quint8", 1)                     \
    X(QINT32, "qint32", 4)                     \
    X(BFLOAT16, "bfloat16", 2)                 \
    X(QUINT4X2, "quint4x2", 1)                 \
    X(QUINT2X4, "quint2x4", 1)                 \
    X(BITS1X8, "bits1x8", 1)                   \
    X(BITS2X4, "bits2x4", 1)                   \
    X(BITS4X2, "bits4x2", 1)                   \
    X(BITS8, "bits8", 1)                       \
    X(BITS16, "bits16", 2)                     \
    X(FLOAT8_E5M2, "float8_e5m2", 1)           \
    X(FLOAT8_E4M3FN, "float8_e4m3fn", 1)       \
    X(FLOAT8_E5M2FNUZ, "float8_e5m2fnuz", 1)   \
    X(FLOAT8_E4M3FNUZ, "float8_e4m3fnuz", 1)   \
    X(UINT16, "uint16", 2)                     \
    X(UINT32, "uint32", 4)                     \
    X(UINT64, "uint64", 8)                     \
    X(UINT1, "uint1", 1)                       \
    X(UINT2, "uint2", 1)                       \
    X(UINT3, "uint3", 1)                       \
    X(UINT4, "uint4", 1)                       \
    X(UINT5, "uint5", 1)                       \
    X(UINT6, "uint6", 1)                       \
    X(UINT7, "uint7", 1)                       \
    X(INT1, "int1", 1)                         \
    X(INT2, "int2", 1)                         \
    X(INT3, "int3", 1)                         \
    X(INT4, "int4", 1)                         \
    X(INT5, "int5", 1)                         \
    X(INT6, "int6", 1)                         \
    X(INT7, "int7", 1)                         \
    X(FLOAT8_E8M0FNU, "float8_e8m0fnu", 1)     \
    X(FLOAT4_E2M1FN_X2, "float4_e2m1fn_x2", 1) \
    X(BCOMPLEX32, "bcomplex32", 4)             \
    X(FLOAT8_E5M3FNU, "float8_e5m3fnu", 1)

typedef enum gk_dtype {
#define GK_ROW(name, text, bytes) GK_DTYPE_##name,
    GK_DTYPES(GK_ROW)
#undef GK_ROW
} gk_dtype;

/* A static name and the bytes of an element: NULL and zero for a value that is no dtype. */
GK_API const char *gk_dtype_name(gk_dtype dtype);
GK_API size_t gk_dtype_bytes(gk_dtype dtype);

enum gk_tensor_flag {
    GK_TENSOR_REQUIRES_GRAD = 1 << 0,
    GK_TENSOR_CONJ = 1 << 1,      /* The values are the conjugates of those stored. */
    GK_TENSOR_NEG = 1 << 2,       /* The values are the negatives of those stored. */
    GK_TENSOR_PARAMETER = 1 << 3, /* A model's parameter. */
    GK_TENSOR_NON_LEAF = 1 << 4,  /* The result of an operation that autograd recorded. */
    GK_TENSOR_HOOKED = 1 << 5,    /* It has backward hooks whose loss deserves a warning. */
    GK_TENSOR_NAMED = 1 << 6,     /* Its dimensions have names. */
};

enum { GK_MAX_RANK = 64 };

/* All of a tensor but its memory. It borrows its arrays. Strides and offset count elements, and
 * no number is negative. Frozen, in spite of its size member: gk_tensor_facts embeds it. */
typedef struct gk_tensor_desc {
    size_t size;
    gk_dtype dtype;
    uint32_t flags; /* Of gk_tensor_flag. */
    gk_device device;
    size_t rank;
    const int64_t *sizes;
    const int64_t *strides; /* NULL for row-major order. */
    int64_t offset;
} gk_tensor_desc;

/* The least size of a storage that holds such a tensor: zero if it has no elements. Refuses a
 * descriptor that is not valid. */
GK_API GK_NODISCARD gk_status gk_tensor_desc_extent(const gk_tensor_desc *desc, size_t *bytes,
                                                    gk_error *err);

typedef struct gk_tensor gk_tensor;

/* A view of `storage`, which it retains. It must lie within the storage, on the same device. */
GK_API GK_NODISCARD gk_status gk_tensor_create(gk_storage *storage, const gk_tensor_desc *desc,
                                               gk_tensor **out, gk_error *err);

/* A tensor over a new storage: zeros on the CPU, or a meta tensor. */
GK_API GK_NODISCARD gk_status gk_tensor_zeros(gk_runtime *runtime, const gk_tensor_desc *desc,
                                              gk_tensor **out, gk_error *err);

/* Returns `tensor`. */
GK_API gk_tensor *gk_tensor_retain(gk_tensor *tensor);

/* Host code: the storage's deleter may run. */
GK_API void gk_tensor_release(gk_tensor *tensor);

/* Both are borrowed from the tensor. The descriptor's strides are never NULL. */
GK_API const gk_tensor_desc *gk_tensor_describe(const gk_tensor *tensor);
GK_API gk_storage *gk_tensor_storage(const gk_tensor *tensor);

/* The address of the first element, or NULL if there is none or the tensor has no memory. */
GK_API void *gk_tensor_data(const gk_tensor *tensor);
GK_API int64_t gk_tensor_element_count(const gk_tensor *tensor);

/* Whether some byte belongs to an element of each of two tensors. NO and YES are exact. MAYBE is
 * the answer for strides so entangled that a bounded search does not settle it. */
typedef enum gk_overlap { GK_OVERLAP_NO, GK_OVERLAP_MAYBE, GK_OVERLAP_YES } gk_overlap;

/* Goes by address, so two storages over the same memory overlap. Tensors with no memory overlap
 * only within one storage. */
GK_API gk_overlap gk_tensor_overlap(const gk_tensor *a, const gk_tensor *b);

/* The same for a host's own tensors, given the addresses at which their storages begin. A
 * descriptor that is not valid gives MAYBE. */
GK_API gk_overlap gk_tensor_desc_overlap(const gk_tensor_desc *a, uintptr_t a_storage,
                                         const gk_tensor_desc *b, uintptr_t b_storage);

GK_END_DECLS

#endif
