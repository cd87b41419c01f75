/* The smallest user of an installed guardkit, in the common subset of C and C++. */
#include <guardkit/runtime.h>

#include <stdio.h>

int main(void) {
    gk_error err = GK_ERROR_INIT;
    gk_runtime *runtime = NULL;
    if (gk_runtime_create(NULL, &runtime, &err) != GK_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    gk_runtime_destroy(runtime);
    return 0;
}
