#include "sharing/shared_storage.h"

#include "sharing/manager.h"
#include "sharing/named.h"
#include "sharing/pool.h"
#include "tensors/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct cache_key {
    gk_segment_id segment;
    size_t offset;
    size_t bytes;
} cache_key;

static const gk_device cpu = {GK_DEVICE_CPU, 0};

static void delete_slot(void *slot) {
    gk_sharing_lock();
    gk_slot_release(slot);
    gk_sharing_unlock();
}

gk_slot *gk_storage_slot(const gk_storage *storage) {
    return storage->deleter == delete_slot ? storage->owner : NULL;
}

static void *memory_of(const gk_slot *slot) {
    return slot->segment->map + slot->offset;
}

static gk_status cache(const gk_slot *slot, gk_storage *storage, gk_error *err) {
    cache_key key = {slot->segment->id, slot->offset, storage->bytes};
    return gk_weak_table_put(&slot->segment->sharing->cache, &key, sizeof key, storage, err);
}

/* Takes over the slot. Needs the lock. */
static gk_status wrap_slot(gk_slot *slot, size_t bytes, gk_storage **out, gk_error *err) {
    gk_storage *storage = NULL;
    gk_status status = gk_storage_wrap(slot->segment->sharing->runtime, cpu, memory_of(slot), bytes,
                                       NULL, slot, &storage, err);
    if (status == GK_OK) {
        status = cache(slot, storage, err);
    }
    if (status != GK_OK) {
        gk_storage_release(storage); /* It has no deleter yet. */
        gk_slot_release(slot);
        return status;
    }
    storage->deleter = delete_slot;
    *out = storage;
    return GK_OK;
}

gk_status gk_segment_storage(gk_segment *segment, size_t offset, size_t bytes, gk_storage **out,
                             gk_error *err) {
    cache_key key = {segment->id, offset, bytes};
    gk_slot *slot = NULL;
    gk_status status = GK_OK;
    gk_sharing_lock();
    gk_storage *live = gk_weak_table_get(&segment->sharing->cache, &key, sizeof key);
    if (live) {
        *out = live;
    } else if ((status = gk_slot_hold(segment, offset, bytes, &slot, err)) == GK_OK) {
        status = wrap_slot(slot, bytes, out, err);
    }
    gk_sharing_unlock();
    return status;
}

/* ---- New shared memory ---- */

gk_status gk_strategy_check(gk_strategy strategy, gk_error *err) {
    if ((unsigned)strategy > GK_SHARE_NAME) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is no sharing strategy", (int)strategy);
    }
    return GK_OK;
}

/* Needs the lock. */
static gk_status new_slot(gk_sharing *sharing, gk_strategy strategy, size_t bytes, gk_slot **out,
                          gk_error *err) {
    if (bytes > INT64_MAX - GK_NAMED_HEADER_BYTES) {
        gk_error_set(err, GK_ERR_NO_MEMORY, "no segment can hold %zu bytes", bytes);
        return GK_ERR_NO_MEMORY;
    }
    if (strategy == GK_SHARE_POOLED && gk_pool_takes(sharing, bytes)) {
        return gk_pool_allocate(sharing, bytes, out, err);
    }
    bool named = strategy == GK_SHARE_NAME;
    gk_segment *segment = NULL;
    gk_status status = named
                           ? gk_named_create(sharing, bytes, &segment, err)
                           : gk_segment_create(sharing, GK_SHARE_DESCRIPTOR, bytes, &segment, err);
    if (status == GK_OK) {
        status = gk_slot_hold(segment, named ? GK_NAMED_HEADER_BYTES : 0, bytes, out, err);
    }
    gk_segment_release(segment);
    return status;
}

/* Give the slot memory and, unless it is NULL, `content`. Through the descriptor a shortage is an
 * error rather than SIGBUS, and a write needs neither page faults nor zeroed pages. */
static gk_status fill(const gk_slot *slot, const char *content, gk_error *err) {
    int descriptor = slot->segment->descriptor;
    if (!content || descriptor < 0) {
        if (descriptor >= 0 && TEMP_FAILURE_RETRY(fallocate(descriptor, 0, (off_t)slot->offset,
                                                            (off_t)slot->bytes)) != 0) {
            return gk_system_error(err, "allocate shared memory");
        }
        size_t skew = slot->offset % (size_t)getpagesize();
        if (slot->bytes > (size_t)getpagesize()) { /* This only saves faults. */
            (void)madvise((char *)memory_of(slot) - skew, slot->bytes + skew, MADV_POPULATE_WRITE);
        }
        if (content) {
            memcpy(memory_of(slot), content, slot->bytes);
        }
        return GK_OK;
    }
    for (size_t done = 0; done < slot->bytes;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(descriptor, content + done, slot->bytes - done, (off_t)(slot->offset + done)));
        if (written < 0) {
            return gk_system_error(err, "copy to shared memory");
        }
        done += (size_t)written;
    }
    return GK_OK;
}

static gk_status new_filled_slot(gk_sharing *sharing, gk_strategy strategy, const void *content,
                                 size_t bytes, gk_slot **out, gk_error *err) {
    gk_sharing_lock();
    gk_status status = new_slot(sharing, strategy, bytes, out, err);
    gk_sharing_unlock();
    if (status == GK_OK && (status = fill(*out, content, err)) != GK_OK) {
        delete_slot(*out);
    }
    return status;
}

