/* Python objects as the operands of sources and the arguments of guards. */
#ifndef GKPY_OPERANDS_H
#define GKPY_OPERANDS_H

#include "host.h"

enum { GKPY_MAX_OPERANDS = 4 };

/* Convert the items of `tuple`, one for each letter of `format`:
 *   o  any object                        i  an integer
 *   k  a key, interned if it is a str    p  an object's id, which is not kept alive
 *   n  an attribute's name               m  a dict of methods by name
 *   d  a getset descriptor
 *   e  an expression, as a list of (name of the operation, value) in postfix order
 * Returns a tuple that keeps `out` alive, or NULL with an exception. */
PyObject *gkpy_convert_operands(const char *format, PyObject *tuple, gk_value *out);

/* Let another letter stand for an exact instance of `type`. */
void gkpy_add_operand_type(char letter, PyTypeObject *type);

/* `text` as a bytes object that is a C string, whatever characters it has. */
PyObject *gkpy_encode(PyObject *text);

/* `summary` is None or a list of traceback.FrameSummary. -1 with an exception on failure. */
int gkpy_convert_stack(PyObject *summary, gk_traceback **out);

#endif
