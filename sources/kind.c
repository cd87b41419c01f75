#include <guardkit/source.h>

typedef struct kind_row {
    const char *text;
    gk_namespace space;
    uint32_t traits;
} kind_row;

static kind_row find_row(gk_source_kind kind) {
    static const kind_row rows[] = {
#define GK_ROW(name, text, space, traits) {text, GK_NAMESPACE_##space, traits},
        GK_SOURCE_KINDS(GK_ROW)
#undef GK_ROW
    };
    return (size_t)kind < sizeof rows / sizeof *rows ? rows[kind] : (kind_row){0};
}

const char *gk_source_kind_text(gk_source_kind kind) {
    return find_row(kind).text;
}

bool gk_source_kind_is(gk_source_kind kind, uint32_t traits) {
    return (find_row(kind).traits & traits) != 0;
}

gk_status gk_source_kind_select(gk_source_kind kind, gk_namespace *out, gk_error *err) {
    kind_row row = find_row(kind);
    if (row.space == GK_NAMESPACE_NONE) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a source of kind %s is neither local nor global",
                            row.text ? row.text : "unknown");
    }
    *out = row.space;
    return GK_OK;
}
