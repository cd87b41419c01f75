/* What the first release sent is still understood. */
#include "tests/release/message_format_1.h"
#include "tests/sharing/channel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { FILE_COUNT = sizeof stored_files / sizeof *stored_files };

TestSuite(format_1, .init = open_channel, .fini = close_channel);

static gk_message *import_stored_message(void) {
    int files[FILE_COUNT];
    for (size_t i = 0; i < FILE_COUNT; i++) {
        files[i] = memfd_create("guardkit", MFD_ALLOW_SEALING);
        cr_assert(fchmod(files[i], stored_files[i].mode) == 0 &&
                  ftruncate(files[i], stored_files[i].bytes) == 0 &&
                  fcntl(files[i], F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0);
    }
    for (size_t i = 0; i < sizeof stored_words / sizeof *stored_words; i++) {
        cr_assert_eq(pwrite(files[stored_words[i].file], &stored_words[i].value, sizeof(int64_t),
                            stored_words[i].offset),
                     sizeof(int64_t));
    }
    gk_message_parts parts = {stored_message, sizeof stored_message, files, FILE_COUNT};
    gk_message *message = NULL;
    ASSERT_OK(gk_message_import(receiver, &parts, &message, NULL));
    for (size_t i = 0; i < FILE_COUNT; i++) {
        close(files[i]);
    }
    ASSERT_OK(gk_message_decode(message, NULL, NULL));
    return message;
}

#define ASSERT_NUMBERS(found, ...) \
    cr_assert_arr_eq(found, NUMBERS(__VA_ARGS__), sizeof NUMBERS(__VA_ARGS__))

static const gk_item *item_of(const gk_message *message, size_t index, gk_item_kind kind) {
    const gk_item *item = gk_message_item(message, index);
    cr_assert(item && item->kind == kind, "item %zu", index);
    return item;
}

Test(format_1, the_payload_dense_tensors_and_storages_arrive_whole) {
    gk_message *message = import_stored_message();
    size_t size = 0;
    cr_assert_arr_eq(gk_message_payload(message, &size), "payload of 19 bytes", 19);
    cr_assert_eq(size, 19);

    const gk_tensor *strided = item_of(message, 0, GK_ITEM_DENSE)->parts[0];
    const gk_tensor_desc *desc = gk_tensor_describe(strided);
    cr_assert(desc->dtype == GK_DTYPE_INT64 && desc->rank == 2 && desc->offset == 1);
    cr_assert_eq(desc->flags, GK_TENSOR_NEG | GK_TENSOR_PARAMETER);
    ASSERT_NUMBERS(desc->sizes, 2, 3);
    ASSERT_NUMBERS(desc->strides, 1, 2);
    cr_assert_eq(locate(strided).strategy, GK_SHARE_POOLED);

    const gk_item *typed = item_of(message, 1, GK_ITEM_TYPED_STORAGE);
    cr_assert(typed->dtype == GK_DTYPE_INT64 && typed->storage == gk_tensor_storage(strided));
    ASSERT_NUMBERS(gk_storage_data(typed->storage), 10, 11, 12, 13, 14, 15, 16, 17);
    ASSERT_NUMBERS(gk_storage_data(item_of(message, 2, GK_ITEM_STORAGE)->storage), 20, 21);

    desc = gk_tensor_describe(item_of(message, 3, GK_ITEM_DENSE)->parts[0]);
    cr_assert(desc->dtype == GK_DTYPE_FLOAT32 && desc->flags == GK_TENSOR_REQUIRES_GRAD);
    ASSERT_NUMBERS(desc->sizes, 0, 4);
    desc = gk_tensor_describe(item_of(message, 4, GK_ITEM_DENSE)->parts[0]);
    cr_assert(desc->dtype == GK_DTYPE_BFLOAT16 && desc->device.type == GK_DEVICE_META);
    ASSERT_NUMBERS(desc->sizes, 5);
    gk_message_destroy(message);
}

Test(format_1, sparse_nested_and_lod_tensors_arrive_whole) {
    gk_message *message = import_stored_message();
    const gk_item *coo = item_of(message, 5, GK_ITEM_SPARSE_COO);
    cr_assert(coo->coalesced && coo->rank == 1 && coo->shape[0] == 4);
    ASSERT_NUMBERS(first(coo->parts[0]), 1, 3);
    ASSERT_NUMBERS(first(coo->parts[1]), 20, 21);

    const gk_item *csr = item_of(message, 6, GK_ITEM_SPARSE_CSR);
    ASSERT_NUMBERS(csr->shape, 2, 3);
    ASSERT_NUMBERS(first(csr->parts[0]), 0, 1, 2);
    ASSERT_NUMBERS(first(csr->parts[1]), 2, 0);
    ASSERT_NUMBERS(first(csr->parts[2]), 20, 21);

    const gk_item *nested = item_of(message, 7, GK_ITEM_NESTED);
    ASSERT_NUMBERS(first(nested->parts[0]), 10, 11, 12, 13, 14, 15, 16, 17);
    ASSERT_NUMBERS(first(nested->parts[1]), 3, 5);
    ASSERT_NUMBERS(first(nested->parts[2]), 1, 1);
    ASSERT_NUMBERS(first(nested->parts[3]), 0, 3);

    const gk_item *lod = item_of(message, 8, GK_ITEM_LOD);
    cr_assert(lod->level_count == 1 && lod->levels[0].count == 3);
    ASSERT_NUMBERS(lod->levels[0].offsets, 0, 3, 8);
    cr_assert_null(gk_message_item(message, 9));
    gk_message_destroy(message);
}
