/* Reading a message from a socket.
 *
 * Descriptors are attached by peeking, and only then are bytes taken out, so a shortage leaves the
 * message in the socket. That needs all its descriptors to be there at once. Where they are not,
 * the message is taken piece by piece, in a way that needs no more descriptors than its first batch
 * did. */
#include "sharing/overflow.h"
#include "sharing/socket.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FILLER_PAUSES = 100 };

typedef struct arrival {
    size_t byte_count;
    int descriptors[GK_BATCH];
    size_t descriptor_count;
    bool truncated;
} arrival;

static gk_status receive_once(const gk_transfer *t, void *bytes, size_t size, int flags,
                              arrival *out) {
    for (;;) {
        gk_batch_buffer room;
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
        gk_status status = gk_transfer_retry(t, "receive a message");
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

static gk_status out_of_descriptors(gk_error *err) {
    errno = EMFILE;
    return gk_system_error(err, "receive a message's descriptors");
}

/* Attach the descriptors unless `status` is a failure already, and close them. */
static gk_status attach_all(gk_message *message, const arrival *batch, gk_status status,
                            gk_error *err) {
    if (status == GK_OK && batch->truncated) {
        status = out_of_descriptors(err);
    }
    for (size_t i = 0; status == GK_OK && i < batch->descriptor_count; i++) {
        status = gk_message_attach(message, batch->descriptors[i], err);
    }
    close_all(batch);
    return status;
}

static gk_status cut_short(const gk_transfer *t) {
    return gk_error_set(t->err, GK_ERR_FORMAT, "the message is cut short: its sender left");
}

/* The system discards any descriptors that came with these bytes. */
static gk_status read_exactly(const gk_transfer *t, char *bytes, size_t size) {
    gk_status status = GK_OK;
    while (status == GK_OK && size > 0) {
        ssize_t count = recv(t->socket, bytes, size, 0);
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (count == 0) {
            status = cut_short(t);
        } else {
            status = gk_transfer_retry(t, "receive a message");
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
static gk_status peek_filler(const gk_transfer *t, int offset, gk_message *message, bool *peeked) {
    gk_status status = GK_OK;
    for (int i = 0; status == GK_OK && i < FILLER_PAUSES && !has_byte_at(t->socket, offset); i++) {
        poll(&(struct pollfd){t->socket, POLLRDHUP, 0}, 1, GK_PAUSE_MILLISECONDS);
        status = gk_transfer_resume(t);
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
    bool overflowed; /* The socket held a marker. `message` is complete, or NULL to try again. */
} incoming;

static gk_status take_from_overflow(const gk_transfer *t, gk_sharing *sharing, const arrival *batch,
                                    incoming *in) {
    gk_wire_marker marker;
    memcpy(&marker, &in->header, sizeof marker);
    in->overflowed = true;
    if (batch->descriptor_count == 0 && batch->truncated) {
        return out_of_descriptors(t->err);
    }
    if (batch->descriptor_count != 1 || marker.version != GK_WIRE_VERSION) {
        return gk_error_set(t->err, GK_ERR_FORMAT, "the overflow's marker is malformed");
    }
    bool run_ended = false;
    gk_status status =
        gk_overflow_take(sharing, &marker, batch->descriptors[0], &in->message, &run_ended, t->err);
    gk_status removed = read_exactly(t, (char *)&marker, run_ended ? sizeof marker : 0);
    return status == GK_OK ? removed : status;
}

/* Begin the message and attach what descriptors can be seen, leaving it in the socket. One from the
 * overflow is taken at once. */
static gk_status peek(const gk_transfer *t, gk_sharing *sharing, gk_keeping keeping, incoming *in) {
    arrival first = {0};
    *in = (incoming){0};
    gk_status status = receive_once(t, &in->header, sizeof in->header, MSG_PEEK, &first);
    if (first.byte_count == sizeof in->header &&
        memcmp(in->header.magic, GK_WIRE_MARKER_MAGIC, sizeof in->header.magic) == 0) {
        status = take_from_overflow(t, sharing, &first, in);
        close_all(&first);
        return status;
    }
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
    in->fillers = (in->header.descriptor_count - 1) / GK_BATCH;
    status = attach_all(in->message, &first, status, t->err);
    for (bool peeked = true; status == GK_OK && peeked && in->fillers_peeked < in->fillers;) {
        int offset = (int)(sizeof in->header + in->fillers_peeked);
        status = peek_filler(t, offset, in->message, &peeked);
        in->fillers_peeked += peeked;
    }
    return status;
}

/* Peek at the filler at the head of the socket. There was room for the first batch, and attaching
 * leaves that free, so this waits only while another thread has taken it. */
static gk_status peek_next_batch(const gk_transfer *t, arrival *batch) {
    char filler = 0;
    gk_status status = GK_OK;
    while (status == GK_OK && (status = receive_once(t, &filler, 1, MSG_PEEK, batch)) == GK_OK &&
           batch->truncated && batch->descriptor_count < GK_BATCH) {
        close_all(batch);
        *batch = (arrival){0};
        poll(NULL, 0, GK_PAUSE_MILLISECONDS);
        status = gk_transfer_resume(t);
    }
    return status == GK_ERR_STATE ? cut_short(t) : status;
}

/* Take the message out of the socket. After a failure to attach, which `attached` may already be,
 * the rest is still read, so that the next message can be. */
static gk_status consume(const gk_transfer *t, const incoming *in, gk_status attached) {
    gk_message *message = in->message;
    size_t start = in->fillers ? sizeof in->header : 0;
    gk_status status = read_exactly(t, message->bytes, start);
    message->cannot_wait = true;
    for (size_t i = 0; status == GK_OK && i < in->fillers; i++) {
        if (i >= in->fillers_peeked && attached == GK_OK) {
            arrival batch = {0};
            status = peek_next_batch(t, &batch);
            attached = attach_all(message, &batch, attached, t->err);
        }
        status = status == GK_OK ? read_exactly(t, &(char){0}, 1) : status;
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
    if (attached == GK_ERR_NO_MEMORY) {
        gk_message_truncate(message, sizeof in->header, 0, 0);
        message->lost = true;
    } else if (attached != GK_OK) {
        return attached;
    }
    return gk_message_finish(message, t->err);
}

gk_status gk_message_receive(gk_sharing *sharing, int socket, gk_resume_fn resume, void *context,
                             gk_message **out, gk_error *err) {
    gk_error cause = GK_ERROR_INIT;
    gk_transfer t = {socket, resume, context, &cause};
    incoming in;
    gk_status status = GK_OK;
    do {
        status = peek(&t, sharing, GK_KEEP_UNLESS_SHORT, &in);
        if (status == GK_ERR_LIMIT) {
            gk_message_destroy(in.message);
            status = peek(&t, sharing, GK_KEEP_NEVER, &in);
        }
    } while (status == GK_OK && !in.message);
    if (in.message && !in.overflowed && !is_shortage(status) && status != GK_ERR_HOST) {
        status = consume(&t, &in, status);
    }
    if (status != GK_OK) {
        gk_message_destroy(in.message);
        return gk_error_set(err, status, "%s", cause.message);
    }
    *out = in.message;
    return GK_OK;
}
