/* Messages over a Unix stream socket: what send.c and receive.c have in common.
 *
 * Descriptors travel in batches, each attached to some bytes. The first batch goes with the header.
 * Each further batch goes with one filler byte, and those lie between the header and the records.
 */
#ifndef GK_SHARING_SOCKET_H
#define GK_SHARING_SOCKET_H

#include "sharing/message.h"

#include <errno.h>
#include <sys/socket.h>

enum { GK_BATCH = 16, GK_PAUSE_MILLISECONDS = 2 };

/* The arguments of one call that sends or receives. */
typedef struct gk_transfer {
    int socket;
    gk_resume_fn resume;
    void *context;
    gk_error *err;
} gk_transfer;

typedef union gk_batch_buffer {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(GK_BATCH * sizeof(int))];
} gk_batch_buffer;

/* Ask the host, after a wait, whether to try again. GK_OK says yes. */
static inline gk_status gk_transfer_resume(const gk_transfer *t) {
    if (t->resume && !t->resume(t->context)) {
        return gk_error_set(t->err, GK_ERR_HOST, "the transfer was interrupted");
    }
    return GK_OK;
}

/* The same, after a system call has failed with `errno`. */
static inline gk_status gk_transfer_retry(const gk_transfer *t, const char *action) {
    return errno == EINTR ? gk_transfer_resume(t) : gk_system_error(t->err, action);
}

#endif
