#include "sharing/context.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void gk_sharing_lock(void) {
    pthread_mutex_lock(&lock);
}

void gk_sharing_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void gk_sharing_reset_lock(void) {
    pthread_mutex_init(&lock, NULL);
}

gk_status gk_system_error(gk_error *err, const char *action) {
    gk_status status = GK_ERR_SYSTEM;
    if (errno == EMFILE || errno == ENFILE || errno == ETOOMANYREFS) {
        status = GK_ERR_LIMIT;
    } else if (errno == ENOMEM || errno == ENOSPC || errno == ENOBUFS || errno == ENOLCK) {
        status = GK_ERR_NO_MEMORY;
    } else if (errno == EPIPE || errno == ECONNRESET) {
        status = GK_ERR_STATE;
    }
    return gk_error_set(err, status, "cannot %s: %s", action, strerror(errno));
}
