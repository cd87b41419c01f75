"""The classes of module that need more than a copy of their `__dict__` and new tables."""

import contextlib
import enum
import weakref
from types import BuiltinFunctionType, MemberDescriptorType, MethodType
from typing import Any

import torch
from torch.fx import GraphModule
from torch.jit import _script
from torch.nn import Module, ModuleDict, ModuleList, RNNBase, Sequential
from torch.nn.modules.lazy import LazyModuleMixin

from guardkit._replication.refusal import Refusal

# The versions of _replicate_for_data_parallel() that are not called, because a plain copy does
# better. They call __new__() without its arguments. GraphModule's would also change the class and
# take over the original's graph, and a lazy module's refuses even after it has been initialized.
_REPLACED_COPIERS = (
    Module._replicate_for_data_parallel,
    GraphModule._replicate_for_data_parallel,
    LazyModuleMixin._replicate_for_data_parallel,
    RNNBase._replicate_for_data_parallel,
)


class Kind(enum.IntEnum):
    ORDINARY = 0  # The extension copies and wires it alone.
    SPECIAL = 1  # It needs copy_module() and wire_module(), as does a script module.
    SCRIPT = 2


def _slots(cls: type) -> list[MemberDescriptorType]:
    members = (vars(base).values() for base in cls.__mro__ if "__slots__" in vars(base))
    return [each for group in members for each in group if isinstance(each, MemberDescriptorType)]


def _builtin_new(cls: type) -> Any:
    """The __new__() that makes the bare object. One written in Python may need arguments."""
    while not isinstance(cls.__new__, BuiltinFunctionType):
        cls = cls.__base__ or object
    return cls.__new__


def classify(cls: type) -> Kind:
    if not issubclass(cls, Module):
        raise Refusal(f"a {cls.__name__} is not a torch.nn.Module")
    # With the JIT off from the start, ScriptModule is a plain class without this wrapper.
    if issubclass(cls, torch.jit.ScriptModule) and isinstance(cls, _script.ScriptMeta):
        return Kind.SCRIPT
    if cls._replicate_for_data_parallel not in _REPLACED_COPIERS or issubclass(cls, RNNBase):
        return Kind.SPECIAL
    only_a_dict = _builtin_new(cls) is object.__new__ and not _slots(cls)
    return Kind.ORDINARY if only_a_dict else Kind.SPECIAL


def read_table(module: Module, name: str) -> dict[str, object]:
    table = getattr(module, name, None)
    if table is None:
        raise Refusal("Module.__init__() has not been called")
    return dict(table.items())


def _copy_script(module: Module) -> Module:
    """A wrapper of the same class, around a shallow copy of the compiled object."""
    copy = object.__new__(type(module))
    # A wrapper caches the compiled object's methods, and looks them up again when they are gone.
    state = vars(copy)
    state.update(
        (key, value)
        for key, value in vars(module).items()
        if not (isinstance(value, torch.ScriptMethod) and key == value.name)
    )
    if "_actual_script_module" in state:
        state["_actual_script_module"] = _copy_script(state["_actual_script_module"])
    else:
        compiled = state["_c"] = state["_c"]._replicate_for_data_parallel()
        state["_modules"] = _script.OrderedModuleDict(compiled, dict(module._modules.items()))
        state["_parameters"] = _script.OrderedDictWrapper(torch._C.ParameterDict(compiled))
        state["_buffers"] = _script.OrderedDictWrapper(torch._C.BufferDict(compiled))
    return copy


def copy_module(module: Module) -> Module:
    cls = type(module)
    if classify(cls) is Kind.SCRIPT:
        return _copy_script(module)
    if cls._replicate_for_data_parallel in _REPLACED_COPIERS:
        copy: Module = _builtin_new(cls)(cls)
        vars(copy).update(vars(module))
    else:
        copy = module._replicate_for_data_parallel()
        if not isinstance(copy, Module) or vars(copy) is vars(module):
            raise Refusal("its _replicate_for_data_parallel() did not return a new module")
    for slot in _slots(cls):
        with contextlib.suppress(AttributeError):
            slot.__set__(copy, slot.__get__(module))
    return copy


def _wire_flat_weights(copy: Any, replica: int, parameters: dict[str, Any]) -> None:
    """A recurrent layer runs on a list of its weights, not on its parameter table."""
    names = copy._flat_weights_names
    weights = [parameters.get(*pair) for pair in zip(names, copy._flat_weights, strict=True)]
    copy._flat_weights = weights
    if not isinstance(copy, RNNBase):
        return
    copy._flat_weights_names = list(names)
    # A parametrized weight is computed, so it is not in the table. Its reference is left stale,
    # which makes the layer compute it on its next call. Doing so here could change the original's
    # buffers.
    copy._flat_weight_refs = [
        stale if parameters.get(name) is None else weakref.ref(parameters[name])
        for name, stale in zip(names, copy._flat_weight_refs, strict=True)
    ]
    if replica > 0 and parameters.keys() >= set(names):
        copy.flatten_parameters()  # Into cuDNN's layout, which the first replica aliases.


def _wire_container_methods(copy: Module, children: dict[str, Any]) -> None:
    """A scripted container indexes and iterates by methods of the plain one that it came from."""
    for key, value in vars(copy).items():
        source = value.__self__ if isinstance(value, MethodType) else None
        if isinstance(source, Sequential | ModuleList | ModuleDict) and key == value.__name__:
            container = object.__new__(type(source))
            vars(container).update(vars(source), _modules=children)
            vars(copy)[key] = MethodType(value.__func__, container)


def wire_module(
    copy: Module,
    replica: int,
    children: dict[str, Any],
    parameters: dict[str, Any],
    buffers: dict[str, Any],
) -> None:
    script = classify(type(copy)) is Kind.SCRIPT
    if script:
        copy_tables: tuple[Any, ...] = (copy._modules, copy._parameters, copy._buffers)
        for table, items in zip(copy_tables, (children, parameters, buffers), strict=True):
            for key, value in items.items():
                table[key] = value
        _wire_container_methods(copy, children)
    if isinstance(copy, RNNBase) or (script and hasattr(copy, "_flat_weights_names")):
        _wire_flat_weights(copy, replica, parameters)
