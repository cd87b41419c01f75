/* Writing a message to a socket, or to its overflow. */
#include "sharing/overflow.h"
#include "sharing/socket.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    ATOMIC_BYTES = 32000, /* Linux queues a write of this size whole or not at all. */
    IDLE_PAUSES = 1000,
    /* A socket that is charged this much keeps the rest for messages that cannot overflow. */
    CROWDED_BYTES = 32 << 10,
    /* Linux charges a larger message less than twice its size, so the socket holds it well. */
    SMALL_MESSAGE_BYTES = 4096,
};

/* Linux refuses descriptors while the user has more in flight than the sender's soft limit on open
 * files. A few full channels reach the usual 1,024, and would then starve all others. So for a
 * write that was refused, and only while it lasts, the soft limit is raised to the hard one. */
static ssize_t send_up_to_hard_limit(int socket, const struct msghdr *header) {
    ssize_t sent = -1;
    int cause = ETOOMANYREFS;
    struct rlimit limit;
    gk_sharing_lock();
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        sent = sendmsg(socket, header, MSG_DONTWAIT | MSG_NOSIGNAL);
        cause = errno == EAGAIN ? cause : errno;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
    gk_sharing_unlock();
    errno = cause;
    return sent;
}

static ssize_t send_once(int socket, gk_message_parts piece, int flags) {
    gk_batch_buffer room;
    struct iovec vector = {(void *)piece.bytes, piece.byte_count};
    struct msghdr header = {.msg_iov = &vector, .msg_iovlen = 1};
    if (piece.descriptor_count > 0) {
        size_t size = piece.descriptor_count * sizeof(int);
        memset(&room, 0, sizeof room);
        header.msg_control = &room;
        header.msg_controllen = CMSG_SPACE(size);
        room.alignment = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(room.bytes + CMSG_LEN(0), piece.descriptors, size);
    }
    ssize_t sent = sendmsg(socket, &header, flags | MSG_NOSIGNAL);
    return sent < 0 && errno == ETOOMANYREFS ? send_up_to_hard_limit(socket, &header) : sent;
}

/* The system limits what a user has in flight, descriptors above all. */
static bool too_much_in_flight(void) {
    return errno == ETOOMANYREFS || errno == ENOBUFS || errno == ENOMEM;
}

/* What Linux charges the socket for messages that it has sent and nobody has read. */
static int unread_charge(int socket) {
    int bytes = 0;
    return ioctl(socket, SIOCOUTQ, &bytes) == 0 ? bytes : 0;
}

/* Pause while too much is in flight. If this socket has unread messages, its reader will make room.
 * Otherwise other sockets hold it, maybe for ever, so `idle_pauses` counts towards giving up. */
static gk_status wait_for_room_in_flight(const gk_transfer *t, int *idle_pauses) {
    if (idle_pauses && unread_charge(t->socket) == 0 && ++*idle_pauses > IDLE_PAUSES) {
        return gk_error_set(t->err, GK_ERR_LIMIT,
                            "cannot send a message: unread messages hold all the descriptors or "
                            "memory that this process may have in flight");
    }
    poll(NULL, 0, GK_PAUSE_MILLISECONDS);
    return gk_transfer_resume(t);
}

/* Only the first piece of a message may give up: the receiver waits for the others. */
static gk_status send_piece(const gk_transfer *t, gk_message_parts piece, bool first) {
    int idle_pauses = 0;
    gk_status status = GK_OK;
    while (status == GK_OK && piece.byte_count > 0) {
        ssize_t sent = send_once(t->socket, piece, 0);
        if (sent >= 0) {
            piece = (gk_message_parts){.bytes = (const char *)piece.bytes + sent,
                                       .byte_count = piece.byte_count - (size_t)sent};
            /* A signal may be why the write was short. */
            status = piece.byte_count > 0 ? gk_transfer_resume(t) : GK_OK;
        } else if (too_much_in_flight()) {
            status = wait_for_room_in_flight(t, first ? &idle_pauses : NULL);
        } else {
            status = gk_transfer_retry(t, "send a message");
        }
    }
    return status;
}

