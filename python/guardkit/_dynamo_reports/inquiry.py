"""Explains one call that none of a function's entries served."""

import dataclasses
import functools
import json
import threading
import time
from typing import Any

import torch
from torch._dynamo import external_utils

from guardkit import _guards
from guardkit._dynamo import full_tree
from guardkit._dynamo_reports import backends, functions, invalidation, names
from guardkit._dynamo_reports.entries import Entry
from guardkit._dynamo_reports.explainer import STRICT_GUARD, STRICT_NOTE, Explainer, explainer_of
from guardkit._dynamo_reports.notes import Notes
from guardkit._dynamo_reports.remedies import Advisor
from guardkit._reports import explaining
from guardkit._reports.findings import Finding
from guardkit._reports.journal import Place
from guardkit.reports import Cause, Change, Frame, Miss

_ALL_HOLD = "every guard holds now"  # How the library's cause for a call that now passes begins.
_BY_DYNAMO = "guards that Dynamo checks"
_MOMENT = 1.0  # The seconds that may pass between a failed lookup and Dynamo's callback.


def calling_line() -> Frame | None:
    """Outside compiled code, for after a graph break that code makes the calls."""
    frames = explaining.callers()
    at = functions.entrance(frames)
    return explaining.calling_line(frames if at is None else frames[at + 1 :])


@functools.lru_cache(maxsize=256)
def unexplained(place: Place, caller: Frame | None, entries: int, **how: Any) -> Miss:
    """A miss that is only counted. A server has the same few again and again."""
    return explaining.make_miss(place, None, caller, entries=entries, **how)


def _state_of(entry: Entry, scope: dict[str, Any], backend: Any) -> _guards.Checker | Finding:
    """Its checks, or else why it was of no use."""
    if finding := invalidation.cause(entry.guards):
        return finding
    if entry.backend and backend and (old := backends.innermost(entry.backend)) != backend:
        return backends.difference(old, backend)
    if checker := getattr(entry.guards, "checker", None):
        return checker  # type: ignore[no-any-return]
    failure = full_tree.check_verbose(entry.guards, scope)
    if failure.result:
        return Finding(actual=_ALL_HOLD)
    first = names.without_internals(
        names.code_of(next(iter(failure.verbose_code_parts), "unknown"))
    )
    return Finding(
        _BY_DYNAMO,
        actual=f"the first to fail is {first}",
        note="an entry that guardkit checks, after guardkit.enable(), gives every cause",
        stack=failure.user_stack,
    )


def _distinct(causes: tuple[Cause, ...]) -> list[Cause]:
    """Dynamo and strict mode may both guard one thing. Then it is no news of strict mode's."""
    found: dict[object, Cause] = {}
    for cause in causes:
        is_strict = (cause.note or "").startswith(STRICT_GUARD)
        if (key := (cause.topic, cause.actual)) not in found or not is_strict:
            found[key] = cause
    return list(found.values())


def _with_one_mode(causes: list[Cause]) -> list[Cause]:
    """train() and eval() set a flag in every submodule, and that is one change."""
    for before, call in (("True", "eval()"), ("False", "train()")):
        flags = [c for c in causes if c.pattern.endswith(".training") and c.expected == before]
        if len(flags) > 1:
            merged = dataclasses.replace(
                flags[0],
                count=sum(flag.count for flag in flags),
                name=f"the training flags, as {call} sets them",
                parts=tuple(flag.pattern for flag in flags),
            )
            causes = [merged if c is flags[0] else c for c in causes if c not in flags[1:]]
    return causes


