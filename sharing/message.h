/* A message's layout, for the files that build, carry and decode it. */
#ifndef GK_SHARING_MESSAGE_H
#define GK_SHARING_MESSAGE_H

#include <guardkit/message.h>

#include "sharing/pool.h"
#include "sharing/wire.h"

#include <sys/types.h>

/* A segment whose descriptor travels with the message. */
typedef struct gk_attachment {
    gk_segment *segment;
    gk_ticket *ticket; /* NULL unless the segment is a pool. */
} gk_attachment;

/* A storage that a built message has a record of. */
typedef struct gk_written {
    UT_hash_handle hh;
    struct gk_written_key {
        gk_storage *storage; /* Retained. */
        uintptr_t uncounted; /* GPU storage has one record with a counter, and one without. */
    } key;
    uint64_t number;
} gk_written;

struct gk_message {
    gk_sharing *sharing;
    gk_strategy strategy;
    bool received;
    bool decoded;
    gk_keeping keeping;
    bool cannot_wait; /* Part of it has left the socket, so a shortage must not refuse it. */
    bool lost; /* Both memory and descriptors ran out at that point, and its segments are gone. */
    bool uses_gpu;
    /* The process that drops the message's references to named segments when it destroys the
     * message. Zero once that has passed to a receiver. */
    pid_t claimant;
    size_t dropped_hooks;

    char *bytes;
    size_t byte_count;
    size_t byte_capacity;
    size_t payload_offset; /* Zero if there is no payload. */
    size_t payload_size;

    gk_attachment *attachments;
    size_t attachment_count;
    size_t attachment_capacity;
    int *descriptors; /* Room for each attachment's. */
    size_t descriptor_capacity;
    /* The descriptors that follow the attachments, and wait for room to be mapped. */
    int *deferred;
    size_t deferred_count;
    size_t deferred_capacity;

    gk_written *written;
    gk_item *items;
    size_t item_count;
    size_t item_capacity;
};

/* The records from byte `start` on. */
static inline gk_reader gk_message_records(const gk_message *message, size_t start) {
    return (gk_reader){message->bytes + start, message->byte_count - start, false};
}

/* Undo the records from byte `start` on, and the attachments and storages past those counts. */
void gk_message_truncate(gk_message *message, size_t start, size_t attachments, size_t storages);

/* Make room for one more attachment. */
GK_NODISCARD gk_status gk_message_reserve_attachment(gk_message *message, gk_error *err);

/* As gk_message_export(), but the message does not count as sent. */
GK_NODISCARD gk_status gk_message_gather(gk_message *message, gk_message_parts *out, gk_error *err);

/* Receiving takes three steps: begin with the header, attach each descriptor, which the caller
 * keeps, and finish once the bytes are in place. */
GK_NODISCARD gk_status gk_message_begin(gk_sharing *sharing, const gk_wire_header *header,
                                        gk_message **out, gk_error *err);
GK_NODISCARD gk_status gk_message_attach(gk_message *message, int descriptor, gk_error *err);
GK_NODISCARD gk_status gk_message_finish(gk_message *message, gk_error *err);

/* NULL unless the body is a well-formed name record. */
const gk_wire_name *gk_read_name(gk_reader *body);

void gk_message_drop_items(gk_message *message);

/* The number of parts of a kind, which must be valid. */
size_t gk_item_part_count(gk_item_kind kind);

static inline bool gk_item_is_sparse(gk_item_kind kind) {
    return kind >= GK_ITEM_SPARSE_COO && kind <= GK_ITEM_SPARSE_BSC;
}

static inline bool gk_item_is_storage(gk_item_kind kind) {
    return kind == GK_ITEM_STORAGE || kind == GK_ITEM_TYPED_STORAGE;
}

GK_NODISCARD gk_status gk_item_check_kind(uint64_t kind, gk_error *err);

/* Whether the item may travel. The sender and the receiver both check. */
GK_NODISCARD gk_status gk_item_check(const gk_item *item, gk_error *err);

#endif
