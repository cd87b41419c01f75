/* Building a message. It is only appended to, so a failure is undone by truncating it. */
#include "sharing/gpu.h"
#include "sharing/message.h"
#include "sharing/named.h"
#include "sharing/shared_storage.h"
#include "tensors/storage.h"
#include "tensors/tensor.h"

#include <unistd.h>

enum {
    WORD = sizeof(uint64_t),
    TRAVELLING_FLAGS =
        GK_TENSOR_REQUIRES_GRAD | GK_TENSOR_CONJ | GK_TENSOR_NEG | GK_TENSOR_PARAMETER,
};

/* Start a record with room for `size` bytes, so that the appends that fill it cannot fail. */
static gk_status open_record(gk_message *message, gk_wire_tag tag, size_t size, gk_error *err) {
    if (size > SIZE_MAX / 2) {
        return gk_error_set(err, GK_ERR_NO_MEMORY, "no message can hold %zu bytes", size);
    }
    size_t words = 2 + (size + WORD - 1) / WORD;
    gk_status status =
        gk_reserve(message->sharing->runtime, &message->bytes, &message->byte_capacity,
                   message->byte_count + words * WORD, 1, err);
    if (status == GK_OK) {
        uint64_t *record = (uint64_t *)(void *)(message->bytes + message->byte_count);
        record[words - 1] = 0;
        record[0] = tag;
        record[1] = size;
        message->byte_count += 2 * WORD;
    }
    return status;
}

static void append(gk_message *message, const void *bytes, size_t size) {
    if (size > 0) {
        memcpy(message->bytes + message->byte_count, bytes, size);
        message->byte_count += (size + WORD - 1) / WORD * WORD;
    }
}

static void append_word(gk_message *message, uint64_t word) {
    append(message, &word, WORD);
}

static void append_list(gk_message *message, const int64_t *numbers, size_t count) {
    append_word(message, count);
    append(message, numbers, count * WORD);
}

static gk_status write_record(gk_message *message, gk_wire_tag tag, const void *bytes, size_t size,
                              gk_error *err) {
    gk_status status = open_record(message, tag, size, err);
    if (status == GK_OK) {
        append(message, bytes, size);
    }
    return status;
}

/* ---- Storages ---- */

/* The position of the segment's descriptor in the message, which gets it now unless it is a pool
 * that the message has already. Needs the lock. */
static gk_status find_attachment(gk_message *message, gk_segment *segment, uint64_t *position,
                                 gk_error *err) {
    bool pooled = segment->strategy == GK_SHARE_POOLED;
    for (size_t i = message->attachment_count; pooled && i-- > 0;) {
        if (message->attachments[i].segment == segment) {
            *position = i;
            return GK_OK;
        }
    }
    if (segment->descriptor < 0) {
        return gk_error_set(err, GK_ERR_LIMIT,
                            "the storage arrived while this process was short of file descriptors, "
                            "so it cannot be sent on: send a clone, or raise the limit");
    }
    gk_ticket *ticket = NULL;
    gk_status status = gk_message_reserve_attachment(message, err);
    if (status == GK_OK && pooled) {
        status = gk_ticket_open(segment, &ticket, err);
    }
    if (status == GK_OK) {
        segment->references++;
        *position = message->attachment_count++;
        message->attachments[*position] = (gk_attachment){segment, ticket};
    }
    return status;
}

static gk_status attach_slot(gk_message *message, const gk_slot *slot, size_t bytes,
                             gk_wire_slot *record, gk_error *err) {
    *record = (gk_wire_slot){.offset = slot->offset, .bytes = bytes};
    gk_sharing_lock();
    gk_status status = find_attachment(message, slot->segment, &record->descriptor, err);
    if (status == GK_OK && slot->segment->strategy == GK_SHARE_POOLED) {
        status = gk_ticket_hold(message->attachments[record->descriptor].ticket, slot, err);
    }
    gk_sharing_unlock();
    return status;
}

static gk_status write_name(gk_message *message, gk_segment *segment, size_t bytes, gk_error *err) {
    gk_wire_name record = {.bytes = bytes};
    memcpy(record.name, segment->id.name, sizeof record.name);
    if (segment->manager) {
        memcpy(record.manager, segment->manager->address, sizeof record.manager);
    }
    gk_status status = open_record(message, GK_WIRE_NAME, sizeof record, err);
    if (status == GK_OK) {
        gk_sharing_lock();
        status = gk_named_claim(segment, &record.claim, err);
        gk_sharing_unlock();
        append(message, &record, sizeof record);
        message->claimant = getpid();
    }
    return status;
}

