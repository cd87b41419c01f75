/* A message's life, and its form as bytes and descriptors. */
#include "sharing/message.h"

#include "sharing/named.h"
#include "sharing/shared_storage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static gk_status allocate(gk_sharing *sharing, size_t capacity, gk_message **out, gk_error *err) {
    gk_message *message = gk_allocate(sharing->runtime, 1, sizeof *message, err);
    if (!message) {
        return GK_ERR_NO_MEMORY;
    }
    message->sharing = sharing;
    message->byte_count = sizeof(gk_wire_header);
    if (gk_reserve(sharing->runtime, &message->bytes, &message->byte_capacity, capacity, 1, err) !=
        GK_OK) {
        gk_free(sharing->runtime, message);
        return GK_ERR_NO_MEMORY;
    }
    *out = message;
    return GK_OK;
}

gk_status gk_message_create(gk_sharing *sharing, gk_strategy strategy, gk_message **out,
                            gk_error *err) {
    enum { USUAL_BYTES = 512 };
    gk_status status = gk_strategy_check(strategy, err);
    if (status == GK_OK && (status = allocate(sharing, USUAL_BYTES, out, err)) == GK_OK) {
        (*out)->strategy = strategy;
    }
    return status;
}

const gk_wire_name *gk_read_name(gk_reader *body) {
    const gk_wire_name *record = gk_read(body, 1, sizeof *record);
    bool ended = record && memchr(record->name, 0, sizeof record->name) &&
                 memchr(record->manager, 0, sizeof record->manager);
    return ended ? record : NULL;
}

static void redeem_claims(gk_message *message, size_t start) {
    gk_reader records = gk_message_records(message, start);
    gk_reader body;
    uint64_t tag = 0;
    while (gk_read_record(&records, &tag, &body)) {
        const gk_wire_name *record = tag == GK_WIRE_NAME ? gk_read_name(&body) : NULL;
        if (record) {
            gk_named_redeem(message->sharing, record->name, record->claim);
        }
    }
}

void gk_message_truncate(gk_message *message, size_t start, size_t attachments, size_t storages) {
    gk_runtime *runtime = message->sharing->runtime;
    gk_sharing_lock();
    if (message->claimant && message->claimant == getpid()) {
        redeem_claims(message, start);
    }
    message->byte_count = start;
    while (message->attachment_count > attachments) {
        gk_attachment *last = &message->attachments[--message->attachment_count];
        gk_ticket_release(last->ticket);
        gk_segment_release(last->segment);
    }
    gk_sharing_unlock();
    while (message->deferred_count > 0) {
        close(message->deferred[--message->deferred_count]);
    }
    gk_written *written = NULL;
    gk_written *next = NULL;
    HASH_ITER(hh, message->written, written, next) {
        if (written->number >= storages) {
            HASH_DEL(message->written, written); // NOLINT(clang-analyzer-unix.Malloc)
            gk_storage_release(written->key.storage);
            gk_free(runtime, written);
        }
    }
}

void gk_message_drop_items(gk_message *message) {
    while (message->item_count > 0) {
        gk_item *item = &message->items[--message->item_count];
        for (size_t i = 0; i < GK_ITEM_MAX_PARTS; i++) {
            gk_tensor_release(item->parts[i]);
        }
        gk_storage_release(item->storage);
        gk_free(message->sharing->runtime, (void *)item->levels);
    }
}

/* Tickets go before storages, so that a storage's last holder sees that it is the last. */
void gk_message_destroy(gk_message *message) {
    if (!message) {
        return;
    }
    gk_runtime *runtime = message->sharing->runtime;
    gk_message_truncate(message, sizeof(gk_wire_header), 0, 0);
    gk_message_drop_items(message);
    gk_free(runtime, message->items);
    gk_free(runtime, message->descriptors);
    gk_free(runtime, message->deferred);
    gk_free(runtime, message->attachments);
    gk_free(runtime, message->bytes);
    gk_free(runtime, message);
}

size_t gk_message_dropped_hooks(const gk_message *message) {
    return message->dropped_hooks;
}

bool gk_message_uses_gpu(const gk_message *message) {
    return message->uses_gpu;
}

