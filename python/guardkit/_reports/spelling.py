"""Python values in a few words. This runs none of the user's code, and reads no tensor's data."""

import collections
import enum
import functools
import itertools
import os
import sys
import types
import zlib
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

_MOST_ITEMS = 8
_MOST_CHARACTERS = 80
_MOST_BITS = 256

# The classes of these modules have a repr() that is short, and shows no other object.
_PLAIN_MODULES = frozenset({"datetime", "fractions", "pathlib", "pathlib._local", "uuid"})
_PLAIN_TYPES = (bool, float, complex, types.NoneType, types.EllipsisType)
_PLAIN_TORCH_TYPES = ("dtype", "device", "layout", "memory_format", "_C.DispatchKeySet")
_DESCRIPTORS = (types.GetSetDescriptorType, types.MemberDescriptorType)
_CACHED_FUNCTION = type(functools.cache(len))
_BUILTIN_MEMBERS: dict[type, str] = {
    types.MethodDescriptorType: "method",
    types.ClassMethodDescriptorType: "method",
    types.WrapperDescriptorType: "method",
    types.MethodWrapperType: "method",
    types.GetSetDescriptorType: "attribute",
    types.MemberDescriptorType: "attribute",
}
_BRACKETS: dict[type, str] = {
    list: "[]",
    tuple: "()",
    set: "{}",
    frozenset: "{}",
    collections.deque: "[]",
}


def _is_torch(kind: type, *paths: str) -> bool:
    """Whether it derives from one of these classes of PyTorch's, which may not be imported."""
    try:
        return any(issubclass(kind, attrgetter(path)(sys.modules.get("torch"))) for path in paths)
    except AttributeError:
        return False


def _module(kind: type) -> str:
    try:
        module = vars(type)["__module__"].__get__(kind)
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def class_name(kind: type) -> str:
    module = _module(kind)
    name: str = vars(type)["__qualname__"].__get__(kind)
    if module.partition(".")[0] == "torch":
        return f"torch.{'nn.' if module.startswith('torch.nn.') else ''}{name}"
    return name


def _members(kind: type) -> Any:
    return vars(type)["__dict__"].__get__(kind)


def identify(value: Any) -> str:
    """What an object is, where that matters more than what it holds."""
    kind = type(value)
    if issubclass(kind, type):
        return f"class {class_name(value)}"
    if kind is types.CodeType:
        return f"function {value.co_qualname}"
    if kind in (types.FunctionType, types.BuiltinFunctionType):
        return f"function {value.__qualname__.replace('_VariableFunctionsClass.', 'torch.')}"
    if kind is types.MethodType and type(value.__func__) is types.FunctionType:
        return f"method {value.__func__.__qualname__}"
    if kind is types.ModuleType:
        return f"module {spell(vars(value).get('__name__'))}"
    if issubclass(kind, enum.Enum):
        return f"{class_name(kind)}.{fields(value).get('_name_')}"
    is_plain = kind in _PLAIN_TYPES or _is_torch(kind, *_PLAIN_TORCH_TYPES)
    return repr(value) if is_plain else f"<{class_name(kind)} object>"


def describe(value: Any) -> str:
    """As `identify`, with the names of more sorts of callable.

    Stored reports are compared by what `identify` says, so that cannot change.
    """
    kind = type(value)
    if kind in _BUILTIN_MEMBERS:
        return f"{_BUILTIN_MEMBERS[kind]} {value.__qualname__}"
    if kind in (staticmethod, classmethod):
        return describe(value.__func__)
    if kind is property:
        return describe(value.fget).replace("function", "property", 1)
    if kind is functools.partial:
        return f"partial of {describe(value.func)}"
    if kind is _CACHED_FUNCTION:
        return describe(value.__wrapped__)
    if _is_torch(kind, "_ops.OpOverload", "_ops.OpOverloadPacket"):
        return f"operator {value}"
    if _module(kind) == "numpy" and kind.__name__ in ("ufunc", "_ArrayFunctionDispatcher"):
        return f"function numpy.{value.__name__}"
    return identify(value)


def definition(value: Any) -> str:
    """Where a function was defined, as a suffix for its name."""
    code = value.__code__ if type(value) is types.FunctionType else value
    if type(code) is not types.CodeType:
        return ""
    return f" ({os.path.basename(code.co_filename)}:{code.co_firstlineno})"


