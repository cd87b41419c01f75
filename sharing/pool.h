/* A pool is a sparse memfd that holds many small storages, each in a slot of whole pages.
 *
 * The kernel keeps track of who holds a slot, by OFD locks (see fcntl(2)). A process holds it with
 * a read lock on its pages, through its own open file description of the pool. A message holds it
 * through a ticket: another description, which travels with the message. Such locks vanish with
 * their description, so a killed process or an unread message cannot keep a slot. To sweep a pool
 * is to give its unlocked pages back to the system. Three rules make this safe:
 * - A slot gains a holder only while it has one, so pages with no lock are free.
 * - Only the process that made a pool allocates from it.
 * - Free pages are given back only under a write lock, which excludes that allocation.
 *
 * For as long as the maker allocates from a pool, it locks the page after the pool's end. Without
 * that lock the pool is abandoned: its free pages will never be used again.
 *
 * Every call here needs the sharing lock. */
#ifndef GK_SHARING_POOL_H
#define GK_SHARING_POOL_H

#include "sharing/segment.h"

enum { GK_LARGEST_POOL_BYTES = 256 << 20 };

size_t gk_round_to_pages(size_t bytes);

/* A new open file description of the same file, or -1 with errno. */
int gk_pool_reopen(const gk_sharing *sharing, int descriptor);

/* Whether a storage of this size goes into a pool, rather than a segment of its own. */
bool gk_pool_takes(const gk_sharing *sharing, size_t bytes);

GK_NODISCARD gk_status gk_pool_allocate(gk_sharing *sharing, size_t bytes, gk_slot **out,
                                        gk_error *err);

/* Stop allocating from the current pool, if there is one. Leaving also releases it. */
void gk_pool_retire(gk_sharing *sharing);
void gk_pool_leave(gk_sharing *sharing);

/* Take and drop this process's lock. The pages of a large slot, or of an abandoned pool, go back as
 * soon as they are free, and others in batches. */
GK_NODISCARD gk_status gk_pool_hold(const gk_slot *slot, gk_error *err);
void gk_pool_let_go(const gk_slot *slot);

/* Whether a message or another process holds the slot. */
bool gk_pool_held_elsewhere(const gk_slot *slot);

/* Sweep the pools that have been abandoned since this process last looked. */
void gk_pools_sweep_abandoned(gk_sharing *sharing);

/* These four ignore segments that are not pools. */
void gk_pool_sweep(gk_segment *segment);
void gk_pool_before_fork(gk_segment *segment);
void gk_pool_after_fork_in_parent(gk_segment *segment);
void gk_pool_after_fork_in_child(gk_segment *segment);

/* Messages that wait to be sent share tickets, so that a backlog needs few descriptors. */
typedef struct gk_ticket {
    gk_segment *pool; /* Borrowed. */
    int descriptor;
    size_t references;
    size_t work; /* Grows with the slots that it holds. Past a limit, no new message joins. */
} gk_ticket;

/* A ticket for a message that is being built. */
GK_NODISCARD gk_status gk_ticket_open(gk_segment *pool, gk_ticket **out, gk_error *err);

/* The ticket that came with a message. The caller keeps `descriptor`. */
GK_NODISCARD gk_status gk_ticket_keep(gk_segment *pool, int descriptor, gk_ticket **out,
                                      gk_error *err);

GK_NODISCARD gk_status gk_ticket_hold(gk_ticket *ticket, const gk_slot *slot, gk_error *err);
void gk_ticket_release(gk_ticket *ticket);

#endif
