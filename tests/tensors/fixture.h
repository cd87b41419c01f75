/* A host for each test, and short ways to make tensors. */
#ifndef GK_TESTS_TENSORS_FIXTURE_H
#define GK_TESTS_TENSORS_FIXTURE_H

#include <guardkit/tensor.h>

#include "tests/support/test_host.h"

#define NUMBERS(...) ((const int64_t[]){__VA_ARGS__})
#define SHAPE(...) \
    .rank = sizeof NUMBERS(__VA_ARGS__) / sizeof(int64_t), .sizes = NUMBERS(__VA_ARGS__)
#define DESC(type, ...) \
    (&(gk_tensor_desc){.size = sizeof(gk_tensor_desc), .dtype = GK_DTYPE_##type, __VA_ARGS__})

static test_host host;

static inline void open_host(void) {
    test_host_open(&host);
}

static inline void close_host(void) {
    test_host_close(&host);
}

static inline gk_tensor *zeros(const gk_tensor_desc *desc) {
    gk_tensor *tensor = NULL;
    ASSERT_OK(gk_tensor_zeros(host.runtime, desc, &tensor, NULL));
    return tensor;
}

static inline gk_tensor *view(const gk_tensor *base, const gk_tensor_desc *desc) {
    gk_tensor *tensor = NULL;
    ASSERT_OK(gk_tensor_create(gk_tensor_storage(base), desc, &tensor, NULL));
    return tensor;
}

#define RELEASE(...) release_all((gk_tensor *[]){__VA_ARGS__, NULL})

static inline void release_all(gk_tensor **tensors) {
    for (; *tensors; tensors++) {
        gk_tensor_release(*tensors);
    }
}

#endif
