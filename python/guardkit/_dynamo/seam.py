"""Takes over each entry as Dynamo finishes building its guards."""

import collections
import contextlib
import dataclasses
import inspect
import weakref
from collections.abc import Iterator
from typing import Any

import torch._dynamo
from torch._dynamo.guards import CheckFunctionManager, GuardManagerWrapper

from guardkit import _hooks
from guardkit._dynamo import entry, full_tree, translation, versions
from guardkit._dynamo.tree import UntranslatableError
from guardkit._hooks import Function, Hook

# In force while a tree is built. With dict tags Dynamo's tree would miss changes that guardkit
# sees, so verify mode would disagree and the log would give no reason. Shape guards that are
# compiled to C++ could not be translated.
_DYNAMO_SETTINGS = {
    "skip_tensor_guards_with_matching_dict_tags": False,
    "use_recursive_dict_tags_for_guards": False,
    "enable_cpp_symbolic_shape_guards": False,
}


@dataclasses.dataclass
class State:
    entries: int = 0
    left_to_dynamo: collections.Counter[str] = dataclasses.field(
        default_factory=collections.Counter
    )


state = State()


class _Earlier:
    """The entries that a function has when Dynamo begins to build the guards of another."""

    def __init__(self, given: dict[str, Any]) -> None:
        wrappers = (each.guard_manager for each in versions.earlier_entries(given))
        self.wrappers = [each for each in wrappers if not hasattr(each, "invalidation_reason")]
        # Copies of their attributes, since any collection may retire a wrapper.
        copies = (vars(each).copy() for each in self.wrappers)
        self.served = [attributes for attributes in copies if "checker" in attributes]
        self.checker = self.served[0]["checker"] if self.served else None
        self.family = self.served[0]["family"] if self.served else weakref.WeakSet()

    def count_misses(self, scope: dict[str, Any]) -> None:
        """Let the trees see the call that is being compiled, and reorder themselves as in stock."""
        for attributes in self.served:
            full_tree.check(attributes["full_root"], scope)

    def tell_apart(self, new: Any) -> None:
        """Choose what `skip_guard_eval_unsafe` checks, which stock does by the misses it has seen.

        The entries share one set of sources, and agree outside it. So comparing with one will do.
        """
        sources = new.diff_guard_sources
        other = self.served[0]["full_root"] if self.served else self.wrappers[0].root
        sources.update(full_tree.differing_sources(other, new.root, sources))
        for each in (*self.wrappers, new):
            each.collect_diff_guard_sources()  # Adds the sources that lead to those.
            each.populate_diff_guard_manager()


def _take_over(
    guards: Any, translated: translation.Translation, features: frozenset[str], earlier: _Earlier
) -> None:
    try:
        if type(guards) is not GuardManagerWrapper:
            raise UntranslatableError(f"unknown wrapper {type(guards).__name__}")
        tree = translated.tree_of(guards.root)
        tree.audit()
        if tree.guard_count:
            verified = "verify" in features
            checker = tree.trace.finish("witnesses" in features, verified)
            entry.serve(guards, checker, verified, earlier.family)
        state.entries += 1
    except UntranslatableError as obstacle:
        changed = ", ".join(sorted(translation.changed_methods))
        hint = f"; this PyTorch has changed the signature of {changed}" if changed else ""
        state.left_to_dynamo[f"{obstacle}{hint}"] += 1
    except Exception as error:
        state.left_to_dynamo[f"the guards could not be built: {type(error).__name__}"] += 1


def _wrap_build(build: Function) -> Function:
    signature = inspect.signature(build)
    settings = versions.existing_settings(_DYNAMO_SETTINGS)

    def build_and_take_over(self: CheckFunctionManager, *args: Any, **keywords: Any) -> None:
        given = signature.bind(self, *args, **keywords).arguments
        features, earlier = _hooks.in_force, _Earlier(given)
        if earlier.served:
            earlier.count_misses(given["output_graph"].local_scope)
        translated = translation.Translation(earlier.checker) if "checking" in features else None
        patched = torch._dynamo.config.patch(settings if translated else {})
        with translation.activate(translated), patched:
            build(self, *args, **keywords)
        with translation.activate(None):
            if earlier.served or (translated and earlier.wrappers):
                # If this fails, the stance still prefers an entry whose guards all hold.
                with contextlib.suppress(Exception):
                    earlier.tell_apart(self.guard_manager)
            if translated:
                _take_over(self.guard_manager, translated, features, earlier)
        if isinstance(self.guard_manager, entry.ServedGuards):
            self.guard_manager.maker = weakref.ref(self)
            for listener in entry.listeners:
                listener(self.guard_manager, given["f_code"], features)

    return build_and_take_over


def hooks() -> Iterator[Hook]:
    yield Hook(CheckFunctionManager, "__init__", "self * output_graph f_code", _wrap_build)
    yield from entry.hooks()
    yield from translation.hooks()