static gk_status send_in_batches(const gk_transfer *t, gk_message_parts all) {
    size_t start = sizeof(gk_wire_header);
    gk_status status =
        send_piece(t, (gk_message_parts){all.bytes, start, all.descriptors, GK_BATCH}, true);
    for (size_t done = GK_BATCH; status == GK_OK && done < all.descriptor_count; done += GK_BATCH) {
        gk_message_parts filler = {"", 1, all.descriptors + done,
                                   MIN(all.descriptor_count - done, GK_BATCH)};
        status = send_piece(t, filler, false);
    }
    gk_message_parts records = {(const char *)all.bytes + start, all.byte_count - start, NULL, 0};
    return status == GK_OK ? send_piece(t, records, false) : status;
}

gk_status gk_message_send(gk_message *message, int socket, gk_resume_fn resume, void *context,
                          gk_error *err) {
    gk_transfer t = {socket, resume, context, err};
    gk_message_parts all;
    gk_status status = gk_message_gather(message, &all, err);
    if (status == GK_OK) {
        status =
            all.descriptor_count > GK_BATCH ? send_in_batches(&t, all) : send_piece(&t, all, true);
    }
    if (status == GK_OK) {
        message->claimant = 0;
    }
    return status;
}

gk_status gk_message_try_send(gk_message *message, int socket, bool *sent, gk_error *err) {
    gk_message_parts all;
    *sent = false;
    gk_status status = gk_message_gather(message, &all, err);
    if (status != GK_OK || all.descriptor_count > GK_BATCH || all.byte_count > ATOMIC_BYTES) {
        return status;
    }
    ssize_t count = send_once(socket, all, MSG_DONTWAIT);
    if (count < 0) {
        return errno == EAGAIN || too_much_in_flight() ? GK_OK
                                                       : gk_system_error(err, "send a message");
    }
    *sent = true;
    message->claimant = 0;
    /* Something is left only if the socket's buffer was made smaller than usual. */
    gk_message_parts rest = {(const char *)all.bytes + count, all.byte_count - (size_t)count, NULL,
                             0};
    return send_piece(&(gk_transfer){socket, NULL, NULL, err}, rest, false);
}

/* ---- With an overflow ---- */

static gk_status check_lane(const gk_overflow *overflow, size_t lane, gk_error *err) {
    if (overflow && lane >= gk_overflow_lanes(overflow)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the overflow has no lane %zu", lane);
    }
    return GK_OK;
}

static bool send_marker(int socket, gk_message_parts marker) {
    return send_once(socket, marker, MSG_DONTWAIT) > 0;
}

/* A socket whose receiver has left is empty, so that error is always met by a plain send. */
static bool try_overflow(gk_overflow *overflow, size_t lane, gk_message *message, int socket) {
    gk_message_parts all;
    bool sent =
        overflow && message->attachment_count == 0 && message->byte_count <= SMALL_MESSAGE_BYTES &&
        unread_charge(socket) >= CROWDED_BYTES && gk_message_gather(message, &all, NULL) == GK_OK &&
        gk_overflow_append(overflow, lane, all, socket, send_marker);
    if (sent) {
        message->claimant = 0;
    }
    return sent;
}

gk_status gk_overflow_send(gk_overflow *overflow, size_t lane, gk_message *message, int socket,
                           gk_resume_fn resume, void *context, gk_error *err) {
    gk_status status = check_lane(overflow, lane, err);
    if (status != GK_OK || try_overflow(overflow, lane, message, socket)) {
        return status;
    }
    status = gk_message_send(message, socket, resume, context, err);
    if (overflow) {
        gk_overflow_end_run(overflow, lane);
    }
    return status;
}

gk_status gk_overflow_try_send(gk_overflow *overflow, size_t lane, gk_message *message, int socket,
                               bool *sent, gk_error *err) {
    gk_status status = check_lane(overflow, lane, err);
    *sent = status == GK_OK && try_overflow(overflow, lane, message, socket);
    if (status != GK_OK || *sent) {
        return status;
    }
    status = gk_message_try_send(message, socket, sent, err);
    if (overflow && *sent) {
        gk_overflow_end_run(overflow, lane);
    }
    return status;
}