static gk_status write_shared(gk_message *message, const gk_storage *storage, gk_error *err) {
    gk_segment *segment = gk_storage_slot(storage)->segment;
    if (segment->sharing != message->sharing) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the storage belongs to another gk_sharing");
    }
    if (segment->strategy == GK_SHARE_NAME) {
        return write_name(message, segment, storage->bytes, err);
    }
    gk_wire_slot record;
    gk_status status = attach_slot(message, gk_storage_slot(storage), storage->bytes, &record, err);
    return status == GK_OK ? write_record(message, GK_WIRE_SLOT, &record, sizeof record, err)
                           : status;
}

/* Shared memory is not pinned, so pinned storage stays where it is. */
static gk_status write_copy(gk_message *message, const gk_storage *storage, gk_error *err) {
    gk_storage *copy = NULL;
    gk_status status =
        gk_sharing_allocate(message->sharing, message->strategy, storage->bytes, &copy, err);
    if (status == GK_OK) {
        memcpy(copy->data, storage->data, storage->bytes);
        status = write_shared(message, copy, err);
    }
    gk_storage_release(copy);
    return status;
}

static gk_status write_gpu(gk_message *message, gk_storage *storage, const gk_item *item,
                           gk_error *err) {
    gk_wire_gpu record = {0};
    gk_slot *counter = NULL;
    message->uses_gpu = true;
    gk_status status = gk_gpu_describe(storage, &record, err);
    if (status == GK_OK && storage->bytes > 0 && item->kind != GK_ITEM_LOD &&
        (status = gk_gpu_new_counter(message->sharing, &counter, err)) == GK_OK) {
        status = attach_slot(message, counter, counter->bytes, &record.counter, err);
    }
    if (status == GK_OK && storage->bytes > 0) {
        status = gk_gpu_lend(message->sharing, storage, counter, item->stream, &record, err);
    }
    gk_gpu_release_counter(counter);
    return status == GK_OK ? write_record(message, GK_WIRE_GPU, &record, sizeof record, err)
                           : status;
}

static gk_status write_storage(gk_message *message, gk_storage *storage, const gk_item *item,
                               gk_error *err) {
    gk_device_type type = storage->device.type;
    if (type == GK_DEVICE_CUDA) {
        return write_gpu(message, storage, item, err);
    }
    if (type == GK_DEVICE_META) {
        return write_record(message, GK_WIRE_META, &(uint64_t){storage->bytes}, WORD, err);
    }
    if (storage->bytes == 0) {
        return write_record(message, GK_WIRE_EMPTY, NULL, 0, err);
    }
    if (type == GK_DEVICE_PINNED) {
        return write_copy(message, storage, err);
    }
    gk_status status = gk_sharing_share(message->sharing, message->strategy, storage, err);
    return status == GK_OK ? write_shared(message, storage, err) : status;
}

/* The storage's number in the message, which gets a record of it unless it has one. */
static gk_status number_storage(gk_message *message, gk_storage *storage, const gk_item *item,
                                uint64_t *number, gk_error *err) {
    gk_runtime *runtime = message->sharing->runtime;
    struct gk_written_key key = {storage, item->kind == GK_ITEM_LOD &&
                                              storage->device.type == GK_DEVICE_CUDA};
    gk_written *written = NULL;
    HASH_FIND(hh, message->written, &key, sizeof key, written);
    if (written) {
        *number = written->number;
        return GK_OK;
    }
    *number = HASH_COUNT(message->written);
    written = gk_allocate(runtime, 1, sizeof *written, NULL);
    if (written) {
        *written = (gk_written){.key = key, .number = *number};
        HASH_ADD(hh, message->written, key, sizeof key, written);
    }
    if (!written || !GK_TABLE_ADDED(written)) {
        gk_free(runtime, written);
        return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for a message's storages");
    }
    return write_storage(message, gk_storage_retain(storage), item, err);
}

/* ---- Items ---- */

