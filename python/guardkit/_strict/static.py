"""Looks at the user's objects without running any of their code.

isinstance() may ask an object for its `__class__`, and a metaclass can intercept any attribute of a
class. These functions go to CPython's own fields instead.
"""

import gc
import sys
import types
from typing import Any

MISSING = object()

_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


def _field(cls: type, name: str) -> Any:
    return vars(type)[name].__get__(cls)


def is_a(value: object, classes: Any) -> bool:
    """`classes` are not abstract."""
    return issubclass(type(value), classes)


def mro(cls: type) -> tuple[type, ...]:
    bases: tuple[type, ...] = _field(cls, "__mro__")
    return bases


def members(cls: type) -> dict[str, Any]:
    """The dict behind the read-only view that vars() gives."""
    (table,) = gc.get_referents(_field(cls, "__dict__"))
    return table  # type: ignore[no-any-return]


def find(cls: type, name: str) -> Any:
    """What `cls` has or inherits under `name`, or MISSING."""
    return next((members(base)[name] for base in mro(cls) if name in members(base)), MISSING)


def has(cls: type, name: str) -> bool:
    return find(cls, name) is not MISSING


def is_data_descriptor(member: object) -> bool:
    return has(type(member), "__set__") or has(type(member), "__delete__")


def is_immutable(cls: type) -> bool:
    return bool(_field(cls, "__flags__") & _IMMUTABLE)


def has_instance_dict(cls: type) -> bool:
    return bool(_field(cls, "__dictoffset__"))


def qualified_name(cls: type) -> str:
    return str.__str__(_field(cls, "__qualname__"))


def module_name(cls: type) -> str:
    try:
        name = _field(cls, "__module__")
    except AttributeError:
        return ""
    return name if type(name) is str else ""


def package_name(cls: type) -> str:
    return module_name(cls).partition(".")[0]


def is_importable(cls: type) -> bool:
    """Whether its module holds it under its own name, and so keeps it alive."""
    found: Any = sys.modules.get(module_name(cls))
    for name in qualified_name(cls).split("."):
        if is_a(found, types.ModuleType):
            found = vars(types.ModuleType)["__dict__"].__get__(found).get(name)
        else:
            found = members(found).get(name) if is_a(found, type) else None
    return found is cls


def is_from_library(cls: type) -> bool:
    """Whether it is a class of Python's or of PyTorch's, to which Dynamo gives a meaning itself."""
    package = package_name(cls)
    return (package == "torch" or package in sys.stdlib_module_names) and is_importable(cls)
