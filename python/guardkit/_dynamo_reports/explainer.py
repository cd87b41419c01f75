"""Says what each sort of guard expects, and what it found."""

import dataclasses
import linecache
import re
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import torch

from guardkit._dynamo.accessors import spell_key
from guardkit._dynamo.entry import ServedGuards
from guardkit._dynamo.tree import AMBIENT_SOURCE
from guardkit._dynamo_reports import ambient, names, tensors, variables
from guardkit._dynamo_reports.notes import Notes, spell_metadata, spell_modes
from guardkit._dynamo_reports.remedies import Advisor
from guardkit._reports import spelling
from guardkit._reports.findings import Finding, Identity
from guardkit._reports.spelling import spell, spell_for_cause

STRICT_GUARD = "only strict mode guards this"
STRICT_NOTE = f"{STRICT_GUARD}; stock Dynamo would have missed the change"

_KEY_BY_POSITION = re.compile(r"list\(dict\.keys\((.*)\)\)\[\d+\]")


@dataclasses.dataclass(slots=True)
class _Inquiry:
    notes: list[Notes]
    guard: int
    args: list[Any]
    sources: list[str]
    values: list[Any] | None
    rename: Callable[[str], str]  # Has been applied to `sources`.
    advisor: Advisor | None  # There is one wherever there are values.
    is_stored: bool

    @property
    def name(self) -> str:
        return names.for_user(self.sources[0])

    def noted(self, table: str, key: object) -> Any:
        """Keys are addresses of what is alive, or else mean the same in every entry."""
        return next((getattr(n, table)[key] for n in self.notes if key in getattr(n, table)), None)

    def found(
        self, finding: Finding, actual: Callable[[Any], str] = spell_for_cause
    ) -> list[Finding]:
        """`finding`, with what `actual` says of the value if there is one."""
        return [finding._replace(actual=actual(self.values[0])) if self.values else finding]


def redefinition_remedy(name: str) -> str:
    sort = name.partition(" ")[0]
    if sort in ("class", "function"):
        return f"this {sort} is redefined on every call: define it once, outside the caller"
    return "the guard is on this very object: keep one alive and use it for every call"


def _dict_class(address: int) -> Identity:
    """Dynamo guards the class of a dict without a word to anybody."""
    pending: list[type] = [dict]
    while pending and id(pending[-1]) != address:
        pending += type.__subclasses__(pending.pop())
    gone = "an object that is gone"
    return Identity.of(pending[-1]) if pending else Identity(gone, title=gone)


def _identity(asked: _Inquiry, aspect: str, part: Callable[[Any], object]) -> list[Finding]:
    old = asked.noted("identities", asked.args[0]) or _dict_class(asked.args[0])
    subject = asked.name.removesuffix(".__code__")
    aspect = "code" if asked.sources[0].endswith(".__code__") else aspect
    if not asked.values:
        return [Finding(subject, aspect, old.name if asked.is_stored else old.title)]
    new, expected = Identity.of(part(asked.values[0])), old.title + old.definition
    if new == old:
        return [
            Finding(
                subject, aspect, expected, f"another {expected}", redefinition_remedy(new.title)
            )
        ]
    return [Finding(subject, aspect, expected, new.title + new.definition)]


def _equals(asked: _Inquiry) -> list[Finding]:
    expected = asked.args[0]
    [finding] = asked.found(
        Finding(expected=(spell if asked.is_stored else spell_for_cause)(expected))
    )
    if asked.values is None and "... " in str(finding.expected):
        return [Finding(expected=f"checksum {spelling.checksum(expected):08x}, {finding.expected}")]
    if finding.expected == finding.actual:
        return [finding._replace(actual=f"{finding.actual}, which differs in what is not shown")]
    is_number = asked.values and type(expected) is type(asked.values[0]) in (int, float)
    if is_number and asked.advisor and not asked.name.startswith("list("):
        for notes in (each for each in asked.notes if asked.guard in each.constants):
            asked.advisor.misfit(notes, notes.constants[asked.guard])
        return [finding._replace(remedy=asked.advisor.for_number(type(expected)))]
    return [finding]


def _count(value: Any) -> str:
    for base in (dict, list, tuple, set, frozenset):
        if issubclass(type(value), base):
            return str(base.__len__(value))
    return f"that of {spell(value)}"


def _length(asked: _Inquiry) -> list[Finding]:
    return asked.found(Finding(None, "length", str(asked.args[0])), _count)


