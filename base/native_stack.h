/* Native stacks that leave out the library's own frames. */
#ifndef GK_BASE_NATIVE_STACK_H
#define GK_BASE_NATIVE_STACK_H

#include <guardkit/traceback.h>

/* As gk_native_stack_capture(), but from the host's frame. `return_address` is
 * __builtin_return_address(0) in the function that the host called: unlike a count of the
 * library's frames, it does not depend on what was inlined. */
GK_NODISCARD gk_status gk_native_stack_capture_from(gk_runtime *runtime, const void *return_address,
                                                    size_t skip, gk_native_stack **out,
                                                    gk_error *err);

#endif
