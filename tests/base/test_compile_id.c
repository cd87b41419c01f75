#include <guardkit/compile_id.h>

#include "tests/support/test_host.h"

static gk_compile_id make(int64_t autograd_id, int64_t frame_id, int64_t frame_compile_id) {
    gk_compile_id id;
    ASSERT_OK(gk_compile_id_make(autograd_id, frame_id, frame_compile_id, &id, NULL));
    return id;
}

static void assert_prints(gk_compile_id id, uint32_t attempt, const char *expected) {
    char text[GK_ID_TEXT_SIZE];
    cr_assert_eq(gk_trace_id_format((gk_trace_id){id, attempt}, text, sizeof text),
                 strlen(expected));
    cr_assert_str_eq(text, expected);
}

static gk_compile_id parse(const char *text) {
    gk_compile_id id;
    ASSERT_OK(gk_compile_id_parse(text, &id, NULL));
    return id;
}

Test(compile_id, prints_frame_and_count_and_compares_by_value) {
    char text[GK_ID_TEXT_SIZE];
    cr_assert_eq(gk_compile_id_format(make(GK_ID_ABSENT, 3, 1), text, sizeof text), 3);
    cr_assert_str_eq(text, "3/1");
    cr_assert(gk_compile_id_equal(make(GK_ID_ABSENT, 3, 1), make(GK_ID_ABSENT, 3, 1)));
    cr_assert_not(gk_compile_id_equal(make(GK_ID_ABSENT, 3, 1), make(GK_ID_ABSENT, 3, 2)));
    cr_assert_not(gk_compile_id_equal(make(GK_ID_ABSENT, 3, 1), make(GK_ID_ABSENT, 4, 1)));
    cr_assert_not(gk_compile_id_equal(make(GK_ID_ABSENT, 3, 1), make(0, 3, 1)));
}

Test(compile_id, prints_an_autograd_id_first) {
    assert_prints(make(7, GK_ID_ABSENT, GK_ID_ABSENT), 0, "!7");
    assert_prints(make(7, 3, 1), 0, "!7/3/1");
}

Test(compile_id, refuses_half_a_frame_no_parts_and_negative_parts) {
    const int64_t refused[][3] = {{-1, 3, -1},  {-1, -1, 1}, {7, 3, -1}, {7, -1, 1},
                                  {-1, -1, -1}, {-2, 3, 1},  {7, -2, -2}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        gk_compile_id id = gk_compile_id_none();
        cr_assert_eq(gk_compile_id_make(refused[i][0], refused[i][1], refused[i][2], &id, NULL),
                     GK_ERR_ARGUMENT);
        cr_assert(gk_compile_id_is_none(id));
    }
}

Test(compile_id, parses_three_forms_with_leading_zeros) {
    cr_assert(gk_compile_id_equal(parse("3/1"), make(GK_ID_ABSENT, 3, 1)));
    cr_assert(gk_compile_id_equal(parse("!7"), make(7, GK_ID_ABSENT, GK_ID_ABSENT)));
    cr_assert(gk_compile_id_equal(parse("!007/03/0000000000000000000000001"), make(7, 3, 1)));
    cr_assert(gk_compile_id_is_none(parse(NULL)));
}

Test(compile_id, refuses_any_other_text) {
    const char *refused[] = {"",      "3",     "3/",    "/1",       "!",     "!/3/1",     "+3/1",
                             "-3/1",  "3/-1",  " 3/1",  "3/1 ",     "3 /1",  "!7/",       "!7/3",
                             "!7/3/", "3/1_2", "3/1/2", "!7/3/1/0", "3/1\n", "\xd9\xa3/1"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        gk_compile_id id = gk_compile_id_none();
        gk_error err = GK_ERROR_INIT;
        cr_assert_eq(gk_compile_id_parse(refused[i], &id, &err), GK_ERR_FORMAT, "%s", refused[i]);
        cr_assert(strstr(err.message, "is not a compile id"));
        cr_assert(gk_compile_id_is_none(id));
    }
}

Test(compile_id, refuses_a_part_past_64_bits) {
    gk_compile_id id = parse("9223372036854775807/0");
    cr_assert_eq(id.frame_id, INT64_MAX);
    cr_assert_eq(gk_compile_id_parse("9223372036854775808/0", &id, NULL), GK_ERR_OVERFLOW);
    cr_assert_eq(gk_compile_id_parse("!99999999999999999999", &id, NULL), GK_ERR_OVERFLOW);
}

Test(trace_id, shows_the_attempt_after_the_first) {
    assert_prints(make(GK_ID_ABSENT, 3, 1), 0, "3/1");
    assert_prints(make(GK_ID_ABSENT, 3, 1), 2, "3/1_2");
    assert_prints(gk_compile_id_none(), 2, "");
    assert_prints(make(INT64_MAX, INT64_MAX, INT64_MAX), UINT32_MAX,
                  "!9223372036854775807/9223372036854775807/9223372036854775807_4294967295");
}
