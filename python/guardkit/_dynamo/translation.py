"""Listens to the calls with which Dynamo builds a guard tree.

Only methods whose signatures are known are wrapped. Whatever else adds to a tree is found when
the tree is audited, so no guard can go missing. Outside a translation the wrappers do nothing.
"""

import contextlib
import inspect
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from torch._C._dynamo import guards as native
from torch._dynamo import guards as dynamo

from guardkit._dynamo import accessors, clauses, leaves, relations, versions
from guardkit._dynamo.tree import Manager, Node, Tree
from guardkit._guards import Checker
from guardkit._hooks import Hook, pybind_parameters

_Method = Callable[..., Any]

# GuardManager's own methods for adding leaves, from which `delegates` makes private roots. A
# DictGuardManager's methods of the same names do not accept a root.
_PLAIN_LEAVES: dict[str, _Method] = {}

# The methods that are known by name, but not with the signature that they have here.
changed_methods: set[str] = set()


class Translation:
    """The trees of one compilation: with a guard filter, Dynamo builds two."""

    def __init__(self, earlier: Checker | None = None) -> None:
        self._earlier = earlier  # Of the same function, and so with mostly the same guards.
        self._trees: dict[int, Tree] = {}
        self._owners: dict[int, Tree] = {}
        self.is_paused = False
        # The clauses of the epilogue that is being added, and the names that they may use.
        self.python_guard: tuple[list[str], dict[str, Any]] | None = None

    def tree_of(self, root: Any) -> Tree:
        if id(root) not in self._trees:
            self._trees[id(root)] = self._owners[id(root)] = Tree(root, self._earlier)
        return self._trees[id(root)]

    def find(self, manager: Any) -> Tree | None:
        if isinstance(manager, native.RootGuardManager):
            return self.tree_of(manager)
        return self._owners.get(id(manager))

    def add(self, tree: Tree, manager: Manager) -> None:
        tree.managers[id(manager.native)] = manager
        self._owners[id(manager.native)] = tree


class _State(threading.local):
    translation: Translation | None = None


_state = _State()


@contextlib.contextmanager
def activate(translation: Translation | None) -> Iterator[None]:
    outer, _state.translation = _state.translation, translation
    try:
        yield
    finally:
        _state.translation = outer


def _copy(manager: Any, name: str, action: Callable[..., None], *args: Any) -> None:
    """Call `action(translation, tree, *args)`. What it builds for itself is not translated."""
    translation = _state.translation
    if not translation or translation.is_paused:
        return
    translation.is_paused, tree = True, None
    try:
        if (tree := translation.find(manager)) and not tree.obstacle:
            action(translation, tree, *args)
    except Exception as error:
        if tree:  # Otherwise the audit finds what is missing.
            tree.obstacle = f"{name} could not be translated: {type(error).__name__}"
    finally:
        translation.is_paused = False


def _parameter_names(method: _Method) -> list[str]:
    return [name for name, _ in pybind_parameters(method)[1:]]


def _wrap_accessor(name: str, method: _Method) -> _Method:
    accessor, names = accessors.ACCESSORS[name], _parameter_names(method)

    def copy(
        translation: Translation, tree: Tree, base: Any, made: Any, given: dict[str, Any]
    ) -> None:
        if id(made) in tree.managers:
            return
        parent, example = tree.managers[id(base)], given["example_value"]
        node = accessors.translate(tree, parent.node, accessor, method, given)
        node.is_set = issubclass(type(example), set | frozenset) and type(example) not in (
            set,
            frozenset,
        )
        parent.child_count += 1
        tree.guard([node], "present", None)
        if isinstance(made, native.DictGuardManager):
            node.exact_type = id(type(example))
            tree.guard([node], "type", None, node.exact_type)
            tree.guard([node], "dict_length", None, dict.__len__(example))
            if versions.IGNORES_EMPTY_DICTS and not dict.__len__(example):
                node = Node(node.source, is_ignored=True)
        translation.add(tree, Manager(made, node))

    def wrapper(self: Any, *args: Any, **keywords: Any) -> Any:
        made = method(self, *args, **keywords)
        if _state.translation:
            _copy(self, name, copy, self, made, dict(zip(names, args, strict=False), **keywords))
        return made

    return wrapper


