#define _POSIX_C_SOURCE 200809L /* For open_memstream(). */

#include "backend.h"

#include <libtcc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct compiled {
    TCCState *tcc;
    void (*code)(lua_State *L, gk_value *results);
    int result_count;
    gk_value results[MAX_REGISTERS]; /* The code fills in those that are variables. */
    int input_count;
    gk_source *inputs[];
};

/* What the code calls */

/* The guards have just shown that every link is there. */
static gk_value fetch(lua_State *L, const gk_source *source) {
    const gk_step *step = gk_source_step(source);
    gk_value value =
        gk_source_base(source) ? fetch(L, gk_source_base(source)) : gk_value_pointer(L);
    step->type->load(step, value, &value, NULL);
    return value;
}

static int64_t input(lua_State *L, const gk_source *source) {
    int top = lua_gettop(L);
    int64_t bits = fetch(L, source).as.integer;
    lua_settop(L, top);
    return bits;
}

static int64_t modulo(int64_t a, int64_t b) {
    int64_t rest = b == -1 ? 0 : a % b;
    return rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

static int64_t divide(int64_t a, int64_t b) {
    return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b - (a % b && (a < 0) != (b < 0));
}

static uint64_t shift(uint64_t a, int64_t b) {
    return b <= -64 || b >= 64 ? 0 : b < 0 ? a >> -b : a << b;
}

static double float_modulo(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double power(double a, double b) {
    return b == 2 ? a * a : pow(a, b);
}

static const struct {
    const char *result, *name, *parameters;
    const void *address;
} helpers[] = {{"long long", "input", "void *, long long", input},
               {"long long", "modulo", "long long, long long", modulo},
               {"long long", "divide", "long long, long long", divide},
               {"long long", "shift", "long long, long long", shift},
               {"double", "float_modulo", "double, double", float_modulo},
               {"double", "power", "double, double", power},
               {"double", "floor", "double", floor}};

/* Writing it. Node n is v[n], and tcc's integers wrap around as Lua's do. */

static const char *const on_integers[] = {
    [LUA_OPADD] = "%s + %s",        [LUA_OPSUB] = "%s - %s",         [LUA_OPMUL] = "%s * %s",
    [LUA_OPMOD] = "modulo(%s, %s)", [LUA_OPIDIV] = "divide(%s, %s)", [LUA_OPBAND] = "%s & %s",
    [LUA_OPBOR] = "%s | %s",        [LUA_OPBXOR] = "%s ^ %s",        [LUA_OPSHL] = "shift(%s, %s)",
    [LUA_OPSHR] = "shift(%s, -%s)"};
static const char *const on_floats[] = {
    [LUA_OPADD] = "%s + %s",        [LUA_OPSUB] = "%s - %s",
    [LUA_OPMUL] = "%s * %s",        [LUA_OPMOD] = "float_modulo(%s, %s)",
    [LUA_OPPOW] = "power(%s, %s)",  [LUA_OPDIV] = "%s / %s",
    [LUA_OPIDIV] = "floor(%s / %s)"};

static void write_operation(FILE *out, const trace *t, const node *value) {
    bool is_float = value->value.kind == GK_VALUE_FLOAT;
    char operands[2][32];
    for (int i = 0; i < 2; i++) {
        const node *operand = i ? value->right : value->left;
        snprintf(operands[i], sizeof operands[i], "%sv[%d].%c", is_float ? "(double)" : "",
                 (int)(operand - t->nodes), operand->value.kind == GK_VALUE_FLOAT ? 'f' : 'i');
    }
    fprintf(out, "%c = ", is_float ? 'f' : 'i');
    fprintf(out, (is_float ? on_floats : on_integers)[value->op], operands[0], operands[1]);
}

static void write_code(FILE *out, const trace *t, compiled *self) {
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++) {
        fprintf(out, "%s %s(%s);\n", helpers[i].result, helpers[i].name, helpers[i].parameters);
    }
    fprintf(out, "void code(void *L, struct { int kind, tag; long long bits; } *results) {\n");
    fprintf(out, "union { long long i; double f; } v[%d];\n", t->node_count);
    for (int i = 0; i < t->node_count; i++) {
        const node *value = &t->nodes[i];
        if (!is_number(value->value)) {
            continue;
        }
        fprintf(out, "v[%d].", i);
        if (!value->is_variable) {
            fprintf(out, "i = %#llxULL", (unsigned long long)value->value.as.bits);
        } else if (value->source) {
            self->inputs[self->input_count++] = gk_source_retain(value->source);
            fprintf(out, "i = input(L, %p)", (void *)value->source);
        } else {
            write_operation(out, t, value);
        }
        fputs(";\n", out);
    }
    for (int i = 0; i < t->result_count; i++) {
        self->results[self->result_count++] = t->results[i]->value;
        if (t->results[i]->is_variable) {
            fprintf(out, "results[%d].bits = v[%d].i;\n", i, (int)(t->results[i] - t->nodes));
        }
    }
    fputs("}\n", out);
}

static bool assemble(compiled *self, const char *text) {
    tcc_set_options(self->tcc, "-nostdlib -w");
    if (tcc_set_output_type(self->tcc, TCC_OUTPUT_MEMORY) || tcc_compile_string(self->tcc, text)) {
        return false;
    }
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++) {
        tcc_add_symbol(self->tcc, helpers[i].name, helpers[i].address);
    }
    return tcc_relocate(self->tcc, TCC_RELOCATE_AUTO) == 0 &&
           (self->code = tcc_get_symbol(self->tcc, "code"));
}

compiled *compile_trace(const trace *t) {
    compiled *self = calloc(1, sizeof *self + (size_t)t->node_count * sizeof *self->inputs);
    char *text = NULL;
    size_t size = 0;
    FILE *out = self ? open_memstream(&text, &size) : NULL;
    if (out) {
        write_code(out, t, self);
    }
    if (!out || fclose(out) != 0 || !(self->tcc = tcc_new()) || !assemble(self, text)) {
        free_compiled(self);
        self = NULL;
    }
    free(text);
    return self;
}

void free_compiled(void *payload) {
    compiled *self = payload;
    for (int i = 0; self && i < self->input_count; i++) {
        gk_source_release(self->inputs[i]);
    }
    if (self && self->tcc) {
        tcc_delete(self->tcc);
    }
    free(self);
}

int run_compiled(const compiled *self, lua_State *L) {
    gk_value results[MAX_REGISTERS];
    if (!lua_checkstack(L, self->result_count + 1)) {
        return -1;
    }
    memcpy(results, self->results, (size_t)self->result_count * sizeof *results);
    self->code(L, results);
    for (int i = 0; i < self->result_count; i++) {
        /* Lua prints the sign of a NaN, which depends on how the interpreter itself was compiled.
         */
        if (results[i].kind == GK_VALUE_FLOAT && isnan(results[i].as.real)) {
            return -1;
        }
        push_value(L, results[i]);
    }
    return self->result_count;
}
