/* Segments are mapped files, and slots the parts of them that this process's storages use.
 *
 * A process maps each segment once. Every call here needs the sharing lock. */
#ifndef GK_SHARING_SEGMENT_H
#define GK_SHARING_SEGMENT_H

#include "base/table.h"
#include "sharing/context.h"

enum { GK_NAME_SIZE = 64 };

/* A name, or else a device and an inode. The rest is zero. */
typedef struct gk_segment_id {
    uint64_t device;
    uint64_t inode;
    char name[GK_NAME_SIZE];
} gk_segment_id;

typedef struct gk_segment {
    UT_hash_handle hh;
    gk_segment_id id;
    gk_sharing *sharing;
    gk_strategy strategy;
    size_t references;
    int descriptor; /* May be -1, unless it is a pool's. */
    char *map;
    size_t bytes;
    struct gk_slot *slots;

    /* Of a pool. */
    struct gk_ticket *open_ticket;
    int child_descriptor; /* During a fork. */
    bool locks_shared;    /* Another process uses the same description, so neither may unlock. */
    uint64_t last_sweep;
    size_t litter; /* Bytes let go and not given back, all between the next two offsets. */
    size_t litter_start;
    size_t litter_end;

    /* Of a name. */
    bool counted; /* This process holds one of the references in the header. */
    struct gk_manager *manager;
} gk_segment;

typedef struct gk_slot {
    UT_hash_handle hh;
    size_t offset;
    size_t bytes;
    /* A storage that is being deleted may share its slot with a successor. */
    size_t references;
    gk_segment *segment;
} gk_slot;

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

/* A pool that holds little memory stays mapped without references, for its next message. */
void gk_segment_release(gk_segment *segment);
void gk_segments_close_idle(gk_sharing *sharing);

/* A new reference to a slot, which must lie within the segment. */
GK_NODISCARD gk_status gk_slot_hold(gk_segment *segment, size_t offset, size_t bytes, gk_slot **out,
                                    gk_error *err);
void gk_slot_release(gk_slot *slot);

#endif
