/* Every type of field at its extremes, against C's own comparisons. */
#include "tests/dispatch/oracle.h"

#include <float.h>
#include <math.h>
#include <string.h>

TestSuite(field_oracle, .init = rig_open);

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds the value of every field");

#define C_TYPES(X)   \
    X(I8, int8_t)    \
    X(U8, uint8_t)   \
    X(I16, int16_t)  \
    X(U16, uint16_t) \
    X(I32, int32_t)  \
    X(U32, uint32_t) \
    X(I64, int64_t)  \
    X(U64, uint64_t) \
    X(F32, float)    \
    X(F64, double)   \
    X(POINTER, uintptr_t)

static size_t width_of(gk_field_type type) {
#define ROW(name, c_type) [GK_FIELD_##name] = sizeof(c_type),
    static const size_t widths[] = {[GK_FIELD_BOOL] = 1, C_TYPES(ROW)};
#undef ROW
    return widths[type];
}

static long double number_in(gk_field_type type, uint64_t bytes) {
    switch (type) {
#define ROW(name, c_type)                     \
    case GK_FIELD_##name: {                   \
        c_type value = 0;                     \
        memcpy(&value, &bytes, sizeof value); \
        return value;                         \
    }
        C_TYPES(ROW)
#undef ROW
    default:
        return (uint8_t)bytes != 0;
    }
}

enum { EXTREME_COUNT = 10 };

/* Bytes around zero, around the sign bit and at the top. As floats they include both zeros, NaNs,
 * denormals and an infinity. */
static uint64_t extreme(gk_field_type type, size_t index) {
    uint64_t sign = UINT64_C(1) << (8 * width_of(type) - 1);
    uint64_t all = sign | (sign - 1);
    uint64_t infinity = type == GK_FIELD_F32 ? 0x7F800000 : UINT64_C(0x7FF0000000000000);
    const uint64_t extremes[EXTREME_COUNT] = {0,        1,        16,      sign - 1, sign,
                                              sign + 1, all - 15, all - 1, all,      infinity};
    return extremes[index] & all;
}

static bool compare(gk_expr_op op, long double a, long double b) {
    const bool results[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    return results[op - GK_EXPR_EQ];
}

/* A field that ends at the end of a page, or begins at the start of one. */
typedef struct placed {
    gk_field_type type;
    char *address;
    gk_source *source;
} placed;

static placed place(char *page, gk_field_type type, bool at_end) {
    size_t offset = at_end ? page_size() - width_of(type) : 0;
    return (placed){type, page + offset, rig_field(rig.scope, offset, type, 0)};
}

static long double store(placed field, size_t index) {
    uint64_t bytes = extreme(field.type, index);
    memcpy(field.address, &bytes, width_of(field.type));
    return number_in(field.type, bytes);
}

static gk_guard *new_comparison(gk_source *source, gk_expr_op op, long double bound) {
    gk_expr_node nodes[4] = {gk_expr_operand(0)};
    size_t count = 1;
    if (bound > INT64_MAX) {
        nodes[count++] = gk_expr_constant(gk_value_from_bits(GK_VALUE_INT, (uint64_t)bound));
        nodes[count++] = gk_expr_operator(GK_EXPR_UNSIGNED);
    } else if (bound == floorl(bound)) {
        nodes[count++] = gk_expr_constant(gk_value_int((int64_t)bound));
    } else {
        nodes[count++] = gk_expr_constant(gk_value_float((double)bound));
    }
    nodes[count++] = gk_expr_operator(op);
    return new_expr(&source, 1, nodes, count);
}

Test(field_oracle, a_comparison_with_a_constant_picks_the_entry_that_c_does) {
    static const long double bounds[] = {INT64_MIN, -129,    -1,        0,         0.5,
                                         1,         128,     1024,      INT32_MAX, UINT32_MAX,
                                         INT64_MAX, 0x1p63L, UINT64_MAX};
    char *page = fenced_page();
    unsigned seed = 1;
    for (size_t round = 0; round < 40 * (GK_FIELD_POINTER + 1); round++) {
        placed field = place(page, round % (GK_FIELD_POINTER + 1), rand_r(&seed) % 2);
        enum { ENTRIES = 3 };
        gk_expr_op ops[ENTRIES];
        long double chosen[ENTRIES];
        tiers all = tiers_open();
        for (size_t i = 0; i < ENTRIES; i++) {
            ops[i] = GK_EXPR_EQ + rand_r(&seed) % 6;
            chosen[i] = bounds[rand_r(&seed) % COUNT_OF(bounds)];
            tiers_add(&all, (gk_guard *[]){new_comparison(field.source, ops[i], chosen[i])}, 1);
        }
        for (size_t index = 0; index < EXTREME_COUNT; index++) {
            long double number = store(field, index);
            int64_t expected = NO_ENTRY;
            for (int64_t i = ENTRIES; i-- > 0;) {
                expected = compare(ops[i], number, chosen[i]) ? i : expected;
            }
            cr_assert(tiers_pick(&all, page, expected), "round %zu, value %Lg", round, number);
        }
        tiers_close(&all);
        rig_close();
        rig_open();
    }
}

Test(field_oracle, fields_of_any_two_types_are_ordered_as_in_c) {
    enum { TYPES = GK_FIELD_POINTER + 1 };
    char *page = fenced_page();
    for (size_t pair = 0; pair < (size_t)TYPES * TYPES; pair++) {
        placed a = place(page, pair % TYPES, false);
        placed b = place(page, pair / TYPES, true);
        const gk_expr_op ops[] = {GK_EXPR_LT, GK_EXPR_EQ, GK_EXPR_GT};
        tiers all = tiers_open();
        for (size_t i = 0; i < COUNT_OF(ops); i++) {
            gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_operand(1),
                                    gk_expr_operator(ops[i])};
            gk_guard *guard = new_expr((gk_source *[]){a.source, b.source}, 2, nodes, 3);
            tiers_add(&all, &guard, 1);
        }
        for (size_t index = 0; index < (size_t)EXTREME_COUNT * EXTREME_COUNT; index++) {
            long double left = store(a, index % EXTREME_COUNT);
            long double right = store(b, index / EXTREME_COUNT);
            int64_t expected =
                isnan(left) || isnan(right) ? NO_ENTRY : (left >= right) + (left > right);
            if (!tiers_pick(&all, page, expected)) {
                cr_assert_fail("types %d and %d, values %Lg and %Lg", a.type, b.type, left, right);
            }
        }
        tiers_close(&all);
        rig_close();
        rig_open();
    }
}

