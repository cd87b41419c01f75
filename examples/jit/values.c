#include "values.h"

const node *give_up(trace *t, const char *reason) {
    static const node nil;
    if (!gave_up(t)) {
        gk_error_set(&t->err, GK_ERR_UNSUPPORTED, "%s", reason);
    }
    return &nil;
}

static const node *add_node(trace *t, node made) {
    if (t->node_count == MAX_NODES) {
        gk_source_release(made.source);
        return give_up(t, "the trace is too long");
    }
    t->nodes[t->node_count] = made;
    return &t->nodes[t->node_count++];
}

const node *literal(trace *t, gk_value value) {
    return add_node(t, (node){.value = value});
}

const node *loaded(trace *t, gk_source_spec spec) {
    node made = {0};
    spec.size = sizeof spec;
    if (gave_up(t) || gk_source_create(t->runtime, &spec, &made.source, &t->err) != GK_OK) {
        return give_up(t, "");
    }
    if (gk_lookup_value(t->lookup, made.source, &made.value, &t->err) != GK_PASS) {
        give_up(t, "a value is not in a plain table");
    }
    made.is_variable = is_number(made.value) && gk_source_get_kind(made.source) == GK_SOURCE_LOCAL;
    return add_node(t, made);
}

/* Guards. A call that fails leaves its error in the trace, which thereby gives up. */

static void assume(trace *t, const node *value) {
    if (!gave_up(t) &&
        gk_tracing_guard(value->source, &gk_guard_type_identical, &value->value, 1, &t->err)) {
        give_up(t, "");
    }
}

const node *use(trace *t, const node *value) {
    gk_source_spec type = {.type = &type_source, .base = value->source, .name = "type({})"};
    if (value->source) {
        assume(t, value->is_variable || is_reference(value->value) ? loaded(t, type) : value);
    }
    return value;
}

void pin(trace *t, const node *function) {
    gk_source_spec identity = {
        .type = &identity_source, .base = function->source, .name = "id({})"};
    identify(function->value);
    assume(t, loaded(t, identity));
}

/* Conditions. Guardkit's expressions have Python's meaning. For the operators below that is Lua's,
 * except where Lua wraps around or divides by zero, and there the guard misses. */

enum { MAX_TERMS = 100 };

typedef struct condition {
    gk_expr_node terms[MAX_TERMS];
    gk_source *sources[MAX_TERMS];
    uint32_t term_count, source_count;
} condition;

static bool add_term(condition *c, gk_expr_node term) {
    if (c->term_count == MAX_TERMS) {
        return false;
    }
    c->terms[c->term_count++] = term;
    return true;
}

static bool add_operand(condition *c, gk_source *source) {
    uint32_t index = 0;
    while (index < c->source_count && c->sources[index] != source) {
        index++;
    }
    if (!add_term(c, gk_expr_operand(index))) {
        return false;
    }
    c->sources[index] = source;
    c->source_count += index == c->source_count;
    return true;
}

static bool add_terms(condition *c, const node *value, bool as_float) {
    static const gk_expr_op operators[LUA_OPSHR + 1] = {
        [LUA_OPADD] = GK_EXPR_ADD,      [LUA_OPSUB] = GK_EXPR_SUB,
        [LUA_OPMUL] = GK_EXPR_MUL,      [LUA_OPMOD] = GK_EXPR_MOD,
        [LUA_OPDIV] = GK_EXPR_DIV,      [LUA_OPIDIV] = GK_EXPR_FLOOR_DIV,
        [LUA_OPBAND] = GK_EXPR_BIT_AND, [LUA_OPBOR] = GK_EXPR_BIT_OR,
        [LUA_OPBXOR] = GK_EXPR_BIT_XOR};
    bool is_float = value->value.kind == GK_VALUE_FLOAT;
    bool added = false;
    if (!value->is_variable) {
        added = add_term(c, gk_expr_constant(value->value));
    } else if (value->source) {
        added = add_operand(c, value->source);
    } else if (operators[value->op] && !(is_float && value->op == LUA_OPIDIV)) {
        added = add_terms(c, value->left, is_float) && add_terms(c, value->right, is_float) &&
                add_term(c, gk_expr_operator(operators[value->op]));
    }
    return added && (is_float || !as_float || add_term(c, gk_expr_operator(GK_EXPR_TO_FLOAT)));
}

static gk_verdict miss(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    return GK_MISS;
}

static void assume_condition(trace *t, int op, const node *left, const node *right, bool holds) {
    static const gk_predicate on_overflow = {
        .size = sizeof on_overflow, .name = "miss", .test = miss};
    static const gk_expr_op operators[] = {
        [LUA_OPEQ] = GK_EXPR_EQ, [LUA_OPLT] = GK_EXPR_LT, [LUA_OPLE] = GK_EXPR_LE};
    condition c = {0};
    if (!add_terms(&c, left, false) || !add_terms(&c, right, false) ||
        !add_term(&c, gk_expr_operator(operators[op])) ||
        (!holds && !add_term(&c, gk_expr_operator(GK_EXPR_NOT)))) {
        give_up(t, "a condition is too hard to guard");
    }
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = c.terms,
                         .node_count = c.term_count,
                         .sources = c.sources,
                         .source_count = c.source_count,
                         .fallback = &on_overflow};
    gk_guard *guard = NULL;
    if (gave_up(t) || gk_guard_expr(&spec, &guard, &t->err) ||
        gk_tracing_add_guard(guard, 0, &t->err)) {
        give_up(t, "");
    }
    gk_guard_release(guard);
}

/* Operators. Lua itself works out each result for the call that is being traced. */

bool compare(trace *t, int op, const node *left, const node *right) {
    if (!is_number(left->value) || !is_number(right->value)) {
        if (op != LUA_OPEQ || (is_reference(left->value) && is_reference(right->value))) {
            give_up(t, "a comparison is not of numbers");
        }
        return gk_value_identical(left->value, right->value);
    }
    push_value(t->L, left->value);
    push_value(t->L, right->value);
    bool holds = lua_compare(t->L, -2, -1, op);
    lua_pop(t->L, 2);
    if (left->is_variable || right->is_variable) {
        assume_condition(t, op, left, right, holds);
    }
    return holds;
}

const node *arithmetic(trace *t, int op, const node *left, const node *right) {
    bool on_integers = left->value.kind == GK_VALUE_INT && right->value.kind == GK_VALUE_INT;
    if (!on_integers && (op >= LUA_OPBAND || !is_number(left->value) || !is_number(right->value))) {
        return give_up(t, "an operand has the wrong type");
    }
    if (on_integers && (op == LUA_OPMOD || op == LUA_OPIDIV) &&
        compare(t, LUA_OPEQ, right, literal(t, gk_value_int(0)))) {
        give_up(t, "an integer is divided by zero");
    }
    if (gave_up(t)) {
        return left;
    }
    push_value(t->L, left->value);
    push_value(t->L, right->value);
    lua_arith(t->L, op);
    node made = {
        value_at(t->L, -1), left->is_variable || right->is_variable, NULL, op, left, right};
    lua_pop(t->L, 1);
    if (op == LUA_OPPOW && !right->is_variable &&
        compare(t, LUA_OPEQ, right, literal(t, gk_value_int(2)))) {
        made.op = LUA_OPMUL; /* As Lua does it, and a condition can then use it. */
        made.right = left;
    }
    return add_node(t, made);
}
