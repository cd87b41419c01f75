#include "trace.h"

#include "bytecode.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 4000, MAX_DEPTH = 16, NAME_SIZE = 80 };

typedef struct frame {
    trace *t;
    const node *function;
    prototype proto;
    gk_frame location;
    int depth;
    int top; /* The end of the values that an open call has left. */
    const node *registers[MAX_REGISTERS];
} frame;

static void run(frame *f);

static const node *reg(frame *f, int index) {
    return use(f->t, f->registers[index]);
}

static const node *integer(frame *f, int value) {
    return literal(f->t, gk_value_int(value));
}

static const node *numeral(frame *f, int index) {
    gk_value value = f->proto.constants[index].value;
    return value.kind == GK_VALUE_TEXT ? give_up(f->t, "a string is used") : literal(f->t, value);
}

static bool is_true(const node *value) {
    return value->value.kind == GK_VALUE_BOOL ? value->value.as.integer != 0
                                              : value->value.kind != GK_VALUE_NONE;
}

/* Loads */

static const char *upvalue_name(frame *f, int index) {
    const char *name = lua_getupvalue(f->t->L, (int)f->function->value.tag, index + 1);
    lua_pop(f->t->L, 1);
    return name;
}

static const node *upvalue(frame *f, int index) {
    return loaded(f->t, (gk_source_spec){.type = &upvalue_source,
                                         .base = f->function->source,
                                         .name = upvalue_name(f, index),
                                         .operand = gk_value_int(index + 1)});
}

/* The field is guarded at once, because reading it may fail even if nothing uses it. */
static const node *field(frame *f, const node *table, constant key, bool is_global) {
    char name[NAME_SIZE];
    if (!table->source || (key.value.kind != GK_VALUE_TEXT && key.value.kind != GK_VALUE_INT)) {
        return give_up(f->t, "a table or its key is not known");
    }
    if (key.value.kind == GK_VALUE_TEXT) {
        snprintf(name, sizeof name, "%s%.*s", is_global ? "" : "{}.", key.length,
                 key.value.as.text);
        lua_pushlstring(f->t->L, key.value.as.text, (size_t)key.length);
    } else {
        snprintf(name, sizeof name, "{}[%lld]", (long long)key.value.as.integer);
        push_value(f->t->L, key.value);
    }
    gk_source_spec spec = {
        .type = &field_source, .base = table->source, .name = name, .operand = anchor_key(f->t->L)};
    return use(f->t, loaded(f->t, spec));
}

static const node *read_table(frame *f, instruction in) {
    const constant *constants = f->proto.constants;
    if (in.op == OP_GETTABUP) {
        return field(f, upvalue(f, in.b), constants[in.c], !strcmp(upvalue_name(f, in.b), "_ENV"));
    }
    constant key = {gk_value_int(in.c), 0};
    if (in.op == OP_GETTABLE || (in.op == OP_SELF && !in.k)) {
        key.value = reg(f, in.c)->is_variable ? gk_value_none() : f->registers[in.c]->value;
    } else if (in.op != OP_GETI) {
        key = constants[in.c];
    }
    return field(f, reg(f, in.b), key, false);
}

/* Operators */

static const node *calculate(frame *f, instruction in) {
    trace *t = f->t;
    switch (in.op) {
    case OP_ADDI:
        return arithmetic(t, LUA_OPADD, reg(f, in.b), integer(f, in.sc));
    case OP_SHRI:
        return arithmetic(t, LUA_OPSHR, reg(f, in.b), integer(f, in.sc));
    case OP_SHLI:
        return arithmetic(t, LUA_OPSHL, integer(f, in.sc), reg(f, in.b));
    case OP_UNM:
        return arithmetic(t, LUA_OPMUL, reg(f, in.b), integer(f, -1));
    case OP_BNOT:
        return arithmetic(t, LUA_OPBXOR, reg(f, in.b), integer(f, -1));
    default:
        return in.op < OP_ADD ? arithmetic(t, in.op - OP_ADDK, reg(f, in.b), numeral(f, in.c))
                              : arithmetic(t, in.op - OP_ADD, reg(f, in.b), reg(f, in.c));
    }
}

