/* The sources that need no callback of the host. */
#include "base/runtime.h"
#include "sources/field.h"

size_t gk_field_width(gk_field_type type) {
    static const uint8_t widths[] = {
#define GK_ROW(name, width, kind, is_signed) width,
        GK_FIELD_TYPES(GK_ROW)
#undef GK_ROW
    };
    return widths[type];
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
