/* The values of a trace, and the guards that using them takes.
 *
 * A number that comes from the arguments is a variable, and is guarded by its type. Any other
 * number is folded into the code, and guarded by its value. A branch is guarded by its condition.
 * After give_up(), these functions return harmless values and add no more guards. */
#ifndef TRACEJIT_VALUES_H
#define TRACEJIT_VALUES_H

#include "host.h"

enum { MAX_NODES = 2000, MAX_REGISTERS = 256 };

typedef struct node {
    gk_value value;   /* In the call that is being traced. */
    bool is_variable; /* Otherwise the guards fix `value`. */
    gk_source *source;
    int op; /* LUA_OPADD or the like, if it has operands. */
    const struct node *left, *right;
} node;

typedef struct trace {
    lua_State *L;
    gk_runtime *runtime;
    gk_lookup *lookup;
    gk_error err; /* Why it gave up, and where. */
    int steps;
    int node_count;
    int result_count;
    node nodes[MAX_NODES];
    const node *results[MAX_REGISTERS];
} trace;

static inline bool gave_up(const trace *t) {
    return t->err.status != GK_OK;
}

const node *give_up(trace *t, const char *reason);

const node *literal(trace *t, gk_value value);

/* What the source that `spec` describes gives. Nothing is assumed of it until it is used. */
const node *loaded(trace *t, gk_source_spec spec);

/* Guard `value` at the current location, if it was loaded, and return it. */
const node *use(trace *t, const node *value);

/* Guard that `function` stays the same closure. */
void pin(trace *t, const node *function);

const node *arithmetic(trace *t, int op, const node *left, const node *right);

/* The result of LUA_OPEQ, LUA_OPLT or LUA_OPLE, which a guard keeps as it is. */
bool compare(trace *t, int op, const node *left, const node *right);

#endif