gk_status gk_sharing_allocate(gk_sharing *sharing, gk_strategy strategy, size_t bytes,
                              gk_storage **out, gk_error *err) {
    gk_status status = gk_strategy_check(strategy, err);
    if (status != GK_OK) {
        return status;
    }
    if (bytes == 0) {
        return gk_storage_wrap(sharing->runtime, cpu, NULL, 0, NULL, NULL, out, err);
    }
    gk_slot *slot = NULL;
    status = new_filled_slot(sharing, strategy, NULL, bytes, &slot, err);
    if (status == GK_OK) {
        gk_sharing_lock();
        status = wrap_slot(slot, bytes, out, err);
        gk_sharing_unlock();
    }
    return status;
}

gk_status gk_sharing_allocate_zeros(gk_sharing *sharing, gk_strategy strategy, size_t bytes,
                                    gk_storage **out, gk_error *err) {
    gk_status status = gk_sharing_allocate(sharing, strategy, bytes, out, err);
    /* Only a pool's pages may have been used before. */
    if (status == GK_OK && bytes > 0 &&
        gk_storage_slot(*out)->segment->strategy == GK_SHARE_POOLED) {
        memset((*out)->data, 0, bytes);
    }
    return status;
}

gk_status gk_sharing_share(gk_sharing *sharing, gk_strategy strategy, gk_storage *storage,
                           gk_error *err) {
    if (storage->device.type != GK_DEVICE_CPU) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a %s storage cannot move to shared memory",
                            gk_device_type_name(storage->device.type));
    }
    gk_status status = gk_strategy_check(strategy, err);
    if (status != GK_OK || storage->bytes == 0 || gk_storage_slot(storage)) {
        return status;
    }
    gk_slot *slot = NULL;
    status = new_filled_slot(sharing, strategy, storage->data, storage->bytes, &slot, err);
    if (status != GK_OK) {
        return status;
    }
    /* No message names the slot yet, so nobody can find the storage before it has moved. */
    gk_sharing_lock();
    status = cache(slot, storage, err);
    gk_sharing_unlock();
    if (status == GK_OK) {
        gk_storage_move(storage, memory_of(slot), delete_slot, slot);
    } else {
        delete_slot(slot);
    }
    return status;
}

/* ---- PyTorch's protocols ---- */

bool gk_storage_locate(const gk_storage *storage, gk_location *out) {
    const gk_slot *slot = gk_storage_slot(storage);
    if (!slot) {
        return false;
    }
    const gk_segment *segment = slot->segment;
    gk_sharing_lock();
    *out = (gk_location){.strategy = segment->strategy,
                         .descriptor = segment->descriptor,
                         .device = segment->id.device,
                         .inode = segment->id.inode,
                         .offset = slot->offset,
                         .name = segment->id.name,
                         .manager = segment->manager ? segment->manager->address : ""};
    gk_sharing_unlock();
    return true;
}

/* Takes over the segment. */
static gk_status open_storage(gk_segment *segment, size_t offset, size_t bytes, gk_storage **out,
                              gk_error *err) {
    gk_status status = segment->strategy == GK_SHARE_POOLED
                           ? gk_error_set(err, GK_ERR_ARGUMENT, "only a message can open a pool")
                           : gk_segment_storage(segment, offset, bytes, out, err);
    gk_sharing_lock();
    gk_segment_release(segment);
    gk_sharing_unlock();
    return status;
}

gk_status gk_sharing_open_descriptor(gk_sharing *sharing, int descriptor, size_t bytes,
                                     gk_storage **out, gk_error *err) {
    gk_segment *segment = NULL;
    gk_sharing_lock();
    gk_status status = gk_segment_attach(sharing, descriptor, GK_KEEP_ALWAYS, &segment, err);
    gk_sharing_unlock();
    close(descriptor);
    return status == GK_OK ? open_storage(segment, 0, bytes, out, err) : status;
}

gk_status gk_sharing_open_name(gk_sharing *sharing, const char *manager, const char *name,
                               size_t count, gk_dtype dtype, gk_storage **out, gk_error *err) {
    size_t bytes = 0;
    if (!gk_dtype_name(dtype) || __builtin_mul_overflow(count, gk_dtype_bytes(dtype), &bytes)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "no segment has %zu elements of dtype %d", count,
                            (int)dtype);
    }
    gk_segment *segment = NULL;
    gk_sharing_lock();
    gk_status status = gk_named_open(sharing, manager, name, &segment, err);
    gk_sharing_unlock();
    return status == GK_OK ? open_storage(segment, GK_NAMED_HEADER_BYTES, bytes, out, err) : status;
}

static gk_status change_count(gk_storage *storage, void (*change)(gk_segment *), gk_error *err) {
    const gk_slot *slot = gk_storage_slot(storage);
    if (!slot || slot->segment->strategy != GK_SHARE_NAME) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the storage is not in a named segment");
    }
    gk_sharing_lock();
    change(slot->segment);
    gk_sharing_unlock();
    return GK_OK;
}

gk_status gk_storage_begin_handoff(gk_storage *storage, gk_error *err) {
    return change_count(storage, gk_named_add_reference, err);
}

gk_status gk_storage_end_handoff(gk_storage *storage, gk_error *err) {
    return change_count(storage, gk_named_drop_reference, err);
}