static gk_value value_in(gk_field_type type, uint64_t bytes) {
    long double number = number_in(type, bytes);
    if (type == GK_FIELD_F32 || type == GK_FIELD_F64) {
        return gk_value_float((double)number);
    }
    if (type == GK_FIELD_BOOL || type == GK_FIELD_POINTER) {
        return type == GK_FIELD_BOOL ? gk_value_bool(number != 0)
                                     : gk_value_from_bits(GK_VALUE_POINTER, bytes);
    }
    return gk_value_from_bits(GK_VALUE_INT, number < 0 ? (uint64_t)(int64_t)number : bytes);
}

Test(field_oracle, each_extreme_finds_its_own_entry) {
    char *page = fenced_page();
    for (size_t round = 0; round < (size_t)2 * (GK_FIELD_POINTER + 1); round++) {
        placed field = place(page, round / 2, round % 2);
        tiers all = tiers_open();
        for (size_t index = 0; index < EXTREME_COUNT; index++) {
            gk_value value = value_in(field.type, extreme(field.type, index));
            tiers_add(&all, (gk_guard *[]){new_identical(field.source, value)}, 1);
        }
        for (size_t index = 0; index < EXTREME_COUNT; index++) {
            store(field, index);
            uint64_t bytes = extreme(field.type, index);
            int64_t first = 0;
            while (field.type == GK_FIELD_BOOL ? !extreme(field.type, first) != !bytes
                                               : extreme(field.type, first) != bytes) {
                first++;
            }
            cr_assert(tiers_pick(&all, page, first), "type %d, extreme %zu", field.type, index);
        }
        tiers_close(&all);
    }
    rig_close();
}

/* `*fits` is false where the result is not one that an expression can hold. */
static __int128 calculate(gk_expr_op op, __int128 a, __int128 b, bool *fits) {
    __int128 result = 0;
    switch (op) {
    case GK_EXPR_ADD:
        result = a + b;
        break;
    case GK_EXPR_SUB:
        result = a - b;
        break;
    case GK_EXPR_MUL:
        result = a * b;
        break;
    case GK_EXPR_MOD:
        result = (a % b + b) % b;
        break;
    case GK_EXPR_FLOOR_DIV:
        result = (a - (a % b + b) % b) / b;
        break;
    case GK_EXPR_BIT_AND:
        result = a & b;
        break;
    case GK_EXPR_BIT_XOR:
        result = a ^ b;
        break;
    case GK_EXPR_MAX:
        result = a > b ? a : b;
        break;
    default:
        result = a >> (b & 63);
    }
    *fits = result >= INT64_MIN && result <= (a > INT64_MAX ? (__int128)UINT64_MAX : INT64_MAX);
    return result;
}

