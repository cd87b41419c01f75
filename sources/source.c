/* Making, counting and naming sources. Chains are walked in loops, never by recursion. */
#include "sources/source.h"

#include "base/callback.h"
#include "base/intern.h"
#include "base/window.h"
#include "sources/field.h"

enum {
    INHERITED_FLAGS = GK_SOURCE_IS_DICT_KEY | GK_SOURCE_IS_EPHEMERAL,
    KNOWN_FLAGS = GK_SOURCE_IS_TAG | INHERITED_FLAGS,
    PLACEHOLDER_LENGTH = sizeof "{}" - 1,
};

_Static_assert(sizeof(gk_source) == sizeof(gk_step) + 32, "a source has no padding");
_Static_assert(GK_SOURCE_MAX_DEPTH <= UINT16_MAX, "a depth fits its member");

/* Where the base's name goes in `name`, or NULL. */
static const char *find_placeholder(const char *name, const gk_source *base) {
    return base ? strstr(name, "{}") : NULL;
}

static size_t whole_name_length(const gk_source_spec *spec) {
    size_t length = strlen(spec->name);
    return find_placeholder(spec->name, spec->base)
               ? length - PLACEHOLDER_LENGTH + spec->base->name_length
               : length;
}

static gk_status validate(const gk_runtime *runtime, const gk_source_spec *spec, gk_error *err) {
    if (!spec->name) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a source needs a name, though it may be empty");
    }
    const char *fault = NULL;
    if (!spec->type || !GK_PROVIDES(spec->type, name) || !GK_PROVIDES(spec->type, load)) {
        fault = "needs a type with its size, name and load set";
    } else if (spec->flags & ~(uint32_t)KNOWN_FLAGS) {
        fault = "has unknown flags";
    } else if (!spec->base && !gk_source_kind_text(spec->kind)) {
        fault = "has an unknown kind";
    } else if (spec->base && spec->base->step.runtime != runtime) {
        fault = "has a base from another runtime";
    } else if (spec->type == &gk_source_type_field &&
               (spec->operand.kind != GK_VALUE_INT || spec->operand.tag > GK_FIELD_POINTER)) {
        fault = "has an unknown field type";
    } else if (spec->type == &gk_source_type_field && spec->base &&
               gk_field_kind(spec->base) != GK_VALUE_NONE &&
               gk_field_kind(spec->base) != GK_VALUE_POINTER) {
        fault = "can never have a value: its base is a field that is no GK_FIELD_POINTER";
    }
    if (fault) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "source '%.200s' %s", spec->name, fault);
    }
    if (spec->base && spec->base->depth == GK_SOURCE_MAX_DEPTH) {
        return gk_error_set(err, GK_ERR_LIMIT, "a source may have at most %d bases",
                            GK_SOURCE_MAX_DEPTH);
    }
    if (whole_name_length(spec) > UINT32_MAX) {
        return gk_error_set(err, GK_ERR_LIMIT, "a source's name must be shorter than 4 GiB");
    }
    return GK_OK;
}

static uint64_t hash_fields(const gk_source *source) {
    const gk_value fields[] = {gk_value_text(source->step.type->name), gk_value_text(source->name),
                               source->step.operand,
                               gk_value_int(source->kind << 8 | source->own_flags)};
    uint64_t hash = source->base ? source->base->hash : 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        hash = gk_value_hash(fields[i], hash);
    }
    return hash;
}

static void release_fields(const gk_source *source) {
    gk_text_release(source->step.runtime, source->name);
    gk_value_drop(source->step.runtime, source->step.operand);
}

