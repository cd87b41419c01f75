"""The kinds of function that Numba compiles, and how to decorate a copy of each in the same way."""

import copy
import dataclasses
import types
from typing import Any

import numba
from numba.core import caching, compiler, extending, registry, sigutils
from numba.core.ccallback import CFunc
from numba.np.ufunc.dufunc import DUFunc
from numba.stencils.stencil import StencilFunc

from guardkit.numba import _bytecode
from guardkit.numba._contents import is_library


class JittedVersion(registry.CPUDispatcher):  # type: ignore[misc]
    """Numba's own dispatcher, of a copy."""

    follow: Any = None
    """Gives the current version of a numba.njit function."""

    def typeof_pyval(self, value: object) -> Any:
        """Numba asks this in each call that passes a function."""
        is_plain = type(value) is registry.CPUDispatcher
        return super().typeof_pyval(JittedVersion.follow(value) if is_plain else value)


@dataclasses.dataclass(eq=False)
class Decoration:
    """How a function was decorated. This base is for a plain one, which an @overload runs or
    returns."""

    function: types.FunctionType

    def settings(self) -> object:
        """All that its compiled code depends on, besides the function."""
        return None

    def decorate(self, function: types.FunctionType) -> Any:
        """Makes the version. The copy has its defaults, but no globals or closure yet."""
        return function

    def finish(self, version: Any) -> None:
        """Called when the copy is whole, and its callees are finished."""


@dataclasses.dataclass(eq=False)
class Jitted(Decoration):
    options: dict[str, Any]
    locals: dict[str, Any]
    pipeline: type | None
    caches: bool
    signatures: list[Any]
    """Those that are compiled at once."""
    is_closed: bool
    """Whether they are the only ones."""

    def settings(self) -> object:
        signatures = self.signatures if self.is_closed else None
        return "njit", self.options, self.locals, self.pipeline, self.caches, signatures

    def decorate(self, function: types.FunctionType) -> Any:
        options = copy.deepcopy(self.options)  # Numba empties a dict that is given for `parallel`.
        return JittedVersion(function, self.locals, options, self.pipeline or compiler.Compiler)

    def finish(self, version: Any) -> None:
        for signature in self.signatures:
            version.compile(signature)
        if self.is_closed:
            version.disable_compile()


@dataclasses.dataclass(eq=False)
class Overloaded(Decoration):
    """A function with @overload or @register_jitable."""

    templates: list[Any]

    def settings(self) -> object:
        return "overload", [self.options_of(each) for each in self.templates]

    @staticmethod
    def options_of(template: Any) -> dict[str, Any]:
        return {
            "jit_options": dict(template._jit_options),
            "strict": template._strict,
            "inline": template._inline.value,
            "prefer_literal": template.prefer_literal,
            **template.metadata,
        }

    def register(self, version: types.FunctionType, overloads: list[types.FunctionType]) -> None:
        for template, overload in zip(self.templates, overloads, strict=True):
            extending.overload(version, **self.options_of(template))(overload)


@dataclasses.dataclass(eq=False)
class _Vectorized(Decoration):
    original: Any

    def _signatures(self) -> list[Any]:
        return list(self.original._dispatcher.overloads) if self.original._frozen else []

    def settings(self) -> object:
        options = self.original._dispatcher.targetoptions
        return "vectorize", options, self.original.identity, self._signatures()

    def decorate(self, function: types.FunctionType) -> Any:
        identity = self.original.identity
        if identity is None and self.original.reorderable:
            identity = "reorderable"
        return DUFunc(function, identity, False, dict(self.original._dispatcher.targetoptions))

    def finish(self, version: Any) -> None:
        for signature in self._signatures():
            version.add(signature)
        if self.original._frozen:
            version.disable_compile()


@dataclasses.dataclass(eq=False)
class _Callback(Decoration):
    original: Any

    def settings(self) -> object:
        maker = self.original._compiler
        return "cfunc", self.original._sig, dict(maker.locals), maker.targetoptions

    def decorate(self, function: types.FunctionType) -> Any:
        maker, signature = self.original._compiler, self.original._sig
        parts = (signature.args, signature.return_type)
        return CFunc(function, parts, maker.locals, maker.targetoptions, maker.pipeline_class)

    def finish(self, version: Any) -> None:
        version.compile()


@dataclasses.dataclass(eq=False)
class _Stencil(Decoration):
    original: Any

    def settings(self) -> object:
        return "stencil", self.original.mode, self.original.options

    def decorate(self, function: types.FunctionType) -> Any:
        return StencilFunc(self.original.kernel_ir, self.original.mode, self.original.options)

    def finish(self, version: Any) -> None:
        version.kernel_ir = compiler.run_frontend(version.guardkit_copy)


def declared_signatures(dispatcher: Any) -> list[Any]:
    """As they were given: a return type that Numba inferred may be another after a change."""
    given = [*dispatcher.stats.cache_hits, *dispatcher.stats.cache_misses]
    by_arguments = {tuple(sigutils.normalize_signature(each)[0]): each for each in reversed(given)}
    return [by_arguments.get(each, each) for each in dispatcher.signatures]


def _of_dispatcher(plain: Any) -> Jitted:
    pipeline, is_closed = plain._compiler.pipeline_class, not plain._can_compile
    return Jitted(
        plain.py_func,
        plain.targetoptions,
        dict(plain.locals),
        None if pipeline is compiler.Compiler else pipeline,
        not isinstance(plain._cache, caching.NullCache),
        declared_signatures(plain) if is_closed else [],
        is_closed,
    )


def _of_overloaded(function: types.FunctionType) -> Overloaded | None:
    context = registry.cpu_target.typing_context
    context.refresh()
    templates = list(getattr(context._lookup_global(function), "templates", ()))
    overloads: list[Any] = [getattr(each, "_overload_func", None) for each in templates]
    return Overloaded(function, templates) if overloads and all(map(can_copy, overloads)) else None


def can_copy(function: object) -> bool:
    """Whether it is a Python function that does the same with globals and cells of its own."""
    return type(function) is types.FunctionType and not (
        _bytecode.scan(function.__code__).writes_outside
    )


def decoration_of(value: Any) -> Decoration | None:
    """None for all but the user's functions that Numba compiles."""
    kind = type(value)
    decoration: Decoration | None = None
    if kind is registry.CPUDispatcher and value.targetoptions.get("nopython"):
        decoration = _of_dispatcher(value)
    elif kind is DUFunc:
        decoration = _Vectorized(value._dispatcher.py_func, value)
    elif kind is CFunc:
        decoration = _Callback(value._pyfunc, value)
    elif kind is StencilFunc:
        decoration = _Stencil(value.kernel_ir.func_id.func, value)
    elif kind is types.FunctionType and not is_library(value.__module__):
        decoration = _of_overloaded(value)
    elif issubclass(kind, HasDecoration):
        decoration = value._decoration
    is_numbas = (
        decoration and str(decoration.function.__module__).partition(".")[0] == numba.__name__
    )
    return None if is_numbas else decoration


class HasDecoration:
    """The base of guardkit's own functions."""

    _decoration: Jitted
