#include "sigterm.h"

#include <signal.h>
#include <time.h>

static timer_t timer; /* Sends SIGTERM. A forked child does not inherit it, and makes its own. */
static struct itimerspec time_to_notice;

/* The action is reset on entry, so the timer's signal ends the process. */
static void start_timer(int number) {
    int saved = errno;
    timer_settime(timer, 0, &time_to_notice, NULL);
    PyErr_SetInterruptEx(number);
    errno = saved;
}

static PyObject *limit_sigterm(PyObject *module, PyObject *args) {
    (void)module;
    if (!PyArg_ParseTuple(args, "l", &time_to_notice.it_value.tv_sec)) {
        return NULL;
    }
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
    struct sigaction action = {.sa_handler = start_timer, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        sigaction(SIGTERM, &action, NULL) != 0) {
        return PyErr_SetFromErrno(PyExc_OSError);
    }
    Py_RETURN_NONE;
}

static PyObject *end_by_sigterm_in(PyObject *module, PyObject *args) {
    (void)module;
    struct itimerspec left = {0};
    if (!PyArg_ParseTuple(args, "l", &left.it_value.tv_sec)) {
        return NULL;
    }
    if (timer_settime(timer, 0, &left, NULL) != 0) {
        return PyErr_SetFromErrno(PyExc_OSError);
    }
    Py_RETURN_NONE;
}

PyMethodDef gkpy_sigterm_functions[] = {
    {"limit_sigterm", limit_sigterm, METH_VARARGS, NULL},
    {"end_by_sigterm_in", end_by_sigterm_in, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
