/* A client of torch_shm_manager. A manager only tidies up, so losing one is no error. */
#ifndef GK_SHARING_MANAGER_H
#define GK_SHARING_MANAGER_H

#include "sharing/context.h"

enum { GK_MANAGER_ADDRESS_SIZE = 112 };

typedef struct gk_manager {
    struct gk_manager *next;
    int socket; /* -1 once it has stopped answering. */
    char address[GK_MANAGER_ADDRESS_SIZE];
} gk_manager;

/* The connection to `address`, which stays open so that the manager waits for this process. Needs
 * the sharing lock, as does reporting. */
GK_NODISCARD gk_status gk_manager_connect(gk_sharing *sharing, const char *address,
                                          gk_manager **out, gk_error *err);

/* Say that `name` is about to be made, or has been removed. `manager` may be NULL. */
void gk_manager_report(gk_manager *manager, const char *name, bool removed);

void gk_managers_close(gk_sharing *sharing);

#endif