def _wrap_leaf(name: str, leaf: leaves.Leaf, on_dict: bool, method: _Method) -> _Method:
    names = _parameter_names(method)

    def copy(_: Translation, tree: Tree, target: Any, args: tuple[Any, ...]) -> None:
        manager = tree.managers[id(target)]
        # Dynamo ignores some leaves of a dict, and the second of some kinds on one value.
        may_be_ignored = on_dict or name in manager.leaf_methods
        manager.leaf_methods.add(name)
        if not may_be_ignored or len(target.get_leaf_guards()) > manager.leaf_count:
            manager.leaf_count += 1
            plain = _PLAIN_LEAVES.get(name, method)
            leaf.translate(leaves.Call(tree, manager.node, plain, args, args[leaf.stack_index]))

    def wrapper(self: Any, *args: Any, **keywords: Any) -> None:
        method(self, *args, **keywords)
        if _state.translation:
            rest = tuple(keywords[each] for each in names[len(args) :] if each in keywords)
            _copy(self, name, copy, self, args + rest)

    if not on_dict:
        _PLAIN_LEAVES[name] = method
    return wrapper


def _wrap_relation(name: str, install: _Method) -> _Method:
    relation = relations.RELATIONS[name]

    def copy(_: Translation, tree: Tree, managers: list[Any], args: tuple[Any, ...]) -> None:
        related = [tree.managers[id(manager)] for manager in managers]
        for manager in related:
            manager.leaf_count += 1
        relation.translate(tree, [manager.node for manager in related], install, args)

    def wrapper(*args: Any) -> None:
        install(*args)
        if managers := relation.managers(args):
            _copy(managers[0], name, copy, managers, args)

    return wrapper


def _wrap_epilogue(method: _Method) -> _Method:
    def copy(translation: Translation, tree: Tree, function: Any, _text: Any, stack: Any) -> None:
        tree.epilogue_count += 1
        if translation.python_guard is None:
            clauses.add_python(tree, function, stack)
            return
        parts, closure = translation.python_guard
        names = {**function.__globals__, **closure}
        for part in parts:
            clauses.add(tree, part, names, stack)

    def wrapper(self: Any, *args: Any) -> None:
        method(self, *args)
        _copy(self, "add_epilogue_lambda_guard", copy, *args)

    return wrapper


def _wrap_python_guard(method: _Method) -> _Method:
    """Notes the clauses that Dynamo is about to join into one epilogue, to translate each alone."""
    signature = inspect.signature(method)

    def wrapper(*args: Any, **keywords: Any) -> None:
        translation = _state.translation or Translation()
        given = signature.bind(*args, **keywords).arguments
        closure = given.get("closure_vars")
        translation.python_guard = (
            given["code_parts"],
            dynamo._get_closure_vars() if closure is None else closure,
        )
        try:
            method(*args, **keywords)
        finally:
            translation.python_guard = None

    return wrapper


def _fitting(*candidates: Hook) -> Iterator[Hook]:
    """The row with this PyTorch's signature. Versions differ in which builders they have.

    Without one, only the entries that use this builder are left to Dynamo.
    """
    owner, name = candidates[0].owner, candidates[0].name
    if name not in vars(owner):
        return
    if row := next((row for row in candidates if not row.mismatch()), None):
        yield row
    elif owner is not native.DictGuardManager:  # It overrides some only to raise an error.
        changed_methods.add(name)


def hooks() -> Iterator[Hook]:
    for owner in (native.GuardManager, native.DictGuardManager):
        for name, accessor in accessors.ACCESSORS.items():
            signature = " ".join(["self", accessor.operand or "", *accessors.COMMON])
            yield from _fitting(Hook(owner, name, signature, partial(_wrap_accessor, name)))
        on_dict = owner is native.DictGuardManager
        for name, versions_of_leaf in leaves.LEAVES.items():
            yield from _fitting(
                *(
                    Hook(
                        owner,
                        name,
                        f"self {each.parameters}",
                        partial(_wrap_leaf, name, each, on_dict),
                    )
                    for each in versions_of_leaf
                )
            )
    for name, relation in relations.RELATIONS.items():
        yield from _fitting(Hook(dynamo, name, relation.parameters, partial(_wrap_relation, name)))
    root, epilogue = native.RootGuardManager, "add_epilogue_lambda_guard"
    yield from _fitting(Hook(root, epilogue, "self object object object", _wrap_epilogue))
    yield Hook(dynamo, "_get_closure_vars", "")
    # If this has any other parameter, the epilogue may hold more than the clauses.
    builder, add = dynamo.GuardBuilder, "add_python_lambda_leaf_guard_to_root"
    parameters = "self code_parts verbose_code_parts closure_vars is_epilogue"
    for row in _fitting(Hook(builder, add, parameters, _wrap_python_guard)):
        if len(inspect.signature(row.target()).parameters) == len(parameters.split()):
            yield row
