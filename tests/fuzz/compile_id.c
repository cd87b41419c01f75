/* The parser accepts exactly what the grammar does, and what it accepts survives printing. */
#include <guardkit/compile_id.h>

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static bool matches_grammar(const char *text) {
    static regex_t grammar;
    static bool is_compiled;
    if (!is_compiled) {
        require(regcomp(&grammar, "^(![0-9]+|(![0-9]+/)?[0-9]+/[0-9]+)$",
                        REG_EXTENDED | REG_NOSUB) == 0);
        is_compiled = true;
    }
    return regexec(&grammar, text, 0, NULL, 0) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    require(text != NULL);
    memcpy(text, data, size);
    gk_compile_id id;
    gk_error err = GK_ERROR_INIT;
    gk_status status = gk_compile_id_parse(text, &id, &err);
    require(status == GK_ERR_OVERFLOW || (status == GK_OK) == matches_grammar(text));
    if (status == GK_OK) {
        char printed[GK_ID_TEXT_SIZE];
        gk_compile_id again;
        require(gk_compile_id_format(id, printed, sizeof printed) <= strlen(text));
        require(gk_compile_id_parse(printed, &again, NULL) == GK_OK);
        require(gk_compile_id_equal(id, again));
    }
    gk_error_clear(&err);
    free(text);
    return 0;
}
