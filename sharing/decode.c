/* Rebuilding a message's items. No number in the bytes is trusted. */
#include "sharing/gpu.h"
#include "sharing/message.h"
#include "sharing/shared_storage.h"
#include "tensors/storage.h"

typedef struct decoder {
    gk_message *message;
    gk_runtime *runtime;
    gk_gpu_stream stream;
    gk_storage **storages;
    size_t storage_count;
    size_t storage_capacity;
    gk_error *err;
} decoder;

static gk_status malformed(const decoder *d, const char *fault) {
    return gk_error_set(d->err, GK_ERR_FORMAT, "the message is malformed: %s", fault);
}

static gk_status cut_short(const decoder *d) {
    return malformed(d, "a record is cut short");
}

/* A call that refuses its arguments got them from the message, so report that as malformed. */
static gk_status blame_bytes(const decoder *d, gk_status status) {
    if (status == GK_OK || status == GK_ERR_NO_MEMORY) {
        return status;
    }
    return malformed(d, d->err ? d->err->message : "");
}

/* ---- Storages ---- */

/* NULL with GK_ERR_FORMAT unless the record names a place in one of the message's segments. */
static gk_segment *segment_of(const decoder *d, const gk_wire_slot *record) {
    if (record->descriptor >= d->message->attachment_count || record->bytes == 0) {
        malformed(d, "a storage has no descriptor or no bytes");
        return NULL;
    }
    gk_segment *segment = d->message->attachments[record->descriptor].segment;
    if (segment->strategy != GK_SHARE_POOLED && record->offset != 0) {
        malformed(d, "only a pooled storage can have an offset");
        return NULL;
    }
    return segment;
}

static gk_status open_slot(const decoder *d, const gk_wire_slot *record, gk_storage **out) {
    gk_segment *segment = segment_of(d, record);
    return segment ? gk_segment_storage(segment, record->offset, record->bytes, out, d->err)
                   : GK_ERR_FORMAT;
}

static gk_status open_gpu(const decoder *d, const gk_wire_gpu *record, gk_storage **out) {
    gk_slot *counter = NULL;
    gk_status status = GK_OK;
    if (record->counter.bytes) {
        gk_segment *pool = segment_of(d, &record->counter);
        status =
            pool ? gk_gpu_hold_counter(pool, &record->counter, &counter, d->err) : GK_ERR_FORMAT;
    }
    if (status == GK_OK) {
        status = gk_gpu_open(d->message->sharing, record, counter, d->stream, out, d->err);
    }
    gk_gpu_release_counter(counter);
    return status;
}

static gk_status open_storage(const decoder *d, uint64_t tag, gk_reader *body, gk_storage **out) {
    switch (tag) {
    case GK_WIRE_EMPTY:
        return gk_storage_create(d->runtime, 0, out, d->err);
    case GK_WIRE_META: {
        const uint64_t *bytes = gk_read(body, 1, sizeof *bytes);
        return bytes ? gk_storage_create_meta(d->runtime, *bytes, out, d->err) : cut_short(d);
    }
    case GK_WIRE_SLOT: {
        const gk_wire_slot *record = gk_read(body, 1, sizeof *record);
        return record ? open_slot(d, record, out) : cut_short(d);
    }
    case GK_WIRE_NAME: {
        const gk_wire_name *record = gk_read_name(body);
        return record ? gk_sharing_open_name(d->message->sharing, record->manager, record->name,
                                             record->bytes, GK_DTYPE_UINT8, out, d->err)
                      : cut_short(d);
    }
    case GK_WIRE_GPU: {
        const gk_wire_gpu *record = gk_read(body, 1, sizeof *record);
        return record ? open_gpu(d, record, out) : cut_short(d);
    }
    default:
        return malformed(d, "a record has an unknown tag");
    }
}

static gk_status read_storage(decoder *d, uint64_t tag, gk_reader *body) {
    gk_status status = gk_reserve(d->runtime, &d->storages, &d->storage_capacity,
                                  d->storage_count + 1, sizeof *d->storages, d->err);
    if (status == GK_OK &&
        (status = open_storage(d, tag, body, &d->storages[d->storage_count])) == GK_OK) {
        d->storage_count++;
    }
    return status;
}

/* ---- Items ---- */

static gk_status read_part(const decoder *d, gk_reader *body, gk_tensor **out) {
    const gk_wire_tensor *part = gk_read(body, 1, sizeof *part);
    const int64_t *numbers = part ? gk_read(body, part->rank, 2 * sizeof *numbers) : NULL;
    if (!numbers) {
        return cut_short(d);
    }
    if (part->storage >= d->storage_count || part->dtype > INT32_MAX || part->flags > UINT32_MAX) {
        return malformed(d, "a tensor's storage, dtype or flags are unknown");
    }
    gk_storage *storage = d->storages[part->storage];
    gk_tensor_desc desc = {.size = sizeof desc,
                           .dtype = (gk_dtype)part->dtype,
                           .flags = (uint32_t)part->flags,
                           .device = storage->device,
                           .rank = part->rank,
                           .sizes = numbers,
                           .strides = numbers + part->rank,
                           .offset = part->offset};
    return blame_bytes(d, gk_tensor_create(storage, &desc, out, d->err));
}

