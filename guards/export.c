#include "guards/export.h"

#include "base/intern.h"
#include "guards/guard.h"

typedef struct text_list {
    const char **items; /* Interned. */
    size_t count;
    size_t capacity;
} text_list;

struct gk_export_record {
    gk_export_info info; /* Its arrays are those of the lists. */
    text_list guard_types;
    text_list code;
};

static gk_status append_texts(gk_runtime *runtime, text_list *list, const char *const *texts,
                              size_t count, gk_error *err) {
    for (size_t i = 0; i < count; i++) {
        if (!texts || !texts[i]) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "a guard type or a code string is null");
        }
        gk_status status = gk_reserve(runtime, &list->items, &list->capacity, list->count + 1,
                                      sizeof *list->items, err);
        if (status != GK_OK) {
            return status;
        }
        list->items[list->count] = gk_text_intern(runtime, texts[i], err);
        if (!list->items[list->count]) {
            return GK_ERR_NO_MEMORY;
        }
        list->count++;
    }
    return GK_OK;
}

static void truncate_texts(gk_runtime *runtime, text_list *list, size_t count) {
    while (list->count > count) {
        gk_text_release(runtime, list->items[--list->count]);
    }
}

/* Release `ref`, unless it is `kept`. */
static void release_other(const gk_runtime *runtime, gk_weak_ref ref, const gk_weak_ref *kept) {
    if (ref.handle && !(kept && kept->handle == ref.handle)) {
        ref.type->release(runtime->options.host, ref.handle);
    }
}

void gk_export_record_destroy(gk_runtime *runtime, gk_export_record *record) {
    if (record) {
        truncate_texts(runtime, &record->guard_types, 0);
        truncate_texts(runtime, &record->code, 0);
        release_other(runtime, record->info.guarded_class, NULL);
        release_other(runtime, record->info.object, NULL);
        gk_free(runtime, record->guard_types.items);
        gk_free(runtime, record->code.items);
        gk_free(runtime, record);
    }
}

/* Turn `*ref` into a reference to `target`, without releasing what it was. */
static gk_status refer(const gk_runtime *runtime, gk_weak_ref *ref, const gk_weak_type *type,
                       gk_value target, bool is_object, gk_error *err) {
    if (ref->handle) {
        gk_value current = gk_value_none();
        const char *type_name = NULL;
        bool alive = ref->type->peek(runtime->options.host, ref->handle, &current, &type_name);
        if (alive && gk_value_identical(current, target)) {
            return GK_OK;
        }
        if (alive || !is_object) {
            return gk_error_set(err, GK_ERR_STATE, "the guarded %s is set, and cannot change",
                                is_object ? "object" : "class");
        }
    }
    gk_weak_ref made = {0};
    if (target.kind != GK_VALUE_NONE) {
        if (!type || !GK_PROVIDES(type, release) || !type->create || !type->peek) {
            return gk_error_set(err, GK_ERR_ARGUMENT,
                                "a guarded class or object needs a weak type with every callback");
        }
        made.type = type;
        gk_status status = type->create(runtime->options.host, target, &made.handle, err);
        if (status != GK_OK) {
            return status;
        }
    }
    *ref = made;
    return GK_OK;
}

static gk_status update_record(gk_runtime *runtime, gk_export_record *record,
                               const gk_export_update *update, gk_error *err) {
    gk_export_info before = record->info;
    gk_export_info after = before;
    gk_status status =
        refer(runtime, &after.guarded_class, update->weak_type, update->guarded_class, false, err);
    if (status == GK_OK) {
        status = refer(runtime, &after.object, update->weak_type, update->object, true, err);
    }
    if (status == GK_OK) {
        status = append_texts(runtime, &record->guard_types, &update->guard_type, 1, err);
    }
    if (status == GK_OK) {
        status = append_texts(runtime, &record->code, update->code, update->code_count, err);
    }
    if (status == GK_OK) {
        after.guard_type_count = record->guard_types.count;
        after.code_count = record->code.count;
        record->info = after;
    }
    gk_export_info *info = &record->info;
    truncate_texts(runtime, &record->guard_types, info->guard_type_count);
    truncate_texts(runtime, &record->code, info->code_count);
    info->guard_types = record->guard_types.items;
    info->code = record->code.items;
    const gk_export_info *discarded = status == GK_OK ? &before : &after;
    release_other(runtime, discarded->guarded_class, &info->guarded_class);
    release_other(runtime, discarded->object, &info->object);
    return status;
}

gk_status gk_guard_update_export_info(gk_guard *guard, const gk_export_update *update,
                                      gk_error *err) {
    gk_export_update given;
    gk_status status = gk_read_sized(&given, sizeof given, update, "gk_export_update", err);
    if (status != GK_OK) {
        return status;
    }
    gk_runtime *runtime = gk_guard_runtime(guard);
    if (guard->export_record) {
        return update_record(runtime, guard->export_record, &given, err);
    }
    gk_export_record *record = gk_allocate(runtime, 1, sizeof *record, err);
    status = record ? update_record(runtime, record, &given, err) : GK_ERR_NO_MEMORY;
    if (status == GK_OK) {
        guard->export_record = record;
    } else {
        gk_export_record_destroy(runtime, record);
    }
    return status;
}

const gk_export_info *gk_guard_export_info(const gk_guard *guard) {
    return guard->export_record ? &guard->export_record->info : NULL;
}
