"""Looks through the wrappers around a compiled graph, as far as it knows them.

What it does not know is simply called, so any backend is served.
"""

import contextlib
import dataclasses
import functools
import inspect
import sys
import types
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from torch._functorch import config
from torch._functorch._aot_autograd import runtime_wrappers

from guardkit import _hooks
from guardkit._direct import versions
from guardkit._hooks import Function

_DISABLE = "DisableContext.__call__.<locals>._fn"
_FORWARD = "aot_module_simplified.<locals>.forward"
_SERIALIZABLE_CALL = "SerializableCompiledFunction.__call__"
_RUNTIME_WRAPPER = "_create_runtime_wrapper.<locals>.runtime_wrapper"
_INDUCTOR_CALL = "CompiledFxGraph.__call__"
_TOKENS = "EffectTokensWrapper.post_compile.<locals>.inner_fn"
_RNG = "FunctionalizedRngRuntimeWrapper.post_compile.<locals>.wrapper"

# They write the code of a runtime wrapper, in the versions that have them.
_GENERATORS = (
    "_codegen_increment_mutation_versions",
    "_codegen_compiled_fn_invocation",
    "_codegen_epilogue",
)


class Inference(NamedTuple):
    """All that AOTAutograd's wrapper does around a graph with no gradients and no epilogue."""

    written: tuple[int, ...]
    """The inputs whose version counters it increments."""
    marks: tuple[tuple[int, Function, set[int]], ...]
    """The outputs on which it marks dynamic dimensions."""
    output_count: int


_inferences: weakref.WeakKeyDictionary[Function, Inference] = weakref.WeakKeyDictionary()


def _describe(given: dict[str, Any]) -> Inference | None:
    facts, names = given["runtime_metadata"], vars(runtime_wrappers)
    if (
        given["trace_joint"]
        or given["disable_amp"]
        or facts.num_mutated_inp_runtime_indices
        or facts.num_outputs_aliased
        or facts.num_intermediate_bases
        or facts.grad_enabled_mutation is not None
        or not all(versions.is_function(names[name], name) for name in _GENERATORS if name in names)
    ):
        return None
    mark = names.get("mark_dynamo_propagated_dynamic_indices") or names["maybe_mark_dynamic_helper"]
    outputs = enumerate(facts.output_info if facts.dynamic_outputs else ())
    written = facts.mutated_graph_handled_indices_seen_by_autograd
    return Inference(
        tuple(written) if given["keep_input_mutations"] else (),
        tuple(
            (at, mark, each.dynamic_dims) for at, each in outputs if each.dynamic_dims is not None
        ),
        facts.num_outputs,
    )


def note_inference(create: Function) -> Function:
    """Wraps _create_runtime_wrapper(), whose result does not say what it was made from."""

    def create_and_note(*args: Any, **keywords: Any) -> Any:
        wrapper = create(*args, **keywords)
        if _hooks.is_on("direct") and versions.is_function(create, "_create_runtime_wrapper"):
            with contextlib.suppress(Exception):
                if inference := _describe(keywords):
                    _inferences[wrapper] = inference
        return wrapper

    return create_and_note


@dataclasses.dataclass
class Exit:
    """What to call in place of the outermost wrapper, and how."""

    holder: tuple[Any, str]
    """The place from which the last wrapper that is skipped takes `target`."""
    target: Any
    is_boxed: bool = False
    inference: Inference | None = None
    flushes_metrics: bool = False
    shortfall: str | None = None
    """The obstacle for which a wrapper of PyTorch's is still run."""
    assumed: list[tuple[Any, str]] = dataclasses.field(default_factory=list)
    """The places that must keep their present values."""

    def enter_cell(self, *names: str) -> None:
        self.holder = versions.cell(self.target, *names), "cell_contents"
        self.target = getattr(*self.holder)

    def enter_attribute(self, name: str) -> None:
        self.holder = self.target, name
        self.assumed += [(type(self.target), "__call__"), self.holder]
        self.target = getattr(*self.holder)

    def is_called_by(self, name: str) -> bool:
        return versions.is_function(inspect.getattr_static(type(self.target), "__call__"), name)


def _skip_disable(way: Exit) -> bool:
    if not versions.is_function(way.target, _DISABLE):
        return False
    way.enter_cell("fn")
    return True


