/* The sources that need no callback of the host. */
#include "base/runtime.h"
#include "sources/field.h"

static const struct {
    const char *name;
    size_t width;
    gk_value_kind kind;
} field_types[] = {
#define GK_ROW(name, width, kind, is_signed) {#name, width, GK_VALUE_##kind},
    GK_FIELD_TYPES(GK_ROW)
#undef GK_ROW
};

size_t gk_field_width(gk_field_type type) {
    return field_types[type].width;
}

const char *gk_field_type_name(gk_field_type type) {
    return field_types[type].name;
}

gk_value_kind gk_field_kind(const gk_source *source) {
    const gk_step *step = gk_source_step(source);
    return step->type == &gk_source_type_field ? field_types[gk_field_get_type(step)].kind
                                               : GK_VALUE_NONE;
}

bool gk_field_encode(gk_field_type type, gk_value value, uint64_t *bytes) {
    *bytes = value.as.bits;
    if (type == GK_FIELD_F32) {
        float narrow = (float)value.as.real;
        memcpy(bytes, &narrow, sizeof narrow);
    }
    return gk_value_identical(gk_field_read(bytes, type), value);
}

static gk_verdict load_scope(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)err;
    gk_value_retain(step->runtime, base);
    *out = base;
    return GK_PASS;
}

static gk_verdict load_constant(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)base;
    return load_scope(step, step->operand, out, err);
}

static gk_verdict load_field(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)err;
    if (!gk_field_has_base(base)) {
        return GK_MISS;
    }
    *out = gk_field_read((const char *)base.as.pointer + gk_field_offset(step),
                         gk_field_get_type(step));
    return GK_PASS;
}

const gk_source_type gk_source_type_scope = {
    .size = sizeof(gk_source_type), .name = "scope", .load = load_scope};
const gk_source_type gk_source_type_constant = {
    .size = sizeof(gk_source_type), .name = "constant", .load = load_constant};
const gk_source_type gk_source_type_field = {
    .size = sizeof(gk_source_type), .name = "field", .load = load_field};

gk_status gk_source_field(gk_source *base, const char *name, size_t offset, gk_field_type type,
                          uint32_t flags, gk_source **out, gk_error *err) {
    if (!base) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a field needs a base");
    }
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_field,
                           .base = base,
                           .name = name,
                           .operand = gk_value_from_bits(GK_VALUE_INT, offset),
                           .flags = flags};
    spec.operand.tag = type;
    return gk_source_create(gk_source_runtime(base), &spec, out, err);
}
