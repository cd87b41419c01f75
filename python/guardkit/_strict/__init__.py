"""Strict mode: the guards that Dynamo leaves out.

While Dynamo traces, `tracer` notes what it relies on. When it has built its own guards, each of
`_HOLES` adds those for one kind of hole to the same tree, from which guardkit copies them like any
other. No setting of Dynamo's is changed, and outside strict mode the hooks do nothing.
"""

import functools
from collections.abc import Callable
from typing import Any

from torch._dynamo.guards import CheckFunctionManager

from guardkit._strict import (
    aliasing,
    classes,
    floats,
    functions,
    hooks,
    lookups,
    order,
    tracer,
    virtual_bases,
)
from guardkit._strict.additions import Additions

_HOLES = (hooks, lookups, classes, virtual_bases, functions, order, floats, aliasing)


@functools.cache
def install(is_on: Callable[[], bool]) -> None:
    """Raises, with nothing hooked, where this PyTorch lacks something that is to be observed."""
    finish = CheckFunctionManager.compile_check_fn

    @functools.wraps(finish)
    def add_and_finish(self: Any, builder: Any, guards: list[Any], *args: Any) -> None:
        notes = tracer.take_notes(self.output_graph)
        if not is_on() or not guards:  # A filter may have asked for no guards at all.
            return finish(self, builder, guards, *args)
        additions = Additions(builder, self.output_graph, guards, notes)
        for hole in _HOLES:
            hole.close(additions)
        finish(self, builder, guards, *args)
        # Dynamo looks among these for the duplicate, to explain a miss.
        names = self.guard_manager.no_tensor_aliasing_sources
        self.guard_manager.no_tensor_aliasing_sources = [*{*names, *additions.unaliased_names}]

    tracer.install(is_on)
    CheckFunctionManager.compile_check_fn = add_and_finish  # type: ignore[method-assign,assignment]
