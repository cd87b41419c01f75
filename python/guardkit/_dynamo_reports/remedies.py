"""What the user can do about a cause. A remedy is offered only where it applies."""

import dataclasses
import itertools
import re
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from guardkit._dynamo_reports import arithmetic, functions, names, variables
from guardkit._dynamo_reports.notes import Notes, TensorFacts
from guardkit._reports import explaining, paths, spelling
from guardkit.reports import Cause

_MOST_ITEMS = 256  # Of one container among a call's arguments.
_MOST_VALUES = 4096  # In which the call's tensors are looked for.
_VIEW = re.compile(r"([\w.\[\]']+?)\._base\b")
_LEARNING_RATE = re.compile(r".*param_groups\[[\d*]+\]\['lr'\]")
_STRIDE = re.compile(r"(.*)\.stride\(\)\[\d+\]")
_ONE_LAYOUT = "pass it in one memory layout, as .contiguous() gives"
_SIZE_ASPECTS = ("shape", "strides", "condition")
_DYNAMIC_PARAMETERS = (
    "the shapes of parameters are static, unless you give torch.compile dynamic=True, and set"
    " torch._dynamo.config.force_parameter_static_shapes = False"
    " and force_nn_module_property_static_shapes = False"
)
_STATIC_CACHE = (
    'the key-value cache grows at each step: give generate() cache_implementation="static"'
)

# Words a remedy, given the cause and the notes of the entry that the miss led to.
_Wording = Callable[[Cause, Notes | None], str | None]


def _parts(value: Any) -> Iterable[object]:
    """The items of a container, or the attributes of an object such as a tokenizer's batch."""
    kind = type(value)
    if issubclass(kind, dict):
        return dict.values(value)
    if issubclass(kind, list | tuple):
        return list.__iter__(value) if issubclass(kind, list) else tuple.__iter__(value)
    if issubclass(kind, torch.Tensor | torch.nn.Module | types.ModuleType | type):
        return ()
    return spelling.fields(value).values()


def _tensors_in(arguments: list[Any]) -> set[int]:
    """Their addresses, breadth first. This runs none of the user's code."""
    found = list(arguments)
    for value in found:
        if len(found) < _MOST_VALUES:
            found.extend(itertools.islice(_parts(value), _MOST_ITEMS))
    return {id(value) for value in found if issubclass(type(value), torch.Tensor)}


