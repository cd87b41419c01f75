/* The smallest user of an installed guardkit, in the common subset of C and C++. */
#include <guardkit/runtime.h>
#include <guardkit/version.h>

#include <stdio.h>
#include <string.h>

#if GK_VERSION_NUMBER < GK_MAKE_VERSION(0, 2, 0)
#error "The version cannot be compared by the preprocessor."
#endif

int main(void) {
    gk_error err = GK_ERROR_INIT;
    gk_runtime *runtime = NULL;
    if (gk_runtime_create(NULL, &runtime, &err) != GK_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    gk_runtime_destroy(runtime);
    puts(gk_version());
    return strcmp(gk_version(), GK_VERSION_STRING) != 0 || gk_version_number() != GK_VERSION_NUMBER;
}
