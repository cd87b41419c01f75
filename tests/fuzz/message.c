/* The decoder, given a real message of every kind with the input as a list of edits, or given the
 * input as records. Whatever it accepts must lie within its segments. */
#include <guardkit/message.h>

#include "sharing/wire.h"

#include <assert.h>

enum { MAX_BYTES = 4096, EDIT_BYTES = 3 };

static gk_sharing *receiver;
static gk_message *original;
static gk_message_parts sample;

static gk_tensor *table(gk_runtime *runtime, size_t rank, gk_device_type device) {
    gk_tensor_desc desc = {.size = sizeof desc,
                           .dtype = GK_DTYPE_INT64,
                           .device = {device, 0},
                           .rank = rank,
                           .sizes = (const int64_t[]){2, 2}};
    gk_tensor *tensor = NULL;
    assert(gk_tensor_zeros(runtime, &desc, &tensor, NULL) == GK_OK);
    return tensor;
}

static void make_sample(void) {
    gk_runtime *runtime = NULL;
    gk_sharing *sender = NULL;
    assert(gk_runtime_create(NULL, &runtime, NULL) == GK_OK);
    assert(gk_sharing_create(runtime, &sender, NULL) == GK_OK);
    assert(gk_sharing_create(runtime, &receiver, NULL) == GK_OK);
    assert(gk_message_create(sender, GK_SHARE_POOLED, &original, NULL) == GK_OK);
    gk_tensor *row = table(runtime, 1, GK_DEVICE_CPU);
    gk_tensor *square = table(runtime, 2, GK_DEVICE_CPU);
    gk_tensor *meta = table(runtime, 2, GK_DEVICE_META);
    assert(gk_sharing_share(sender, GK_SHARE_DESCRIPTOR, gk_tensor_storage(row), NULL) == GK_OK);
    assert(gk_message_add_tensor(original, meta, NULL) == GK_OK);
    const int64_t numbers[] = {0, 2};
    for (gk_item_kind kind = GK_ITEM_DENSE; kind <= GK_ITEM_LOD; kind++) {
        gk_item item = {.size = sizeof item,
                        .kind = kind,
                        .parts = {row, square, square, row},
                        .storage = gk_tensor_storage(row),
                        .rank = 2,
                        .shape = numbers,
                        .level_count = 1,
                        .levels = &(gk_lod_level){2, numbers}};
        assert(gk_message_add(original, &item, NULL) == GK_OK);
    }
    assert(gk_message_set_payload(original, "payload", 7, NULL) == GK_OK);
    assert(gk_message_export(original, &sample, NULL) == GK_OK && sample.byte_count <= MAX_BYTES);
    gk_tensor_release(row);
    gk_tensor_release(square);
    gk_tensor_release(meta);
}

static void touch(const gk_item *item) {
    for (size_t i = 0; i < GK_ITEM_MAX_PARTS && item->parts[i]; i++) {
        gk_storage *storage = gk_tensor_storage(item->parts[i]);
        size_t extent = 0;
        assert(gk_tensor_desc_extent(gk_tensor_describe(item->parts[i]), &extent, NULL) == GK_OK);
        assert(extent <= gk_storage_bytes(storage));
        const volatile char *data = gk_storage_data(storage);
        assert(!data || data[gk_storage_bytes(storage) - 1] == 0);
    }
    for (size_t i = 0; i < item->level_count; i++) {
        assert(item->levels[i].offsets[item->levels[i].count - 1] >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!original) {
        make_sample();
    }
    if (size == 0 || size > MAX_BYTES - sizeof(gk_wire_header)) {
        return 0;
    }
    uint8_t bytes[MAX_BYTES];
    gk_message_parts parts = sample;
    parts.bytes = memcpy(bytes, sample.bytes, sample.byte_count);
    if (data[0] % 2) {
        for (size_t i = 1; i + EDIT_BYTES <= size; i += EDIT_BYTES) {
            bytes[(size_t)(data[i] << 8 | data[i + 1]) % sample.byte_count] = data[i + 2];
        }
    } else {
        memcpy(bytes + sizeof(gk_wire_header), data + 1, size - 1);
        parts.byte_count = sizeof(gk_wire_header) + size - 1;
        memcpy(bytes + offsetof(gk_wire_header, bytes), &(uint64_t){parts.byte_count},
               sizeof(uint64_t));
    }
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    if (gk_message_import(receiver, &parts, &message, &err) == GK_OK &&
        gk_message_decode(message, NULL, &err) == GK_OK) {
        for (size_t i = 0; gk_message_item(message, i); i++) {
            touch(gk_message_item(message, i));
        }
    } else {
        assert(err.message[0]);
    }
    gk_message_destroy(message);
    return 0;
}
