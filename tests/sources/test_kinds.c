#include <guardkit/source.h>

#include "tests/support/test_host.h"

enum { KIND_COUNT = 17 };

#define BIT(kind) (1U << (kind))

static uint32_t kinds_with(uint32_t traits) {
    uint32_t kinds = 0;
    for (int kind = 0; kind <= KIND_COUNT; kind++) {
        kinds |= gk_source_kind_is(kind, traits) ? BIT(kind) : 0;
    }
    return kinds;
}

static uint32_t kinds_in(gk_namespace expected) {
    uint32_t kinds = 0;
    for (int kind = 0; kind <= KIND_COUNT; kind++) {
        gk_namespace space = GK_NAMESPACE_NONE;
        gk_status status = gk_source_kind_select(kind, &space, NULL);
        cr_assert_eq(status, space == GK_NAMESPACE_NONE ? GK_ERR_ARGUMENT : GK_OK);
        kinds |= space == expected ? BIT(kind) : 0;
    }
    return kinds;
}

Test(source_kinds, have_pytorchs_numbers) {
    const char *texts[KIND_COUNT] = {"local",
                                     "global",
                                     "local_specialized_module",
                                     "global_specialized_module",
                                     "constant",
                                     "random_value",
                                     "shape_env",
                                     "local_fsdp_module",
                                     "global_fsdp_module",
                                     "backward_state",
                                     "ephemeral",
                                     "synthetic_local",
                                     "local_unspecialized_module",
                                     "global_unspecialized_module",
                                     "local_unspecialized_builtin_module",
                                     "global_unspecialized_builtin_module",
                                     "temp_local"};
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        cr_assert_str_eq(gk_source_kind_text(kind), texts[kind]);
    }
    cr_assert_null(gk_source_kind_text(GK_SOURCE_TEMP_LOCAL + 1));
}

Test(source_kinds, tell_modules_and_fsdp_modules) {
    cr_assert_eq(kinds_with(GK_TRAIT_FSDP), BIT(7) | BIT(8));
    cr_assert_eq(kinds_with(GK_TRAIT_MODULE), BIT(2) | BIT(3) | BIT(7) | BIT(8));
}

Test(source_kinds, tell_local_specialized_unspecialized_and_builtin) {
    cr_assert_eq(kinds_with(GK_TRAIT_LOCAL), BIT(0) | BIT(2) | BIT(7) | BIT(12) | BIT(14));
    cr_assert_eq(kinds_with(GK_TRAIT_SPECIALIZED), BIT(2) | BIT(3));
    cr_assert_eq(kinds_with(GK_TRAIT_UNSPECIALIZED), BIT(12) | BIT(13) | BIT(14) | BIT(15));
    cr_assert_eq(kinds_with(GK_TRAIT_BUILTIN), BIT(14) | BIT(15));
}

Test(source_kinds, only_a_synthetic_local_forbids_subguards) {
    cr_assert_eq(kinds_with(GK_TRAIT_NO_SUBGUARDS), BIT(11));
}

Test(source_kinds, select_a_namespace_unless_constant) {
    cr_assert_eq(kinds_in(GK_NAMESPACE_GLOBAL), BIT(1) | BIT(3) | BIT(8) | BIT(13) | BIT(15));
    cr_assert_eq(kinds_in(GK_NAMESPACE_NONE), BIT(4) | BIT(KIND_COUNT));
}
