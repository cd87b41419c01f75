/* CUDA memory and events between two processes: over the stand-in for the driver, and on a GPU if
 * there is one. */
#include "tests/sharing/gpu_pair.h"

TestSuite(gpu_sharing, .init = open_host, .timeout = 120);
TestSuite(gpu_sharing_over_stand_in, .init = open_stand_in, .timeout = 120);

#define ON_BOTH(name, send, receive)        \
    Test(gpu_sharing, name) {               \
        run_pair(send, receive);            \
    }                                       \
    Test(gpu_sharing_over_stand_in, name) { \
        run_pair(send, receive);            \
    }

static void send_twice(void) {
    gk_tensor *tensor = on_gpu(41);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    await_reply();
    cr_assert_eq(value_of(tensor), 42);
    RELEASE(tensor);
    gk_sharing_trim(sender);
    cr_assert_eq(deletions, 0);
    resume_receiver();
    await_reply();
    gk_sharing_trim(sender);
    cr_assert_eq(deletions, 1);
}

static void receive_twice(void) {
    gk_message *once = next_message();
    gk_message *twice = next_message();
    gk_message *onward = NULL;
    gk_storage *storage = gk_tensor_storage(part(once));
    EXPECT(value_of(part(once)) == 41 && storage == gk_tensor_storage(part(twice)));
    EXPECT(gk_storage_grow(storage, 128, NULL) == GK_ERR_STATE);
    EXPECT(gk_message_create(receiver, GK_SHARE_POOLED, &onward, NULL) == GK_OK);
    EXPECT(gk_message_add_tensor(onward, part(once), NULL) == GK_ERR_ARGUMENT);
    EXPECT(cuda->cuMemcpyHtoD((uintptr_t)gk_storage_data(storage), &(int64_t){42}, 8) == 0);
    EXPECT(cuda->cuCtxSynchronize() == 0);
    reply_and_pause();
    gk_message_destroy(once);
    gk_message_destroy(twice);
    reply();
}

ON_BOTH(memory_is_shared_and_lives_until_the_receiver_lets_go, send_twice, receive_twice)

static void send_event_and_empty(void) {
    enum { INTERPROCESS_UNTIMED = 6 };
    void *event = NULL;
    gk_item *item = ITEM(EVENT, .flags = 0);
    gk_device device = {GK_DEVICE_CUDA, 0};
    gk_storage *storage = NULL;
    gk_tensor *empty = NULL;
    cr_assert(cuda->cuEventCreate(&event, INTERPROCESS_UNTIMED) == 0 &&
              cuda->cuEventRecord(event, NULL) == 0);
    ASSERT_OK(gk_gpu_event_export(event, 0, &item->event, NULL));
    post(message_with(sender, GK_SHARE_POOLED, item));
    ASSERT_OK(gk_storage_wrap(host.runtime, device, NULL, 0, NULL, NULL, &storage, NULL));
    ASSERT_OK(gk_tensor_create(storage, DESC(INT8, SHAPE(0, 3), .device = device), &empty, NULL));
    post_tensor(sender, GK_SHARE_POOLED, empty);
    await_reply();
    gk_storage_release(storage);
    RELEASE(empty);
}

static void receive_event_and_empty(void) {
    void *event = NULL;
    EXPECT(gk_gpu_event_open(&gk_message_item(next_message(), 0)->event, &event, NULL) == GK_OK);
    EXPECT(cuda->cuEventSynchronize(event) == 0);
    const gk_tensor_desc *desc = gk_tensor_describe(part(next_message()));
    EXPECT(desc->device.type == GK_DEVICE_CUDA && desc->sizes[1] == 3);
    reply();
}

ON_BOTH(events_and_empty_tensors_travel, send_event_and_empty, receive_event_and_empty)

static void send_lod_from_successive_allocations(void) {
    for (int64_t value = 1; value <= 3; value++) {
        gk_tensor *tensor = on_gpu(value);
        gk_tensor *shorter = view(tensor, DESC(INT64, SHAPE(2), .device = {GK_DEVICE_CUDA, 0}));
        post(message_with(sender, GK_SHARE_POOLED, ITEM(LOD, .parts = {tensor})));
        post(message_with(sender, GK_SHARE_POOLED, ITEM(LOD, .parts = {shorter})));
        await_reply();
        RELEASE(tensor, shorter);
        cr_assert_eq(deletions, value);
    }
}

static void receive_lod_from_successive_allocations(void) {
    for (int64_t value = 1; value <= 3; value++) {
        gk_message *message = next_message();
        EXPECT(value_of(part(message)) == value);
        gk_weak_storage *buffer = gk_storage_weaken(gk_tensor_storage(part(message)));
        gk_message_destroy(message);
        message = next_message();
        EXPECT(gk_storage_weaken(gk_tensor_storage(part(message))) == buffer);
        EXPECT(gk_tensor_element_count(part(message)) == 2);
        gk_message_destroy(message);
        reply();
    }
}

ON_BOTH(lod_buffers_are_cached_and_never_stale, send_lod_from_successive_allocations,
        receive_lod_from_successive_allocations)