def _presence(asked: _Inquiry, subject: str, aspect: str, is_wanted: bool) -> list[Finding]:
    states = ("present", "absent") if is_wanted else ("absent", "present")
    return asked.found(Finding(names.for_user(subject), aspect, states[0]), lambda _: states[1])


def _contains(asked: _Inquiry) -> list[Finding]:
    key, is_wanted = asked.args
    aspect = "own attribute" if asked.sources[0].endswith(".__dict__") else "key"
    return _presence(asked, f"{asked.sources[0]}[{spell(key)}]", aspect, is_wanted)


def _global_state(asked: _Inquiry) -> list[Finding]:
    guard = asked.args[0].__self__
    if asked.values:
        return ambient.changed_settings(guard)
    settings = ambient.settings_of(guard)
    settings = settings if asked.is_stored else ambient.in_users_terms(settings)
    return [Finding(name, None, value) for name, value in settings.items()]


def _function_modes(asked: _Inquiry) -> list[Finding]:
    now = spell_modes(torch.overrides._get_current_function_mode_stack())
    before = asked.noted("function_modes", asked.guard)
    return asked.found(Finding("torch function modes", None, before), lambda _: now)


def _setting(asked: _Inquiry) -> list[Finding]:
    module, name, expected, _ = asked.args
    title = "default device" if name == "CURRENT_DEVICE" else name
    return asked.found(Finding(title, None, spell(expected)), lambda _: spell(module.get(name)))


def _metadata(value: Any) -> str:
    """Dynamo's guard calls this method of a tensor subclass too."""
    is_tensor = isinstance(value, torch.Tensor)
    return spell_metadata(value.__tensor_flatten__()[1] if is_tensor else value)


def _opaque(asked: _Inquiry) -> list[Finding]:
    """Any other guard, in Dynamo's words. Without those, the library explains it."""
    if asked.noted("function_modes", asked.guard):
        return _function_modes(asked)
    if not asked.is_stored and (metadata := asked.noted("metadata", asked.guard)):
        return asked.found(Finding(None, "metadata", metadata), _metadata)
    if not (text := asked.noted("texts", asked.guard)):
        return []
    code = " and ".join(map(names.code_of, asked.rename(text).splitlines()))
    code = code if asked.is_stored else names.without_internals(code)
    if asked.sources[0].startswith(AMBIENT_SOURCE):
        return asked.found(Finding("global state", "condition", code), lambda _: "the opposite")
    return asked.found(Finding(None, "condition", code))


def _marking(asked: _Inquiry) -> list[Finding]:
    def marks(tensor: Any) -> str:
        found = {k: v for k, v in vars(tensor).items() if re.fullmatch(r"_dynamo_\w+_indices", k)}
        return ", ".join(f"{k} = {spell(v)}" for k, v in found.items()) or "no marks"

    return asked.found(Finding(None, "marked dimensions", "no new marks"), marks)


def _expression(asked: _Inquiry) -> list[Finding]:
    text = getattr(asked.args[0], "text", "a condition in Python")
    operands = [names.for_user(source) for source in asked.sources[:-1]]
    comment = asked.noted("clauses", text) or ""
    return [tensors.clause(asked.rename(text), operands, asked.values, comment, asked.advisor)]


def _same(asked: _Inquiry) -> list[Finding]:
    expected = f"the same object as {names.for_user(asked.sources[-1])}"
    return asked.found(Finding(None, "aliasing", expected), lambda _: "two different objects")


def _overlap(asked: _Inquiry) -> list[Finding]:
    expected = f"the same overlaps among {', '.join(map(names.for_user, asked.sources))}"
    return asked.found(Finding(None, "storage", expected), lambda _: "others")


def _own_findings(asked: _Inquiry) -> list[Finding]:
    """For a guard whose last value is the scope, and whose last argument can explain it."""
    scope = asked.values[-1] if asked.values else None
    found: list[Finding] = asked.args[-1].findings(scope, lambda s: names.for_user(asked.rename(s)))
    return found


def _new_operators(asked: _Inquiry) -> list[Finding]:
    finding = Finding(asked.name.removesuffix(".__dict__"), "operators", "no new ones")
    return asked.found(finding, lambda table: ", ".join(sorted(asked.args[0].intersection(table))))


def _order(asked: _Inquiry) -> list[Finding]:
    finding = Finding(None, "order", "that at compile time")
    return asked.found(finding, lambda table: spell(list(OrderedDict.keys(table))))


