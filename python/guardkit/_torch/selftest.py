"""Confirms, in the running process, each private fact that the C code relies on."""

import contextlib
import dataclasses
import functools
import sys
import sysconfig
import threading
import types
from collections.abc import Callable
from typing import Any

import torch

from guardkit import _guards
from guardkit._torch import layout

OLDEST_TORCH = (2, 11)
_WARM_CHECKS = 4


class SelfTestError(RuntimeError):
    pass


@dataclasses.dataclass(frozen=True)
class Results:
    """The outcome of each self-test that ran: None, or why it failed."""

    plan: dict[str, str | None]
    witness: dict[str, str | None]
    totals: tuple[int, int, int]  # What the tests themselves added to the statistics.

    @property
    def plan_obstacle(self) -> str | None:
        return next(filter(None, self.plan.values()), None)

    @property
    def witness_obstacle(self) -> str | None:
        return next(filter(None, self.witness.values()), None)

    @property
    def can_witness(self) -> bool:
        return bool(self.witness) and not self.witness_obstacle


def _expect(condition: object, what: str) -> None:
    if not condition:
        raise SelfTestError(what)


def _versions() -> None:
    _expect(sys.implementation.name == "cpython", "this Python is not CPython")
    _expect(not sysconfig.get_config_var("Py_GIL_DISABLED"), "this Python is free-threaded")
    version = tuple(int(part) for part in str(torch.__version__).split(".")[:2])
    _expect(version >= OLDEST_TORCH, f"PyTorch {torch.__version__} is older than 2.11")


def _wrapper(**policy: Any) -> torch.Tensor:
    members = {"__torch_dispatch__": classmethod(lambda *_: NotImplemented)}
    return torch.Tensor._make_wrapper_subclass(
        type("Wrapper", (torch.Tensor,), members), (2, 3), device=torch.device("cpu"), **policy
    )