def fields(value: object) -> dict[Any, Any]:
    """Those that are stored in the object itself."""
    stored: dict[Any, Any] = {}
    for base in vars(type)["__mro__"].__get__(type(value))[:-1]:
        for name, member in _members(base).items():
            is_dict = name == "__dict__" and type(member) in _DESCRIPTORS
            if is_dict or (type(member) is types.MemberDescriptorType and name[:2] != "__"):
                try:
                    found = member.__get__(value)
                except AttributeError:
                    continue
                stored.update(itertools.islice(dict.items(found), 64) if is_dict else {name: found})
    return stored


def _join(items: Iterable[str], count: int) -> str:
    shown = list(itertools.islice(items, _MOST_ITEMS))
    return ", ".join(shown + [f"... {count - len(shown)} more"] * (count > len(shown)))


def _tensor(tensor: Any) -> str:
    torch = sys.modules["torch"]
    with torch._C.DisableTorchFunction():
        shape = "nested" if tensor.is_nested else list(torch._C.TensorBase.size(tensor))
        return f"{class_name(type(tensor))}({shape}, {tensor.dtype})"


def _scalar(value: Any) -> str | None:
    kind = type(value)
    if kind is int:
        bits = value.bit_length()
        return repr(value) if bits <= _MOST_BITS else f"<int of {bits} bits>"
    if kind in (str, bytes):
        cut = f"... (length {len(value)})" if len(value) > _MOST_CHARACTERS else ""
        return repr(value[:_MOST_CHARACTERS]) + cut
    module = _module(kind)
    is_numpy_scalar = module == "numpy" and not hasattr(kind, "__len__")
    return repr(value) if module in _PLAIN_MODULES or is_numpy_scalar else None


def _container(value: Any, depth: int) -> str | None:
    kind = type(value)
    base: Any = next((each for each in (dict, *_BRACKETS) if issubclass(kind, each)), None)
    if kind in (range, slice):
        parts = (spell(part, depth - 1) for part in (value.start, value.stop, value.step))
        return f"{kind.__name__}({', '.join(parts)})"
    if base is None:
        return None
    count = base.__len__(value)
    if base is dict:
        items = (f"{spell(k, depth - 1)}: {spell(v, depth - 1)}" for k, v in dict.items(value))
    else:
        items = (spell(item, depth - 1) for item in base.__iter__(value))
    if base in (set, frozenset):  # Their order changes from run to run.
        items = (item for item in sorted(itertools.islice(items, 1000)))
    brackets = _BRACKETS.get(base, "{}")
    inside = _join(items if depth > 0 else (), count) + "," * (base is tuple and count == 1)
    text = brackets[0] + inside + brackets[1]
    is_literal = kind in (dict, list, tuple) or (kind is set and count)
    return text if is_literal else f"{class_name(kind)}({text})"


def spell(value: Any, depth: int = 2) -> str:
    kind = type(value)
    if _is_torch(kind, "Tensor"):
        return _tensor(value)
    if text := _scalar(value) or _container(value, depth):
        return text
    text = identify(value)
    if not text.startswith("<") or _is_torch(kind, "nn.Module") or depth <= 0:
        return text
    for base in (int, float, str):
        if issubclass(kind, base):
            return f"{class_name(kind)}({spell(base.__getnewargs__(value)[0])})"
    public = {k: v for k, v in fields(value).items() if type(k) is str and k[:1] != "_"}
    shown = _join((f"{k}={spell(v, depth - 1)}" for k, v in public.items()), len(public))
    return f"{class_name(kind)}({shown})" if public else text


def spell_for_cause(value: Any) -> str:
    text = describe(value)
    return spell(value) if text == identify(value) else text


def checksum(value: Any) -> int:
    """Tells apart constants whose spelling is cut short. It is the same in every run."""
    kind = type(value)
    if kind in _BRACKETS:
        items = list(map(checksum, value))
        text = str(sorted(items) if kind in (set, frozenset) else items)
    else:
        text = value if kind is str else repr(value) if kind is bytes else spell(value)
    return zlib.crc32(text.encode(errors="surrogatepass"))
