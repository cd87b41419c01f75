/* CUDA memory and events between two processes. These tests skip without a GPU. */
#include "sharing/cuda_driver.h"
#include "tests/sharing/channel.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

TestSuite(gpu_sharing, .init = open_host, .timeout = 120);

static const gk_cuda *cuda;
static int deletions;

/* For the child, which cannot report through Criterion. */
#define EXPECT(truth) \
    ((truth) ? (void)0 : (fprintf(stderr, "the receiver failed: %s\n", #truth), _exit(1)))

static void reply(void) {
    EXPECT(write(ends[1], "", 1) == 1);
}

static void await_reply(void) {
    cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
}

/* The fork comes first, because a child cannot use the driver after its parent has. */
static void run_pair(void (*send)(void), void (*receive)(void)) {
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    ASSERT_OK(gk_sharing_create(host.runtime, &sender, NULL));
    receiver = sender;
    pid_t child = fork();
    close(ends[child != 0]);
    cuda = gk_cuda_enter(0, NULL);
    if (child == 0) {
        if (cuda) {
            receive();
        }
        _exit(0);
    }
    if (cuda) {
        send();
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    gk_sharing_destroy(sender);
    close_host();
    if (!cuda) {
        cr_skip_test("this machine has no GPU");
    }
}

static gk_message *next_message(void) {
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    if (gk_message_receive(receiver, ends[1], NULL, NULL, &message, &err) != GK_OK ||
        gk_message_decode(message, NULL, &err) != GK_OK) {
        (void)fprintf(stderr, "the receiver failed: %s\n", err.message);
        _exit(1);
    }
    return message;
}

static gk_tensor *part(const gk_message *message) {
    return gk_message_item(message, 0)->parts[0];
}

static int64_t value_of(const gk_tensor *tensor) {
    int64_t value = -1;
    cuda->cuMemcpyDtoH(&value, (uintptr_t)gk_tensor_data(tensor), sizeof value);
    return value;
}

static void free_allocation(void *base) {
    cuda->cuMemFree((uintptr_t)base);
    deletions++;
}

/* Its storage begins inside its allocation, as with a caching allocator. */
static gk_tensor *on_gpu(int64_t value) {
    gk_device device = {GK_DEVICE_CUDA, 0};
    gk_cuda_address base = 0;
    gk_storage *storage = NULL;
    gk_tensor *tensor = NULL;
    cr_assert_eq(cuda->cuMemAlloc(&base, 4 << 20), 0);
    cr_assert_eq(cuda->cuMemcpyHtoD(base + 512, &value, sizeof value), 0);
    cr_assert_eq(cuda->cuCtxSynchronize(), 0);
    ASSERT_OK(gk_storage_wrap(host.runtime, device, (void *)(uintptr_t)(base + 512), 64,
                              free_allocation, (void *)(uintptr_t)base, &storage, NULL));
    ASSERT_OK(gk_tensor_create(storage, DESC(INT64, SHAPE(8), .device = device), &tensor, NULL));
    gk_storage_release(storage);
    return tensor;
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
    cr_assert_eq(write(ends[0], "", 1), 1);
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
    reply();
    EXPECT(read(ends[1], &(char){0}, 1) == 1);
    gk_message_destroy(once);
    gk_message_destroy(twice);
    reply();
}

Test(gpu_sharing, memory_is_shared_and_lives_until_the_receiver_lets_go) {
    run_pair(send_twice, receive_twice);
}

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

Test(gpu_sharing, events_and_empty_tensors_travel) {
    run_pair(send_event_and_empty, receive_event_and_empty);
}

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

Test(gpu_sharing, lod_buffers_are_cached_and_never_stale) {
    run_pair(send_lod_from_successive_allocations, receive_lod_from_successive_allocations);
}
