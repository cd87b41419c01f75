"""Takes over each entry as Dynamo finishes building its guards."""

import collections
import dataclasses
import inspect
import weakref
from collections.abc import Iterator
from typing import Any

import torch._dynamo
from torch._dynamo.guards import CheckFunctionManager, GuardManagerWrapper

from guardkit import _hooks
from guardkit._dynamo import entry, translation, versions
from guardkit._dynamo.tree import UntranslatableError
from guardkit._hooks import Function, Hook

# In force while a tree is built. With dict tags it would miss changes that guardkit sees, and so
# could neither confirm nor explain them. Shape guards in C++ would hide their clauses.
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


def _served_earlier(given: dict[str, Any]) -> list[dict[str, Any]]:
    """Copies of their wrappers' attributes, since any collection may retire a wrapper."""
    copies = (vars(earlier.guard_manager).copy() for earlier in versions.earlier_entries(given))
    return [attributes for attributes in copies if "checker" in attributes]


def _begin_translation(given: dict[str, Any]) -> translation.Translation:
    earlier = _served_earlier(given)
    translated = translation.Translation(earlier[0]["checker"] if earlier else None)
    # Dynamo picks the guards that tell entries apart by how often they failed in its trees.
    for attributes in earlier:
        attributes["full_root"].check(given["output_graph"].local_scope)
    return translated


def _take_over(guards: Any, translated: translation.Translation, features: frozenset[str]) -> None:
    try:
        if type(guards) is not GuardManagerWrapper:
            raise UntranslatableError(f"unknown wrapper {type(guards).__name__}")
        tree = translated.tree_of(guards.root)
        tree.audit()
        if tree.guard_count:
            verified = "verify" in features
            entry.serve(guards, tree.trace.finish("witnesses" in features, verified), verified)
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
        features, translated = _hooks.in_force, _begin_translation(given)
        if "checking" not in features:
            with translation.activate(None):
                build(self, *args, **keywords)
            return
        with translation.activate(translated), torch._dynamo.config.patch(settings):
            build(self, *args, **keywords)
        with translation.activate(None):
            _take_over(self.guard_manager, translated, features)
        if isinstance(self.guard_manager, entry.ServedGuards):
            self.guard_manager.maker = weakref.ref(self)

    return build_and_take_over


def hooks() -> Iterator[Hook]:
    yield Hook(CheckFunctionManager, "__init__", "self * output_graph", _wrap_build)
    yield from translation.hooks()