def _variables(scope: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """With the items of those that are tuples and dicts, as *args and **kwargs are."""
    for name, value in scope.items():
        yield f"L[{name!r}]", value
        items = (
            enumerate(value)
            if type(value) is tuple
            else value.items()
            if type(value) is dict
            else ()
        )
        for key, item in itertools.islice(items, _MOST_ITEMS):
            if type(key) in (int, str):
                yield f"L[{name!r}][{key!r}]", item


def _short_batch(size: object) -> str:
    return f"if this is a short last batch, give the DataLoader drop_last=True, or pad it to {size}"


def _never_dynamic(name: str, dim: int) -> str:
    return f"sizes 0 and 1 are never dynamic: pad dimension {dim} of {name} to at least 2"


class Advisor:
    """Knows how one call was made.

    A remedy can depend on the entry that the miss leads to. So while the guards are walked, a
    finding gets only a ticket in place of its remedy, which `advise` later exchanges for the words.
    """

    def __init__(self, function: functions.Function, scope: dict[str, Any]) -> None:
        self._function, self._wordings = function, dict[str, _Wording]()
        # For the notes of each entry, by address: the sizes and numbers on which it failed.
        self.static_misfits: dict[int, set[str]] = {}
        self._grows_dynamic = bool(torch._dynamo.config.automatic_dynamic_shapes)
        frames = explaining.callers()
        given: list[Any] = [scope]  # The call's own arguments, where they can be found.
        keywords = scope["kwargs"] if type(scope.get("kwargs")) is dict else {}
        if (at := functions.entrance(frames)) is not None:
            call = frames[at].f_locals if functions.is_compile_wrapper(frames[at]) else {}
            given, keywords = [call.get("args"), call.get("kwargs")], call.get("kwargs", keywords)
        self._inputs = _tensors_in(given)
        self._keywords = [key for key in keywords if type(key) is str]
        wrapped = function.wrapped
        self._input_names = {
            function.arguments.rename(names.for_user(variables.rename(name, [], wrapped)))
            for name, value in _variables(scope)
            if id(value) in self._inputs
        }
        self._is_generating = any(
            frame.f_code.co_name == "generate"
            and str(frame.f_globals.get("__name__")).startswith("transformers.")
            for frame in frames
        )
        cache = (scope | keywords).get("past_key_values") if self._is_generating else None
        cache = getattr(cache, "self_attention_cache", cache)
        self._has_growing_cache = type(cache).__name__ == "DynamicCache"

    def _ticket(self, wording: _Wording) -> str:
        ticket = f"ticket {len(self._wordings)}"
        self._wordings[ticket] = wording
        return ticket

    def misfit(self, notes: Notes, source: str) -> None:
        self.static_misfits.setdefault(id(notes), set()).add(source)

    def _is_reachable(self, name: str, tensor: torch.Tensor) -> bool:
        """Whether the user has it in hand before the call: as an input, or in their own model."""
        place = self._function.place
        is_own = place.definition and not paths.is_library(place.definition.file)
        return id(tensor) in self._inputs or bool(is_own and name.startswith("self."))

    def for_shape(
        self, name: str, facts: TensorFacts, tensor: torch.Tensor, dims: list[int]
    ) -> str:
        """`dims` are those whose sizes do not fit."""
        sizes, is_reachable = tuple(tensor.size()), self._is_reachable(name, tensor)
        is_parameter, is_input = isinstance(tensor, torch.nn.Parameter), id(tensor) in self._inputs
        is_short = is_input and dims[0] == 0 and sizes[0] < (facts.sizes[0] or 0)
        small = [dim for dim in dims if {sizes[dim], facts.sizes[dim]} & {0, 1}]
        varying = [
            dim
            for dim, size in enumerate(facts.sizes)
            if (size is None or dim in dims) and dim not in small
        ]

        def dynamic(name: str, which: list[int], new: Notes | None) -> str:
            asked = {f"{facts.source}.size()[{dim}]" for dim in which}
            is_tried = new and new.tensors and self._grows_dynamic and is_input
            if is_tried and new and not asked <= new.symbolic:
                return f"the code depends on the exact size: pad {name} to one shape"
            if not is_reachable:
                return "give torch.compile dynamic=True"
            argument = which[0] if len(which) == 1 else which
            these = "this dimension" if len(which) == 1 else "these dimensions"
            these = these if which == dims else f"dimension{'s' * (len(which) > 1)} {argument}"
            # mark_dynamic raises where any code needs the exact size, also after a graph break.
            is_proved = new and asked <= new.symbolic and not new.has_graph_break
            mark = "mark_dynamic" if is_proved else "maybe_mark_dynamic"
            return (
                f"mark {these} dynamic, with torch._dynamo.{mark}({name}, {argument})"
                " before the first call"
                + ("" if is_proved else ", or pad it if the code needs the exact size")
            )

        def word(cause: Cause, new: Notes | None) -> str | None:
            name = self._function.arguments.rename(cause.source)
            if is_parameter:
                return _DYNAMIC_PARAMETERS
            if is_short and (others := [dim for dim in varying if dim]):
                return f"{_short_batch(facts.sizes[0])}; and {dynamic(name, others, new)}"
            if is_short:
                otherwise = f"; or else {dynamic(name, varying, new)}" if varying else ""
                return _short_batch(facts.sizes[0]) + otherwise
            if small:
                return _never_dynamic(name, small[0]) if is_reachable else None
            return dynamic(name, varying, new)

        return self._ticket(word)

    def for_strides(self, name: str, tensor: torch.Tensor) -> str | None:
        return _ONE_LAYOUT if self._is_reachable(name, tensor) else None

    def for_small_size(self, name: str, dim: int) -> str | None:
        name = self._function.arguments.rename(name)
        if name not in self._input_names:
            return None
        return _short_batch("the full size") if dim == 0 else _never_dynamic(name, dim)

    def for_number(self, kind: type) -> str:
        def word(cause: Cause, _: Notes | None) -> str | None:
            if _LEARNING_RATE.fullmatch(cause.pattern):
                return "give the optimizer its learning rate as a tensor: lr=torch.tensor(...)"
            if arithmetic.is_only_use(self._function.arguments.rename(cause.source), kind, cause):
                return "if it keeps changing, as a counter or a schedule does, make it a tensor"
            return None

        return self._ticket(word)

    def advise(self, cause: Cause, new: Notes | None) -> Cause:
        remedy, note = cause.remedy, cause.note
        if remedy in self._wordings:
            remedy = self._wordings[remedy](cause, new)
        named = f"{cause.name} {cause.expected if cause.aspect == 'condition' else ''}"
        is_about_cache, is_about_size = "past_key_values" in named, cause.aspect in _SIZE_ASPECTS
        if self._is_generating and (is_about_cache or is_about_size):
            # generate() makes these values, so the user can only choose the kind of cache.
            grows = is_about_cache and is_about_size and self._has_growing_cache
            remedy = _STATIC_CACHE if grows else None
            if cause.name.endswith(".is_initialized"):
                note = "generate() compiles the prompt apart from the steps that follow it"
        elif view := _VIEW.search(named):
            note = note or f"{view[1]} is a view, and _base is the tensor that it is a part of"
            is_input = view[1] in self._input_names
            remedy = f"pass a copy of its own: {view[1]}.clone()" if is_input else None
        elif not remedy and (stride := _STRIDE.fullmatch(cause.name)):
            remedy = _ONE_LAYOUT if stride[1] in self._input_names else None
        elif cause.name == variables.KEYWORDS and not note:
            note = f"this call has {', '.join(self._keywords) or 'none'}"
        return dataclasses.replace(cause, remedy=remedy, note=note)
