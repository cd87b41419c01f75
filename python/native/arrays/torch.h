/* PyTorch's C++ side, reached through exported symbols and offsets that were found at start-up. */
#ifndef GKPY_TORCH_H
#define GKPY_TORCH_H

#include "cpython/host.h"

/* Byte offsets, and the facts that go with them. See guardkit._torch.layout. */
#define GKPY_TORCH_LAYOUT(X)                                                    \
    X(impl)     /* In the Python object: its TensorImpl. */                     \
    X(autograd) /* In the TensorImpl, as are those that follow. */              \
    X(rank)                                                                     \
    X(sizes) /* Sizes then strides, or past the inline rank a pointer. */       \
    X(inline_rank)                                                              \
    X(storage) /* Its StorageImpl, or null. */                                  \
    X(storage_offset)                                                           \
    X(traits) /* One word with the dtype, the device and flags. */              \
    X(keys)                                                                     \
    X(data)          /* In the StorageImpl: the address of its memory. */       \
    X(requires_grad) /* In the AutogradMeta, as is the next. */                 \
    X(grad_fn)                                                                  \
    X(plain_autograd) /* The vtable of an AutogradMeta that is not a view's. */ \
    X(dtype_mask)     /* The bits of `traits` for each of these three. */       \
    X(device_mask)                                                              \
    X(custom_mask) /* Set where a subclass overrides the fields. */             \
    X(lazy_keys)   /* Dispatch keys that conjugate or negate what is stored. */ \
    X(python_keys) /* Dispatch keys that send calls to Python code. */

typedef struct gkpy_torch_layout {
#define GKPY_ROW(name) uint64_t name;
    GKPY_TORCH_LAYOUT(GKPY_ROW)
#undef GKPY_ROW
} gkpy_torch_layout;

/* A thread's included and excluded dispatch keys, in PyTorch's own encoding. */
typedef struct gkpy_thread_keys {
    uint64_t words[2];
} gkpy_thread_keys;

typedef struct gkpy_torch_state {
    /* Of the thread that is checking. It is refreshed whenever that may have changed, so a
     * witness can compare it as it would any other memory. */
    gkpy_thread_keys thread_keys;
    gkpy_torch_layout layout;
    PyTypeObject *tensor_base; /* NULL until PyTorch is bound. */
    bool (*requires_grad)(const void *impl);
    int64_t (*function_mode_count)(void);
} gkpy_torch_state;

extern gkpy_torch_state gkpy_torch;

/* bind_torch(path of torch._C, TensorBase, layout) */
PyObject *gkpy_bind_torch(PyObject *module, PyObject *args);

/* Whether bind_torch() has succeeded, and else raise. Nothing else here may be used before. */
bool gkpy_require_torch(void);

/* Store the address of an exported symbol in the variable at `pointer`. False with an exception. */
bool gkpy_torch_resolve(const char *symbol, void *pointer);

/* Read the attribute `name` of `layout`, an unsigned integer. False with an exception. */
bool gkpy_read_fact(PyObject *layout, const char *name, uint64_t *out);

/* This thread's dispatch keys, where PyTorch keeps them. */
gkpy_thread_keys *gkpy_torch_own_keys(void);

/* Whether this thread is inside saved_tensors_hooks(). */
bool gkpy_torch_has_saved_tensors_hooks(void);

/* Turn __torch_function__ off for this thread, and back to what it was. */
int gkpy_torch_suspend_functions(void);
void gkpy_torch_resume_functions(int suspended);

#endif