def _tensor_fields() -> None:
    found = layout.probe()
    _guards.bind_torch(torch._C.__file__, torch._C.TensorBase, found)

    def traits(tensor: torch.Tensor, mask: int) -> int:
        return layout.impl_words(tensor)[found.traits // 8] & mask

    leaf = torch.zeros(3, 4, requires_grad=True, dtype=torch.float32, device="cpu")
    deep = torch.zeros(2, 3, 1, 2, 3, 2, 2, device="cpu").permute(6, 5, 4, 3, 2, 1, 0)
    meta = torch.zeros((), device="meta")
    for tensor in (leaf, leaf.detach(), leaf * 2, leaf[1:].t(), leaf.half(), deep, meta):
        keys = torch._C._dispatch_keys(tensor).raw_repr()
        truth = (tensor.shape, tensor.stride(), tensor.storage_offset(), keys, tensor.requires_grad)
        _expect(_guards.tensor_fields(tensor) == truth, "a tensor's fields were misread")

    dtypes = (torch.float32, torch.float16, torch.bfloat16, torch.int64, torch.bool)
    codes = {traits(leaf.detach().to(dtype), found.dtype_mask) for dtype in dtypes}
    _expect(len(codes) == len(dtypes), "a tensor's dtype was not found")
    _expect(traits(leaf, found.device_mask) != traits(meta, found.device_mask), "nor its device")
    _expect(_guards.tensor_fields(_wrapper()) is None, "a subclass was taken for plain")
    for policy in (
        {"dispatch_sizes_strides_policy": "strides"},
        {"dispatch_sizes_strides_policy": "sizes"},
        {"dispatch_device": True},
    ):
        _expect(traits(_wrapper(**policy), found.custom_mask), f"{policy} leaves no mark")


def _is_unhooked() -> bool:
    return torch._C._autograd._top_saved_tensors_default_hooks(True) is None


def _thread_state() -> None:
    trace = _guards.Trace()
    scope = trace.source(None, "scope", (), "L")
    trace.guard([scope], "no_function_modes", (), None)
    trace.guard([scope], "lambda", (lambda _: torch._C._is_torch_function_all_disabled(),), None)
    trace.guard([scope], "saved_tensors_hooks", (lambda _: _is_unhooked(),), None)
    check = trace.finish(False, False)
    _expect(check({}), "torch functions could not be turned off")
    with torch.autograd.graph.saved_tensors_hooks(id, id):  # type: ignore[arg-type]
        _expect(not check({}), "hooks for saved tensors went unseen")
    _expect(torch._C._is_torch_function_enabled(), "torch functions stayed off")
    with torch.overrides.BaseTorchFunctionMode():
        _expect(not check({}), "a torch function mode went unseen")

    asked: list[object] = []
    trace = _guards.Trace()
    match = _guards.TensorMatch(torch.Tensor, (), (), lambda _: not asked.append(None))  # type: ignore[func-returns-value]
    trace.guard([trace.source(None, "scope", (), "L")], "tensor", (match,), None)
    check, tensor = trace.finish(False, False), torch.zeros((), device="cpu")
    for mode in (contextlib.nullcontext, contextlib.nullcontext, torch.inference_mode):
        with mode():
            check(tensor)  # type: ignore[arg-type]
    _expect(len(asked) == 2, "the thread's dispatch keys were misread")


def _expect_noticed(what: str, target: object, change: Callable[[], object]) -> None:
    """`change` makes `target.value` other than 1, and a witness of that must not outlive it."""
    trace = _guards.Trace()
    value = trace.source(
        trace.source(None, "constant", (target,), "x"), "attribute", ("value",), ""
    )
    trace.guard([value], "singleton", (1,), None)
    check, hits = trace.finish(True, False), _guards.totals()[0]
    _expect(all(check({}) for _ in range(_WARM_CHECKS)), f"{what} could not be checked")
    _expect(_guards.totals()[0] > hits, f"{what} could not be witnessed")
    change()
    _expect(not check({}), f"this Python does not report a change to {what}")


def _dict_watchers() -> None:
    _guards.watch_dicts()

    def store(target: Any, value: int) -> None:
        target.value = value

    def instance() -> Any:
        made = type("Probe", (), {})()
        for _ in range(100):  # Enough for the interpreter to specialize the store.
            store(made, 1)
        return made

    inline, module = instance(), types.ModuleType("probe")
    _expect_noticed("an inline attribute", inline, lambda: store(inline, 2))
    for _ in range(100):
        store(inline, 1)
    _expect_noticed("an attribute in a dict", inline, lambda: store(inline, 2))
    store(inline, 1)
    _expect_noticed("a deleted attribute", inline, lambda: delattr(inline, "value"))
    store(inline, 1)
    _expect_noticed("a whole __dict__", inline, lambda: setattr(inline, "__dict__", {}))
    vars(module)["value"] = 1
    _expect_noticed("a global", module, lambda: exec("global value; value = 2", vars(module)))


def _type_tags() -> None:
    base = type("Base", (), {"value": 1})
    inheritor = type("Derived", (base,), {})()
    _expect_noticed("a base class", inheritor, lambda: setattr(base, "value", 2))


def _run_until_failure(*tests: Callable[[], None]) -> dict[str, str | None]:
    outcomes: dict[str, str | None] = {}
    for test in tests:
        name = test.__name__.strip("_").replace("_", " ")
        try:
            test()
        except Exception as error:
            return {**outcomes, name: f"the self-test of {name} failed: {error}"}
        outcomes[name] = None
    return outcomes


def _run_all() -> Results:
    plan = _run_until_failure(_versions, _tensor_fields, _thread_state)
    has_watchers = sys.version_info >= (3, 12) and not any(plan.values())
    witness = _run_until_failure(_dict_watchers, _type_tags) if has_watchers else {}
    return Results(plan, witness, _guards.totals())


@functools.cache
def results() -> Results:
    """Runs the tests once, on a new thread, where none of the caller's modes is in force."""
    found: list[Results] = []
    thread = threading.Thread(target=lambda: found.append(_run_all()), name="guardkit-self-test")
    thread.start()
    thread.join()
    return found[0]
