/* What sharing asks of the CUDA driver, and when. Only the stand-in can tell. */
#include "tests/sharing/gpu_pair.h"

#include <signal.h>

TestSuite(gpu_bookkeeping, .init = open_stand_in, .timeout = 120);

enum { SENDING = 1, RECEIVING, OTHER, EVENT_LIMIT = 1000 };

static void *stream(uintptr_t number) {
    return (void *)number;
}

static void post_behind_work(gk_tensor *tensor) {
    books->queued[SENDING]++;
    post(message_with(sender, GK_SHARE_POOLED,
                      ITEM(DENSE, .parts = {tensor}, .stream = stream(SENDING))));
}

static gk_tensor *next_tensor(uintptr_t on) {
    gk_message *message = next_message_by(gk_message_decode_on_lasting_stream, stream(on));
    gk_tensor *tensor = gk_tensor_retain(part(message));
    gk_message_destroy(message);
    return tensor;
}

static void do_nothing(void) {
}

static void send_many_behind_work(void) {
    enum { COUNT = EVENT_LIMIT + 50 };
    static gk_message *unsent[COUNT];
    gk_tensor *tensor = on_gpu(1);
    for (int i = 0; i < COUNT; i++) {
        books->queued[SENDING]++;
        unsent[i] = message_with(sender, GK_SHARE_POOLED,
                                 ITEM(DENSE, .parts = {tensor}, .stream = stream(SENDING)));
    }
    cr_assert_eq(books->interprocess_events, EVENT_LIMIT);
    cr_assert_eq(books->stream_waits[SENDING], COUNT - EVENT_LIMIT);
    for (int i = 0; i < COUNT; i++) {
        gk_message_destroy(unsent[i]);
    }
    post_behind_work(tensor);
    cr_assert_eq(books->interprocess_events, 1);
    RELEASE(tensor);
}

static void stay_until_a_message_comes(void) {
    EXPECT(recv(ends[1], &(char){0}, 1, MSG_PEEK) == 1);
}

Test(gpu_bookkeeping, past_the_limit_of_events_the_sender_waits_for_its_stream) {
    run_pair(send_many_behind_work, stay_until_a_message_comes);
}

static void send_same_twice(void) {
    gk_tensor *tensor = on_gpu(1);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    await_reply();
    RELEASE(tensor);
}

static void drop_after_work_on_two_streams(void) {
    gk_tensor *once = next_tensor(RECEIVING);
    gk_tensor *twice = next_tensor(OTHER);
    int context_waits = books->context_waits;
    books->queued[SENDING]++;
    RELEASE(once, twice);
    EXPECT(books->stream_waits[RECEIVING] == 1 && books->stream_waits[OTHER] == 1);
    EXPECT(books->context_waits == context_waits && cuda->cuStreamQuery(stream(SENDING)) != 0);
    EXPECT(books->open_allocations == 0);
    reply();
}

Test(gpu_bookkeeping, dropping_a_storage_waits_only_for_the_streams_that_received_it) {
    run_pair(send_same_twice, drop_after_work_on_two_streams);
}

static void drop_after_the_stream_is_gone(void) {
    gk_message *message = next_message();
    int context_waits = books->context_waits;
    gk_message_destroy(message);
    EXPECT(books->stream_waits[0] == 1 && books->context_waits == context_waits);

    message = next_message_by(gk_message_decode, stream(RECEIVING));
    books->queued[RECEIVING]++; /* Destroying a stream does not wait for its work. */
    gk_message_destroy(message);
    EXPECT(books->stream_waits[RECEIVING] == 0 && cuda->cuStreamQuery(stream(RECEIVING)) == 0);
    reply();
}

Test(gpu_bookkeeping, a_stream_that_may_be_gone_is_waited_for_without_its_handle) {
    run_pair(send_same_twice, drop_after_the_stream_is_gone);
}

static void send_again_behind_work(void) {
    gk_tensor *tensor = on_gpu(1);
    /* The first event lasts as long as the mapping, and each other until its wait is over. */
    const int events_left[] = {1, 2, 3, 2};
    for (size_t i = 0; i < sizeof events_left / sizeof *events_left; i++) {
        post_behind_work(tensor);
        await_reply();
        gk_sharing_trim(sender);
        cr_assert_eq(books->interprocess_events, events_left[i], "after message %zu", i);
        if (i == 2) {
            books->finished[RECEIVING] = books->queued[RECEIVING];
        }
    }
    resume_receiver();
    await_reply();
    gk_sharing_trim(sender);
    cr_assert(books->interprocess_events == 0 && books->events_destroyed_too_soon == 0);
    RELEASE(tensor);
}

static void receive_what_is_mapped(void) {
    gk_tensor *kept = next_tensor(RECEIVING);
    for (int i = 0; i < 3; i++) {
        reply();
        RELEASE(next_tensor(RECEIVING));
    }
    reply_and_pause();
    RELEASE(kept);
    reply();
}

Test(gpu_bookkeeping, an_event_outlives_the_wait_of_a_receiver_that_had_the_storage) {
    run_pair(send_again_behind_work, receive_what_is_mapped);
}

