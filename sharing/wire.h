/* The bytes of a message, as docs/message-format.md describes them: a header, then records. All
 * numbers are 64-bit words in the machine's order, and no struct here has padding. */
#ifndef GK_SHARING_WIRE_H
#define GK_SHARING_WIRE_H

#include "sharing/manager.h"
#include "sharing/segment.h"

#define GK_WIRE_MAGIC "guardkit"
#define GK_WIRE_MARKER_MAGIC "overflow"

enum { GK_WIRE_VERSION = 1, GK_WIRE_MAX_DESCRIPTORS = 1 << 16 };

typedef struct gk_wire_header {
    char magic[8];
    uint64_t version;
    uint64_t bytes; /* Of the whole message. */
    uint64_t descriptor_count;
} gk_wire_header;

/* On a socket, this stands for messages that wait in an overflow, whose descriptor it carries. */
typedef struct gk_wire_marker {
    char magic[8];
    uint64_t version;
    uint64_t run;  /* The position of the first message in its ring. */
    uint64_t lane; /* Which of the overflow's rings that is. */
} gk_wire_marker;
_Static_assert(sizeof(gk_wire_marker) == sizeof(gk_wire_header), "one peek reads either");

/* Each record is a tag, a count of bytes, and those bytes, padded with zeros to whole words.
 * Storages are numbered in the order of their records, and come before the items that use them. */
typedef enum gk_wire_tag {
    GK_WIRE_PAYLOAD = 1,
    GK_WIRE_ITEM,
    GK_WIRE_EMPTY,
    GK_WIRE_META,
    GK_WIRE_SLOT,
    GK_WIRE_NAME,
    GK_WIRE_GPU,
} gk_wire_tag;

typedef struct gk_wire_slot {
    uint64_t descriptor; /* Its position among the message's. */
    uint64_t offset;
    uint64_t bytes;
} gk_wire_slot;

typedef struct gk_wire_name {
    uint64_t bytes;
    uint64_t claim;
    char name[GK_NAME_SIZE];
    char manager[GK_MANAGER_ADDRESS_SIZE];
} gk_wire_name;

typedef struct gk_wire_gpu {
    gk_cuda_uuid device;
    gk_gpu_key key;       /* Zero bytes for an empty storage. */
    gk_wire_slot counter; /* Zero bytes if the sender does not count receivers. */
    uint64_t must_wait;
    gk_cuda_handle event;
} gk_wire_gpu;

/* Followed by the parts, and then by what the kind needs: a storage's number and a dtype, a shape,
 * levels, or an event. A list of numbers begins with its length. */
typedef struct gk_wire_item {
    uint64_t kind;
    uint64_t flags;
    uint64_t coalesced;
} gk_wire_item;

/* Followed by the sizes and the strides. */
typedef struct gk_wire_tensor {
    uint64_t storage;
    uint64_t dtype;
    uint64_t flags;
    int64_t offset;
    uint64_t rank;
} gk_wire_tensor;

typedef struct gk_wire_event {
    gk_cuda_uuid device;
    gk_cuda_handle handle;
} gk_wire_event;

/* Reads whole words from aligned bytes. Once a read has failed, all later ones do. */
typedef struct gk_reader {
    const char *next;
    size_t left;
    bool cut_short;
} gk_reader;

/* The next `count` things, or NULL if the bytes end first. */
static inline const void *gk_read(gk_reader *reader, uint64_t count, size_t size) {
    reader->cut_short |= count > reader->left / size;
    if (reader->cut_short) {
        return NULL;
    }
    const char *start = reader->next;
    size_t padded = (count * size + 7) & ~(size_t)7;
    padded = padded < reader->left ? padded : reader->left;
    reader->next += padded;
    reader->left -= padded;
    return start;
}

static inline uint64_t gk_read_word(gk_reader *reader) {
    const uint64_t *word = gk_read(reader, 1, sizeof *word);
    return word ? *word : 0;
}

/* False at the end, and if a record is cut short. */
static inline bool gk_read_record(gk_reader *reader, uint64_t *tag, gk_reader *body) {
    if (reader->left == 0) {
        return false;
    }
    *tag = gk_read_word(reader);
    uint64_t bytes = gk_read_word(reader);
    *body = (gk_reader){gk_read(reader, bytes, 1), bytes, false};
    return !reader->cut_short;
}

#endif
