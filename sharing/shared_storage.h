/* Storages over slots. These calls take the sharing lock themselves. */
#ifndef GK_SHARING_SHARED_STORAGE_H
#define GK_SHARING_SHARED_STORAGE_H

#include "sharing/segment.h"

/* NULL unless the storage is in shared CPU memory. */
gk_slot *gk_storage_slot(const gk_storage *storage);

/* The live storage over these bytes, or else a new one. */
GK_NODISCARD gk_status gk_segment_storage(gk_segment *segment, size_t offset, size_t bytes,
                                          gk_storage **out, gk_error *err);

GK_NODISCARD gk_status gk_strategy_check(gk_strategy strategy, gk_error *err);

#endif
