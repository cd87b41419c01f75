"""njit, and what it returns: a jit.Dispatcher whose targets are Numba's dispatchers."""

import copy
import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, overload

import numba
from numba.core import caching, config, cpu, extending, registry, serialize, sigutils

from guardkit import jit
from guardkit._reports.spelling import spell
from guardkit.numba import _decorations, _frozen, _versions

R = TypeVar("R")

MOST_VERSIONS = 32

_OPTIONS = {
    name
    for name, value in inspect.getmembers(cpu.CPUTargetOptions)
    if isinstance(value, cpu.CPUTargetOptions.Mapping)
}
_SCALARS = (numba.types.Number, numba.types.Boolean, numba.types.NoneType, numba.types.Omitted)
_OF_EACH_DISPATCHER = ("overloads", "typingctx", "targetctx")


def _is_made_of(kind: Any, *classes: type) -> bool:
    if isinstance(kind, numba.types.BaseTuple):
        return all(_is_made_of(each, *classes) for each in kind)
    return isinstance(kind, (*_SCALARS, *classes))


def _may_hand_out_views(version: Any) -> bool:
    """A view that Numba makes of a global array does not keep that alive."""
    return not all(
        _is_made_of(each.return_type)
        and all(_is_made_of(argument, numba.types.Array) for argument in each.args)
        for each in version.nopython_signatures
    )


class Function(jit.Dispatcher[R], _decorations.HasDecoration):
    """What `njit` returns. `signatures`, `inspect_types` and the other attributes of a Numba
    dispatcher are those of the version that a call would use now."""

    __numba__ = "py_func"
    _repeats_last_hit = True

    def __init__(self, decoration: _decorations.Jitted, origin: object = None) -> None:
        super().__init__(self._build, limit=4 * MOST_VERSIONS, wraps=decoration.function)
        vars(self).update(vars(decoration.function), __wrapped__=decoration.function)
        self.py_func, self.targetoptions = decoration.function, decoration.options
        self.locals = decoration.locals
        self._decoration, self._origin = decoration, origin or self
        self._addressed: dict[Any, set[int]] = {}  # By version, the arrays that it points into.
        self._awaits_its_name = False
        self._latest: Any = None  # It outlives a clear(), for the next build may come to the same.
        self._lent: set[Any] = set()

    def _build(self, trace: jit.Trace, /, *args: Any, **keywords: Any) -> Any:
        walk = _frozen.Walk(trace, self._origin, self._decoration)
        version = _versions.version_of(walk.root)
        code = walk.root.code
        takes_all = len(args) == code.co_argcount and not code.co_flags & inspect.CO_VARARGS
        if args and takes_all and not code.co_kwonlyargcount and version._can_compile:
            version._compile_for_args(*args)  # The call would, but here the report has the time.
        if self._release_arrays(walk.addressed) or self.entries >= MOST_VERSIONS:
            self.clear()
        if walk.addressed:
            self._addressed[version] = walk.addressed
        if code.co_flags & inspect.CO_GENERATOR:  # A generator may outlive the entry.
            self._lent.add(version)
        self._latest, self._awaits_its_name = version, walk.awaits_its_name
        return version

    def _release_arrays(self, in_use: set[int]) -> bool:
        """A version keeps the arrays alive that its code points into, and they may be huge. Returns
        whether some that are not `in_use` can go, with their entries."""
        unused = [
            version
            for version, arrays in list(self._addressed.items())
            if not arrays <= in_use and not _may_hand_out_views(version)
        ]
        for version in unused:
            self._addressed.pop(version, None)
        return bool(unused)

    def _lend(self) -> Any:
        """The current version, for code that is compiled against it and does not keep it alive."""
        version = self._target_of_any_call()
        self._lent.add(version)
        return version

    @property
    def _numba_type_(self) -> Any:
        return self._lend()._type

    def get_compile_result(self, signature: Any) -> Any:
        """Numba asks for this to use it as a first-class function."""
        return self._lend().get_compile_result(signature)

    def __getattr__(self, name: str) -> Any:
        is_numbas = name in _OF_EACH_DISPATCHER or hasattr(registry.CPUDispatcher, name)
        if name.startswith("_") or not is_numbas:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._target_of_any_call(), name)

    def compile(self, signature: Any) -> Any:
        """Compiles the signature, now and in each later version."""
        entry_point = self._lend().compile(signature)
        if signature not in self._decoration.signatures:
            self._decoration.signatures.append(signature)
        return entry_point

    def disable_compile(self, val: bool = True) -> None:
        """Keeps it to the signatures that it has. A change still recompiles those."""
        signatures = _decorations.declared_signatures(self._target_of_any_call())
        if val and not signatures:
            raise ValueError(f"{self.py_func.__name__} has no signature yet")
        self._decoration.signatures, self._decoration.is_closed = signatures, val
        self.clear()

    def enable_caching(self) -> None:
        """The same as cache=True, from now on."""
        self._decoration.caches = True
        self.clear()

    def recompile(self) -> None:
        """Compiles its signatures again, with what the arrays that it reads hold now."""
        old = self._target_of_any_call()
        self.clear()
        if (new := self._target_of_any_call()) is old:
            new._cache.flush()
            _versions.forget(old)
            self.clear()
            new = self._target_of_any_call()
        if new._can_compile:
            for signature in _decorations.declared_signatures(old):
                new.compile(signature)

    def __reduce__(self) -> Any:
        return serialize.custom_reduce(type(self), dict(vars(self._decoration)))

    @classmethod
    def _rebuild(cls, **decoration: Any) -> Self:
        return cls(_decorations.Jitted(**decoration))


