/* How much a socket holds, and messages that arrive slowly. */
#include "sharing/wire.h"
#include "tests/sharing/channel.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { LANE = 1 };

static gk_overflow *overflow;

static void open_with_overflow(void) {
    open_channel();
    ASSERT_OK(gk_overflow_create(sender, 2, &overflow, NULL));
}

static void close_with_overflow(void) {
    gk_overflow_destroy(overflow);
    close_channel();
}

TestSuite(sockets, .init = open_with_overflow, .fini = close_with_overflow, .timeout = 120);

static gk_message *numbered(uint64_t number, size_t words) {
    static uint64_t payload[1024];
    gk_message *message = NULL;
    payload[0] = payload[words ? words - 1 : 0] = number;
    ASSERT_OK(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL));
    ASSERT_OK(gk_message_set_payload(message, payload, words * sizeof number, NULL));
    return message;
}

static bool try_post(gk_message *message) {
    bool sent = false;
    ASSERT_OK(gk_overflow_try_send(overflow, LANE, message, ends[0], &sent, NULL));
    gk_message_destroy(message);
    return sent;
}

static uint64_t next_number(void) {
    gk_message *message = collect(receiver);
    size_t size = 0;
    const uint64_t *payload = gk_message_payload(message, &size);
    uint64_t number = size ? payload[0] : 0;
    cr_assert(!size || payload[size / sizeof number - 1] == number);
    gk_message_destroy(message);
    return number;
}

static bool readable(int socket) {
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) == 1;
}

Test(sockets, an_overflow_holds_as_many_empty_messages_as_a_pipe) {
    enum { IN_A_PIPE = 65536 / 4 };
    int count = 0;
    while (try_post(numbered(0, 0))) {
        count++;
    }
    cr_assert_geq(count, IN_A_PIPE);
    for (; readable(ends[1]); count--) {
        next_number();
    }
    cr_assert_eq(count, 0);
}

Test(sockets, order_and_readiness_are_kept_while_the_overflow_fills_and_drains) {
    gk_tensor *tensor = scalar(0);
    uint64_t sent = 0;
    uint64_t received = 0;
    unsigned seed = 1;
    for (int burst = 0; burst < 60; burst++) {
        int rarity = 2 << burst % 12; /* Of messages that cannot overflow. */
        for (int i = rand_r(&seed) % 600; i > 0; i--) {
            gk_message *message = numbered(sent, 1 + (size_t)rand_r(&seed) % (burst % 3 ? 9 : 500));
            if (rand_r(&seed) % rarity == 0) {
                ASSERT_OK(gk_message_add_tensor(message, tensor, NULL));
            }
            sent += try_post(message);
        }
        for (int i = rand_r(&seed) % 600; i > 0 && received < sent; i--) {
            cr_assert(readable(ends[1]));
            cr_assert_eq(next_number(), received++);
        }
        cr_assert_eq(readable(ends[1]), received < sent);
    }
    RELEASE(tensor);
}

static void crowd(void) {
    for (uint64_t i = 0; i < 500; i++) {
        cr_assert(try_post(numbered(i, 1)));
    }
}

Test(sockets, a_sender_learns_that_the_receiver_left_though_it_was_overflowing) {
    crowd();
    cr_assert_eq(dup2(ends[0], ends[1]), ends[1]); /* Closes the reading end. */
    gk_message *message = numbered(0, 1);
    cr_assert_eq(gk_overflow_send(overflow, LANE, message, ends[0], NULL, NULL, NULL),
                 GK_ERR_STATE);
    gk_message_destroy(message);
}

Test(sockets, a_lane_that_the_overflow_lacks_is_refused) {
    gk_message *message = numbered(0, 1);
    cr_assert_eq(
        gk_overflow_send(overflow, gk_overflow_lanes(overflow), message, ends[0], NULL, NULL, NULL),
        GK_ERR_ARGUMENT);
    cr_assert_not(readable(ends[1]));
    gk_message_destroy(message);
}

Test(sockets, no_shortage_loses_a_message_of_the_overflow) {
    crowd();
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    for (uint64_t i = 0; i < 500; i++) {
        gk_message *message = NULL;
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){i % 2 ? 0 : limit.rlim_cur, limit.rlim_max});
        test_host_fail(&host, i % 2 ? 0 : 1 + i / 2 % 2, true);
        gk_status status = gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL);
        test_host_fail(&host, 0, false);
        setrlimit(RLIMIT_NOFILE, &limit);
        gk_message_destroy(message);
        cr_assert(status == GK_OK || next_number() == i);
    }
    cr_assert_not(readable(ends[1]));
}

