"""What is remembered of an entry that Dynamo invalidates, because a guarded object was freed."""

import collections
import threading
from collections.abc import Callable
from typing import Any

import torch

from guardkit import _guards
from guardkit._dynamo_reports import names
from guardkit._dynamo_reports.speaker import STRICT_NOTE, Speaker, redefinition_remedy, speaker_of
from guardkit._reports.findings import Finding, harmless

# The attribute in which the stand-in for an invalidated entry says what died.
_DEATH = "guardkit_death"

# By stand-in. Dynamo keeps those as long as any class that was guarded, so they cannot own these.
_requirements: collections.deque[tuple[object, "_guards.Requirements"]] = collections.deque(
    maxlen=16
)


def cause(guards: Any) -> Finding | None:
    """None if `guards` is no stand-in."""
    if not (reason := getattr(guards, "invalidation_reason", None)):
        return None
    return getattr(guards, _DEATH, Finding(None, "invalidated", None, names.for_user(reason)))


def requirements(guards: Any) -> "_guards.Requirements | None":
    return next((kept for stand_in, kept in list(_requirements) if stand_in is guards), None)


def _death(speaker: Speaker, source: str) -> Finding | None:
    [known] = speaker.notes
    address = known.watched.get(source, 0)
    if not (dead := known.identities.get(address)):
        return None
    return Finding(
        speaker.name(source).removesuffix(".__code__"),
        "invalidated",
        actual=f"{dead.name}{dead.definition} was freed",
        remedy=redefinition_remedy(dead.name),
        note=STRICT_NOTE if address in known.strict else None,
        stack=known.first_uses.get(address),
    )


def observe(invalidate: Callable[..., None]) -> Callable[..., None]:
    def invalidate_and_note(self: Any, obj_str: str, *a: Any, **k: Any) -> None:
        old = getattr(self, "guard_manager", None)
        # At exit, the finalizers of all live objects run too, and no report follows.
        speaker = speaker_of(old) if threading.main_thread().is_alive() else None
        kept = None
        if speaker and old:
            with harmless:
                kept = _guards.Report.requirements(old.checker, speaker)
        invalidate(self, obj_str, *a, **k)
        if speaker and (stand_in := self.guard_manager) is not old:
            if finding := _death(speaker, obj_str):
                setattr(stand_in, _DEATH, finding)
            if kept:
                _requirements.append((stand_in, kept))

    # A finalizer can run inside a compiled function.
    untraced: Callable[..., None] = torch.compiler.disable(invalidate_and_note)
    return untraced