Test(field_oracle, arithmetic_on_unsigned_fields_and_pointers_is_exact_or_an_overflow) {
    const gk_expr_op ops[] = {GK_EXPR_ADD,     GK_EXPR_SUB,       GK_EXPR_MUL,
                              GK_EXPR_MOD,     GK_EXPR_FLOOR_DIV, GK_EXPR_BIT_AND,
                              GK_EXPR_BIT_XOR, GK_EXPR_MAX,       GK_EXPR_SHIFT_RIGHT};
    const int64_t constants[] = {1, 2, 7, 16, 63, -1, -16, INT64_MAX, INT64_MIN};
    char *page = fenced_page();
    size_t overflows = 0;
    for (size_t round = 0; round < 2 * COUNT_OF(ops) * COUNT_OF(constants) * EXTREME_COUNT;
         round++) {
        placed field = place(page, round % 2 ? GK_FIELD_U64 : GK_FIELD_POINTER, true);
        size_t rest = round / 2 / EXTREME_COUNT;
        gk_expr_op op = ops[rest % COUNT_OF(ops)];
        int64_t constant = constants[rest / COUNT_OF(ops)];
        constant = op == GK_EXPR_SHIFT_RIGHT ? constant & 63 : constant;
        bool fits = false;
        __int128 result =
            calculate(op, (uint64_t)store(field, round / 2 % EXTREME_COUNT), constant, &fits);
        gk_expr_node nodes[] = {gk_expr_operand(0),
                                gk_expr_constant(gk_value_int(constant)),
                                gk_expr_operator(op),
                                gk_expr_constant(gk_value_int((int64_t)result)),
                                gk_expr_operator(result < 0 ? GK_EXPR_FLOOR : GK_EXPR_UNSIGNED),
                                gk_expr_operator(GK_EXPR_EQ)};
        tiers all = tiers_open();
        tiers_add(&all, (gk_guard *[]){new_expr(&field.source, 1, nodes, COUNT_OF(nodes))}, 1);
        cr_assert_eq(tiers_pick(&all, page, 0), fits, "round %zu", round);
        cr_assert_eq(rig.err.status, fits ? GK_OK : GK_ERR_OVERFLOW, "round %zu", round);
        overflows += !fits;
        gk_error_clear(&rig.err);
        tiers_close(&all);
        rig_close();
        rig_open();
    }
    cr_assert_gt(overflows, 50);
}

Test(field_oracle, a_char_pointer_is_compared_by_its_characters) {
    const char *const names[] = {"relu", "gelu", "", "relu6", "rel", "tanh"};
    enum { GUARDED = 4 };
    const char **scope = (const char **)(fenced_page() + page_size()) - 1;
    char *characters = fenced_page() + page_size();
    gk_source *name = rig_field(rig.scope, 0, GK_FIELD_POINTER, 0);
    gk_expr_node is_address[] = {gk_expr_operand(0), gk_expr_constant(gk_value_int(4096)),
                                 gk_expr_operator(GK_EXPR_GE)};
    tiers all = tiers_open();
    for (size_t i = 0; i < GUARDED; i++) {
        gk_guard *guards[] = {new_expr(&name, 1, is_address, 3),
                              new_identical(name, gk_value_text(names[i]))};
        tiers_add(&all, guards, 2);
    }
    for (size_t i = 0; i < 4 * COUNT_OF(names); i++) {
        size_t which = i % COUNT_OF(names);
        size_t bytes = strlen(names[which]) + 1;
        *scope = memcpy(characters - bytes, names[which], bytes);
        cr_assert(tiers_pick(&all, scope, which < GUARDED ? (int64_t)which : NO_ENTRY), "%zu", i);
    }
    *scope = NULL;
    cr_assert(tiers_pick(&all, scope, NO_ENTRY));
    *scope = (const char *)8; /* A small number in place of a name, which the expression refuses. */
    cr_assert(tiers_pick(&all, scope, NO_ENTRY));
    tiers_close(&all);
    rig_close();
}
