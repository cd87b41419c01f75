/* Messages over a Unix stream socket.
 *
 * The first batch of descriptors rides on the header. Each further batch rides on one filler byte,
 * and those bytes lie between the header and the records.
 *
 * The receiver attaches descriptors by peeking, and only then takes bytes out, so a shortage leaves
 * the message in the socket. */
#include "sharing/message.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BATCH = 16,
    ATOMIC_BYTES = 32000, /* Linux queues a write of this size whole or not at all. */
    PAUSE_MILLISECONDS = 2,
    IDLE_PAUSES = 1000,
    FILLER_PAUSES = 100,
};

typedef struct transfer {
    int socket;
    gk_resume_fn resume;
    void *context;
    gk_error *err;
} transfer;

typedef union control {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(BATCH * sizeof(int))];
} control;

static size_t batch_size(size_t total, size_t done) {
    return total - done < BATCH ? total - done : BATCH;
}

/* GK_OK to try again. */
static gk_status go_on(const transfer *t) {
    if (t->resume && !t->resume(t->context)) {
        return gk_error_set(t->err, GK_ERR_HOST, "the transfer was interrupted");
    }
    return GK_OK;
}

static gk_status after_failure(const transfer *t, const char *action) {
    return errno == EINTR ? go_on(t) : gk_system_error(t->err, action);
}

/* ---- Sending ---- */

static ssize_t send_once(int socket, gk_message_parts piece, int flags) {
    control room;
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
    return sendmsg(socket, &header, flags | MSG_NOSIGNAL);
}

/* The system limits what a user has in flight, descriptors above all. */
static bool too_much_in_flight(void) {
    return errno == ETOOMANYREFS || errno == ENOBUFS || errno == ENOMEM;
}

/* While this socket has unread bytes, this is the usual wait for its reader. Otherwise other
 * sockets hold the room, maybe for ever. */
static gk_status wait_for_room_in_flight(const transfer *t, int *idle_pauses) {
    int unread = 0;
    if (idle_pauses && (ioctl(t->socket, SIOCOUTQ, &unread) != 0 || unread == 0) &&
        ++*idle_pauses > IDLE_PAUSES) {
        return gk_error_set(t->err, GK_ERR_LIMIT,
                            "cannot send a message: unread messages hold all the descriptors or "
                            "memory that this process may have in flight");
    }
    poll(NULL, 0, PAUSE_MILLISECONDS);
    return go_on(t);
}

/* Only the first piece of a message may give up. */
static gk_status send_piece(const transfer *t, gk_message_parts piece, bool first) {
    int idle_pauses = 0;
    gk_status status = GK_OK;
    while (status == GK_OK && piece.byte_count > 0) {
        ssize_t sent = send_once(t->socket, piece, 0);
        if (sent >= 0) {
            piece = (gk_message_parts){.bytes = (const char *)piece.bytes + sent,
                                       .byte_count = piece.byte_count - (size_t)sent};
            /* A signal may be why the write was short. */
            status = piece.byte_count > 0 ? go_on(t) : GK_OK;
        } else if (too_much_in_flight()) {
            status = wait_for_room_in_flight(t, first ? &idle_pauses : NULL);
        } else {
            status = after_failure(t, "send a message");
        }
    }
    return status;
}

static gk_status send_in_batches(const transfer *t, gk_message_parts all) {
    size_t start = sizeof(gk_wire_header);
    gk_status status =
        send_piece(t, (gk_message_parts){all.bytes, start, all.descriptors, BATCH}, true);
    for (size_t done = BATCH; status == GK_OK && done < all.descriptor_count; done += BATCH) {
        gk_message_parts filler = {"", 1, all.descriptors + done,
                                   batch_size(all.descriptor_count, done)};
        status = send_piece(t, filler, false);
    }
    gk_message_parts records = {(const char *)all.bytes + start, all.byte_count - start, NULL, 0};
    return status == GK_OK ? send_piece(t, records, false) : status;
}