Test(sockets, senders_without_a_lock_keep_their_own_order_and_may_be_killed) {
    enum { SENDERS = 3, EACH = 4000 };
    pid_t children[SENDERS];
    for (uint64_t who = 0; who < SENDERS; who++) {
        children[who] = fork();
        /* The first never stops by itself. */
        for (uint64_t i = 0; children[who] == 0; i++) {
            gk_message *message = numbered(i * SENDERS + who, i % 50 ? 1 : 600);
            if ((who > 0 && i == EACH) ||
                gk_overflow_send(overflow, LANE, message, ends[0], NULL, NULL, NULL) != GK_OK) {
                _exit(0);
            }
            gk_message_destroy(message);
        }
    }
    uint64_t counts[SENDERS] = {0};
    while (counts[0] < EACH || counts[1] < EACH || counts[2] < EACH) {
        uint64_t number = next_number();
        cr_assert_eq(number / SENDERS, counts[number % SENDERS]++);
        if (number == (uint64_t)EACH * SENDERS) {
            kill(children[0], SIGKILL);
        }
    }
    kill(children[0], SIGKILL);
    for (int who = 0; who < SENDERS; who++) {
        cr_assert_eq(waitpid(children[who], NULL, 0), children[who]);
    }
}

/* ---- Slow senders ---- */

static void send_with(int socket, const void *bytes, size_t size, const int *descriptors,
                      size_t count) {
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(16 * sizeof(int))] = {0};
    struct iovec vector = {(void *)bytes, size};
    struct msghdr header = {.msg_iov = &vector,
                            .msg_iovlen = 1,
                            .msg_control = room,
                            .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
    *rights = (struct cmsghdr){CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors, count * sizeof(int));
    cr_assert_eq(sendmsg(socket, &header, 0), (ssize_t)size);
}

enum { POOLS = 64 };

/* Exits with zero if every tensor arrives. */
static void receive_with_few_descriptors(void) {
    int lowest_free = dup(0);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){lowest_free + 56, lowest_free + 56});
    gk_message *message = NULL;
    bool right = gk_message_receive(receiver, ends[1], NULL, NULL, &message, NULL) == GK_OK &&
                 gk_message_decode(message, NULL, NULL) == GK_OK;
    right = write(ends[1], "", 1) == 1 && read(ends[1], &(char){0}, 1) == 1 && right;
    for (int64_t i = 0; right && i < POOLS; i++) {
        right = *first(gk_message_item(message, (size_t)i)->parts[0]) == i;
    }
    gk_message_destroy(message);
    _exit(!right);
}

Test(sockets, a_slow_message_of_many_pools_reaches_a_receiver_that_is_short_of_descriptors) {
    pid_t child = fork();
    if (child == 0) {
        receive_with_few_descriptors();
    }
    gk_message *message = NULL;
    gk_tensor *held[POOLS];
    ASSERT_OK(gk_message_create(sender, GK_SHARE_POOLED, &message, NULL));
    for (int64_t i = 0; i < POOLS; i++) {
        gk_sharing *maker = NULL;
        ASSERT_OK(gk_sharing_create(host.runtime, &maker, NULL));
        gk_tensor *made = scalar(i);
        int link[2];
        cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, link), 0);
        gk_message *single = message_with(maker, GK_SHARE_POOLED, ITEM(DENSE, .parts = {made}));
        gk_message *arrived = NULL;
        ASSERT_OK(gk_message_send(single, link[0], NULL, NULL, NULL));
        ASSERT_OK(gk_message_receive(sender, link[1], NULL, NULL, &arrived, NULL));
        ASSERT_OK(gk_message_decode(arrived, NULL, NULL));
        held[i] = gk_tensor_retain(gk_message_item(arrived, 0)->parts[0]);
        ASSERT_OK(gk_message_add_tensor(message, held[i], NULL));
        gk_message_destroy(arrived);
        gk_message_destroy(single);
        RELEASE(made);
        gk_sharing_destroy(maker);
        close(link[0]);
        close(link[1]);
    }
    gk_message_parts parts;
    ASSERT_OK(gk_message_export(message, &parts, NULL));
    size_t start = sizeof(gk_wire_header);
    send_with(ends[0], parts.bytes, start, parts.descriptors, 16);
    for (int unread = 1; unread && !readable(ends[0]); poll(NULL, 0, 10)) {
        cr_assert_eq(ioctl(ends[1], FIONREAD, &unread), 0); /* Until the receiver stops peeking. */
    }
    for (size_t done = 16; done < POOLS; done += 16) {
        send_with(ends[0], "", 1, parts.descriptors + done, 16);
    }
    send_with(ends[0], (const char *)parts.bytes + start, parts.byte_count - start,
              parts.descriptors, 0);
    cr_assert_eq(read(ends[0], &(char){0}, 1), 1);
    gk_message_destroy(message);
    for (int i = 0; i < POOLS; i++) {
        RELEASE(held[i]); /* Gives back the page, unless the receiver holds it. */
    }
    int status = 0;
    cr_assert(write(ends[0], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
}
