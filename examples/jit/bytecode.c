#define _POSIX_C_SOURCE 200809L /* For open_memstream(). */

#include "bytecode.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_SIZE = 32, ABSOLUTE_LINE = -128 };
enum { TAG_FALSE = 1, TAG_TRUE = 17, TAG_INTEGER = 3, TAG_FLOAT = 19 };

static int read_size(const char **at) {
    int size = 0;
    do {
        size = size << 7 | (**at & 0x7F);
    } while (!(*(*at)++ & 0x80));
    return size;
}

static void read_bytes(const char **at, void *out, size_t size) {
    memcpy(out, *at, size);
    *at += size;
}

static constant read_string(const char **at) {
    int size = read_size(at);
    constant string = {gk_value_text(*at), size ? size - 1 : 0};
    *at += string.length;
    return string;
}

static constant read_constant(const char **at) {
    int tag = *(const unsigned char *)(*at)++;
    constant out = {tag == LUA_TNIL ? gk_value_none() : gk_value_bool(tag == TAG_TRUE), 0};
    if (tag == TAG_INTEGER || tag == TAG_FLOAT) {
        out.value.kind = tag == TAG_INTEGER ? GK_VALUE_INT : GK_VALUE_FLOAT;
        read_bytes(at, &out.value.as, sizeof out.value.as);
    }
    return (tag & 0xF) == LUA_TSTRING ? read_string(at) : out;
}

static instruction read_instruction(const char **at) {
    uint32_t bits = 0;
    read_bytes(at, &bits, sizeof bits);
    int rest = (int)(bits >> 7);
    int b = rest >> 9 & 0xFF, c = rest >> 17, bx = rest >> 8;
    return (instruction){(int)(bits & 0x7F), rest & 0xFF,     bx & 1, b, c, b - 0x7F, c - 0x7F, bx,
                         bx - 0xFFFF,        rest - 0xFFFFFF, 0};
}

/* A line is a difference from the one before, or else the next of the list that follows. */
static void read_lines(const char **at, instruction *code, int line) {
    int count = read_size(at);
    const signed char *differences = (const signed char *)*at;
    *at += count;
    read_size(at);
    for (int pc = 0; pc < count; pc++) {
        if (differences[pc] == ABSOLUTE_LINE) {
            read_size(at);
            line = read_size(at);
        } else {
            line += differences[pc];
        }
        code[pc].line = line;
    }
}

static bool read_function(const char **at, prototype *out) {
    read_string(at);
    int first_line = read_size(at);
    read_size(at);
    *at += 3;
    int count = read_size(at);
    if (!(out->code = calloc((size_t)count + 1, sizeof *out->code))) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        out->code[i] = read_instruction(at);
    }
    count = read_size(at);
    if (!(out->constants = calloc((size_t)count + 1, sizeof *out->constants))) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        out->constants[i] = read_constant(at);
    }
    count = read_size(at); /* Of upvalues. */
    *at += 3 * count;
    for (count = read_size(at); count > 0; count--) {
        prototype nested = {0};
        bool skipped = read_function(at, &nested);
        free_prototype(&nested);
        if (!skipped) {
            return false;
        }
    }
    read_lines(at, out->code, first_line);
    count = read_size(at); /* Of locals, the parameters first. */
    for (int i = 0; i < count; i++) {
        constant name = read_string(at);
        if (i < out->info.nparams) {
            out->parameter_names[i] = name;
        }
        read_size(at);
        read_size(at);
    }
    for (count = read_size(at); count > 0; count--) {
        read_string(at);
    }
    return true;
}

static int write_piece(lua_State *L, const void *piece, size_t size, void *stream) {
    (void)L;
    return fwrite(piece, 1, size, stream) != size;
}

bool read_prototype(gk_value function, prototype *out) {
    *out = (prototype){0};
    lua_State *L = function.as.pointer;
    size_t size = 0;
    FILE *stream = NULL;
    if (!is_reference(function) || !lua_isfunction(L, (int)function.tag) ||
        !(stream = open_memstream(&out->dump, &size))) {
        return false;
    }
    push_value(L, function);
    bool dumped = lua_dump(L, write_piece, stream, false) == 0;
    lua_getinfo(L, ">Su", &out->info);
    if (fclose(stream) != 0 || !dumped || out->info.isvararg) {
        return false;
    }
    const char *at = out->dump + HEADER_SIZE;
    return read_function(&at, out);
}

void free_prototype(prototype *self) {
    free(self->code);
    free(self->constants);
    free(self->dump);
}
