"""Why a call goes the ordinary way, or skips less than it could, and what would help."""

from typing import NamedTuple

from guardkit._guards import Checker, DirectEntry
from guardkit._reports.journal import Way


class Obstacle(NamedTuple):
    reason: str
    remedy: str | None = None


# The C code and guardkit._direct name these by their keys.
OBSTACLES = {
    "off": Obstacle(
        "it was compiled without direct calls",
        "guardkit.enable() turns them on, where `python -m guardkit doctor` shows them",
    ),
    "not_called": Obstacle("no call has hit an entry yet"),
    "inner_frame": Obstacle(
        "it is called from inside another compiled function, or through a wrapper that "
        "guardkit does not know",
        "remove the graph break that makes it a frame of its own, or compile it by itself",
    ),
    "verify_mode": Obstacle(
        "it was compiled in verify mode", "compile it after guardkit.enable() without verify"
    ),
    "traced": Obstacle(
        "a debugger, a coverage tool or a profiler of Python's is active", "run it without that"
    ),
    "profiler": Obstacle("PyTorch's profiler is active", "run it outside the profiler"),
    "stance": Obstacle("a stance is set", 'torch.compiler.set_stance("default")'),
    "guard_collectives": Obstacle(
        "guard collectives are on, so the ranks vote on every call",
        "torch.compiler.set_enable_guard_collectives(False)",
    ),
    "outer_tracer": Obstacle("it is called while FX, torch.export or torch.compile is tracing"),
    "dispatch_keys": Obstacle(
        "it is called under a dispatch mode, a torch.func transform or torch.jit.trace",
        "call it outside those, or compile the function that applies the transform",
    ),
    "nested": Obstacle(
        "it is called from inside another compiled function", "compile only one of the two"
    ),
    "hooks": Obstacle(
        "the module that was compiled has hooks, which run outside the compiled code",
        "remove them, or compile a function that calls the module",
    ),
    "global_hooks": Obstacle(
        "there are hooks for all modules", "remove those of register_module_forward_hook() and kin"
    ),
    "compiled_twice": Obstacle(
        "its module was compiled both by torch.compile(module) and by module.compile()",
        "use only one of them",
    ),
    "own_call": Obstacle(
        "its module overrides _call_impl or __getattribute__",
        "compile a function that calls the module",
    ),
    "replaced": Obstacle(
        "one of PyTorch's wrappers on its way has been replaced, and must be run",
        "undo the patch",
    ),
    "context": Obstacle("its backend, or compiled autograd, sets up a context around every call"),
    "loaded": Obstacle("it was compiled ahead of time, or loaded from a saved package"),
    "precompiled": Obstacle("it has precompiled entries, which come first"),
    "skipped": Obstacle(
        "Dynamo has given up on it, and runs it as it is", "see TORCH_LOGS=+dynamo for the cause"
    ),
    "callees": Obstacle(
        "it has a graph break or a side effect, and Dynamo compiles nothing more under it",
        "stop it from reaching the recompile limit",
    ),
    "other_entry": Obstacle(
        "an entry that comes first was compiled without direct calls, or is checked by Dynamo",
        "call guardkit.enable() before the first compilation, or torch.compiler.reset() after it",
    ),
    "other_globals": Obstacle("its code was compiled for a function with other globals"),
    "many_arguments": Obstacle("it has over 255 arguments", "pass them in a list or a dict"),
    "recording_order": Obstacle("Inductor is recording the order in which graphs run"),
    "breakpoint": Obstacle("Dynamo's bytecode debugger is in use"),
    "bytecode": Obstacle("its rewritten bytecode is of a form that guardkit does not know"),
    "failure": Obstacle("guardkit failed to prepare it", "run `python -m guardkit doctor`"),
    # With these a call still goes direct.
    "prologue": Obstacle(
        "guardkit does not know the bytecode that loads the graph's inputs, so that is run, and "
        "the wrappers around the graph"
    ),
    "runtime_wrapper": Obstacle(
        "AOTAutograd's wrapper is run, for gradients, autocast, or outputs and inputs that alias",
        "for inference, call it under torch.no_grad()",
    ),
    "wrapper": Obstacle("a wrapper around the graph is run, which has more to do than usual"),
}


def way_of(checker: Checker, entry: DirectEntry | None, is_loaded: bool) -> Way:
    """How the latest call went that this entry knows of."""
    if entry is None:
        return Way(0, 0, False, *OBSTACLES["off"])
    if not entry.noted:
        bypass = "loaded" if is_loaded else "inner_frame"
        obstacle = OBSTACLES[bypass if checker.hits else "not_called"]
        return Way(0 if checker.hits else -1, 0, False, *obstacle)
    key = entry.obstacle or getattr(entry.body, "shortfall", None)
    return Way(entry.noted, entry.calls, not entry.obstacle, *(OBSTACLES[key] if key else ()))
