#include <guardkit/scope.h>

gk_status gk_scope_exit(gk_scope *scope, gk_status status, gk_error *err) {
    gk_scope entered = *scope;
    scope->leave = NULL;
    return entered.leave ? entered.leave(&entered, status, err) : status;
}
