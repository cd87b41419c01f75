"""Verify mode for direct calls.

The call takes the ordinary way. Before it comes a rehearsal: the direct call says which entry it
would run, with which locals, and which inputs and modes the generated code would meet. A difference
is a disagreement.
"""

import dataclasses
import threading
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._C._dynamo.eval_frame import get_eval_frame_callback

from guardkit import _guards
from guardkit._direct.exits import Exit, Inference
from guardkit._direct.inputs import Inputs
from guardkit._direct.prologue import Local

# State can change between a rehearsal and its call, through a guard's own Python code or another
# thread. That is no fault of the direct call, and does not come out the same way call after call.
_CALLS_IN_A_ROW = 3

_UNSTABLE = object()


def _modes() -> dict[str, object]:
    return {
        "grad mode": torch.is_grad_enabled(),
        "included dispatch keys": torch._C._dispatch_tls_local_include_set().raw_repr(),
        "excluded dispatch keys": torch._C._dispatch_tls_local_exclude_set().raw_repr(),
        "__torch_function__": torch._C._is_torch_function_enabled(),
        "Dynamo's frame callback": get_eval_frame_callback(),
    }


def _is_same(first: object, second: object) -> bool:
    return first is second or (type(first) is type(second) is int and first == second)


def _is_same_argument(first: Any, second: Any) -> bool:
    """Each binding makes its own *args and **kwargs."""
    if type(first) is type(second) is dict and first is not second:
        first, second = [(*each, *each.values()) for each in (first, second)]
    if type(first) is type(second) is tuple and len(first) == len(second):
        return all(
            a is b or (type(a) is type(b) is str and a == b)
            for a, b in zip(first, second, strict=True)
        )
    return first is second


class _Spy:
    """Wraps the generated code on the ordinary way, and shows each call of it to the rehearsal."""

    def __init__(self, target: Any, is_boxed: bool) -> None:
        self.__wrapped__, self._is_boxed, self._boxed_call = target, is_boxed, is_boxed

    def __call__(self, *args: Any) -> Any:
        if _thread.rehearsal:
            _thread.rehearsal.see_graph(self, args[0] if self._is_boxed else args)
        return self.__wrapped__(*args)


@dataclasses.dataclass
class Prediction:
    spy: _Spy
    graph: Callable[..., Any]
    """The direct call's own, but in place of the generated code it returns what that would meet."""
    variables: list[str]


def watch(code: types.CodeType, way: Exit, loads: Inputs, used: list[Local]) -> Prediction | None:
    """Put a spy in the ordinary way, where that has a wrapper to hold one."""
    if isinstance(way.holder[0], dict):
        return None
    spy = _Spy(getattr(*way.holder), way.is_boxed)
    setattr(*way.holder, spy)
    inference = way.inference and Inference(written=(), marks=(), output_count=1)
    graph = _guards.Graph(loads, lambda given: [(given, _modes())], True, inference, False, False)
    names = list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
    return Prediction(spy, graph, [names[local.number] for local in used])


class Rehearsal:
    """One call. The C code makes it before the call, and calls it afterwards."""

    def __init__(self, entry: "_guards.DirectEntry", scope: dict[str, Any]) -> None:
        self._notes, self._checker = vars(entry.body), entry.checker
        self._scope: dict[str, Any] | None = scope  # Until Dynamo has tried the entry.
        self._expected: tuple[_Spy, list[object], dict[str, object]] | None = None
        self._difference: str | None = None
        if prediction := self._notes["prediction"]:
            self._predict(prediction, scope)
        self._outer, _thread.rehearsal = _thread.rehearsal, self

    def _predict(self, prediction: Prediction, scope: dict[str, Any]) -> None:
        try:
            args = [scope[name] for name in prediction.variables]
            [(first, modes)], [(second, _)] = prediction.graph(*args), prediction.graph(*args)
        except Exception:
            return  # The bytecode makes a variable first, or the ordinary call will raise too.
        inputs = [a if _is_same(a, b) else _UNSTABLE for a, b in zip(first, second, strict=True)]
        self._expected = prediction.spy, inputs, modes

    def see_check(self, checker: object, scope: dict[str, Any], passes: bool) -> None:
        if checker is not self._checker or self._scope is None:
            return
        own, self._scope = self._scope, None
        if not passes:
            self._expected = None
        for name in own.keys() | scope.keys():
            if not _is_same_argument(own.get(name, _UNSTABLE), scope.get(name, _UNSTABLE)):
                self._difference = f"has another value for {name}"

    def see_graph(self, spy: _Spy, inputs: Sequence[object]) -> None:
        if not self._expected or self._expected[0] is not spy:
            return
        (_, expected, modes), self._expected = self._expected, None
        if len(expected) != len(inputs):
            self._difference = f"passes {len(expected)} inputs, and not {len(inputs)}"
        for index, (own, seen) in enumerate(zip(expected, inputs, strict=False)):
            if own is not _UNSTABLE and not _is_same(own, seen):
                self._difference = f"passes another object as the graph's input {index}"
        for name, seen in _modes().items():
            if modes[name] != seen:
                self._difference = f"runs the graph with {name} {modes[name]}, and not {seen}"

    def __call__(self, has_returned: bool) -> None:
        _thread.rehearsal = self._outer
        if has_returned and self._scope is not None:
            self._difference = "chooses an entry that Dynamo did not try"
        elif has_returned and self._expected:
            self._difference = "runs generated code that the ordinary call did not"
        count = self._notes.get("differences", 0) + 1 if self._difference else 0
        self._notes["differences"] = count % _CALLS_IN_A_ROW
        if count == _CALLS_IN_A_ROW:
            raise _guards.DisagreementError(f"the direct call {self._difference}")


class _Thread(threading.local):
    rehearsal: Rehearsal | None = None


_thread = _Thread()


def see_check(checker: object, scope: dict[str, Any], passes: bool) -> None:
    if _thread.rehearsal:
        _thread.rehearsal.see_check(checker, scope, passes)