gk_status gk_source_create(gk_runtime *runtime, const gk_source_spec *given, gk_source **out,
                           gk_error *err) {
    gk_source_spec spec;
    gk_status status = gk_read_sized(&spec, sizeof spec, given, "gk_source_spec", err);
    if (status == GK_OK) {
        status = validate(runtime, &spec, err);
    }
    if (status != GK_OK) {
        return status;
    }
    gk_source key = {
        .step = {.type = spec.type, .host = runtime->options.host, .runtime = runtime},
        .base = spec.base,
        .name_length = (uint32_t)whole_name_length(&spec),
        .depth = spec.base ? spec.base->depth + 1 : 0,
        .kind = spec.base ? spec.base->kind : (uint8_t)spec.kind,
        .own_flags = spec.flags,
        .inherited_flags = spec.base ? gk_source_flags(spec.base) & INHERITED_FLAGS : 0,
        .is_in_tag = (spec.flags & GK_SOURCE_IS_TAG) || (spec.base && spec.base->is_in_tag),
    };
    status = gk_value_keep(runtime, spec.operand, &key.step.operand, err);
    if (status != GK_OK) {
        return status;
    }
    gk_source *source = NULL;
    bool is_new = false;
    key.name = gk_text_intern(runtime, spec.name, err);
    if (key.name) {
        key.hash = hash_fields(&key);
        source = gk_intern(runtime, GK_POOL_SOURCES, &key, sizeof key, key.hash, &is_new, err);
    }
    if (source && is_new) {
        gk_source_retain(spec.base);
    } else {
        release_fields(&key);
    }
    if (!source) {
        return GK_ERR_NO_MEMORY;
    }
    *out = source;
    return GK_OK;
}

gk_source *gk_source_retain(gk_source *source) {
    if (source) {
        gk_interned_retain(source);
    }
    return source;
}

void gk_source_release(gk_source *source) {
    while (source && gk_interned_release(source->step.runtime, GK_POOL_SOURCES, source)) {
        gk_source *base = source->base;
        release_fields(source);
        gk_interned_free(source->step.runtime, source);
        source = base;
    }
}

gk_source *gk_source_base(const gk_source *source) {
    return source->base;
}

gk_source *gk_source_root(gk_source *source) {
    while (source->base) {
        source = source->base;
    }
    return source;
}

size_t gk_source_depth(const gk_source *source) {
    return source->depth;
}

bool gk_source_derives_from(const gk_source *source, const gk_source *base) {
    while (source->depth > base->depth) {
        source = source->base;
    }
    return source == base;
}

gk_runtime *gk_source_runtime(const gk_source *source) {
    return source->step.runtime;
}

gk_source_kind gk_source_get_kind(const gk_source *source) {
    return (gk_source_kind)source->kind;
}

uint64_t gk_source_hash(const gk_source *source) {
    return source->hash;
}

const gk_step *gk_source_step(const gk_source *source) {
    return &source->step;
}

uint32_t gk_source_flags(const gk_source *source) {
    return (uint32_t)(source->own_flags | source->inherited_flags);
}

gk_verdict gk_source_load(const gk_source *source, gk_value base, gk_value *out, gk_error *err) {
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    gk_verdict verdict = source->step.type->load(&source->step, base, out, lent);
    if (verdict == GK_FAILED && gk_error_is_blank(lent)) {
        char name[GK_ERROR_MESSAGE_SIZE];
        gk_source_name(source, name, sizeof name);
        gk_error_set(lent, GK_ERR_HOST, "the load %s failed without a message, for '%s'",
                     source->step.type->name, name);
    }
    gk_error_take_back(err, lent, verdict == GK_FAILED);
    return verdict;
}

size_t gk_source_name(const gk_source *source, char *buffer, size_t capacity) {
    gk_window window = gk_window_open(buffer, capacity, source->name_length);
    size_t start = 0;
    for (const gk_source *link = source; start < window.length; link = link->base) {
        const char *placeholder = find_placeholder(link->name, link->base);
        if (!placeholder) {
            gk_window_put(window, start, link->name, link->name_length);
            break;
        }
        size_t prefix_length = (size_t)(placeholder - link->name);
        const char *suffix = placeholder + PLACEHOLDER_LENGTH;
        gk_window_put(window, start, link->name, prefix_length);
        start += prefix_length;
        gk_window_put(window, start + link->base->name_length, suffix, strlen(suffix));
    }
    return source->name_length;
}
