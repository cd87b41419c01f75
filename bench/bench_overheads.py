"""What guardkit costs besides a check: compile time, memory, writes to watched dicts, and the
recordings that a median hides. Each figure stands beside stock's from the same run.

    bench_overheads.py               # all of it, which takes several minutes
    bench_overheads.py writes churn
"""

import argparse
import contextlib
import ctypes
import functools
import gc
import itertools
import statistics
import sys
import time
import types
from unittest import mock

import torch
import transformers as hf
from torch._dynamo.guards import CheckFunctionManager

import call_cost
import guard_cost
from guardkit import _guards
from guardkit._dynamo import entry as served

ENGINES = ("stock", "guardkit")
MANY_ENTRIES = 64


def report(what, figure, target, met):
    print(f"{what}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)


def llama(layers):
    options = {"num_key_value_heads": 2, "use_cache": False, **guard_cost.SMALL}
    return hf.LlamaForCausalLM(hf.LlamaConfig(num_hidden_layers=layers, **options)).eval()


class Mallinfo(ctypes.Structure):
    _fields_ = tuple((f"field{index}", ctypes.c_size_t) for index in range(10))


def heap_bytes():
    """All that malloc has handed out."""
    gc.collect()
    libc = ctypes.CDLL(None)
    libc.mallinfo2.restype = Mallinfo
    info = libc.mallinfo2()
    return info.field4 + info.field7  # Mapped blocks, and those in use in the heap.


@contextlib.contextmanager
def timed_guard_building(seconds):
    """Adds to `seconds` the time that Dynamo, and guardkit in it, takes to build guards."""
    build = CheckFunctionManager.__init__

    def timed(*args, **keywords):
        start = time.perf_counter()
        build(*args, **keywords)
        seconds.append(time.perf_counter() - start)

    CheckFunctionManager.__init__ = timed
    try:
        yield
    finally:
        CheckFunctionManager.__init__ = build


def compile_llama(engine, model):
    """The compiled function, and the seconds until it had compiled and was ready to go direct."""
    compiled = torch.compile(guard_cost.own_copy(guard_cost.call), backend="eager", fullgraph=True)
    building = []
    with call_cost.ENGINES[engine][0](), timed_guard_building(building):
        start = time.perf_counter()
        compiled(model, guard_cost.tokens(2))
        first_call = time.perf_counter()
        for _ in range(2):
            compiled(model, guard_cost.tokens(2))
        end = time.perf_counter()
        return compiled, end - start, sum(building) + end - first_call


def compile_time():
    """The rest of a compilation is the same for both, and varies by more than the difference."""
    model, runs = llama(32), {engine: [] for engine in ENGINES}
    compile_llama("guardkit", model)
    for engine in ENGINES * 3:
        torch._dynamo.reset()
        gc.collect()
        runs[engine].append(compile_llama(engine, model)[1:])
    (stock, stock_guards), (ours, our_guards) = (
        map(statistics.median, zip(*runs[engine], strict=True)) for engine in ENGINES
    )
    print(f"llama compiles in {stock:.2f} s under stock and {ours:.2f} s under guardkit")
    print(f"of which guards and the next two calls: {stock_guards:.2f} s and {our_guards:.2f} s")
    added = (our_guards - stock_guards) / stock
    report("compile time added", f"{added:.1%}", "8%", added <= 0.08)


def entry_bytes(compiled):
    """What retiring the entry frees: everything that guardkit holds for it."""
    code = compiled.__wrapped__.__code__
    (entry,) = torch._dynamo.eval_frame._debug_get_cache_entry_list(code)
    before, blocks = heap_bytes(), sys.getallocatedblocks()
    entry.guard_manager.cache_entry = None
    freed = before - heap_bytes()
    return freed + (blocks - sys.getallocatedblocks()) * 128  # A generous mean for small objects.


def entry_memory():
    torch._dynamo.reset()
    size = entry_bytes(compile_llama("guardkit", llama(32))[0])
    report("memory of llama's entry", f"{size / 1e6:.2f} MB", "3.5 MB", size <= 3.5e6)


def further_entry():
    """By the library's own count, which leaves out the Python objects that the guards hold."""
    torch._dynamo.reset()
    sizes, model = [_guards.allocated_bytes()], llama(32)
    with guard_cost.guardkit_enabled():
        variant = guard_cost.Variant(model, guard_cost.tokens, [2], False)
        for batch in (2, 3):
            for _ in range(10):
                variant.compiled(model, guard_cost.tokens(batch))
            gc.collect()
            sizes.append(_guards.allocated_bytes())
    first, second = ((after - before) / 1e6 for before, after in itertools.pairwise(sizes))
    print(f"llama's first entry holds {first:.2f} MB, and a second {second:.2f} MB", flush=True)


def growth():
    figures = {}
    for layers in (32, 320):
        torch._dynamo.reset()
        model, variants, heaps = llama(layers), {}, {}
        workload = (model, guard_cost.tokens, [2], None)
        no_guards = {"guard_filter_fn": torch.compiler.skip_all_guards_unsafe}
        for name in ("none", *ENGINES):
            before = heap_bytes()
            with guard_cost.ENGINES.get(name, contextlib.nullcontext)():
                variants[name] = guard_cost.Variant(
                    *workload, no_guards if name == "none" else None
                )
            heaps[name] = heap_bytes() - before
        calls = guard_cost.sample(variants, 300)
        times = [calls[name] - calls["none"] for name in ENGINES]
        figures[layers] = (*times, heaps["stock"], entry_bytes(variants["guardkit"].compiled))
        row = "{} layers: stock {:.0f} us, guardkit {:.1f} us; stock {:.1f} MB, guardkit {:.2f} MB"
        print(row.format(layers, *times, *(size / 1e6 for size in figures[layers][2:])), flush=True)
    ratios = [large / small for large, small in zip(figures[320], figures[32], strict=True)]
    for what, stock, ours in (("time", *ratios[:2]), ("memory", *ratios[2:])):
        report(f"growth of {what}", f"{ours:.1f}x", f"stock's {stock:.1f}x", ours <= stock)


def guarded_globals(engine):
    """Globals of which a compiled function has read one, and that function."""
    names = {**globals(), "SCALE": "ab"}
    code = (lambda x: x * len(SCALE)).__code__.replace()  # noqa: F821
    with guard_cost.ENGINES[engine]():
        compiled = torch.compile(types.FunctionType(code, names), backend="eager")
        for _ in range(10):
            compiled(torch.ones(1))
    return names, compiled


def writes():
    """A loop that stores to another global. Dynamo has a watcher of its own on the same dict."""

    def count(times):
        global counter
        for counter in range(times):  # noqa: B007
            pass

    def nanoseconds(names):
        loop = types.FunctionType(count.__code__, names)
        start = time.perf_counter_ns()
        loop(100_000)
        return (time.perf_counter_ns() - start) / 100_000

    guarded = [guarded_globals(engine) for engine in ENGINES]
    dicts = [{**globals()}, *(names for names, _ in guarded)]
    rounds = [[nanoseconds(names) for names in dicts] for _ in range(51)]
    over_plain = statistics.median(ours - plain for plain, _, ours in rounds)
    added = statistics.median(ours - stock for _, stock, ours in rounds)
    print(f"a write to a dict that both watch: {over_plain:.1f} ns more than to a plain one")
    report("of which guardkit's", f"{added:.1f} ns", "20 ns", added <= 20)


def churn():
    """The mean call from the very first, so that every recording that was in vain is counted."""
    for build in (guard_cost.drift, guard_cost.churn):
        torch._dynamo.reset()
        model, make_args = build()
        variants = {}
        for engine in ENGINES:
            with guard_cost.ENGINES[engine]():
                variants[engine] = guard_cost.Variant(model, make_args, [2], None, warm_up=1)
        calls = [[variants[engine].time_us() for engine in ENGINES] for _ in range(2000)]
        stock, ours = map(statistics.mean, zip(*calls, strict=True))
        report(
            f"{build.__name__}, mean call",
            f"{ours:.0f} us",
            f"stock's {stock:.0f} us",
            ours <= stock,
        )


@contextlib.contextmanager
def replaced_checks(checks):
    """Serves entries as guardkit does, but by functions that can be replaced. Lists them."""

    def serve(guards, checker, *rest):
        checks.append(functools.partial(checker))
        original(guards, checks[-1], *rest)
        guards.checker = checker

    original = served.serve
    with guard_cost.ENGINES["guardkit"](), mock.patch.object(served, "serve", serve):
        yield


def rotation(engine, count):
    with engine, torch._dynamo.config.patch(recompile_limit=count):
        return guard_cost.Variant(*guard_cost.mlp(), range(2, 2 + count), False, warm_up=20)


def walk_alone(count):
    """In a rotation the right entry is always Dynamo's last, so the verdicts need no check."""
    checks = []
    variant = rotation(replaced_checks(checks), count)
    verdicts = itertools.cycle([False] * (count - 1) + [True])
    for check in checks:
        check.__setstate__((next, (verdicts,), None, None))
    return variant


def entries():
    """What each entry adds to a call that has to pass over it."""
    variants = {}
    for count in (1, MANY_ENTRIES):
        variants["Dynamo's walk alone", count] = walk_alone(count)
        for name in ENGINES:
            variants[name, count] = rotation(guard_cost.ENGINES[name](), count)
    calls = guard_cost.sample(variants, 1000)
    for name in dict(variants.keys()):
        each = (calls[name, MANY_ENTRIES] - calls[name, 1]) / (MANY_ENTRIES - 1)
        print(f"a wrong entry among {MANY_ENTRIES}, {name}: {each:.2f} us", flush=True)


PARTS = {
    part.__name__: part
    for part in (writes, churn, entries, entry_memory, further_entry, compile_time, growth)
}


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    chosen = parser.parse_args().parts or PARTS
    if unknown := sorted(set(chosen) - set(PARTS)):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    torch.set_num_threads(1)
    for name in chosen:
        PARTS[name]()


if __name__ == "__main__":
    main()