const void *gk_message_payload(const gk_message *message, size_t *size) {
    *size = message->payload_size;
    return message->bytes + message->payload_offset;
}

const gk_item *gk_message_item(const gk_message *message, size_t index) {
    return index < message->item_count ? &message->items[index] : NULL;
}

gk_status gk_message_reserve_attachment(gk_message *message, gk_error *err) {
    gk_runtime *runtime = message->sharing->runtime;
    size_t needed = message->attachment_count + 1;
    if (needed > GK_WIRE_MAX_DESCRIPTORS) {
        return gk_error_set(err, GK_ERR_LIMIT, "a message has at most %d descriptors",
                            GK_WIRE_MAX_DESCRIPTORS);
    }
    gk_status status = gk_reserve(runtime, &message->attachments, &message->attachment_capacity,
                                  needed, sizeof *message->attachments, err);
    return status != GK_OK ? status
                           : gk_reserve(runtime, &message->descriptors,
                                        &message->descriptor_capacity, needed, sizeof(int), err);
}

/* ---- Leaving ---- */

gk_status gk_message_gather(gk_message *message, gk_message_parts *out, gk_error *err) {
    if (message->received) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a received message cannot be sent on");
    }
    gk_wire_header header = {"", GK_WIRE_VERSION, message->byte_count, message->attachment_count};
    memcpy(header.magic, GK_WIRE_MAGIC, sizeof header.magic);
    memcpy(message->bytes, &header, sizeof header);
    for (size_t i = 0; i < message->attachment_count; i++) {
        const gk_attachment *each = &message->attachments[i];
        message->descriptors[i] =
            each->ticket ? each->ticket->descriptor : each->segment->descriptor;
    }
    *out = (gk_message_parts){message->bytes, message->byte_count, message->descriptors,
                              message->attachment_count};
    return GK_OK;
}

gk_status gk_message_export(gk_message *message, gk_message_parts *out, gk_error *err) {
    gk_status status = gk_message_gather(message, out, err);
    if (status == GK_OK) {
        message->claimant = 0;
    }
    return status;
}

/* ---- Arriving ---- */

static gk_status check_header(const gk_wire_header *header, gk_error *err) {
    if (memcmp(header->magic, GK_WIRE_MAGIC, sizeof header->magic) != 0) {
        return gk_error_set(err, GK_ERR_FORMAT, "these bytes are not a guardkit message");
    }
    if (header->version != GK_WIRE_VERSION) {
        return gk_error_set(err, GK_ERR_FORMAT, "the message has version %" PRIu64 ", not %d",
                            header->version, GK_WIRE_VERSION);
    }
    if (header->bytes < sizeof *header || header->bytes % sizeof(uint64_t) != 0 ||
        header->descriptor_count > GK_WIRE_MAX_DESCRIPTORS) {
        return gk_error_set(err, GK_ERR_FORMAT, "the message's header has impossible counts");
    }
    return GK_OK;
}

gk_status gk_message_begin(gk_sharing *sharing, const gk_wire_header *header, gk_message **out,
                           gk_error *err) {
    gk_status status = check_header(header, err);
    if (status == GK_OK && (status = allocate(sharing, header->bytes, out, err)) == GK_OK) {
        (*out)->received = true;
    }
    return status;
}

/* Map the segment. For a pool, also keep the sender's locks until this process has its own. */
static gk_status open_attachment(const gk_message *message, int descriptor, gk_attachment *out,
                                 gk_error *err) {
    gk_segment *segment = NULL;
    gk_ticket *ticket = NULL;
    gk_status status =
        gk_segment_attach(message->sharing, descriptor, message->keeping, &segment, err);
    if (status == GK_OK && segment->strategy == GK_SHARE_POOLED &&
        (status = gk_ticket_keep(segment, descriptor, &ticket, err)) != GK_OK) {
        gk_segment_release(segment);
    }
    if (status == GK_OK) {
        *out = (gk_attachment){segment, ticket};
    }
    return status;
}