gk_status gk_message_send(gk_message *message, int socket, gk_resume_fn resume, void *context,
                          gk_error *err) {
    transfer t = {socket, resume, context, err};
    gk_message_parts all;
    gk_status status = gk_message_gather(message, &all, err);
    if (status == GK_OK) {
        status =
            all.descriptor_count > BATCH ? send_in_batches(&t, all) : send_piece(&t, all, true);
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
    if (status != GK_OK || all.descriptor_count > BATCH || all.byte_count > ATOMIC_BYTES) {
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
    return send_piece(&(transfer){socket, NULL, NULL, err}, rest, false);
}

/* ---- Receiving ---- */

typedef struct arrival {
    size_t byte_count;
    int descriptors[BATCH];
    size_t descriptor_count;
    bool truncated;
} arrival;

static gk_status receive_once(const transfer *t, void *bytes, size_t size, int flags,
                              arrival *out) {
    for (;;) {
        control room;
        struct iovec vector = {bytes, size};
        struct msghdr header = {.msg_iov = &vector,
                                .msg_iovlen = 1,
                                .msg_control = &room,
                                .msg_controllen = sizeof room};
        ssize_t count = recvmsg(t->socket, &header, flags | MSG_CMSG_CLOEXEC);
        if (count == 0) {
            return gk_error_set(t->err, GK_ERR_STATE, "the other end of the socket is closed");
        }
        if (count > 0) {
            const struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
            *out =
                (arrival){.byte_count = (size_t)count, .truncated = header.msg_flags & MSG_CTRUNC};
            if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
                out->descriptor_count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
                memcpy(out->descriptors, CMSG_DATA(rights), out->descriptor_count * sizeof(int));
            }
            return GK_OK;
        }
        gk_status status = after_failure(t, "receive a message");
        if (status != GK_OK) {
            return status;
        }
    }
}

static void close_all(const arrival *batch) {
    for (size_t i = 0; i < batch->descriptor_count; i++) {
        close(batch->descriptors[i]);
    }
}

/* Attach the descriptors unless `status` is a failure already, and close them. */
static gk_status attach_all(gk_message *message, const arrival *batch, gk_status status,
                            gk_error *err) {
    if (status == GK_OK && batch->truncated) {
        errno = EMFILE;
        status = gk_system_error(err, "receive a message's descriptors");
    }
    for (size_t i = 0; status == GK_OK && i < batch->descriptor_count; i++) {
        status = gk_message_attach(message, batch->descriptors[i], err);
    }
    close_all(batch);
    return status;
}

/* The system discards any descriptors that ride on these bytes. */
static gk_status read_exactly(const transfer *t, char *bytes, size_t size) {
    gk_status status = GK_OK;
    while (status == GK_OK && size > 0) {
        ssize_t count = recv(t->socket, bytes, size, 0);
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (count == 0) {
            status =
                gk_error_set(t->err, GK_ERR_FORMAT, "the message is cut short: its sender left");
        } else {
            status = after_failure(t, "receive a message");
        }
    }
    return status;
}

static bool is_shortage(gk_status status) {
    return status == GK_ERR_LIMIT || status == GK_ERR_NO_MEMORY;
}

static bool set_peek_offset(int socket, int offset) {
    return setsockopt(socket, SOL_SOCKET, SO_PEEK_OFF, &offset, sizeof offset) == 0;
}

static bool has_byte_at(int socket, int offset) {
    int queued = 0;
    return ioctl(socket, SIOCINQ, &queued) == 0 && queued > offset;
}

/* Attach the batch on the filler at `offset`, if that comes soon. It never does if the sender is
 * waiting for the room that the earlier batches take. */
static gk_status peek_filler(const transfer *t, int offset, gk_message *message, bool *peeked) {
    gk_status status = GK_OK;
    for (int i = 0; status == GK_OK && i < FILLER_PAUSES && !has_byte_at(t->socket, offset); i++) {
        poll(&(struct pollfd){t->socket, POLLRDHUP, 0}, 1, PAUSE_MILLISECONDS);
        status = go_on(t);
    }
    *peeked =
        status == GK_OK && has_byte_at(t->socket, offset) && set_peek_offset(t->socket, offset);
    if (!*peeked) {
        return status;
    }
    char filler = 0;
    arrival batch = {0};
    status = receive_once(t, &filler, 1, MSG_PEEK, &batch);
    set_peek_offset(t->socket, -1);
    return attach_all(message, &batch, status, t->err);
}

/* A message on its way out of the socket. */
typedef struct incoming {
    gk_wire_header header;
    gk_message *message; /* NULL until the header has been accepted. */
    size_t fillers;
    size_t fillers_peeked;
} incoming;

/* Begin the message and attach what descriptors can be seen, leaving the socket as it is. */
static gk_status peek(const transfer *t, gk_sharing *sharing, gk_keeping keeping, incoming *in) {
    arrival first = {0};
    *in = (incoming){0};
    gk_status status = receive_once(t, &in->header, sizeof in->header, MSG_PEEK, &first);
    if (status == GK_OK) {
        status = first.byte_count < sizeof in->header
                     ? gk_error_set(t->err, GK_ERR_FORMAT, "the message is cut short in its header")
                     : gk_message_begin(sharing, &in->header, &in->message, t->err);
    }
    if (!in->message || in->header.descriptor_count == 0) {
        /* Linux answers a peek with the first descriptors in the socket: a later message's. */
        close_all(&first);
        return status;
    }
    in->message->keeping = keeping;
    in->fillers = (in->header.descriptor_count - 1) / BATCH;
    status = attach_all(in->message, &first, status, t->err);
    for (bool peeked = true; status == GK_OK && peeked && in->fillers_peeked < in->fillers;) {
        int offset = (int)(sizeof in->header + in->fillers_peeked);
        status = peek_filler(t, offset, in->message, &peeked);
        in->fillers_peeked += peeked;
    }
    return status;
}

/* Take the message out of the socket. After a failure to attach, which `attached` may already be,
 * the rest is still read, so that the next message can be. */
static gk_status consume(const transfer *t, const incoming *in, gk_status attached) {
    gk_message *message = in->message;
    size_t start = in->fillers ? sizeof in->header : 0;
    gk_status status = read_exactly(t, message->bytes, start);
    for (size_t i = 0; status == GK_OK && i < in->fillers; i++) {
        char filler = 0;
        arrival batch = {0};
        status = i < in->fillers_peeked ? read_exactly(t, &filler, 1)
                                        : receive_once(t, &filler, 1, 0, &batch);
        attached = attach_all(message, &batch, attached, t->err);
    }
    if (status == GK_OK) {
        status = read_exactly(t, message->bytes + start, in->header.bytes - start);
    }
    if (status != GK_OK) {
        return status;
    }
    if (memcmp(message->bytes, &in->header, sizeof in->header) != 0) {
        return gk_error_set(t->err, GK_ERR_FORMAT, "another reader took part of the message");
    }
    if (is_shortage(attached)) {
        gk_message_truncate(message, sizeof in->header, 0, 0);
        message->shortage = attached;
    } else if (attached != GK_OK) {
        return attached;
    }
    return gk_message_finish(message, t->err);
}

gk_status gk_message_receive(gk_sharing *sharing, int socket, gk_resume_fn resume, void *context,
                             gk_message **out, gk_error *err) {
    gk_error cause = GK_ERROR_INIT;
    transfer t = {socket, resume, context, &cause};
    incoming in;
    gk_status status = peek(&t, sharing, GK_KEEP_UNLESS_SHORT, &in);
    if (status == GK_ERR_LIMIT) {
        gk_message_destroy(in.message);
        status = peek(&t, sharing, GK_KEEP_NEVER, &in);
    }
    if (in.message && !is_shortage(status) && status != GK_ERR_HOST) {
        status = consume(&t, &in, status);
    }
    if (status != GK_OK) {
        gk_message_destroy(in.message);
        return gk_error_set(err, status, "%s", cause.message);
    }
    *out = in.message;
    return GK_OK;
}
