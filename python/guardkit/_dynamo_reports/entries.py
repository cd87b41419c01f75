"""Dynamo's entries for a function, and what the reports keep with each."""

import dataclasses
import functools
import json
import threading
import time
import types
from typing import Any, NamedTuple

from torch._C._dynamo import eval_frame as frame_hook

from guardkit import _guards
from guardkit._dynamo_reports import obstacles
from guardkit._dynamo_reports.explainer import Explainer
from guardkit._dynamo_reports.functions import Function
from guardkit._dynamo_reports.notes import Notes
from guardkit._hooks import Hook
from guardkit._reports import journal

# The `report_data` of an entry's GuardManagerWrapper is its explainer, its meter and its origin.
_NO_DATA = (None, None, None)
SHARED_REGION = -1  # That of the functions that are compiled without isolate_recompiles.


class Entry(NamedTuple):
    name: str
    guards: Any  # Its GuardManagerWrapper.
    backend: Any = None  # None where any will do.

    @property
    def origin(self) -> "Origin | None":
        return origin_of(self.guards)


@dataclasses.dataclass(frozen=True)
class Origin:
    """Which function an entry was compiled for, if that is known, and where and when."""

    owner: object = None
    thread: int = dataclasses.field(default_factory=threading.get_ident)
    time: float = dataclasses.field(default_factory=time.monotonic)


def origin_of(guards: Any) -> Origin | None:
    """None for an entry that was made while the reports were not following."""
    origin: Origin | None = (vars(guards).get("report_data") or _NO_DATA)[2]
    return origin


def set_origin(guards: Any, origin: Origin | None) -> None:
    vars(guards)["report_data"] = *(vars(guards).get("report_data") or _NO_DATA)[:2], origin


def region() -> int:
    current = getattr(frame_hook, "get_eval_frame_isolate_recompiles_id", None)
    return current() if current else SHARED_REGION


def exist(code: types.CodeType) -> bool:
    """In any region."""
    cached, loaded = (
        frame_hook._debug_get_cache_entry_list,
        frame_hook._debug_get_precompile_entries,
    )
    return bool(cached(code) or loaded(code))


def of(code: types.CodeType, *, in_any_region: bool = False) -> list[Entry]:
    """Those that a call would try, oldest first. Those that were loaded have no compile id."""
    loaded = frame_hook._debug_get_precompile_entries(code)
    regions = (SHARED_REGION, region())
    cached = [
        entry
        for entry in frame_hook._debug_get_cache_entry_list(code)
        if in_any_region or getattr(entry, "isolate_recompiles_id", SHARED_REGION) in regions
    ]
    cached.sort(key=lambda entry: getattr(entry.compile_id, "frame_compile_id", 0) or 0)
    return [Entry(f"loaded-{at}", each.guard_manager) for at, each in enumerate(loaded)] + [
        Entry(str(each.compile_id), each.guard_manager, each.backend) for each in cached
    ]


def own(entries: list[Entry], function: Function) -> list[Entry]:
    """Without those of the other functions that share its wrapper."""
    return [
        entry
        for entry in entries
        if not entry.origin or entry.origin.owner in (None, function.owner)
    ]


def attach(
    guards: Any, function: Function, notes: Notes, *, is_loaded: bool = False
) -> journal.Meter | None:
    """To a new entry. Only one that guardkit checks has a meter."""
    set_origin(guards, origin := Origin(function.owner))
    if not (checker := getattr(guards, "checker", None)):
        return None
    explainer, arguments = Explainer([notes], function.wrapped), function.arguments

    def list_guards() -> str:
        stored = Explainer([notes], explainer.wrapped, is_stored=True)
        listed = json.loads(_guards.list_guards(checker, stored))
        for guard in listed:
            if (name := arguments.rename(guard["source"])) != guard["source"]:
                guard["name"] = name
        return json.dumps(listed)

    way = functools.partial(obstacles.way_of, checker, guards.direct, is_loaded)
    meter = journal.Meter(checker, function.place, list_guards, way)
    vars(guards)["report_data"] = explainer, meter, origin
    return meter


def hooks() -> list[Hook]:
    return [
        Hook(frame_hook, "_debug_get_cache_entry_list", ""),
        Hook(frame_hook, "_debug_get_precompile_entries", ""),
    ]