static bool test(frame *f, instruction in) {
    const node *a = reg(f, in.op == OP_TESTSET ? in.b : in.a);
    switch (in.op) {
    case OP_EQ ... OP_LE:
        return compare(f->t, LUA_OPEQ + in.op - OP_EQ, a, reg(f, in.b));
    case OP_EQK:
        return compare(f->t, LUA_OPEQ, a, numeral(f, in.b));
    case OP_EQI ... OP_LEI:
        return compare(f->t, LUA_OPEQ + in.op - OP_EQI, a, integer(f, in.sb));
    case OP_GTI ... OP_GEI:
        return compare(f->t, LUA_OPLT + in.op - OP_GTI, integer(f, in.sb), a);
    default:
        return is_true(a);
    }
}

/* Whether a loop over integers runs again. It is unrolled, with a guard for each turn. */
static bool turn(frame *f, instruction in) {
    const node *counter = reg(f, in.a), *limit = reg(f, in.a + 1), *step = reg(f, in.a + 2);
    int64_t by = step->value.as.integer, next = 0;
    if (counter->value.kind != GK_VALUE_INT || limit->value.kind != GK_VALUE_INT ||
        step->value.kind != GK_VALUE_INT || step->is_variable || by == 0 ||
        __builtin_add_overflow(counter->value.as.integer, by, &next)) {
        give_up(f->t, "a loop does not count in plain integers");
    } else if (in.op == OP_FORLOOP) {
        counter = arithmetic(f->t, LUA_OPADD, counter, step);
    }
    f->registers[in.a] = f->registers[in.a + 3] = counter;
    return compare(f->t, LUA_OPLE, by > 0 ? counter : limit, by > 0 ? limit : counter);
}

/* Calls */

/* [inline] */
/* If the callee cannot be traced, what it assumed on the way is of no use, and is taken back. */
static void inline_call(frame *caller, frame *callee) {
    trace *t = caller->t;
    gk_guard_set *guards = gk_tracing_context_guard_set(gk_tracing_context_current());
    gk_checkpoint *before = NULL;
    if (gave_up(t) || gk_guard_set_checkpoint(guards, &before, &t->err) != GK_OK) {
        return;
    }
    gk_scope scope;
    if (gk_tracing_enter_frame(&scope, &caller->location, &t->err) == GK_OK) {
        run(callee);
    }
    if (gk_scope_exit(&scope, t->err.status, &t->err) != GK_OK &&
        gk_guard_set_restore(guards, before, &t->err) != GK_OK) {
        give_up(t, "");
    }
    gk_checkpoint_release(before);
}
/* [end] */

/* Leaves the results in the trace. */
static void call(frame *f, instruction in) {
    frame callee = {.t = f->t, .function = reg(f, in.a), .depth = f->depth + 1};
    if (!read_prototype(callee.function->value, &callee.proto)) {
        give_up(f->t, "a callee is not a Lua function with fixed parameters");
    } else if (callee.depth > MAX_DEPTH) {
        give_up(f->t, "calls nest too deeply");
    } else {
        pin(f->t, callee.function);
        int count = (in.b ? in.a + in.b : f->top) - in.a - 1;
        for (int i = 0; i < callee.proto.info.nparams; i++) {
            callee.registers[i] =
                i < count ? f->registers[in.a + 1 + i] : literal(f->t, gk_value_none());
        }
        inline_call(f, &callee);
    }
    free_prototype(&callee.proto);
}

static void take_results(frame *f, instruction in) {
    trace *t = f->t;
    f->top = in.a + (in.c ? in.c - 1 : t->result_count);
    if (f->top > MAX_REGISTERS) {
        give_up(t, "a call has too many results");
    }
    for (int i = 0; !gave_up(t) && in.a + i < f->top; i++) {
        f->registers[in.a + i] = i < t->result_count ? t->results[i] : literal(t, gk_value_none());
    }
}

static void leave_results(frame *f, instruction in) {
    int count = in.b ? in.b - 1 : f->top - in.a;
    f->t->result_count = in.op == OP_RETURN ? count : in.op == OP_RETURN1;
    for (int i = 0; i < f->t->result_count; i++) {
        f->t->results[i] = reg(f, in.a + i);
    }
}

