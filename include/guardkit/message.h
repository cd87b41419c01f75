/* A message carries tensors, which another process rebuilds over the same memory, and a payload of
 * any bytes. Each tensor, storage or event in it is an item, and a sparse or nested item is made of
 * several dense tensors, its parts. A message is either built here, to be sent, or was received, to
 * be decoded. The CPU memory that it names stays alive on the way, whatever happens to the sender.
 */
#ifndef GUARDKIT_MESSAGE_H
#define GUARDKIT_MESSAGE_H

#include <guardkit/sharing.h>

GK_BEGIN_DECLS

/* Each kind of item, with its number of parts. Rows are only ever appended. */
#define GK_ITEM_KINDS(X)                                                      \
    X(DENSE, 1)         /* Also a meta tensor. */                             \
    X(STORAGE, 0)       /* Bytes on the CPU. */                               \
    X(TYPED_STORAGE, 0) /* The same, with a dtype. */                         \
    X(NESTED, 4)        /* Buffer, sizes, strides, offsets. */                \
    X(SPARSE_COO, 2)    /* Indices, values. */                                \
    X(SPARSE_CSR, 3)    /* Compressed row indices, column indices, values. */ \
    X(SPARSE_CSC, 3)    /* Compressed column indices, row indices, values. */ \
    X(SPARSE_BSR, 3)    /* As CSR. */                                         \
    X(SPARSE_BSC, 3)    /* As CSC. */                                         \
    X(LOD, 1)           /* A dense tensor with Paddle's levels of detail. */  \
    X(EVENT, 0)

typedef enum gk_item_kind {
#define GK_ROW(name, parts) GK_ITEM_##name,
    GK_ITEM_KINDS(GK_ROW)
#undef GK_ROW
} gk_item_kind;

enum { GK_ITEM_MAX_PARTS = 4 };

/* Where each sequence of one level begins, and then where the last one ends. */
typedef struct gk_lod_level {
    size_t count;
    const int64_t *offsets;
} gk_lod_level;

/* One thing in a message. Members that its kind does not use are ignored, and arrive as zero. */
typedef struct gk_item {
    size_t size;
    gk_item_kind kind;
    uint32_t flags; /* The gk_tensor_flag of a nested or sparse tensor as a whole. */
    gk_tensor *parts[GK_ITEM_MAX_PARTS];
    gk_storage *storage;
    gk_dtype dtype; /* Of a typed storage. */
    bool coalesced; /* Of a COO tensor. */
    size_t rank;    /* The shape of a sparse tensor. */
    const int64_t *shape;
    size_t level_count; /* Outermost first. */
    const gk_lod_level *levels;
    gk_gpu_event event;
    void *stream; /* A CUstream. Receivers of GPU parts wait for its work. It is not sent. */
} gk_item;

typedef struct gk_message gk_message;

/* An empty message, which shares by `strategy` the storages that are not shared yet. */
GK_API GK_NODISCARD gk_status gk_message_create(gk_sharing *sharing, gk_strategy strategy,
                                                gk_message **out, gk_error *err);

/* Host code: deleters may run. */
GK_API void gk_message_destroy(gk_message *message);

/* Append an item. Whatever sending needs of memory and descriptors is taken now.
 *
 * CPU storages are shared whole, as by gk_sharing_share(), and stay so even if the call fails.
 * Pinned storage travels as a copy. GPU storage is retained until no receiver holds it, except for
 * a LoD item's, which the sender must keep alive. Refused: fake tensors, named dimensions,
 * non-leaves that require grad, and GPU storage that was itself received.
 *
 * Host code: deleters may run. */
GK_API GK_NODISCARD gk_status gk_message_add(gk_message *message, const gk_item *item,
                                             gk_error *err);
GK_API GK_NODISCARD gk_status gk_message_add_tensor(gk_message *message, gk_tensor *tensor,
                                                    gk_error *err);

/* Whether GPU memory is among the items. Adding such an item, and decoding or destroying the
 * message, may wait for the GPU, so a host with a global lock releases it first. */
GK_API bool gk_message_uses_gpu(const gk_message *message);

/* How many of the added items lose backward hooks, for the host to warn about. */
GK_API size_t gk_message_dropped_hooks(const gk_message *message);

/* Copy in the host's own bytes, once. */
GK_API GK_NODISCARD gk_status gk_message_set_payload(gk_message *message, const void *bytes,
                                                     size_t size, gk_error *err);

/* Borrowed until the message next changes. */
GK_API const void *gk_message_payload(const gk_message *message, size_t *size);

/* Rebuild the items of a received message, and make `stream`, a CUstream, wait for the sender's
 * work on those on a GPU. Malformed items give GK_ERR_FORMAT. A call that failed may be repeated,
 * and after one that succeeded more do nothing.
 *
 * The sender may use a GPU storage's memory again once the receiver has released it, so releasing
 * waits. After a NULL `stream` it waits for that default stream alone: finish the storage's work on
 * others first. Any other stream may have been destroyed by then, so it waits for the whole GPU. */
