/* A segment is a mapped file of shared memory. A slot is a part of one that this process uses: one
 * storage of a pool, or all the data of any other segment.
 *
 * A process maps each segment once. Every call on segments and slots needs the sharing lock. */
#ifndef GK_SHARING_SEGMENT_H
#define GK_SHARING_SEGMENT_H

#include "base/table.h"
#include "sharing/context.h"

enum { GK_NAME_SIZE = 64 };

/* A name, or else a device and an inode. The rest is zero. */
typedef struct gk_segment_id {
    uint64_t device;
    uint64_t inode;
    uint64_t serial; /* Tells apart the mappings that gk_segment_attach_sparingly() makes. */
    char name[GK_NAME_SIZE];
} gk_segment_id;

typedef struct gk_segment {
    UT_hash_handle hh;
    gk_segment_id id;
    gk_sharing *sharing;
    gk_strategy strategy;
    size_t references;
    int descriptor; /* -1 for a name, and where it was not kept for lack of descriptors. */
    char *map;
    size_t bytes;
    struct gk_slot *slots;

    /* Of a pool. */
    struct gk_ticket *open_ticket; /* The one that new messages share. */
    int child_descriptor;          /* During a fork. */
    bool locks_shared; /* Another process uses the same description, so neither may unlock. */
    bool abandoned;    /* Nobody will allocate from it again. */
    uint64_t last_sweep;
    /* Bytes that this process has let go and not given back, and the range that they lie in. */
    size_t unswept;
    size_t unswept_start;
    size_t unswept_end;

    /* Of a name. */
    bool counted; /* This process holds one of the references in the header. */
    struct gk_manager *manager;
} gk_segment;

typedef struct gk_slot {
    UT_hash_handle hh;
    size_t offset;
    size_t bytes;
    /* Usually one. A new storage over the slot may be made while the last is being deleted. */
    size_t references;
    bool kept_from_children; /* A forked child does not become a holder. */
    gk_segment *segment;
} gk_slot;

/* Whether it is a pool in which this process holds its slots by locks. */
static inline bool gk_segment_has_locks(const gk_segment *segment) {
    return segment->strategy == GK_SHARE_POOLED && segment->descriptor >= 0;
}

/* The size, in whole pages, that `ulimit -f` lets a file have. */
size_t gk_largest_file(void);

/* A memfd that only this user can open and nobody can resize, or -1 with errno. */
int gk_create_sealed_file(const char *name, unsigned more_mode, size_t bytes);

/* A new reference, or NULL. */
gk_segment *gk_segment_find(gk_sharing *sharing, const gk_segment_id *id);

/* Map `bytes` of a file. The caller keeps `descriptor`. */
GK_NODISCARD gk_status gk_segment_map(gk_sharing *sharing, const gk_segment_id *id,
                                      gk_strategy strategy, int descriptor, size_t bytes,
                                      gk_segment **out, gk_error *err);

/* A sealed memfd: a pool, or a single storage's segment. */
GK_NODISCARD gk_status gk_segment_create(gk_sharing *sharing, gk_strategy strategy, size_t bytes,
                                         gk_segment **out, gk_error *err);

/* Whether a segment gets a descriptor of its own, which sending it on needs. A pool always does. */
typedef enum gk_keeping { GK_KEEP_UNLESS_SHORT, GK_KEEP_ALWAYS, GK_KEEP_NEVER } gk_keeping;

/* The segment behind a descriptor, which the caller keeps. */
GK_NODISCARD gk_status gk_segment_attach(gk_sharing *sharing, int descriptor, gk_keeping keeping,
                                         gk_segment **out, gk_error *err);

/* The same without taking a descriptor, so its storages cannot be sent on. A pool is mapped through
 * the message's own ticket, whose locks then last as long as the mapping. */
GK_NODISCARD gk_status gk_segment_attach_sparingly(gk_sharing *sharing, int descriptor,
                                                   gk_segment **out, gk_error *err);

/* A pool with little memory in it stays mapped after its last reference, idle, since its next
 * message is likely to come soon. */
void gk_segment_release(gk_segment *segment);
void gk_segments_close_idle(gk_sharing *sharing);

/* A new reference to a slot, which must lie within the segment. */
GK_NODISCARD gk_status gk_slot_hold(gk_segment *segment, size_t offset, size_t bytes, gk_slot **out,
                                    gk_error *err);
void gk_slot_release(gk_slot *slot);

#endif
