/* GPU memory between processes, by CUDA's IPC handles.
 *
 * The memory stays the sender's, who lends it. Each loan has a counter: a slot of a pool, with no
 * data, that the message and then each receiver hold. The sender keeps the storage until nobody
 * else holds the slot, so a killed receiver or an unread message cannot pin GPU memory. Nor can a
 * forked child, which is not made a holder. These calls take the sharing lock themselves. */
#ifndef GK_SHARING_GPU_H
#define GK_SHARING_GPU_H

#include "sharing/wire.h"

/* Between a GPU's index in this process and its UUID, which is the same in all. */
GK_NODISCARD gk_status gk_gpu_uuid(int32_t index, gk_cuda_uuid *out, gk_error *err);
GK_NODISCARD gk_status gk_gpu_index(const gk_cuda_uuid *uuid, int32_t *out, gk_error *err);

/* The sender makes a counter, and a receiver holds the one that a record names. */
GK_NODISCARD gk_status gk_gpu_new_counter(gk_sharing *sharing, gk_slot **out, gk_error *err);
GK_NODISCARD gk_status gk_gpu_hold_counter(gk_segment *pool, const gk_wire_slot *record,
                                           gk_slot **out, gk_error *err);
gk_slot *gk_gpu_retain_counter(gk_slot *counter);
void gk_gpu_release_counter(gk_slot *counter);

/* ---- Lending ---- */

/* Fill in the record's device and key. */
GK_NODISCARD gk_status gk_gpu_describe(const gk_storage *storage, gk_wire_gpu *record,
                                       gk_error *err);

/* Retain the storage for as long as others hold `counter`. If `stream` has work pending, fill in
 * the record's event, or wait for that work. Without a counter, only make the storage known to this
 * process's cache. */
GK_NODISCARD gk_status gk_gpu_lend(gk_sharing *sharing, gk_storage *storage, gk_slot *counter,
                                   void *stream, gk_wire_gpu *record, gk_error *err);

/* Empty the cache of buffers, and end the loans that nobody holds, or `all` of them. */
void gk_gpu_trim(gk_sharing *sharing, bool all);

/* ---- Receiving ---- */

typedef struct gk_gpu_stream {
    void *handle;
    bool lasting; /* It outlives the storages that are decoded with it. */
} gk_gpu_stream;

/* The storage that the record names, for use on `stream`. `counter` is NULL if it has none. */
GK_NODISCARD gk_status gk_gpu_open(gk_sharing *sharing, const gk_wire_gpu *record, gk_slot *counter,
                                   gk_gpu_stream stream, gk_storage **out, gk_error *err);

bool gk_gpu_is_received(const gk_storage *storage);

/* Drop the cached buffers of the allocation that `successor` has replaced, or all for NULL. */
void gk_gpu_drop_buffers(gk_sharing *sharing, const gk_gpu_key *successor);

#endif
