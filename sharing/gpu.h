/* GPU memory between processes, by CUDA's IPC handles.
 *
 * The sender lends a storage with a counter: a pool slot that the message and then each receiver
 * hold. It keeps the storage until nobody else holds the slot, so a killed receiver or an unread
 * message cannot pin GPU memory. These calls take the sharing lock themselves. */
#ifndef GK_SHARING_GPU_H
#define GK_SHARING_GPU_H

#include "sharing/wire.h"

GK_NODISCARD gk_status gk_gpu_uuid(int32_t index, gk_cuda_uuid *out, gk_error *err);
GK_NODISCARD gk_status gk_gpu_index(const gk_cuda_uuid *uuid, int32_t *out, gk_error *err);

/* Fill in the record's device and key. */
GK_NODISCARD gk_status gk_gpu_describe(const gk_storage *storage, gk_wire_gpu *record,
                                       gk_error *err);

/* Retain the storage for as long as others hold `counter`, and fill in the record's event if
 * `stream` has work pending. Without a counter, only make it known to this process's cache. */
GK_NODISCARD gk_status gk_gpu_lend(gk_sharing *sharing, gk_storage *storage, gk_storage *counter,
                                   void *stream, gk_wire_gpu *record, gk_error *err);

/* `counter` is the storage of the record's counter, or NULL if it has none. */
GK_NODISCARD gk_status gk_gpu_open(gk_sharing *sharing, const gk_wire_gpu *record,
                                   gk_storage *counter, void *stream, gk_storage **out,
                                   gk_error *err);

/* Empty the cache of buffers, and end the loans that nobody holds, or `all` of them. */
void gk_gpu_trim(gk_sharing *sharing, bool all);

#endif
