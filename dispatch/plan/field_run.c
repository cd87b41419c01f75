#include "dispatch/plan/field_run.h"

typedef struct raw_field {
    size_t offset;
    size_t width;
    uint64_t bytes;
} raw_field;

/* Whether no check of another source depends on this field. */
static bool is_lone_field(const gk_trie *trie, uint32_t index) {
    const gk_trie_node *node = &trie->nodes[index];
    /* A negative offset would wrap the arithmetic on spans. */
    return index && gk_trie_is_field(node) && node->need == GK_NEED_NOTHING &&
           gk_field_offset(gk_source_step(node->source)) <= PTRDIFF_MAX &&
           !(gk_source_flags(node->source) & GK_SOURCE_IS_TAG);
}

static bool as_raw_field(const gk_trie *trie, uint32_t index, raw_field *raw) {
    const gk_trie_node *node = &trie->nodes[index];
    if (!is_lone_field(trie, index) || node->first_child || !node->first_check ||
        node->first_check != node->last_check ||
        trie->checks[node->first_check - 1].kind != GK_CHECK_IDENTICAL) {
        return false;
    }
    const gk_step *step = gk_source_step(node->source);
    gk_field_type type = gk_field_get_type(step);
    gk_value expected = trie->checks[node->first_check - 1].test.args[0];
    *raw = (raw_field){gk_field_offset(step), gk_field_width(type), 0};
    return gk_field_encode(type, expected, &raw->bytes);
}

static bool points_to_raw_fields(const gk_trie *trie, uint32_t index) {
    const gk_trie_node *node = &trie->nodes[index];
    if (!is_lone_field(trie, index) || node->first_check || !node->first_child ||
        gk_field_get_type(gk_source_step(node->source)) != GK_FIELD_POINTER) {
        return false;
    }
    raw_field raw;
    uint32_t child = node->first_child;
    while (as_raw_field(trie, child, &raw)) {
        child = trie->nodes[child].next_sibling;
    }
    return !child;
}

/* Add `raw` to `slice`, if it lies inside and overlaps no other field. */
static bool join(gk_slice *slice, raw_field raw) {
    size_t skipped = raw.offset - slice->offset;
    if (raw.offset < slice->offset || skipped > sizeof raw.bytes - raw.width) {
        return false;
    }
    uint64_t mask = UINT64_MAX >> 8 * (sizeof raw.bytes - raw.width) << 8 * skipped;
    if (slice->mask & mask) {
        return false;
    }
    slice->mask |= mask;
    slice->bytes |= (raw.bytes << 8 * skipped) & mask;
    return true;
}

/* Add a struct for the raw fields among the siblings from `first` up to `end`, if there are any. */
static void add_struct(gk_field_run *run, const gk_trie *trie, uint32_t first, uint32_t end,
                       gk_run_struct added, gk_run_space *space) {
    raw_field raw;
    size_t low = SIZE_MAX;
    size_t high = 0;
    for (uint32_t at = first; at != end; at = trie->nodes[at].next_sibling) {
        if (as_raw_field(trie, at, &raw)) {
            low = raw.offset < low ? raw.offset : low;
            high = raw.offset + raw.width > high ? raw.offset + raw.width : high;
        }
    }
    if (low > high) {
        return;
    }
    added.short_span = high - low < sizeof raw.bytes ? (uint8_t)(high - low) : 0;
    size_t last_start = added.short_span ? low : high - sizeof raw.bytes;
    for (uint32_t at = first; at != end; at = trie->nodes[at].next_sibling) {
        if (as_raw_field(trie, at, &raw) && !(added.slice_count && join(space->slices - 1, raw))) {
            *space->slices =
                (gk_slice){.offset = raw.offset < last_start ? raw.offset : last_start};
            join(space->slices++, raw);
            added.slice_count++;
        }
    }
    *space->structs++ = added;
    run->struct_count++;
}

uint32_t gk_field_run_init(gk_field_run *run, const gk_trie *trie, uint32_t first,
                           gk_run_space *space) {
    *run = (gk_field_run){space->structs, space->slices, 0};
    uint32_t last = 0;
    uint32_t at = first;
    for (raw_field raw;; last = at, at = trie->nodes[at].next_sibling) {
        const gk_trie_node *node = &trie->nodes[at];
        if (points_to_raw_fields(trie, at)) {
            gk_run_struct pointee = {.pointer_offset =
                                         gk_field_offset(gk_source_step(node->source))};
            add_struct(run, trie, node->first_child, 0, pointee, space);
        } else if (!as_raw_field(trie, at, &raw)) {
            break;
        }
    }
    add_struct(run, trie, first, at, (gk_run_struct){.is_base = true}, space);
    return last;
}
