"""What is remembered of an entry that Dynamo invalidates, because a guarded object was freed."""

import collections
import threading
from collections.abc import Callable
from typing import Any

import torch

from guardkit import _guards
from guardkit._dynamo_reports import names
from guardkit._dynamo_reports.entries import origin_of, set_origin
from guardkit._dynamo_reports.explainer import (
    STRICT_NOTE,
    Explainer,
    explainer_of,
    redefinition_remedy,
)
from guardkit._reports.findings import Finding, harmless

# When an object that an entry guards is freed, Dynamo replaces the entry's guards with a stand-in
# that always fails. This attribute of the stand-in is the finding that says what was freed.
_DEATH = "guardkit_death"

# The guards that the latest stand-ins replaced, as text, for the diff with the next entry. They are
# large, and Dynamo may keep a stand-in for ever, so only a few are kept, and apart from it.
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


def _death(explainer: Explainer, source: str) -> Finding | None:
    [known] = explainer.notes
    address = known.watched.get(source, 0)
    if not (dead := known.identities.get(address)):
        return None
    return Finding(
        explainer.name(source).removesuffix(".__code__"),
        "invalidated",
        actual=f"{dead.title}{dead.definition} was freed",
        remedy=redefinition_remedy(dead.title),
        note=STRICT_NOTE if address in known.strict else None,
        stack=known.first_uses.get(address),
    )


def observe(invalidate: Callable[..., None]) -> Callable[..., None]:
    def invalidate_and_note(self: Any, obj_str: str, *a: Any, **k: Any) -> None:
        old = getattr(self, "guard_manager", None)
        # At exit, the finalizers of all live objects run too, and no report follows.
        explainer = explainer_of(old) if threading.main_thread().is_alive() else None
        kept, origin = None, old and origin_of(old)
        if explainer and old:
            with harmless:
                kept = _guards.Report.requirements(old.checker, explainer)
        invalidate(self, obj_str, *a, **k)
        if explainer and (stand_in := self.guard_manager) is not old:
            if finding := _death(explainer, obj_str):
                setattr(stand_in, _DEATH, finding)
            set_origin(stand_in, origin)
            if kept:
                _requirements.append((stand_in, kept))

    # A finalizer can run inside a compiled function.
    untraced: Callable[..., None] = torch.compiler.disable(invalidate_and_note)
    return untraced
