"""Listens to the calls with which Dynamo builds a guard tree.

Only methods whose signatures are known are wrapped. Whatever else adds to a tree is found when
the tree is audited, so no guard can go missing. Outside a translation the wrappers do nothing.
"""

import contextlib
import functools
import inspect
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

from torch._C._dynamo import guards as native
from torch._dynamo import guards as dynamo

from guardkit._dynamo import accessors, clauses, leaves, relations, versions
from guardkit._dynamo.tree import Manager, Node, Tree
from guardkit._guards import Checker

_Method = Callable[..., Any]

# The methods of GuardManager, which unlike those of a dict's manager also apply to a root.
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
    tree = translation.find(manager) if translation and not translation.is_paused else None
    if translation and tree and not tree.obstacle:
        translation.is_paused = True
        try:
            action(translation, tree, *args)
        except Exception as error:
            tree.obstacle = f"{name} could not be translated: {type(error).__name__}"
        finally:
            translation.is_paused = False


def _parameters(method: _Method) -> list[tuple[str, str]]:
    """The name and the bare type of each parameter, as pybind11 documents them."""
    signature = re.match(r"\w+\((.*)\) -> ", (method.__doc__ or "").strip())
    found = re.findall(r"(\w+): (?:\w+\.)*(\w+)", signature[1]) if signature else []
    return [(name, "int" if kind == "SupportsInt" else kind) for name, kind in found]


def _types(method: _Method, skipped: int) -> str:
    return " ".join(kind for _, kind in _parameters(method)[skipped:])


def _wrap_accessor(name: str, method: _Method) -> _Method | None:
    accessor = accessors.ACCESSORS[name]
    names = [parameter for parameter, _ in _parameters(method)[1:]]
    if names != [*filter(None, [accessor.operand]), *accessors.COMMON]:
        return None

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


def _wrap_leaf(name: str, method: _Method, on_dict: bool) -> _Method | None:
    names = [parameter for parameter, _ in _parameters(method)[1:]]
    leaf = next(
        (each for each in leaves.LEAVES[name] if each.parameters == _types(method, 1)), None
    )
    if leaf is None:
        return None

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


def _wrap_relation(name: str, install: _Method) -> _Method | None:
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

    return wrapper if _types(install, 0) == relation.parameters else None


def _wrap_epilogue(method: _Method) -> _Method | None:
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

    return wrapper if _types(method, 1) == "object object object" else None


def _wrap_python_guard(method: _Method) -> _Method | None:
    """This sees the clauses that Dynamo is about to join into one epilogue."""
    signature = inspect.signature(method)
    expected = ["self", "code_parts", "verbose_code_parts", "closure_vars", "is_epilogue"]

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

    return wrapper if list(signature.parameters) == expected else None


def _replace(owner: Any, name: str, wrap: Callable[[_Method], _Method | None]) -> None:
    if name in vars(owner):
        method = getattr(owner, name)
        if wrapper := wrap(method):
            setattr(owner, name, functools.wraps(method)(wrapper))
        elif owner is not native.DictGuardManager:  # It has stubs that only refuse.
            changed_methods.add(name)


def wrap_builder(owner: type, name: str) -> None:
    """Translate the calls of one accessor or leaf of a class of managers."""
    if name in accessors.ACCESSORS:
        _replace(owner, name, functools.partial(_wrap_accessor, name))
    else:
        on_dict = owner is native.DictGuardManager
        _replace(owner, name, functools.partial(_wrap_leaf, name, on_dict=on_dict))


@functools.cache
def install() -> None:
    for owner in (native.GuardManager, native.DictGuardManager):
        for name in (*accessors.ACCESSORS, *leaves.LEAVES):
            wrap_builder(owner, name)
    for name in relations.RELATIONS:
        _replace(dynamo, name, functools.partial(_wrap_relation, name))
    _replace(native.RootGuardManager, "add_epilogue_lambda_guard", _wrap_epilogue)
    _replace(dynamo.GuardBuilder, "add_python_lambda_leaf_guard_to_root", _wrap_python_guard)
