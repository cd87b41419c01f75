/* A sender and a receiver of GPU memory, in two processes. */
#ifndef GK_TESTS_SHARING_GPU_PAIR_H
#define GK_TESTS_SHARING_GPU_PAIR_H

#include "sharing/cuda_driver.h"
#include "tests/cuda_stand_in/stand_in.h"
#include "tests/sharing/channel.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>

static const gk_cuda *cuda;
static int deletions;

static stand_in_books *books;

/* From here on, this process and its children get the stand-in for a driver. */
static inline void open_stand_in(void) {
    open_host();
    void *library = dlopen(CUDA_STAND_IN, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    stand_in_books *(*open_books)(void) = NULL;
    *(void **)&open_books = dlsym(library, "stand_in_open_books");
    books = open_books();
}

/* For the child, which cannot report through Criterion. */
#define EXPECT(truth) \
    ((truth) ? (void)0 : (fprintf(stderr, "the receiver failed: %s\n", #truth), _exit(1)))

static inline void reply(void) {
    EXPECT(write(ends[1], "", 1) == 1);
}

/* The receiver waits here until the sender calls resume_receiver(). */
static inline void reply_and_pause(void) {
    reply();
    EXPECT(read(ends[1], &(char){0}, 1) == 1);
}

static inline void resume_receiver(void) {
    cr_assert_eq(write(ends[0], "", 1), 1);
}

static inline void await_reply(void) {
    cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
}

/* The fork comes first, because a child cannot use the driver after its parent has. */
static inline void run_pair(void (*send)(void), void (*receive)(void)) {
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

static inline gk_message *next_message_by(gk_status (*decode)(gk_message *, void *, gk_error *),
                                          void *stream) {
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    if (gk_message_receive(receiver, ends[1], NULL, NULL, &message, &err) != GK_OK ||
        decode(message, stream, &err) != GK_OK) {
        (void)fprintf(stderr, "the receiver failed: %s\n", err.message);
        _exit(1);
    }
    return message;
}

static inline gk_message *next_message(void) {
    return next_message_by(gk_message_decode, NULL);
}

static inline gk_tensor *part(const gk_message *message) {
    return gk_message_item(message, 0)->parts[0];
}

static inline int64_t value_of(const gk_tensor *tensor) {
    int64_t value = -1;
    cuda->cuMemcpyDtoH(&value, (uintptr_t)gk_tensor_data(tensor), sizeof value);
    return value;
}

static inline void free_allocation(void *base) {
    cuda->cuMemFree((uintptr_t)base);
    deletions++;
}

/* Its storage begins inside its allocation, as with a caching allocator. */
static inline gk_tensor *on_gpu(int64_t value) {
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

#endif
