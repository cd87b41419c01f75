/* Checks that an item's parts fit its kind, and that it may be sent. */
#include "sharing/message.h"
#include "tensors/storage.h"
#include "tensors/tensor.h"

#include <inttypes.h>

static const size_t part_counts[] = {
#define GK_ROW(name, parts) parts,
    GK_ITEM_KINDS(GK_ROW)
#undef GK_ROW
};

size_t gk_item_part_count(gk_item_kind kind) {
    return part_counts[kind];
}

static gk_status refuse(gk_error *err, const char *reason) {
    return gk_error_set(err, GK_ERR_ARGUMENT, "%s", reason);
}

gk_status gk_item_check_kind(uint64_t kind, gk_error *err) {
    if (kind >= sizeof part_counts / sizeof *part_counts) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%" PRIu64 " is no kind of item or layout", kind);
    }
    return GK_OK;
}

static gk_status check_flags(uint32_t flags, gk_error *err) {
    if ((flags & GK_TENSOR_REQUIRES_GRAD) && (flags & GK_TENSOR_NON_LEAF)) {
        return refuse(err, "autograd cannot cross processes, so a non-leaf tensor that requires "
                           "grad cannot be sent: detach() it first");
    }
    if (flags & GK_TENSOR_NAMED) {
        return refuse(err, "a tensor with named dimensions cannot be sent: drop the names first");
    }
    return GK_OK;
}

static gk_status check_storage(const gk_item *item, gk_error *err) {
    if (!item->storage) {
        return refuse(err, "the item lacks its storage");
    }
    if (!gk_device_is_host(item->storage->device)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a bare %s storage cannot be sent: send the tensor",
                            gk_device_type_name(item->storage->device.type));
    }
    if (item->kind == GK_ITEM_TYPED_STORAGE && !gk_dtype_name(item->dtype)) {
        return refuse(err, "the typed storage has no valid dtype");
    }
    return GK_OK;
}

static gk_status check_sparse(const gk_item *item, gk_error *err) {
    for (size_t i = 0; i + 1 < part_counts[item->kind]; i++) {
        gk_dtype dtype = item->parts[i]->desc.dtype;
        if (dtype != GK_DTYPE_INT32 && dtype != GK_DTYPE_INT64) {
            return refuse(err, "a sparse tensor's indices must be int32 or int64");
        }
    }
    if (item->rank > GK_MAX_RANK || (item->rank > 0 && !item->shape)) {
        return refuse(err, "the sparse tensor has no valid shape");
    }
    for (size_t i = 0; i < item->rank; i++) {
        if (item->shape[i] < 0) {
            return refuse(err, "the sparse tensor has a negative size");
        }
    }
    return GK_OK;
}

/* Whether a tensor is a table of int64 on the CPU that is no larger than its memory. */
static bool is_table(const gk_tensor *tensor, size_t rank, int64_t rows) {
    const gk_tensor_desc *desc = &tensor->desc;
    return desc->dtype == GK_DTYPE_INT64 && gk_device_is_host(desc->device) && desc->rank == rank &&
           desc->sizes[0] == rows &&
           (uint64_t)gk_tensor_element_count(tensor) <= tensor->storage->bytes / sizeof(int64_t);
}

static int64_t table_entry(const gk_tensor *table, int64_t row, int64_t column) {
    const int64_t *strides = table->desc.strides;
    int64_t index = row * strides[0] + (column ? column * strides[1] : 0);
    int64_t entry = 0;
    memcpy(&entry, (char *)gk_tensor_data(table) + index * (int64_t)sizeof entry, sizeof entry);
    return entry;
}

static gk_status check_nested(const gk_item *item, gk_error *err) {
    const gk_tensor *buffer = item->parts[0];
    const gk_tensor *sizes = item->parts[1];
    const gk_tensor *strides = item->parts[2];
    const gk_tensor *offsets = item->parts[3];
    int64_t rows = gk_tensor_element_count(offsets);
    if (rows == 0) {
        return GK_OK;
    }
    if (!is_table(offsets, 1, rows) || !is_table(sizes, 2, rows) || !is_table(strides, 2, rows) ||
        sizes->desc.sizes[1] != strides->desc.sizes[1] || sizes->desc.sizes[1] > GK_MAX_RANK) {
        return refuse(err, "a nested tensor's sizes, strides and offsets must be int64 tables on "
                           "the CPU, with a row for each component");
    }
    int64_t numbers[2][GK_MAX_RANK];
    gk_tensor_desc component = {.size = sizeof component,
                                .dtype = buffer->desc.dtype,
                                .rank = (size_t)sizes->desc.sizes[1],
                                .sizes = numbers[0],
                                .strides = numbers[1]};
    for (int64_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < component.rank; i++) {
            numbers[0][i] = table_entry(sizes, row, (int64_t)i);
            numbers[1][i] = table_entry(strides, row, (int64_t)i);
        }
        component.offset = table_entry(offsets, row, 0);
        size_t extent = 0;
        if (gk_tensor_desc_extent(&component, &extent, NULL) != GK_OK ||
            extent > buffer->storage->bytes) {
            return refuse(err, "a component of the nested tensor reaches outside its buffer");
        }
    }
    return GK_OK;
}

/* Each level divides up the sequences of the next, and the last one the rows. */
static gk_status check_levels(const gk_item *item, gk_error *err) {
    const gk_tensor_desc *desc = &item->parts[0]->desc;
    if (desc->device.type == GK_DEVICE_META) {
        return refuse(err, "a LoD tensor must be in CPU, pinned or GPU memory");
    }
    int64_t below = desc->rank > 0 ? desc->sizes[0] : 0;
    for (size_t i = item->level_count; i-- > 0;) {
        const gk_lod_level *level = item->levels ? &item->levels[i] : NULL;
        bool valid = level && level->count > 0 && level->offsets && level->offsets[0] == 0 &&
                     level->offsets[level->count - 1] == below;
        for (size_t j = 1; valid && j < level->count; j++) {
            valid = level->offsets[j - 1] <= level->offsets[j];
        }
        if (!valid) {
            return gk_error_set(err, GK_ERR_ARGUMENT,
                                "the offsets of LoD level %zu must rise from 0 to %" PRId64, i,
                                below);
        }
        below = (int64_t)level->count - 1;
    }
    return GK_OK;
}

gk_status gk_item_check(const gk_item *item, gk_error *err) {
    gk_status status = gk_item_check_kind(item->kind, err);
    if (status == GK_OK) {
        status = check_flags(item->flags, err);
    }
    for (size_t i = 0; status == GK_OK && i < part_counts[item->kind]; i++) {
        if (!item->parts[i]) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "the item lacks part %zu", i);
        }
        status = item->parts[i]->fake_mode ? refuse(err, "a fake tensor cannot be sent")
                                           : check_flags(item->parts[i]->desc.flags, err);
    }
    if (status != GK_OK) {
        return status;
    }
    if (gk_item_is_storage(item->kind)) {
        return check_storage(item, err);
    }
    if (gk_item_is_sparse(item->kind)) {
        return check_sparse(item, err);
    }
    if (item->kind == GK_ITEM_NESTED) {
        return check_nested(item, err);
    }
    return item->kind == GK_ITEM_LOD ? check_levels(item, err) : GK_OK;
}