/* Follow one instruction, and return how far to jump beyond the next. */
static int follow(frame *f, instruction in) {
    trace *t = f->t;
    const node **a = &f->registers[in.a];
    switch (in.op) {
    case OP_MOVE:
        *a = f->registers[in.b];
        return 0;
    case OP_LOADI ... OP_LOADF:
        *a = in.op == OP_LOADI ? integer(f, in.sbx) : literal(t, gk_value_float(in.sbx));
        return 0;
    case OP_LOADK:
        *a = numeral(f, in.bx);
        return 0;
    case OP_LOADFALSE ... OP_LOADTRUE:
        *a = literal(t, gk_value_bool(in.op == OP_LOADTRUE));
        return in.op == OP_LFALSESKIP;
    case OP_LOADNIL:
        for (int i = 0; i <= in.b; i++) {
            a[i] = literal(t, gk_value_none());
        }
        return 0;
    case OP_GETUPVAL:
        *a = upvalue(f, in.b);
        return 0;
    case OP_GETTABUP ... OP_GETFIELD:
        *a = read_table(f, in);
        return 0;
    case OP_SELF: {
        const node *object = f->registers[in.b];
        a[0] = read_table(f, in);
        a[1] = object;
        return 0;
    }
    case OP_ADDI ... OP_SHR:
    case OP_UNM ... OP_BNOT:
        *a = calculate(f, in);
        return in.op <= OP_SHR; /* Over the instruction that would call a metamethod. */
    case OP_NOT:
        *a = literal(t, gk_value_bool(!is_true(reg(f, in.b))));
        return 0;
    case OP_JMP:
        return in.sj;
    case OP_EQ ... OP_TESTSET:
        if (test(f, in) != in.k) {
            return 1;
        }
        *a = in.op == OP_TESTSET ? f->registers[in.b] : *a;
        return 0;
    case OP_FORPREP:
        return turn(f, in) ? 0 : in.bx + 1;
    case OP_FORLOOP:
        return turn(f, in) ? -in.bx : 0;
    case OP_CALL ... OP_TAILCALL:
        call(f, in);
        in.c = in.op == OP_CALL ? in.c : 0; /* A tail call is followed by a return of them all. */
        take_results(f, in);
        return 0;
    default:
        give_up(t, "an instruction cannot be traced");
        return 0;
    }
}

static void run(frame *f) {
    trace *t = f->t;
    for (const instruction *in = f->proto.code; !gave_up(t); in += follow(f, *in) + 1) {
        f->location = gk_frame_at(f->proto.info.short_src, (uint32_t)in->line, NULL);
        if (gk_tracing_set_location(&f->location, &t->err) != GK_OK || ++t->steps > MAX_STEPS) {
            give_up(t, "the trace is too long");
            return;
        }
        if (in->op >= OP_RETURN && in->op <= OP_RETURN1) {
            leave_results(f, *in);
            return;
        }
    }
}

static const node *root(trace *t, gk_source_kind kind, const char *name, int index) {
    gk_source_spec spec = {
        .type = &argument_source, .kind = kind, .name = name, .operand = gk_value_int(index)};
    return loaded(t, spec);
}

trace *trace_call(lua_State *L, gk_runtime *runtime) {
    trace *t = calloc(1, sizeof *t);
    if (!t || gk_lookup_create(runtime, gk_value_pointer(L), &t->lookup, &t->err) != GK_OK) {
        return t;
    }
    t->L = L;
    t->runtime = runtime;
    frame f = {.t = t, .function = root(t, GK_SOURCE_GLOBAL, "function", lua_upvalueindex(1))};
    if (!read_prototype(f.function->value, &f.proto)) {
        give_up(t, "the function cannot be read");
    }
    for (int i = 0; i < f.proto.info.nparams; i++) {
        char name[NAME_SIZE] = "?";
        constant given = f.proto.parameter_names[i];
        if (given.length) {
            snprintf(name, sizeof name, "%.*s", given.length, given.value.as.text);
        }
        f.registers[i] = root(t, GK_SOURCE_LOCAL, name, i + 1);
    }
    run(&f);
    for (int i = 0; i < t->result_count; i++) {
        if (is_reference(t->results[i]->value)) {
            give_up(t, "a result is not a number, a boolean or nil");
        }
    }
    free_prototype(&f.proto);
    return t;
}

void free_trace(trace *t) {
    if (t) {
        for (int i = 0; i < t->node_count; i++) {
            gk_source_release(t->nodes[i].source);
        }
        gk_lookup_destroy(t->lookup);
        gk_error_clear(&t->err);
        free(t);
    }
}
