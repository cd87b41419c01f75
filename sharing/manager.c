#include "sharing/manager.h"

#include "base/runtime.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 5 };

typedef struct record {
    int32_t pid;
    char removed;
    char name[60];
} record;

_Static_assert(sizeof(record) == 68, "the manager reads records of this size");

gk_status gk_manager_connect(gk_sharing *sharing, const char *address, gk_manager **out,
                             gk_error *err) {
    for (gk_manager *known = sharing->managers; known; known = known->next) {
        if (known->socket >= 0 && strcmp(known->address, address) == 0) {
            *out = known;
            return GK_OK;
        }
    }
    struct sockaddr_un peer = {.sun_family = AF_UNIX};
    size_t length = strlen(address);
    if (length == 0 || length >= sizeof peer.sun_path) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a manager's address has 1 to %zu bytes",
                            sizeof peer.sun_path - 1);
    }
    memcpy(peer.sun_path, address, length);
    gk_manager *manager = gk_allocate(sharing->runtime, 1, sizeof *manager, err);
    if (!manager) {
        return GK_ERR_NO_MEMORY;
    }
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (struct sockaddr *)&peer, sizeof peer) != 0) {
        gk_status status = gk_system_error(err, "connect to the manager");
        if (fd >= 0) {
            close(fd);
        }
        gk_free(sharing->runtime, manager);
        return status;
    }
    manager->socket = fd;
    memcpy(manager->address, address, length);
    manager->next = sharing->managers;
    *out = sharing->managers = manager;
    return GK_OK;
}

gk_status gk_sharing_set_manager(gk_sharing *sharing, const char *address, gk_error *err) {
    gk_sharing_lock();
    gk_status status = gk_manager_connect(sharing, address, &sharing->manager, err);
    gk_sharing_unlock();
    return status;
}

/* Forked processes share the connection, so one may read another's answer. That does no harm, since
 * every answer is the same. */
void gk_manager_report(gk_manager *manager, const char *name, bool removed) {
    if (!manager || manager->socket < 0) {
        return;
    }
    record report;
    memset(&report, 0, sizeof report);
    report.pid = getpid();
    report.removed = (char)removed;
    (void)snprintf(report.name, sizeof report.name, "%s", name);
    char answer[2];
    if (TEMP_FAILURE_RETRY(send(manager->socket, &report, sizeof report, MSG_NOSIGNAL)) < 0 ||
        (!removed && TEMP_FAILURE_RETRY(recv(manager->socket, answer, sizeof answer, 0)) <= 0)) {
        close(manager->socket);
        manager->socket = -1;
    }
}

void gk_managers_close(gk_sharing *sharing) {
    while (sharing->managers) {
        gk_manager *manager = sharing->managers;
        sharing->managers = manager->next;
        if (manager->socket >= 0) {
            close(manager->socket);
        }
        gk_free(sharing->runtime, manager);
    }
}
