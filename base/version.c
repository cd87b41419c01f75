#include <guardkit/version.h>

const char *gk_version(void) {
    return GK_VERSION_STRING;
}

int gk_version_number(void) {
    return GK_VERSION_NUMBER;
}
