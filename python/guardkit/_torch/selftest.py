"""Confirms, in the running process, each private fact about PyTorch that the C code relies on."""

import contextlib
import dataclasses
import functools
import threading
from typing import Any

import torch

from guardkit import _cpython, _guards
from guardkit._cpython import SelfTestError as SelfTestError
from guardkit._cpython import expect
from guardkit._torch import layout

OLDEST_TORCH = (2, 11)


@dataclasses.dataclass(frozen=True)
class Results:
    """The outcome of each self-test that ran: None, or why it failed."""

    plan: dict[str, str | None]
    witness: dict[str, str | None]

    @property
    def totals(self) -> list[int]:
        """What the tests themselves added to the statistics."""
        return _cpython.own_totals

    @property
    def plan_obstacle(self) -> str | None:
        return next(filter(None, self.plan.values()), None)

    @property
    def witness_obstacle(self) -> str | None:
        return next(filter(None, self.witness.values()), None)

    @property
    def can_witness(self) -> bool:
        return bool(self.witness) and not self.witness_obstacle


def _versions() -> None:
    _cpython.require_supported()
    version = tuple(int(part) for part in str(torch.__version__).split(".")[:2])
    expect(version >= OLDEST_TORCH, f"PyTorch {torch.__version__} is older than 2.11")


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
        expect(_guards.tensor_fields(tensor) == truth, "a tensor's fields were misread")

    dtypes = (torch.float32, torch.float16, torch.bfloat16, torch.int64, torch.bool)
    codes = {traits(leaf.detach().to(dtype), found.dtype_mask) for dtype in dtypes}
    expect(len(codes) == len(dtypes), "a tensor's dtype was not found")
    expect(traits(leaf, found.device_mask) != traits(meta, found.device_mask), "nor its device")
    expect(_guards.tensor_fields(_wrapper()) is None, "a subclass was taken for plain")
    for policy in (
        {"dispatch_sizes_strides_policy": "strides"},
        {"dispatch_sizes_strides_policy": "sizes"},
        {"dispatch_device": True},
    ):
        expect(traits(_wrapper(**policy), found.custom_mask), f"{policy} leaves no mark")


def _is_unhooked() -> bool:
    return torch._C._autograd._top_saved_tensors_default_hooks(True) is None


def _thread_state() -> None:
    trace = _guards.Trace()
    scope = trace.source(None, "scope", (), "L")
    trace.guard([scope], "no_function_modes", (), None)
    trace.guard([scope], "lambda", (lambda _: torch._C._is_torch_function_all_disabled(),), None)
    trace.guard([scope], "saved_tensors_hooks", (lambda _: _is_unhooked(),), None)
    check = trace.finish(False, False)
    expect(check({}), "torch functions could not be turned off")
    with torch.autograd.graph.saved_tensors_hooks(id, id):  # type: ignore[arg-type]
        expect(not check({}), "hooks for saved tensors went unseen")
    expect(torch._C._is_torch_function_enabled(), "torch functions stayed off")
    with torch.overrides.BaseTorchFunctionMode():
        expect(not check({}), "a torch function mode went unseen")

    asked: list[object] = []
    trace = _guards.Trace()
    match = _guards.TensorMatch(torch.Tensor, (), (), lambda _: not asked.append(None))  # type: ignore[func-returns-value]
    trace.guard([trace.source(None, "scope", (), "L")], "tensor", (match,), None)
    check, tensor = trace.finish(False, False), torch.zeros((), device="cpu")
    for mode in (contextlib.nullcontext, contextlib.nullcontext, torch.inference_mode):
        with mode():
            check(tensor)  # type: ignore[arg-type]
    expect(len(asked) == 2, "the thread's dispatch keys were misread")


def _run_all() -> Results:
    plan = _cpython.run_until_failure(_versions, _tensor_fields, _thread_state)
    witness = {} if any(plan.values()) else _cpython.witness_outcomes()
    return Results(plan, witness)


@functools.cache
def results() -> Results:
    """Runs the tests once, on a new thread, where none of the caller's modes is in force."""
    found: list[Results] = []
    thread = threading.Thread(target=lambda: found.append(_run_all()), name="guardkit-self-test")
    thread.start()
    thread.join()
    return found[0]


def require_plan() -> None:
    obstacle = results().plan_obstacle
    expect(not obstacle, str(obstacle))


def require_witnesses() -> None:
    obstacle = results().witness_obstacle
    expect(not obstacle, str(obstacle))
