/* Two sharing contexts and a socket between them. Each context has its own mappings, locks and
 * caches, as a process has. */
#ifndef GK_TESTS_SHARING_CHANNEL_H
#define GK_TESTS_SHARING_CHANNEL_H

#include <guardkit/message.h>

#include "tests/tensors/fixture.h"

#include <dirent.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define ITEM(name, ...) (&(gk_item){.size = sizeof(gk_item), .kind = GK_ITEM_##name, __VA_ARGS__})

static gk_sharing *sender;
static gk_sharing *receiver;
static int ends[2];
static size_t descriptors_at_start;

static inline size_t count_descriptors(void) {
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder)) {
        count++;
    }
    cr_assert(folder && closedir(folder) == 0);
    return count;
}

static inline void open_channel(void) {
    open_host();
    descriptors_at_start = count_descriptors();
    ASSERT_OK(gk_sharing_create(host.runtime, &sender, NULL));
    ASSERT_OK(gk_sharing_create(host.runtime, &receiver, NULL));
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
}

static inline void close_channel(void) {
    close(ends[0]);
    close(ends[1]);
    gk_sharing_destroy(sender);
    gk_sharing_destroy(receiver);
    cr_assert_eq(count_descriptors(), descriptors_at_start);
    close_host();
}

static inline gk_message *message_with(gk_sharing *from, gk_strategy strategy,
                                       const gk_item *item) {
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    ASSERT_OK(gk_message_create(from, strategy, &message, NULL));
    cr_assert_eq(gk_message_add(message, item, &err), GK_OK, "%s", err.message);
    return message;
}

static inline void post(gk_message *message) {
    ASSERT_OK(gk_message_send(message, ends[0], NULL, NULL, NULL));
    gk_message_destroy(message);
}

static inline void post_tensor(gk_sharing *from, gk_strategy strategy, gk_tensor *tensor) {
    post(message_with(from, strategy, ITEM(DENSE, .parts = {tensor})));
}

static inline gk_message *collect(gk_sharing *to) {
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    cr_assert_eq(gk_message_receive(to, ends[1], NULL, NULL, &message, &err), GK_OK, "%s",
                 err.message);
    cr_assert_eq(gk_message_decode(message, NULL, &err), GK_OK, "%s", err.message);
    return message;
}

static inline gk_tensor *collect_tensor(gk_sharing *to) {
    gk_message *message = collect(to);
    gk_tensor *tensor = gk_tensor_retain(gk_message_item(message, 0)->parts[0]);
    gk_message_destroy(message);
    return tensor;
}

static inline gk_tensor *carry(gk_strategy strategy, gk_tensor *tensor) {
    post_tensor(sender, strategy, tensor);
    return collect_tensor(receiver);
}

static inline int64_t *first(const gk_tensor *tensor) {
    return gk_tensor_data(tensor);
}

static inline gk_tensor *scalar(int64_t value) {
    gk_tensor *tensor = zeros(DESC(INT64, SHAPE(1)));
    *first(tensor) = value;
    return tensor;
}

static inline gk_location locate(const gk_tensor *tensor) {
    gk_location where;
    cr_assert(gk_storage_locate(gk_tensor_storage(tensor), &where));
    return where;
}

static inline void assert_same_memory(const gk_tensor *a, const gk_tensor *b) {
    for (int i = 0; i < 2; i++) {
        ++*(char *)gk_tensor_data(a);
        cr_assert_eq(*(char *)gk_tensor_data(a), *(char *)gk_tensor_data(b));
    }
}

#endif
