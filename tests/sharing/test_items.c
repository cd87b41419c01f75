/* What messages carry, and what they refuse. */
#include <guardkit/fake_mode.h>

#include "sharing/cuda_driver.h"
#include "sharing/wire.h"
#include "tests/sharing/channel.h"

TestSuite(items, .init = open_channel, .fini = close_channel);

static gk_message *carry_item(const gk_item *item) {
    post(message_with(sender, GK_SHARE_POOLED, item));
    return collect(receiver);
}

static void assert_refused(const gk_item *item, const char *cause) {
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    gk_message_parts parts;
    ASSERT_OK(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL));
    cr_assert_neq(gk_message_add(message, item, &err), GK_OK);
    cr_assert(strstr(err.message, cause), "%s", err.message);
    ASSERT_OK(gk_message_export(message, &parts, NULL));
    cr_assert_eq(parts.byte_count, sizeof(gk_wire_header));
    gk_message_destroy(message);
}

static void assert_described_alike(const gk_tensor *a, const gk_tensor *b) {
    const gk_tensor_desc *x = gk_tensor_describe(a);
    const gk_tensor_desc *y = gk_tensor_describe(b);
    cr_assert(x->dtype == y->dtype && x->flags == y->flags && x->offset == y->offset);
    cr_assert(x->rank == y->rank && gk_device_equal(x->device, y->device));
    cr_assert_arr_eq(x->sizes, y->sizes, x->rank * sizeof(int64_t));
    cr_assert_arr_eq(x->strides, y->strides, x->rank * sizeof(int64_t));
    cr_assert_eq(gk_storage_bytes(gk_tensor_storage(a)), gk_storage_bytes(gk_tensor_storage(b)));
}

Test(items, a_view_arrives_over_its_whole_storage_with_its_flags) {
    for (gk_strategy strategy = GK_SHARE_POOLED; strategy <= GK_SHARE_NAME; strategy++) {
        gk_tensor *base = zeros(DESC(COMPLEX64, SHAPE(100)));
        gk_tensor *sent =
            view(base, DESC(COMPLEX64, SHAPE(2, 3), .strides = NUMBERS(1, 7), .offset = 5,
                            .flags = GK_TENSOR_CONJ | GK_TENSOR_NEG | GK_TENSOR_REQUIRES_GRAD));
        gk_tensor *received = carry(strategy, sent);
        assert_described_alike(sent, received);
        assert_same_memory(sent, received);
        RELEASE(base, sent, received);
    }
}

Test(items, an_integer_parameter_stays_a_parameter) {
    gk_tensor *sent = zeros(DESC(INT32, SHAPE(2), .flags = GK_TENSOR_PARAMETER));
    gk_tensor *received = carry(GK_SHARE_POOLED, sent);
    assert_described_alike(sent, received);
    RELEASE(sent, received);
}

Test(items, non_leaves_named_dimensions_and_fakes_are_refused) {
    gk_tensor *result = zeros(DESC(FLOAT32, .flags = GK_TENSOR_REQUIRES_GRAD | GK_TENSOR_NON_LEAF));
    gk_tensor *named = zeros(DESC(FLOAT32, .flags = GK_TENSOR_NAMED));
    gk_fake_mode *mode = NULL;
    gk_tensor *fake = NULL;
    ASSERT_OK(gk_fake_mode_create(host.runtime, NULL, &mode, NULL));
    ASSERT_OK(gk_tensor_make_fake(named, mode, &fake, NULL));
    assert_refused(ITEM(DENSE, .parts = {result}), "detach()");
    assert_refused(ITEM(DENSE, .parts = {named}), "named dimensions");
    assert_refused(ITEM(DENSE, .parts = {fake}), "fake");
    gk_fake_mode_release(mode);
    RELEASE(result, named, fake);
}

Test(items, hooks_are_dropped_and_counted) {
    gk_tensor *hooked = zeros(DESC(FLOAT32, .flags = GK_TENSOR_HOOKED));
    gk_tensor *plain = scalar(1);
    gk_message *message = message_with(sender, GK_SHARE_POOLED, ITEM(DENSE, .parts = {hooked}));
    ASSERT_OK(gk_message_add_tensor(message, plain, NULL));
    cr_assert_eq(gk_message_dropped_hooks(message), 1);
    post(message);
    gk_tensor *received = collect_tensor(receiver);
    cr_assert_eq(gk_tensor_describe(received)->flags, 0);
    RELEASE(hooked, plain, received);
}

