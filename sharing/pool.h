/* Pools: sparse memfds that hold many small storages, on pages of their own.
 *
 * The kernel counts the holders. A process holds a slot with a read lock on its pages, through its
 * own open file description of the pool. A message holds it through a ticket: another description,
 * which travels with it. Such locks vanish with their description, so a killed process or an
 * unread message cannot keep a slot. Three laws follow:
 * - A slot gains a holder only while it has one, so pages with no lock are free.
 * - Only the process that made a pool allocates from it.
 * - Free pages are given back only under a write lock, which excludes that allocation.
 *
 * Every call here needs the sharing lock. */
#ifndef GK_SHARING_POOL_H
#define GK_SHARING_POOL_H

#include "sharing/segment.h"

enum { GK_POOL_BYTES = 256 << 20, GK_POOLED_MAX_BYTES = 4 << 20 };

size_t gk_round_to_pages(size_t bytes);

/* A new open file description of the same file, or -1 with errno. */
int gk_pool_reopen(const gk_sharing *sharing, int descriptor);

GK_NODISCARD gk_status gk_pool_allocate(gk_sharing *sharing, size_t bytes, gk_slot **out,
                                        gk_error *err);

/* Stop filling the current pool, if there is one. */
void gk_pool_leave(gk_sharing *sharing);

/* Take and drop this process's lock. Pages that it frees go back at once, or if few, in batches. */
GK_NODISCARD gk_status gk_pool_hold(const gk_slot *slot, gk_error *err);
void gk_pool_let_go(const gk_slot *slot);

/* Whether a message or another process holds the slot. */
bool gk_pool_held_elsewhere(const gk_slot *slot);

/* Give back the pages whose last holder vanished. These four ignore segments that are not pools. */
void gk_pool_sweep(gk_segment *segment);
void gk_pool_before_fork(gk_segment *segment);
void gk_pool_after_fork_in_parent(gk_segment *segment);
void gk_pool_after_fork_in_child(gk_segment *segment);

/* Messages that wait to be sent share tickets, so that a backlog needs few descriptors. */
typedef struct gk_ticket {
    gk_segment *pool; /* Borrowed. */
    int descriptor;
    size_t references;
    size_t work; /* For the slots that it holds. */
} gk_ticket;

GK_NODISCARD gk_status gk_ticket_open(gk_segment *pool, gk_ticket **out, gk_error *err);
GK_NODISCARD gk_status gk_ticket_hold(gk_ticket *ticket, const gk_slot *slot, gk_error *err);
void gk_ticket_release(gk_ticket *ticket);

#endif