registry.CPUDispatcher.register(Function)  # For numba.extending.is_jitted, and Numba's own checks.


def _follow(plain: Any) -> Any:
    if "guardkit_twin" not in vars(plain):
        decoration = _decorations.decoration_of(plain)
        plain.guardkit_twin = isinstance(decoration, _decorations.Jitted) and Function(
            decoration, plain
        )
    return plain.guardkit_twin or plain


_decorations.JittedVersion.follow = _follow


def _check_options(options: dict[str, Any]) -> None:
    for name, served in (("forceobj", False), ("nopython", True), ("_target", "cpu")):
        if (given := options.pop(name, served)) != served:
            raise TypeError(
                f"guardkit.numba.njit cannot serve {name}={spell(given)}:"
                " it compiles in nopython mode, for the CPU"
            )
    if unknown := sorted(options.keys() - _OPTIONS):
        raise TypeError(f"guardkit.numba.njit has no option {', '.join(unknown)}")


@overload
def njit(signature_or_function: Callable[..., R], **options: Any) -> Function[R]: ...
@overload
def njit(
    signature_or_function: object = None, **options: Any
) -> Callable[[Callable[..., R]], Function[R]]: ...
def njit(
    signature_or_function: Any = None,
    locals: Mapping[str, Any] = types.MappingProxyType({}),
    cache: bool = False,
    pipeline_class: type | None = None,
    boundscheck: bool | None = None,
    **options: Any,
) -> Any:
    """numba.njit, with its arguments. The function is compiled again when a global, an attribute
    of a module or a closure's variable has changed that it or a jitted callee reads."""
    _check_options(options)
    options = copy.deepcopy(options) | {"nopython": True, "boundscheck": boundscheck}
    given = signature_or_function
    signatures = [given] if sigutils.is_signature(given) else given
    is_closed = isinstance(signatures, list)

    def decorate(function: Any) -> Any:
        if extending.is_jitted(function):
            raise TypeError(f"{function} is jitted already: decorate its py_func")
        if not inspect.isfunction(function):
            raise TypeError(f"njit decorates a function, not {spell(function)}")
        if config.DISABLE_JIT:
            return function
        if cache:
            caching.CompileResultCacheImpl(function)  # Raises if there is no folder for it.
        declared = list(signatures) if is_closed else []
        guarded: Function[Any] = Function(
            _decorations.Jitted(
                function, options, dict(locals), pipeline_class, bool(cache), declared, is_closed
            )
        )
        if is_closed:
            guarded._target_of_any_call()
            if guarded._awaits_its_name:  # That it gets one is no change to report.
                guarded.clear()
        return guarded

    return decorate if given is None or is_closed else decorate(given)