static size_t item_bytes(const gk_item *item) {
    size_t bytes = sizeof(gk_wire_item);
    for (size_t i = 0; i < gk_item_part_count(item->kind); i++) {
        bytes += sizeof(gk_wire_tensor) + 2 * item->parts[i]->desc.rank * WORD;
    }
    if (gk_item_is_storage(item->kind)) {
        bytes += 2 * WORD;
    } else if (gk_item_is_sparse(item->kind)) {
        bytes += (1 + item->rank) * WORD;
    } else if (item->kind == GK_ITEM_EVENT) {
        bytes += sizeof(gk_wire_event);
    } else if (item->kind == GK_ITEM_LOD) {
        bytes += WORD;
        for (size_t i = 0; i < item->level_count; i++) {
            bytes += (1 + item->levels[i].count) * WORD;
        }
    }
    return bytes;
}

static void append_item(gk_message *message, const gk_item *item, const uint64_t *storages,
                        const gk_wire_event *event) {
    gk_wire_item head = {item->kind, item->flags & TRAVELLING_FLAGS,
                         item->kind == GK_ITEM_SPARSE_COO && item->coalesced};
    append(message, &head, sizeof head);
    uint32_t flags = item->flags;
    for (size_t i = 0; i < gk_item_part_count(item->kind); i++) {
        const gk_tensor_desc *desc = &item->parts[i]->desc;
        gk_wire_tensor part = {storages[i], desc->dtype, desc->flags & TRAVELLING_FLAGS,
                               desc->offset, desc->rank};
        append(message, &part, sizeof part);
        append(message, item->parts[i]->numbers, 2 * desc->rank * WORD);
        flags |= desc->flags;
    }
    message->dropped_hooks += (flags & GK_TENSOR_HOOKED) != 0;
    if (gk_item_is_storage(item->kind)) {
        append_word(message, storages[0]);
        append_word(message, item->kind == GK_ITEM_TYPED_STORAGE ? item->dtype : 0);
    } else if (gk_item_is_sparse(item->kind)) {
        append_list(message, item->shape, item->rank);
    } else if (item->kind == GK_ITEM_EVENT) {
        append(message, event, sizeof *event);
    } else if (item->kind == GK_ITEM_LOD) {
        append_word(message, item->level_count);
        for (size_t i = 0; i < item->level_count; i++) {
            append_list(message, item->levels[i].offsets, item->levels[i].count);
        }
    }
}

static gk_status write_item(gk_message *message, const gk_item *item, gk_error *err) {
    uint64_t storages[GK_ITEM_MAX_PARTS] = {0};
    gk_wire_event event;
    gk_status status = GK_OK;
    if (gk_item_is_storage(item->kind)) {
        status = number_storage(message, item->storage, item, &storages[0], err);
    } else if (item->kind == GK_ITEM_EVENT) {
        memcpy(&event.handle, item->event.handle, sizeof event.handle);
        status = gk_gpu_uuid(item->event.device, &event.device, err);
    }
    for (size_t i = 0; status == GK_OK && i < gk_item_part_count(item->kind); i++) {
        status = number_storage(message, item->parts[i]->storage, item, &storages[i], err);
    }
    if (status == GK_OK &&
        (status = open_record(message, GK_WIRE_ITEM, item_bytes(item), err)) == GK_OK) {
        append_item(message, item, storages, &event);
    }
    return status;
}

gk_status gk_message_add(gk_message *message, const gk_item *item, gk_error *err) {
    if (message->received) {
        return gk_error_set(err, GK_ERR_STATE, "a received message cannot change");
    }
    gk_item given;
    gk_status status = gk_read_sized(&given, sizeof given, item, "gk_item", err);
    if (status != GK_OK || (status = gk_item_check(&given, err)) != GK_OK) {
        return status;
    }
    size_t bytes = message->byte_count;
    size_t attachments = message->attachment_count;
    size_t storages = HASH_COUNT(message->written);
    status = write_item(message, &given, err);
    if (status != GK_OK) {
        gk_message_truncate(message, bytes, attachments, storages);
    }
    return status;
}

gk_status gk_message_add_tensor(gk_message *message, gk_tensor *tensor, gk_error *err) {
    gk_item item = {.size = sizeof item, .kind = GK_ITEM_DENSE, .parts = {tensor}};
    return gk_message_add(message, &item, err);
}

gk_status gk_message_set_payload(gk_message *message, const void *bytes, size_t size,
                                 gk_error *err) {
    if (message->received || message->payload_offset) {
        return gk_error_set(err, GK_ERR_STATE, "a message's payload is set once, by its sender");
    }
    size_t offset = message->byte_count + 2 * WORD;
    gk_status status = write_record(message, GK_WIRE_PAYLOAD, bytes, size, err);
    if (status == GK_OK) {
        message->payload_offset = offset;
        message->payload_size = size;
    }
    return status;
}
