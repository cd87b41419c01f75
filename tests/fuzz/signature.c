/* Any text is either a signature or a clear refusal. */
#include <guardkit/foreign.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    gk_runtime *runtime = NULL;
    gk_signature *signature = NULL;
    gk_error err = GK_ERROR_INIT;
    if (text && gk_runtime_create(NULL, &runtime, NULL) == GK_OK) {
        gk_status status = gk_signature_create(runtime, text, &signature, &err);
        assert(status == err.status && (status == GK_OK) == (signature != NULL));
    }
    gk_signature_release(signature);
    gk_runtime_destroy(runtime);
    free(text);
    return 0;
}