def _duplicates(asked: _Inquiry) -> list[Finding]:
    """As the library does, which cannot add a note."""
    sources = [names.for_user(source) for source in asked.sources]
    if asked.values is None:
        return [Finding(None, "aliasing", f"no aliases among {', '.join(sources)}")]
    first: dict[int, str] = {}
    return [
        Finding(name, "aliasing", "an object of its own", f"the same object as {other}")
        for name, value in zip(sources, asked.values, strict=True)
        if (other := first.setdefault(id(value), name)) != name
    ]


_FINDERS: dict[str, Callable[[_Inquiry], list[Finding]]] = {
    "type": lambda asked: _identity(asked, "type", type),
    "id": lambda asked: _identity(asked, "identity", lambda value: value),
    "singleton": _equals,
    "equals": _equals,
    "not_none": lambda asked: asked.found(Finding(expected="anything but None")),
    "nan": lambda asked: asked.found(Finding(expected="nan")),
    "length": _length,
    "dict_length": _length,
    "dict_contains": _contains,
    "set_contains": lambda asked: _presence(
        asked, asked.sources[0], f"member {spell(asked.args[0])}", asked.args[1]
    ),
    "no_attribute": lambda asked: _presence(
        asked, f"{asked.sources[0]}.{asked.args[0]}", "attribute", False
    ),
    "marking": _marking,
    "global_state": _global_state,
    "setting": _setting,
    "expression": _expression,
    "same": _same,
    "related": _overlap,
    "overlap": _own_findings,
    "no_tangents": _own_findings,
    "lacks_keys": _new_operators,
    "ordered": _order,
    "unregistered": lambda asked: asked.found(Finding(expected="False"), lambda _: "True"),
}


class Explainer:
    """The callbacks of a report. `notes` are those of the entries that it may be asked about.

    `diff` compares the guards in stored reports as text. So with `is_stored`, the words are those
    of the report format, even where a cause has better ones.
    """

    def __init__(
        self,
        notes: list[Notes],
        wrapped: variables.Wrapped | None,
        advisor: Advisor | None = None,
        is_stored: bool = False,
    ) -> None:
        self.notes, self.wrapped = notes, wrapped
        self._advisor, self._is_stored = advisor, is_stored
        self.strict_note = STRICT_NOTE
        self._displaced: dict[tuple[int, str], list[Finding]] = {}

    spell = staticmethod(spell)
    read_line = staticmethod(linecache.getline)

    def rename(self, text: str) -> str:
        return variables.rename(text, self.notes, self.wrapped)

    def name(self, source: str) -> str:
        return names.for_user(self.rename(source))

    def explain(
        self,
        entry: int,
        guard: int,
        kind: str,
        args: list[Any],
        sources: list[str],
        values: list[Any] | None,
    ) -> list[Finding]:
        """A value that is loaded by position is named by its key. So where that key has moved,
        the value's failures are the key's."""
        sources = list(map(self.rename, sources))
        asked = _Inquiry(
            self.notes, guard, args, sources, values, self.rename, self._advisor, self._is_stored
        )
        if values is None:
            return self._findings(kind, asked)
        for end in re.finditer(r"\]", sources[0]) if self._displaced else ():
            if found := self._displaced.get((entry, sources[0][: end.end()])):
                return found
        found = self._findings(kind, asked)
        if kind == "equals" and (key := _KEY_BY_POSITION.fullmatch(sources[0])):
            named = [finding._replace(subject=asked.name) for finding in found]
            self._displaced[entry, f"{key[1]}[{spell_key(args[0])}]"] = named
        return found

    def _findings(self, kind: str, asked: _Inquiry) -> list[Finding]:
        guard, values = asked.guard, asked.values
        if notes := next((each for each in self.notes if guard in each.tensors), None):
            facts = notes.tensors[guard]
            if values is None or asked.advisor is None:
                return [tensors.describe(facts)]
            for owner in (each for each in self.notes if guard in each.tensors):
                found = tensors.compare(asked.name, facts, values[0], owner, asked.advisor)
        else:
            found = _FINDERS.get(kind, _opaque)(asked)
        if any(guard in each.strict for each in self.notes):
            found = _duplicates(asked) if kind == "distinct" else found
            return [each._replace(note=self._note(each.subject or asked.name)) for each in found]
        return found

    def _note(self, subject: str) -> str:
        """Stock does not miss a change to what the graph loads afresh, though it has no guard."""
        inputs = (self.name(source) for each in self.notes[1:] for source in each.inputs)
        return STRICT_GUARD if subject in inputs else self.strict_note


def explainer_of(guards: Any) -> Explainer | None:
    """For the one entry of this GuardManagerWrapper, if guardkit serves it."""
    return (
        guards.report_data[0] if isinstance(guards, ServedGuards) and guards.report_data else None
    )