Test(items, an_empty_tensor_needs_no_segment) {
    for (gk_strategy strategy = GK_SHARE_POOLED; strategy <= GK_SHARE_NAME; strategy++) {
        gk_tensor *sent = zeros(DESC(FLOAT16, SHAPE(3, 0, 2)));
        gk_tensor *received = carry(strategy, sent);
        assert_described_alike(sent, received);
        cr_assert_not(gk_storage_locate(gk_tensor_storage(sent), &(gk_location){0}));
        RELEASE(sent, received);
    }
}

Test(items, storages_travel_with_or_without_a_dtype) {
    gk_tensor *tensor = scalar(9);
    gk_storage *storage = gk_tensor_storage(tensor);
    gk_message *typed =
        carry_item(ITEM(TYPED_STORAGE, .storage = storage, .dtype = GK_DTYPE_INT64));
    gk_message *bare = carry_item(ITEM(STORAGE, .storage = storage));
    cr_assert_eq(gk_message_item(typed, 0)->dtype, GK_DTYPE_INT64);
    cr_assert_eq(gk_message_item(bare, 0)->kind, GK_ITEM_STORAGE);
    cr_assert_eq(gk_message_item(bare, 0)->storage, gk_message_item(typed, 0)->storage);
    cr_assert_eq(*(int64_t *)gk_storage_data(gk_message_item(bare, 0)->storage), 9);
    gk_message_destroy(typed);
    gk_message_destroy(bare);
    RELEASE(tensor);
}

Test(items, bare_gpu_and_meta_storages_are_refused) {
    for (gk_device_type type = GK_DEVICE_CUDA; type <= GK_DEVICE_META; type++) {
        gk_storage *storage = NULL;
        ASSERT_OK(gk_storage_wrap(host.runtime, (gk_device){type, 0}, NULL, 0, NULL, NULL, &storage,
                                  NULL));
        assert_refused(ITEM(STORAGE, .storage = storage), "send the tensor");
        gk_storage_release(storage);
    }
}

Test(items, meta_views_send_their_storage_size_and_no_memory) {
    gk_tensor *base = zeros(DESC(FLOAT32, SHAPE(INT64_C(1) << 40), .device = {GK_DEVICE_META, 0}));
    gk_tensor *part =
        view(base, DESC(FLOAT32, SHAPE(2), .offset = 3, .device = {GK_DEVICE_META, 0}));
    gk_message *message = message_with(sender, GK_SHARE_POOLED, ITEM(DENSE, .parts = {part}));
    ASSERT_OK(gk_message_add_tensor(message, base, NULL));
    post(message);
    message = collect(receiver);
    gk_tensor *received = gk_message_item(message, 0)->parts[0];
    assert_described_alike(part, received);
    cr_assert_eq(gk_tensor_overlap(received, gk_message_item(message, 1)->parts[0]),
                 GK_OVERLAP_YES);
    gk_message_destroy(message);
    RELEASE(base, part);
}

/* Carry an item whose parts must all arrive over the same memory, and which requires grad. */
static gk_message *carry_composite(gk_item *item) {
    item->flags = GK_TENSOR_REQUIRES_GRAD;
    gk_message *message = carry_item(item);
    const gk_item *received = gk_message_item(message, 0);
    cr_assert(received->kind == item->kind && received->flags == item->flags);
    for (size_t i = 0; i < GK_ITEM_MAX_PARTS && item->parts[i]; i++) {
        assert_described_alike(item->parts[i], received->parts[i]);
        assert_same_memory(item->parts[i], received->parts[i]);
    }
    return message;
}