/* Returns once the child runs. It waits on `socket` until it is killed. */
static pid_t fork_bystander(int socket) {
    int started[2];
    EXPECT(pipe(started) == 0);
    pid_t child = fork();
    close(started[1]);
    if (child == 0) {
        _exit(recv(socket, &(char){0}, 1, MSG_PEEK) < 0);
    }
    EXPECT(read(started[0], &(char){0}, 1) == 0);
    close(started[0]);
    return child;
}

static void lend_and_fork(void) {
    gk_tensor *tensor = on_gpu(1);
    post_tensor(sender, GK_SHARE_POOLED, tensor);
    RELEASE(tensor);
    int gate[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, gate), 0);
    await_reply();
    pid_t bystander = fork_bystander(gate[0]);
    gk_sharing_trim(sender);
    cr_expect_eq(deletions, 0);
    resume_receiver();
    await_reply();
    gk_sharing_trim(sender);
    cr_expect_eq(deletions, 1);
    cr_assert(kill(bystander, SIGKILL) == 0 && waitpid(bystander, NULL, 0) == bystander);
    resume_receiver();
}

static void borrow_and_fork(void) {
    gk_tensor *tensor = next_tensor(RECEIVING);
    int gate[2];
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, gate) == 0);
    pid_t bystander = fork_bystander(gate[0]);
    reply_and_pause();
    RELEASE(tensor);
    reply_and_pause();
    EXPECT(kill(bystander, SIGKILL) == 0 && waitpid(bystander, NULL, 0) == bystander);
}

Test(gpu_bookkeeping, forked_children_of_either_end_pin_no_loan) {
    run_pair(lend_and_fork, borrow_and_fork);
}

static void expect_fork_advice(gk_status status, const gk_error *err) {
    EXPECT(status == GK_ERR_DEVICE && strstr(err->message, "forked after CUDA"));
    _exit(0);
}

static void assert_child_passed(pid_t child) {
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
}

static void decode_in_a_forked_child(void) {
    gk_tensor *tensor = on_gpu(1);
    gk_message *sent = message_with(sender, GK_SHARE_POOLED, ITEM(DENSE, .parts = {tensor}));
    gk_message_parts parts;
    ASSERT_OK(gk_message_export(sent, &parts, NULL));
    pid_t child = fork();
    if (child == 0) {
        gk_error err = GK_ERROR_INIT;
        gk_message *message = NULL;
        EXPECT(gk_message_import(sender, &parts, &message, NULL) == GK_OK);
        expect_fork_advice(gk_message_decode(message, NULL, &err), &err);
    }
    assert_child_passed(child);
    gk_message_destroy(sent);
    RELEASE(tensor);
}

Test(gpu_bookkeeping, a_child_forked_after_cuda_started_is_told_so) {
    run_pair(decode_in_a_forked_child, do_nothing);
}

Test(gpu_bookkeeping, and_also_if_another_library_started_it, .fini = close_host) {
    int (*start)(unsigned) = NULL;
    *(void **)&start = dlsym(dlopen(CUDA_STAND_IN, RTLD_NOW), "cuInit");
    cr_assert_eq(start(0), 0);
    pid_t child = fork();
    if (child == 0) {
        gk_error err = GK_ERROR_INIT;
        expect_fork_advice(gk_gpu_event_open(&(gk_gpu_event){0}, &(void *){NULL}, &err), &err);
    }
    assert_child_passed(child);
}

static void send_from_an_expandable_segment(void) {
    books->expandable_segments = true;
    gk_tensor *tensor = on_gpu(1);
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    ASSERT_OK(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL));
    cr_assert_eq(gk_message_add_tensor(message, tensor, &err), GK_ERR_DEVICE);
    cr_assert(strstr(err.message, "expandable_segments"), "%s", err.message);
    gk_message_destroy(message);
    RELEASE(tensor);
}

Test(gpu_bookkeeping, memory_that_cannot_be_exported_names_the_setting) {
    run_pair(send_from_an_expandable_segment, do_nothing);
}

static void lend_and_let_a_child_receive_the_counters_page(void) {
    gk_tensor *tensor = on_gpu(1);
    gk_message *unsent = message_with(sender, GK_SHARE_POOLED, ITEM(DENSE, .parts = {tensor}));
    gk_message_destroy(unsent);
    int link[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, link), 0);
    enum { LAP = 100 };
    pid_t child = fork();
    for (int64_t i = 0; child == 0 && i < LAP; i++) {
        ends[1] = link[1];
        gk_tensor *received = next_tensor(0);
        EXPECT(*first(received) == i);
        RELEASE(received);
        reply();
    }
    if (child == 0) {
        _exit(0);
    }
    close(link[1]);
    cr_assert_eq(dup2(link[0], ends[0]), ends[0]);
    gk_sharing_trim(sender);
    for (int64_t i = 0; i < LAP; i++) {
        gk_tensor *sent = scalar(i);
        post_tensor(sender, GK_SHARE_POOLED, sent);
        RELEASE(sent);
        await_reply();
    }
    assert_child_passed(child);
    RELEASE(tensor);
}

Test(gpu_bookkeeping, a_child_can_receive_the_page_of_a_counter_that_it_inherited) {
    run_pair(lend_and_let_a_child_receive_the_counters_page, do_nothing);
}