static const int64_t *read_list(gk_reader *body, size_t *count) {
    *count = gk_read_word(body);
    return gk_read(body, *count, sizeof(int64_t));
}

static gk_status read_levels(const decoder *d, gk_reader *body, gk_item *item) {
    item->level_count = gk_read_word(body);
    if (item->level_count > body->left / sizeof(uint64_t)) {
        return cut_short(d);
    }
    gk_lod_level *levels = gk_allocate(d->runtime, item->level_count, sizeof *levels, d->err);
    for (size_t i = 0; levels && i < item->level_count; i++) {
        levels[i].offsets = read_list(body, &levels[i].count);
    }
    item->levels = levels;
    return levels ? GK_OK : GK_ERR_NO_MEMORY;
}

/* Read what follows the parts. */
static gk_status read_details(const decoder *d, gk_reader *body, gk_item *item) {
    if (gk_item_is_storage(item->kind)) {
        uint64_t number = gk_read_word(body);
        uint64_t dtype = gk_read_word(body);
        if (number >= d->storage_count || dtype > INT32_MAX) {
            return malformed(d, "an item's storage or dtype is unknown");
        }
        item->storage = gk_storage_retain(d->storages[number]);
        item->dtype = (gk_dtype)dtype;
    } else if (gk_item_is_sparse(item->kind)) {
        item->shape = read_list(body, &item->rank);
    } else if (item->kind == GK_ITEM_LOD) {
        return read_levels(d, body, item);
    } else if (item->kind == GK_ITEM_EVENT) {
        const gk_wire_event *event = gk_read(body, 1, sizeof *event);
        if (event) {
            memcpy(item->event.handle, &event->handle, sizeof event->handle);
            return gk_gpu_index(&event->device, &item->event.device, d->err);
        }
    }
    return GK_OK;
}

static gk_status read_item(const decoder *d, gk_reader *body) {
    gk_message *message = d->message;
    const gk_wire_item *head = gk_read(body, 1, sizeof *head);
    gk_status status = head ? blame_bytes(d, gk_item_check_kind(head->kind, d->err)) : cut_short(d);
    if (status == GK_OK) {
        status = gk_reserve(d->runtime, &message->items, &message->item_capacity,
                            message->item_count + 1, sizeof *message->items, d->err);
    }
    if (status != GK_OK || !head) {
        return status;
    }
    gk_item *item = &message->items[message->item_count++];
    *item = (gk_item){.size = sizeof *item,
                      .kind = (gk_item_kind)head->kind,
                      .flags = (uint32_t)head->flags,
                      .coalesced = head->coalesced != 0};
    for (size_t i = 0; status == GK_OK && i < gk_item_part_count(item->kind); i++) {
        status = read_part(d, body, &item->parts[i]);
    }
    if (status != GK_OK || (status = read_details(d, body, item)) != GK_OK) {
        return status;
    }
    return body->cut_short ? cut_short(d) : blame_bytes(d, gk_item_check(item, d->err));
}

static gk_status decode(gk_message *message, gk_gpu_stream stream, gk_error *err) {
    if (!message->received) {
        return gk_error_set(err, GK_ERR_STATE, "only a received message can be decoded");
    }
    if (message->lost) {
        return gk_error_set(err, GK_ERR_NO_MEMORY,
                            "the message's tensors are lost: this process has no room to map them");
    }
    decoder d = {
        .message = message, .runtime = message->sharing->runtime, .stream = stream, .err = err};
    gk_reader records = gk_message_records(message, sizeof(gk_wire_header));
    gk_reader body;
    uint64_t tag = 0;
    gk_status status = gk_message_map(message, err);
    while (!message->decoded && status == GK_OK && gk_read_record(&records, &tag, &body)) {
        if (tag == GK_WIRE_ITEM) {
            status = read_item(&d, &body);
        } else if (tag != GK_WIRE_PAYLOAD) {
            status = read_storage(&d, tag, &body);
        }
    }
    if (status != GK_OK) {
        gk_message_drop_items(message);
    }
    message->decoded = status == GK_OK;
    for (size_t i = 0; i < d.storage_count; i++) {
        gk_storage_release(d.storages[i]);
    }
    gk_free(d.runtime, (void *)d.storages);
    return status;
}

gk_status gk_message_decode(gk_message *message, void *stream, gk_error *err) {
    return decode(message, (gk_gpu_stream){.handle = stream, .lasting = !stream}, err);
}

gk_status gk_message_decode_on_lasting_stream(gk_message *message, void *stream, gk_error *err) {
    return decode(message, (gk_gpu_stream){.handle = stream, .lasting = true}, err);
}