def _skip_forward(way: Exit) -> bool:
    """It puts the parameters that AOTAutograd has lifted before the inputs. Dynamo leaves none."""
    if (
        way.is_boxed
        or not versions.is_function(way.target, _FORWARD)
        or not way.target.__code__.co_flags & inspect.CO_VARARGS
        or versions.cell(way.target, "params_buffers_flat").cell_contents
    ):
        return False
    way.enter_cell("runtime_fn", "compiled_fn")
    way.is_boxed = True
    return True


def _skip_serializable(way: Exit) -> bool:
    if not way.is_called_by(_SERIALIZABLE_CALL):
        return False
    way.enter_attribute("compiled_fn")
    return True


def _is_warm_runtime_wrapper(way: Exit) -> bool:
    """Its first call checks custom operators for aliasing."""
    if not way.is_boxed or way.inference or not versions.is_function(way.target, _RUNTIME_WRAPPER):
        return False
    first = versions.cell(way.target, "_first_invocation_ctx", "first_invocation_ctx")
    return not (first.cell_contents._is_first and config.check_custom_op_aliasing)


def _skip_runtime_wrapper(way: Exit) -> bool:
    if not _is_warm_runtime_wrapper(way) or way.target not in _inferences:
        return False
    way.inference = _inferences[way.target]
    way.enter_cell("_inner_compiled_fn", "compiled_fn")
    return True


def _skip_idle(way: Exit) -> bool:
    """PyTorch 2.11 adds the wrappers for effect tokens and for seeds to graphs that have none."""
    if versions.is_function(way.target, _TOKENS):
        is_idle = not versions.cell(way.target, "num_tokens").cell_contents
    elif versions.is_function(way.target, _RNG):
        facts = versions.cell(way.target, "runtime_metadata").cell_contents
        is_idle = not facts.is_rng_op_functionalized
    else:
        return False
    if is_idle:
        way.enter_cell("compiled_fn")
    return is_idle


def _skip_inductor(way: Exit) -> bool:
    """Its first call saves what autotuning has found."""
    if (
        not way.is_boxed
        or not way.is_called_by(_INDUCTOR_CALL)
        or getattr(way.target, "_compile_context", None) is not None
        or getattr(way.target, "_always_enter_call_range", False)
    ):
        return False
    way.enter_attribute("current_callable")
    way.flushes_metrics = True
    return True


_STEPS = (
    _skip_disable,
    _skip_forward,
    _skip_serializable,
    _skip_runtime_wrapper,
    _skip_idle,
    _skip_inductor,
)


def _nothing() -> None:
    pass


def _call_generated_wrapper(way: Exit) -> None:
    """Any other runtime wrapper is mostly code that AOTAutograd wrote for it, which is kept."""
    name = "_codegen_runtime_wrapper"
    if not _is_warm_runtime_wrapper(way) or name not in way.target.__code__.co_freevars:
        return
    generated = versions.cell(way.target, name).cell_contents
    inner = dataclasses.replace(way)
    inner.enter_cell("_inner_compiled_fn")
    way.flushes_metrics = _skip_inductor(inner)
    no_context: Callable[[], object] = contextlib.nullcontext
    way.target = functools.partial(generated, inner.target, no_context, _nothing)


def _shortfall(target: object) -> str | None:
    function = target if type(target) is types.FunctionType else type(target).__call__
    name = getattr(getattr(function, "__code__", None), "co_qualname", "")
    if name.startswith("_create_runtime_wrapper."):
        return "runtime_wrapper"
    return "wrapper" if name in (_DISABLE, _FORWARD, _SERIALIZABLE_CALL, _INDUCTOR_CALL) else None


def find(names: dict[str, Any], graph_name: str) -> Exit:
    way = Exit((names, graph_name), names[graph_name], assumed=[(names, graph_name)])
    while any(step(way) for step in _STEPS):
        pass
    way.shortfall = _shortfall(way.target)
    _call_generated_wrapper(way)
    return way


def inductor_debug() -> dict[str, Any]:
    """The variables that Inductor's wrapper reads. An exit that flushes metrics has skipped it."""
    return vars(sys.modules["torch._inductor.debug"])
