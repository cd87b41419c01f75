"""Takes over the functions that torch.compile returns."""

import functools
import gc
import types
import weakref
from collections.abc import Callable
from typing import Any

from torch._dynamo import convert_frame, eval_frame, utils

from guardkit import _guards
from guardkit._direct import versions

_WRAPPER = "_TorchDynamoContext.__call__.<locals>.compile_wrapper"
_CALL_ON_ENTER = "_TorchDynamoContext.__init__.<locals>.call_on_enter"
_NEW_GENERATION = "OptimizeContext.__init__.<locals>.on_enter"
_CONFIG_PATCH = "ConfigModule._make_closure_patcher.<locals>.change"


@functools.cache
def wrapper_code() -> types.CodeType:
    return versions.inner_code(eval_frame._TorchDynamoContext.__call__, _WRAPPER)


def _begins_generation(hook: Any) -> bool:
    return versions.is_function(hook, _CALL_ON_ENTER) and versions.is_function(
        versions.cell(hook, "on_enter").cell_contents, _NEW_GENERATION
    )


def _set_error_on_graph_break(value: bool) -> Callable[[], None]:
    prior = utils._get_error_on_graph_break()
    utils._set_error_on_graph_break(value)
    return functools.partial(utils._set_error_on_graph_break, prior)


def take_over(candidate: object) -> None:
    """Have C handle the calls of `candidate`, if it is a wrapper that torch.compile returned."""
    if type(candidate) is not types.FunctionType or candidate.__code__ is not wrapper_code():
        return
    context = versions.cell(candidate, "self").cell_contents
    if type(context) is not eval_frame.OptimizeContext or context.export:
        return
    others = [hook for hook in context.enter_exit_hooks if not _begins_generation(hook)]
    # These matter only to what is compiled during the call. Any other may matter to the guards.
    contexts = [hook for hook in others if versions.is_function(hook, _CONFIG_PATCH)]
    is_known = (
        len(contexts) == len(others) == len(context.enter_exit_hooks) - 1
        and type(context.callback) is convert_frame.CatchErrorsWrapper
    )
    if not context.fullgraph and context.error_on_graph_break is not None:
        contexts.append(functools.partial(_set_error_on_graph_break, context.error_on_graph_break))
    _guards.take_over_wrapper(
        candidate,
        None if is_known else "context",
        getattr(context, "_isolate_recompiles_id", -1),
        context.fullgraph,
        tuple(contexts) if is_known else (),
    )


def take_over_earlier() -> None:
    """Take over the wrappers that were made before enable(), such as by a decorator."""
    for referrer in gc.get_referrers(wrapper_code()):
        take_over(referrer)


def _refer_to(backend: object) -> object:
    try:
        return weakref.ref(backend)
    except TypeError:
        return backend


def compare_backend(entrance: "_guards.Entrance", callback: object, backend: object) -> None:
    """Note whether Dynamo would let that wrapper use the entries of `backend`."""
    own = callback
    while hasattr(own, "_torchdynamo_orig_backend"):
        own = own._torchdynamo_orig_backend
    is_equal = backend is own or backend == own
    known = entrance.equal_backends if is_equal else entrance.other_backends
    live = [each for each in known if type(each) is not weakref.ref or each() is not None]
    known[:] = [*live, _refer_to(backend)]
