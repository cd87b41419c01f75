/* The parser accepts exactly what the grammar does, and reads back the name that it prints. */
#include "sharing/replicate/devices.h"

#include <assert.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

static gk_status accept_any_index(void *context, int32_t *index, gk_error *err) {
    (void)context, (void)index, (void)err;
    return GK_OK;
}

static bool resolve(const char *name, gk_device *out) {
    gk_module_host host = {.size = sizeof host, .resolve_cuda_index = accept_any_index};
    gk_error err = GK_ERROR_INIT;
    gk_status status = gk_device_resolve(&host, gk_value_text(name), out, &err);
    assert(status == GK_OK || (status == GK_ERR_DEVICE && err.message[0]));
    return status == GK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static regex_t grammar;
    if (!grammar.re_nsub) {
        assert(regcomp(&grammar, "^(cpu(:0)?|cuda(:[0-9]{1,9})?)$", REG_EXTENDED) == 0);
    }
    char *name = strndup((const char *)data, size);
    assert(name);
    gk_device device, again;
    bool is_accepted = resolve(name, &device);
    assert(is_accepted == (regexec(&grammar, name, 0, NULL, 0) == 0));
    if (is_accepted) {
        gk_device_label label = gk_device_label_of(device);
        assert(resolve(label.text, &again));
        assert(again.type == device.type && again.index == device.index);
    }
    free(name);
    return 0;
}
