"""Puts a checker in the place of Dynamo's tree.

A cache entry keeps a raw pointer to `root` as it is when the entry is made. So until then `root`
is a thin one, whose only leaf is the checker. Afterwards it is the full tree again, which Dynamo
goes on using for logs and recompile reasons. Entries that are compiled ahead of time never get a
cache entry, and read `root` on every call.

Under the stance `skip_guard_eval_unsafe` a cache entry runs `diff_guard_root` instead, which in
stock holds the guards that tell entries apart. Here it is a second thin root.
"""

import sys
import types
import weakref
from collections.abc import Callable
from typing import Any

from torch._dynamo.guards import CheckFunctionManager, GuardManagerWrapper

from guardkit._dynamo import delegates, full_tree, verify, versions
from guardkit._guards import Checker, DirectEntry
from guardkit._hooks import Hook

# The checkers and thin roots of entries that Dynamo has dropped. A guard's Python code can cause
# that in the middle of the entry's own check, so they are freed only by a later serve().
_retired: list[tuple[Checker, Any, Any]] = []

listeners: list[Callable[["ServedGuards", types.CodeType, frozenset[str]], None]] = []
"""Told of each entry that is served, with its function's code and the features in force."""


class ServedGuards(GuardManagerWrapper):
    """The class that a wrapper has from serve() until Dynamo drops its entry."""

    checker: Checker
    full_root: Any
    thin_root: Any
    family: "weakref.WeakSet[ServedGuards]"  # The served entries of the same function.
    differences: Any = None  # The part of the full tree that tells them apart, made on first use.
    maker: "weakref.ref[CheckFunctionManager]"  # What built it, until there is a cache entry.
    direct: DirectEntry | None = None  # What direct calls keep.
    report_data: Any = None  # What the reports keep for as long as the entry lives.

    def __setattr__(
        self,
        name: str,
        value: Any,
        _is_finalizing: Callable[[], bool] = sys.is_finalizing,
        _set: Callable[[Any, str, Any], None] = GuardManagerWrapper.__setattr__,
    ) -> None:
        """The entry's C++ destructor calls this, and aborts on an exception.

        That can be at exit, when this module's globals are gone.
        """
        if not _is_finalizing() and name == versions.CACHE_LINK:
            self._follow_link(value)
        _set(self, name, value)

    def _follow_link(self, entry: object) -> None:
        if entry is not None:
            self.root = self.full_root
            if maker := vars(self).pop("maker", lambda: None)():
                versions.leave_to_its_entry(maker)
        elif getattr(self, versions.CACHE_LINK) is not None:
            self._retire()

    def _retire(self) -> None:
        """Release all that guardkit added. Dynamo may keep the wrapper itself for good."""
        if direct := vars(self).pop("direct", None):
            direct.close()
        self.checker.close()
        _retired.append((self.checker, self.thin_root, self.diff_guard_root))
        del self.checker, self.full_root, self.thin_root, self.family
        self.diff_guard_root = None
        vars(self).pop("differences", None)
        vars(self).pop("report_data", None)
        object.__setattr__(self, "__class__", GuardManagerWrapper)

    def check(self, x: Any) -> bool:
        passes = super().check(x)
        if self.root is self.thin_root:
            verify.raise_pending()
        return passes

    def check_verbose(self, x: Any) -> Any:
        return full_tree.check_verbose(self.full_root, x)

    def populate_diff_guard_manager(self) -> None:
        """Dynamo calls this when `diff_guard_sources` may have grown."""
        self.differences = None

    def is_best_guess(self, scope: dict[str, Any]) -> bool:
        """Whether `skip_guard_eval_unsafe` takes this entry for a call that fails its guards."""
        if (differences := self.differences) is None:
            differences = self.differences = self.clone_with_chosen_sources(self.diff_guard_sources)
        if differences is None or not full_tree.check(differences, scope):
            return False
        # Entries were compared by the text of their guards, in which unequal values can look alike.
        others = [vars(other).get("checker") for other in self.family if other is not self]
        return not any(checker and checker(scope) for checker in others)

    def __str__(self) -> str:
        stock = object.__new__(GuardManagerWrapper)
        vars(stock).update(vars(self), root=self.full_root)
        return str(stock)


def _thin_root(leaf: Callable[[dict[str, Any]], object]) -> Any:
    root = delegates.private_root()
    root.add_lambda_guard(leaf, ["guardkit"], None)
    return root


def serve(
    guards: Any, checker: Checker, verified: bool, family: "weakref.WeakSet[ServedGuards]"
) -> None:
    _retired[:] = [retired for retired in _retired if retired[0].running]
    leaf = verify.Verifier(checker, guards.root) if verified else checker
    served = weakref.proxy(guards)  # The collector cannot see a cycle through a root.
    thin_root = _thin_root(leaf)
    vars(guards).update(
        checker=checker,
        family=family,
        full_root=guards.root,
        thin_root=thin_root,
        root=thin_root,
        diff_guard_root=_thin_root(lambda scope: leaf(scope) or served.is_best_guess(scope)),
    )
    guards.__class__ = ServedGuards
    family.add(guards)


def hooks() -> list[Hook]:
    """The methods that ServedGuards overrides, and those with which entries are told apart."""
    return [
        Hook(GuardManagerWrapper, name, signature)
        for name, signature in {
            "check": "self _",
            "check_verbose": "self _",
            "populate_diff_guard_manager": "self",
            "collect_diff_guard_sources": "self",
            "clone_with_chosen_sources": "self _",
        }.items()
    ]