Test(items, a_nested_tensor_shares_its_four_parts) {
    gk_tensor *buffer = zeros(DESC(FLOAT32, SHAPE(6)));
    gk_tensor *sizes = zeros(DESC(INT64, SHAPE(2, 1)));
    gk_tensor *strides = zeros(DESC(INT64, SHAPE(2, 1)));
    gk_tensor *offsets = zeros(DESC(INT64, SHAPE(2)));
    memcpy(first(sizes), NUMBERS(2, 4), 2 * sizeof(int64_t));
    memcpy(first(strides), NUMBERS(1, 1), 2 * sizeof(int64_t));
    gk_item *item = ITEM(NESTED, .parts = {buffer, sizes, strides, offsets});
    first(offsets)[1] = 3;
    assert_refused(item, "outside its buffer");
    first(offsets)[1] = 2;
    gk_message_destroy(carry_composite(item));
    RELEASE(buffer, sizes, strides, offsets);
}

Test(items, sparse_tensors_keep_their_layout_shape_and_coalescing) {
    gk_tensor *indices[2] = {scalar(0), scalar(1)};
    gk_tensor *values = zeros(DESC(FLOAT32, SHAPE(1)));
    for (gk_item_kind kind = GK_ITEM_SPARSE_COO; kind <= GK_ITEM_SPARSE_BSC; kind++) {
        bool coo = kind == GK_ITEM_SPARSE_COO;
        gk_item item = {.size = sizeof item,
                        .kind = kind,
                        .coalesced = coo,
                        .rank = 2,
                        .shape = NUMBERS(4, 5),
                        .parts = {indices[0], coo ? values : indices[1], coo ? NULL : values}};
        gk_message *message = carry_composite(&item);
        const gk_item *received = gk_message_item(message, 0);
        cr_assert(received->coalesced == coo && received->rank == 2 && received->shape[1] == 5);
        gk_message_destroy(message);
    }
    assert_refused(&(gk_item){.size = sizeof(gk_item), .kind = (gk_item_kind)99}, "layout");
    RELEASE(indices[0], indices[1], values);
}

Test(items, levels_of_detail_survive_even_with_no_elements) {
    const gk_lod_level levels[] = {{3, NUMBERS(0, 1, 3)}, {4, NUMBERS(0, 2, 2, 5)}};
    for (int64_t width = 0; width < 2; width++) {
        gk_tensor *sent = zeros(DESC(INT16, SHAPE(5, width)));
        post(message_with(sender, GK_SHARE_NAME,
                          ITEM(LOD, .parts = {sent}, .level_count = 2, .levels = levels)));
        gk_message *message = collect(receiver);
        const gk_item *received = gk_message_item(message, 0);
        assert_described_alike(sent, received->parts[0]);
        cr_assert(received->level_count == 2 && received->levels[1].count == 4);
        cr_assert_arr_eq(received->levels[1].offsets, levels[1].offsets, 4 * sizeof(int64_t));
        assert_refused(ITEM(LOD, .parts = {sent}, .level_count = 1, .levels = levels),
                       "from 0 to 5");
        gk_message_destroy(message);
        RELEASE(sent);
    }
}

Test(items, a_lod_tensor_needs_memory) {
    gk_tensor *meta = zeros(DESC(INT8, .device = {GK_DEVICE_META, 0}));
    assert_refused(ITEM(LOD, .parts = {meta}), "CPU, pinned or GPU");
    RELEASE(meta);
}

Test(items, pinned_memory_stays_pinned_and_a_copy_travels) {
    int64_t value = 11;
    gk_device pinned = {GK_DEVICE_PINNED, 0};
    gk_storage *storage = NULL;
    gk_tensor *sent = NULL;
    ASSERT_OK(
        gk_storage_wrap(host.runtime, pinned, &value, sizeof value, NULL, NULL, &storage, NULL));
    ASSERT_OK(gk_tensor_create(storage, DESC(INT64, .device = pinned), &sent, NULL));
    gk_tensor *received = carry(GK_SHARE_POOLED, sent);
    cr_assert(first(sent) == &value && *first(received) == 11);
    gk_storage_release(storage);
    RELEASE(sent, received);
}

Test(items, without_a_driver_the_error_says_so) {
    if (gk_cuda_load(NULL)) {
        cr_skip_test("this machine has a GPU");
    }
    assert_refused(ITEM(EVENT, .flags = 0), "CUDA driver");
}

static gk_status import_and_decode(const gk_message_parts *parts, gk_error *err) {
    gk_message *message = NULL;
    gk_status status = gk_message_import(receiver, parts, &message, err);
    status = status ? status : gk_message_decode(message, NULL, err);
    gk_message_destroy(message);
    return status;
}

