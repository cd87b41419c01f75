"""Puts a checker in the place of Dynamo's tree.

A cache entry keeps a raw pointer to `root` as it is when the entry is made. So until then `root`
is a thin one, whose only leaf is the checker. Afterwards it is the full tree again, which Dynamo
goes on using for logs, recompile reasons and `skip_guard_eval_unsafe`. Entries that are compiled
ahead of time never get a cache entry, and read `root` on every call.
"""

import weakref
from typing import Any

from torch._dynamo.guards import CheckFunctionManager, GuardManagerWrapper

from guardkit._dynamo import delegates, verify, versions
from guardkit._guards import Checker

# A thin root can be released by code that its own check runs, so it is freed later.
_retired: list[tuple[Checker, Any]] = []


class ServedGuards(GuardManagerWrapper):
    checker: Checker
    full_root: Any
    thin_root: Any
    maker: "weakref.ref[CheckFunctionManager]"  # Until there is a cache entry.
    report_data: Any = None  # What the reports keep for as long as the entry lives.

    def __setattr__(self, name: str, value: Any) -> None:
        if name == versions.CACHE_LINK and value is not None:
            self.root = self.full_root
            if maker := vars(self).pop("maker", lambda: None)():
                versions.leave_to_its_entry(maker)
        elif name == versions.CACHE_LINK and getattr(self, name) is not None:
            self._retire()
        GuardManagerWrapper.__setattr__(self, name, value)

    def _retire(self) -> None:
        """Dynamo keeps a wrapper as long as any class that it guards, so leave nothing in it."""
        self.checker.close()
        _retired.append((self.checker, self.thin_root))
        del self.checker, self.full_root, self.thin_root
        vars(self).pop("report_data", None)
        object.__setattr__(self, "__class__", GuardManagerWrapper)

    def check(self, x: Any) -> bool:
        passes = super().check(x)
        if self.root is self.thin_root:
            verify.raise_pending()
        return passes

    def check_verbose(self, x: Any) -> Any:
        return self.full_root.check_verbose(x)

    def __str__(self) -> str:
        stock = object.__new__(GuardManagerWrapper)
        vars(stock).update(vars(self), root=self.full_root)
        return str(stock)


def serve(guards: Any, checker: Checker, verified: bool) -> None:
    _retired[:] = [pair for pair in _retired if pair[0].running]
    thin_root = delegates.private_root()
    leaf = verify.Verifier(checker, guards.root) if verified else checker
    thin_root.add_lambda_guard(leaf, ["guardkit"], None)
    vars(guards).update(checker=checker, full_root=guards.root, thin_root=thin_root, root=thin_root)
    guards.__class__ = ServedGuards
