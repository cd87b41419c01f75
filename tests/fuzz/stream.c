/* The receiver, given any bytes and descriptors on a socket whose sender has left. It must come to
 * an end, say why, and keep no descriptor.
 *
 * The input is a list of writes, each a count of bytes, a count of descriptors, and the bytes. */
#include <guardkit/message.h>

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_WRITES = 8, MAX_DESCRIPTORS = 20, MAX_BLOCK = 1 << 20, COUNTED_DESCRIPTORS = 48 };

static gk_sharing *sharing;
static gk_message *original;
static gk_message_parts sample;

/* A header may claim any length, and the sanitizer's allocator would end the run. */
static void *reallocate(void *allocator, void *block, size_t size) {
    (void)allocator;
    if (size == 0) {
        free(block);
    }
    return size == 0 || size > MAX_BLOCK ? NULL : realloc(block, size);
}

static void make_sample(void) {
    gk_runtime_options options = {.size = sizeof options, .reallocate = reallocate};
    gk_tensor_desc scalar = {.size = sizeof scalar, .device = {GK_DEVICE_CPU, 0}};
    gk_runtime *runtime = NULL;
    gk_tensor *tensor = NULL;
    assert(gk_runtime_create(&options, &runtime, NULL) == GK_OK);
    assert(gk_sharing_create(runtime, &sharing, NULL) == GK_OK);
    assert(gk_tensor_zeros(runtime, &scalar, &tensor, NULL) == GK_OK);
    assert(gk_message_create(sharing, GK_SHARE_POOLED, &original, NULL) == GK_OK);
    assert(gk_message_add_tensor(original, tensor, NULL) == GK_OK);
    assert(gk_message_export(original, &sample, NULL) == GK_OK && sample.descriptor_count == 1);
    gk_tensor_release(tensor);
}

static void write_once(int socket, const uint8_t *bytes, size_t size, size_t descriptor_count) {
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))] = {0};
    struct iovec vector = {(void *)bytes, size};
    struct msghdr header = {.msg_iov = &vector,
                            .msg_iovlen = 1,
                            .msg_control = room,
                            .msg_controllen = CMSG_SPACE(descriptor_count * sizeof(int))};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
    *rights = (struct cmsghdr){CMSG_LEN(descriptor_count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    for (size_t i = 0; i < descriptor_count; i++) {
        memcpy(CMSG_DATA(rights) + i * sizeof(int), sample.descriptors, sizeof(int));
    }
    assert(sendmsg(socket, &header, MSG_DONTWAIT) == (ssize_t)size);
}

static int count_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < COUNTED_DESCRIPTORS; descriptor++) {
        count += fcntl(descriptor, F_GETFD) >= 0;
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!original) {
        make_sample();
    }
    int before = count_descriptors();
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    for (size_t writes = 0, at = 0; writes < MAX_WRITES && at + 2 < size; writes++) {
        size_t length = data[at] < size - at - 2 ? data[at] : size - at - 2;
        write_once(ends[0], data + at + 2, length, data[at + 1] % (MAX_DESCRIPTORS + 1));
        at += 2 + length;
    }
    close(ends[0]);
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    while (gk_message_receive(sharing, ends[1], NULL, NULL, &message, &err) == GK_OK) {
        gk_message_destroy(message);
    }
    assert(err.message[0]);
    close(ends[1]);
    assert(count_descriptors() == before);
    return 0;
}