GK_API GK_NODISCARD gk_status gk_message_decode(gk_message *message, void *stream, gk_error *err);

/* The same, for a stream that will outlive the message's storages. Releasing them waits only for
 * the streams that they were decoded with. */
GK_API GK_NODISCARD gk_status gk_message_decode_on_lasting_stream(gk_message *message, void *stream,
                                                                  gk_error *err);

/* The decoded items, in the order of adding, or NULL past the last. They are borrowed from the
 * message: retain the tensors and storages that you keep. */
GK_API const gk_item *gk_message_item(const gk_message *message, size_t index);

/* Called when a signal interrupts a wait. False ends the transfer with GK_ERR_HOST, and the socket
 * is unusable if part of the message had passed. NULL always waits on. */
typedef bool (*gk_resume_fn)(void *context);

/* These three use a blocking AF_UNIX stream socket, with one sender and one receiver at a time. A
 * closed peer gives GK_ERR_STATE and no SIGPIPE. If unread messages hold more descriptors than the
 * soft RLIMIT_NOFILE, a send raises that to the hard limit for the length of one write. */
GK_API GK_NODISCARD gk_status gk_message_send(gk_message *message, int socket, gk_resume_fn resume,
                                              void *context, gk_error *err);

/* Send the message whole if that takes no waiting, and else send none of it. */
GK_API GK_NODISCARD gk_status gk_message_try_send(gk_message *message, int socket, bool *sent,
                                                  gk_error *err);

/* A message that cannot be taken for lack of descriptors or memory stays in the socket. One whose
 * descriptors are not all in the socket at once is taken piece by piece. Descriptors cannot run out
 * then. If memory does, the message arrives and keeps the descriptors that it could not map. Only
 * if those run out as well are its items lost, and gk_message_decode() fails for good. */
GK_API GK_NODISCARD gk_status gk_message_receive(gk_sharing *sharing, int socket,
                                                 gk_resume_fn resume, void *context,
                                                 gk_message **out, gk_error *err);

/* Map what gk_message_receive() had no room for, as gk_message_decode() does first. After
 * GK_ERR_NO_MEMORY, either call may be repeated once there is room. */
GK_API GK_NODISCARD gk_status gk_message_map(gk_message *message, gk_error *err);

/* More room for sockets, each of which by itself holds only a few hundred unread
 * messages, however small. Small messages without descriptors wait in an overflow when the socket
 * is crowded. gk_message_receive() takes them in their turn, and poll() on the socket counts them.
 *
 * An overflow costs one descriptor, and has lanes of 1 MiB. A lane serves one direction of one
 * socket for good, and all the senders into it use that lane. Any thread may use an overflow. */
typedef struct gk_overflow gk_overflow;

enum { GK_OVERFLOW_MAX_LANES = 64 };

/* Under `ulimit -f` it may have fewer lanes, and `*out` is NULL if there is no room for any.
 * Destroy it before `sharing`. */
GK_API GK_NODISCARD gk_status gk_overflow_create(gk_sharing *sharing, size_t lanes,
                                                 gk_overflow **out, gk_error *err);
GK_API size_t gk_overflow_lanes(const gk_overflow *overflow);
GK_API void gk_overflow_destroy(gk_overflow *overflow);

/* Pass an overflow to another sender. The first call lends a descriptor. The second takes one over,
 * whatever the result. A forked child needs neither. */
GK_API int gk_overflow_descriptor(const gk_overflow *overflow);
GK_API GK_NODISCARD gk_status gk_overflow_open(gk_sharing *sharing, int descriptor,
                                               gk_overflow **out, gk_error *err);

/* gk_message_send() and gk_message_try_send(), with an overflow, which may be NULL. */
GK_API GK_NODISCARD gk_status gk_overflow_send(gk_overflow *overflow, size_t lane,
                                               gk_message *message, int socket, gk_resume_fn resume,
                                               void *context, gk_error *err);
GK_API GK_NODISCARD gk_status gk_overflow_try_send(gk_overflow *overflow, size_t lane,
                                                   gk_message *message, int socket, bool *sent,
                                                   gk_error *err);

/* A message as another transport carries it. */
typedef struct gk_message_parts {
    const void *bytes;
    size_t byte_count;
    const int *descriptors;
    size_t descriptor_count;
} gk_message_parts;

/* Borrow the parts of a built message, which from then on counts as sent. */
GK_API GK_NODISCARD gk_status gk_message_export(gk_message *message, gk_message_parts *out,
                                                gk_error *err);

/* Make a received message from parts. It duplicates the descriptors that it needs. */
GK_API GK_NODISCARD gk_status gk_message_import(gk_sharing *sharing, const gk_message_parts *parts,
                                                gk_message **out, gk_error *err);

GK_END_DECLS

#endif