static gk_status attach_now(gk_message *message, int descriptor, gk_error *err) {
    gk_status status = gk_message_reserve_attachment(message, err);
    if (status != GK_OK) {
        return status;
    }
    gk_attachment attachment = {0};
    gk_sharing_lock();
    status = open_attachment(message, descriptor, &attachment, err);
    if (status == GK_ERR_LIMIT && message->cannot_wait) {
        status =
            gk_segment_attach_sparingly(message->sharing, descriptor, &attachment.segment, err);
    }
    gk_sharing_unlock();
    if (status == GK_OK) {
        message->attachments[message->attachment_count++] = attachment;
    }
    return status;
}

static gk_status defer(gk_message *message, int descriptor, gk_error *err) {
    gk_status status =
        gk_reserve(message->sharing->runtime, &message->deferred, &message->deferred_capacity,
                   message->deferred_count + 1, sizeof *message->deferred, err);
    if (status != GK_OK) {
        return status;
    }
    int kept = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (kept < 0) {
        return gk_error_set(err, GK_ERR_NO_MEMORY, "no room to map a segment, nor to keep it open");
    }
    message->deferred[message->deferred_count++] = kept;
    return GK_OK;
}

gk_status gk_message_attach(gk_message *message, int descriptor, gk_error *err) {
    gk_status status =
        message->deferred_count > 0 ? GK_ERR_NO_MEMORY : attach_now(message, descriptor, err);
    return status == GK_ERR_NO_MEMORY && message->cannot_wait ? defer(message, descriptor, err)
                                                              : status;
}

gk_status gk_message_map(gk_message *message, gk_error *err) {
    gk_status status = GK_OK;
    size_t done = 0;
    while (done < message->deferred_count &&
           (status = attach_now(message, message->deferred[done], err)) == GK_OK) {
        close(message->deferred[done++]);
    }
    if (done > 0) {
        message->deferred_count -= done;
        memmove(message->deferred, message->deferred + done,
                message->deferred_count * sizeof *message->deferred);
    }
    return status;
}

gk_status gk_message_finish(gk_message *message, gk_error *err) {
    const gk_wire_header *header = (const void *)message->bytes;
    size_t arrived = message->attachment_count + message->deferred_count;
    if (!message->lost && header->descriptor_count != arrived) {
        return gk_error_set(err, GK_ERR_FORMAT,
                            "the message has %zu of its %" PRIu64 " descriptors", arrived,
                            header->descriptor_count);
    }
    message->byte_count = header->bytes;
    gk_reader records = gk_message_records(message, sizeof *header);
    gk_reader body;
    uint64_t tag = 0;
    bool named = false;
    while (gk_read_record(&records, &tag, &body)) {
        named |= tag == GK_WIRE_NAME;
        message->uses_gpu |= tag == GK_WIRE_GPU;
        if (tag == GK_WIRE_PAYLOAD) {
            message->payload_offset = (size_t)(body.next - message->bytes);
            message->payload_size = body.left;
        }
    }
    if (records.cut_short) {
        return gk_error_set(err, GK_ERR_FORMAT, "a record of the message is cut short");
    }
    message->claimant = named ? getpid() : 0;
    return GK_OK;
}

gk_status gk_message_import(gk_sharing *sharing, const gk_message_parts *parts, gk_message **out,
                            gk_error *err) {
    gk_wire_header header;
    if (parts->byte_count < sizeof header) {
        return gk_error_set(err, GK_ERR_FORMAT, "the message is cut short");
    }
    memcpy(&header, parts->bytes, sizeof header);
    gk_status status = check_header(&header, err);
    if (status == GK_OK && header.bytes != parts->byte_count) {
        return gk_error_set(err, GK_ERR_FORMAT, "the message is %s: it has %zu bytes of %" PRIu64,
                            header.bytes > parts->byte_count ? "cut short" : "too long",
                            parts->byte_count, header.bytes);
    }
    gk_message *message = NULL;
    if (status == GK_OK) {
        status = gk_message_begin(sharing, &header, &message, err);
    }
    for (size_t i = 0; status == GK_OK && i < parts->descriptor_count; i++) {
        status = gk_message_attach(message, parts->descriptors[i], err);
    }
    if (status == GK_OK) {
        memcpy(message->bytes, parts->bytes, parts->byte_count);
        status = gk_message_finish(message, err);
    }
    if (status != GK_OK) {
        gk_message_destroy(message);
        return status;
    }
    *out = message;
    return GK_OK;
}