class Inquiry:
    """Made while the call's values are as its guards found them, before anything is compiled."""

    def __init__(
        self,
        function: functions.Function,
        scope: dict[str, Any],
        entries: list[Entry],
        *,
        backend: Any = None,
        compile_id: str | None = None,
        new_notes: Notes | None = None,
        arrival: float | None = None,
    ) -> None:
        self._function, self._entries, self._new_notes = function, entries, new_notes
        self._arrival = arrival or time.monotonic()
        self._advisor = Advisor(function, scope)
        explainers = filter(None, (explainer_of(entry.guards) for entry in entries))
        earlier = [notes for explainer in explainers for notes in explainer.notes]
        self._explainer = Explainer(
            [new_notes or Notes(), *earlier], function.wrapped, self._advisor
        )
        # The library is given each entry's position for an id, since not all have one.
        states = {f"0/{at}": _state_of(entry, scope, backend) for at, entry in enumerate(entries)}

        def ask() -> _guards.Report:
            name, candidates = function.place.function, tuple(states.items())
            return _guards.Report(name, compile_id, scope, candidates, self._explainer)

        self._report = ask()
        while entries and self._is_superseded():
            del states[self._report.nearest()]
            self._report = ask()
        if self._does_stock_miss_too():
            self._explainer.strict_note = STRICT_GUARD
            self._report = ask()

    @property
    def _nearest(self) -> Entry:
        position = self._report.nearest().partition("/")[2]
        return self._entries[int(position)] if position else Entry("", None)

    def _is_superseded(self) -> bool:
        """Whether the nearest entry fails on a size or number that is dynamic in a later one."""
        explainer = explainer_of(self._nearest.guards)
        static = self._advisor.static_misfits.get(id(explainer.notes[0])) if explainer else None
        later = self._entries[self._entries.index(self._nearest) + 1 :]
        explainers = filter(None, (explainer_of(entry.guards) for entry in later))
        return any(static & each.notes[0].symbolic for each in explainers) if static else False

    def _does_stock_miss_too(self) -> bool:
        """Whether guards of strict mode's have failed beside others."""
        if not any(each.strict for each in self._explainer.notes):
            return False
        causes = json.loads(self._report.json())["causes"]
        return len({cause["note"] == STRICT_NOTE for cause in causes}) > 1

    def compare(self, guards: Any) -> None:
        """Note how the guards of the new entry differ from those of the nearest."""
        old = self._nearest.guards
        before = getattr(old, "checker", None) or invalidation.requirements(old)
        if before and (checker := getattr(guards, "checker", None)):
            self._report.compare(before, checker)

    def _why_all_hold(self) -> Cause:
        origin, subject = self._nearest.origin, f"entry {self._nearest.name}"
        is_new = origin and origin.time > self._arrival - _MOMENT
        if origin and is_new and origin.thread != threading.get_ident():
            actual = "it fits, but another thread was still compiling it when this call came"
            return explaining.statement(subject, actual)
        actual = "its guards hold when they are read again, so a guarded value is unsteady"
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            actual += ", or another rank missed and guard collectives made this one follow"
        return explaining.statement(subject, actual)

    def _renamed(self, aspect: str | None, *texts: str | None) -> list[str | None]:
        """Only these aspects have names in their values. Those of others are the user's data."""
        rename, has_names = self._function.arguments.rename, aspect in ("condition", "aliasing")
        return [rename(text) if text and has_names else text for text in texts]

    def _reworded_change(self, change: Change) -> Change:
        before, after = self._renamed(change.aspect, change.before, change.after)
        name = self._function.arguments.rename(change.pattern)
        return dataclasses.replace(change, name=name, before=before, after=after)

    def _reworded(self, cause: Cause) -> Cause:
        if (cause.actual or "").startswith(_ALL_HOLD):
            return self._why_all_hold()
        rename = self._function.arguments.rename
        expected, actual = self._renamed(cause.aspect, cause.expected, cause.actual)
        if cause.source == _BY_DYNAMO:
            actual = rename(actual or "")
        stack = tuple(frame for frame in cause.stack if frame.file != external_utils.__file__)
        cause = dataclasses.replace(
            cause, name=rename(cause.pattern), expected=expected, actual=actual, stack=stack
        )
        return self._advisor.advise(cause, self._new_notes)

    def _edit(self, miss: Miss) -> Miss:
        changes = miss.changes and tuple(map(self._reworded_change, miss.changes))
        causes = _with_one_mode([self._reworded(cause) for cause in _distinct(miss.causes)])
        return dataclasses.replace(
            miss, nearest=self._nearest.name or None, causes=tuple(causes), changes=changes
        )

    def miss(self, caller: Frame | None, **circumstances: Any) -> Miss:
        return explaining.make_miss(
            self._function.place,
            self._report.json(),
            caller,
            entries=len(self._entries),
            edit=self._edit,
            **circumstances,
        )
