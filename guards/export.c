/* A guard's export info. An update is prepared whole before any of it takes effect. */
#include "base/callback.h"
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

static void release_ref(const gk_runtime *runtime, gk_weak_ref ref) {
    if (ref.handle) {
        ref.type->release(runtime->options.host, ref.handle);
    }
}

void gk_export_record_destroy(gk_runtime *runtime, gk_export_record *record) {
    if (record) {
        truncate_texts(runtime, &record->guard_types, 0);
        truncate_texts(runtime, &record->code, 0);
        release_ref(runtime, record->info.guarded_class);
        release_ref(runtime, record->info.object);
        gk_free(runtime, record->guard_types.items);
        gk_free(runtime, record->code.items);
        gk_free(runtime, record);
    }
}

/* A reference that waits to take the place of another. */
typedef struct replacement {
    gk_weak_ref *place; /* NULL if the other stays. */
    gk_weak_ref ref;
} replacement;

static gk_status prepare(const gk_runtime *runtime, gk_weak_ref *place, const gk_weak_type *type,
                         gk_value target, bool is_object, replacement *out, gk_error *err) {
    if (place->handle) {
        gk_value current = gk_value_none();
        const char *type_name = NULL;
        bool alive = place->type->peek(runtime->options.host, place->handle, &current, &type_name);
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
        gk_error spare;
        gk_error *lent = gk_error_lend(err, &spare);
        gk_status status = type->create(runtime->options.host, target, &made.handle, lent);
        if (gk_callback_result(status, "making a weak reference", err, lent) != GK_OK) {
            return status;
        }
    }
    *out = (replacement){place, made};
    return GK_OK;
}

/* Release whichever of the two references is not kept. */
static void settle(const gk_runtime *runtime, replacement waiting, bool commit) {
    gk_weak_ref discarded = waiting.ref;
    if (commit && waiting.place) {
        discarded = *waiting.place;
        *waiting.place = waiting.ref;
    }
    release_ref(runtime, discarded);
}

static gk_status update_record(gk_runtime *runtime, gk_export_record *record,
                               const gk_export_update *update, gk_error *err) {
    gk_export_info *info = &record->info;
    replacement guarded_class = {0};
    replacement object = {0};
    gk_status status = prepare(runtime, &info->guarded_class, update->weak_type,
                               update->guarded_class, false, &guarded_class, err);
    if (status == GK_OK) {
        status =
            prepare(runtime, &info->object, update->weak_type, update->object, true, &object, err);
    }
    if (status == GK_OK) {
        status = append_texts(runtime, &record->guard_types, &update->guard_type, 1, err);
    }
    if (status == GK_OK) {
        status = append_texts(runtime, &record->code, update->code, update->code_count, err);
    }
    if (status == GK_OK) {
        info->guard_type_count = record->guard_types.count;
        info->code_count = record->code.count;
    } else {
        truncate_texts(runtime, &record->guard_types, info->guard_type_count);
        truncate_texts(runtime, &record->code, info->code_count);
    }
    info->guard_types = record->guard_types.items;
    info->code = record->code.items;
    settle(runtime, guarded_class, status == GK_OK);
    settle(runtime, object, status == GK_OK);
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