Test(items, damaged_messages_are_refused) {
    enum { LENGTH = 2, SLOT_OFFSET = 7, SLOT_BYTES, OFFSET = 17, RANK, SIZE, STRIDE, WORDS };
    gk_tensor *tensor = zeros(DESC(INT64, SHAPE(4)));
    gk_message *message = message_with(sender, GK_SHARE_DESCRIPTOR, ITEM(DENSE, .parts = {tensor}));
    gk_message_parts whole;
    ASSERT_OK(gk_message_export(message, &whole, NULL));
    int64_t words[WORDS];
    cr_assert_eq(whole.byte_count, sizeof words);
    gk_message_parts parts = whole;
    parts.bytes = memcpy(words, whole.bytes, sizeof words);
    ASSERT_OK(import_and_decode(&parts, NULL));
    gk_error err = GK_ERROR_INIT;
    for (parts.byte_count = 0; parts.byte_count < sizeof words; parts.byte_count++) {
        cr_assert_eq(import_and_decode(&parts, &err), GK_ERR_FORMAT);
        cr_assert(strstr(err.message, "cut short"), "%s", err.message);
    }
    const int64_t faults[][2] = {
        {0, 0},           {1, 2},           {LENGTH, 8},       {SLOT_OFFSET, 8},
        {SLOT_BYTES, 33}, {SLOT_BYTES, 31}, {OFFSET, 1},       {OFFSET, -1},
        {RANK, 2},        {SIZE, 5},        {SIZE, INT64_MAX}, {STRIDE, 2},
        {STRIDE, -1}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        memcpy(words, whole.bytes, sizeof words);
        words[faults[i][0]] = faults[i][1];
        cr_assert_eq(import_and_decode(&parts, &err), GK_ERR_FORMAT, "fault %zu", i);
    }
    whole.descriptor_count = 0;
    cr_assert_eq(import_and_decode(&whole, NULL), GK_ERR_FORMAT);
    gk_message_destroy(message);
    RELEASE(tensor);
}

static gk_status send_and_receive(test_host *failing, void *strategy, gk_error *err) {
    gk_sharing *sides[2] = {0};
    gk_message *messages[2] = {0};
    gk_tensor *tensor = NULL;
    gk_lod_level level = {2, NUMBERS(0, 3)};
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    gk_status status = gk_sharing_create(failing->runtime, &sides[0], err);
    status = status ? status : gk_sharing_create(failing->runtime, &sides[1], err);
    status =
        status ? status : gk_tensor_zeros(failing->runtime, DESC(INT8, SHAPE(3)), &tensor, err);
    status =
        status ? status : gk_message_create(sides[0], *(gk_strategy *)strategy, &messages[0], err);
    status =
        status
            ? status
            : gk_message_add(messages[0],
                             ITEM(LOD, .parts = {tensor}, .level_count = 1, .levels = &level), err);
    status = status ? status : gk_message_set_payload(messages[0], (char[999]){0}, 999, err);
    status = status ? status : gk_message_send(messages[0], sockets[0], NULL, NULL, err);
    bool sent = status == GK_OK;
    status =
        status ? status : gk_message_receive(sides[1], sockets[1], NULL, NULL, &messages[1], err);
    status = status ? status : gk_message_decode(messages[1], NULL, err);
    test_host_fail(failing, 0, false);
    if (sent) { /* No failure loses the message. */
        ASSERT_OK(messages[1]
                      ? GK_OK
                      : gk_message_receive(sides[1], sockets[1], NULL, NULL, &messages[1], NULL));
        ASSERT_OK(gk_message_decode(messages[1], NULL, NULL));
        assert_same_memory(tensor, gk_message_item(messages[1], 0)->parts[0]);
    }
    gk_tensor_release(tensor);
    for (int i = 0; i < 2; i++) {
        gk_message_destroy(messages[i]);
        gk_sharing_destroy(sides[i]);
        close(sockets[i]);
    }
    return status;
}

Test(items, every_allocation_may_fail) {
    for (gk_strategy strategy = GK_SHARE_POOLED; strategy <= GK_SHARE_NAME; strategy++) {
        test_each_allocation_failing(send_and_receive, &strategy);
    }
}
