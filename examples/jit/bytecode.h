/* Lua 5.4's bytecode, read from lua_dump(), since the internal headers are not installed. */
#ifndef TRACEJIT_BYTECODE_H
#define TRACEJIT_BYTECODE_H

#include "host.h"

/* The opcodes that can be traced. Those of arithmetic follow OP_ADDK and OP_ADD in the order of
 * LUA_OPADD and its kin. */
/* clang-format off */
enum {
    OP_MOVE, OP_LOADI, OP_LOADF, OP_LOADK, OP_LOADFALSE = 5, OP_LFALSESKIP, OP_LOADTRUE, OP_LOADNIL,
    OP_GETUPVAL, OP_GETTABUP = 11, OP_GETTABLE, OP_GETI, OP_GETFIELD, OP_SELF = 20,
    OP_ADDI, OP_ADDK, OP_SHRI = 32, OP_SHLI, OP_ADD, OP_SHR = 45, OP_UNM = 49, OP_BNOT, OP_NOT,
    OP_JMP = 56, OP_EQ, OP_LT, OP_LE, OP_EQK, OP_EQI, OP_LTI, OP_LEI, OP_GTI, OP_GEI, OP_TEST,
    OP_TESTSET, OP_CALL, OP_TAILCALL, OP_RETURN, OP_RETURN0, OP_RETURN1, OP_FORLOOP, OP_FORPREP,
};
/* clang-format on */

/* Every reading of an instruction's bits, under the names that Lua's sources give them. */
typedef struct instruction {
    int op, a, k, b, c, sb, sc, bx, sbx, sj;
    int line;
} instruction;

/* A string is GK_VALUE_TEXT, though it has a length and no terminator. */
typedef struct constant {
    gk_value value;
    int length;
} constant;

typedef struct prototype {
    lua_Debug info;
    instruction *code;
    constant *constants;
    constant parameter_names[UINT8_MAX]; /* Empty without debug information. */
    char *dump;
} prototype;

/* False unless `function` is written in Lua, with fixed parameters. Free `out` either way. */
bool read_prototype(gk_value function, prototype *out);
void free_prototype(prototype *self);

#endif
