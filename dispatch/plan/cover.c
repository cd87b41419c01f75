#include "dispatch/plan/cover.h"

#include "base/hash_index.h"

typedef struct slot_use {
    const gk_value *exported; /* NULL unless the witness gives this slot its value. */
    bool is_wanted;           /* By a relation that is not covered. */
} slot_use;

typedef struct scratch {
    slot_use *slots;
    gk_value *operands;
    gk_hash_slot *seen;
} scratch;

static bool is_covered(const gk_relation_op *relation, const scratch *room) {
    if (relation->kind != GK_CHECK_SAME && relation->kind != GK_CHECK_DISTINCT) {
        return false;
    }
    for (uint32_t i = 0; i < relation->count; i++) {
        const gk_value *value = room->slots[relation->slots[i]].exported;
        if (!value) {
            return false;
        }
        room->operands[i] = *value;
    }
    /* It held in the run, but user code may have changed an operand since. */
    return relation->kind == GK_CHECK_SAME
               ? gk_value_identical(room->operands[0], room->operands[1])
               : gk_values_are_distinct(room->operands, relation->count, room->seen);
}

static void drop_unwanted_exports(const gk_program *program, gk_remainder *rest, slot_use *slots) {
    for (uint32_t index = 0, covered = 0; index < program->relation_count; index++) {
        if (covered < rest->covered_count && rest->covered[covered] == index) {
            covered++;
            continue;
        }
        const gk_relation_op *relation = &program->relations[index];
        for (uint32_t i = 0; i < relation->count; i++) {
            slots[relation->slots[i]].is_wanted = true;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rest->export_count; i++) {
        if (slots[rest->exports[i].slot].is_wanted) {
            rest->exports[kept++] = rest->exports[i];
        }
    }
    rest->export_count = kept;
}

static void cover(const gk_program *program, gk_recorder *recorder, const scratch *room) {
    gk_remainder *rest = &recorder->rest;
    for (uint32_t i = 0; i < rest->export_count; i++) {
        room->slots[rest->exports[i].slot].exported = &rest->exports[i].value;
    }
    for (uint32_t index = 0; index < program->relation_count; index++) {
        if (is_covered(&program->relations[index], room)) {
            gk_recorder_add_covered(recorder, index);
        }
    }
    if (rest->covered_count) {
        drop_unwanted_exports(program, rest, room->slots);
    }
}

void gk_cover_relations(const gk_program *program, gk_recorder *recorder) {
    if (recorder->spoiled || recorder->rest.export_count < 2) {
        return;
    }
    const gk_runtime *runtime = recorder->runtime;
    uint32_t widest = program->widest_relation;
    scratch room = {
        gk_allocate(runtime, program->slot_count, sizeof *room.slots, NULL),
        gk_allocate(runtime, widest, sizeof *room.operands, NULL),
        gk_allocate(runtime, gk_hash_index_capacity(widest), sizeof *room.seen, NULL),
    };
    if (room.slots && room.operands && room.seen) {
        cover(program, recorder, &room);
    } else {
        recorder->spoiled = true;
    }
    gk_free(runtime, room.slots);
    gk_free(runtime, room.operands);
    gk_free(runtime, room.seen);
}
