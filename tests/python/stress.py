"""Random mutations of random objects under random guards, against the four opinions.

The collector runs, addresses are reused, and a second thread makes changes in mid-check.
"""

import argparse
import collections
import concurrent.futures
import contextlib
import gc
import random
import sys
import warnings

import guardkit
from opinions import WARM_CHECKS, Opinions
from random_guards import Guarder
from random_mutations import Mutator, snapshot
from random_objects import Maker

MUTATIONS_PER_WORLD = 200
# A plan stops witnessing what keeps changing, so it is replaced before it has learnt that.
MUTATIONS_PER_PLAN = 8


def _witness_hits():
    return guardkit._guards.totals()[0]


class World:
    def __init__(self, seed, counts, other_thread, verified):
        self.rng = random.Random(seed)
        self.counts, self.other_thread = counts, other_thread
        self.verified = verified
        maker = Maker(self.rng)
        self.mutator = Mutator(self.rng, maker)
        self.scope = {name: maker.value(3) for name in ("p", "q")}
        self.scope["r"] = [maker.value(2), self.mutator.pick(self.scope)]
        if self.scope["r"][1] is self.scope:
            self.scope["r"].pop()
        self.is_interruptible = False
        self.undo = None

    def _interrupt(self, _):
        if self.is_interruptible:
            self.is_interruptible = False
            self.other_thread.submit(self._mutate).result()
            self.counts["in mid-check"] += 1
            gc.collect(0)
        return True

    def _guard(self):
        guarder = Guarder(self.rng, self._interrupt)
        self.opinions = Opinions(lambda root: guarder.guard_scope(root, self.scope))
        # Dynamo frees a tensor that a getter has made, and takes the next at its address for a
        # duplicate. These leaves are added too late to be copied, and so are Dynamo's alone.
        self.kept = kept = []
        for manager in guarder.kept_apart:
            manager.add_lambda_guard(lambda tensor: not kept.append(tensor), [], None)

    def _mutate(self):
        for _ in range(100):
            target = self.mutator.pick(self.scope)
            if self.rng.random() < 0.15:
                holder = target if type(target) in (list, dict) and target else self.scope
                self.undo, is_reused = self.mutator.reuse_address(holder)
                self.counts["at a reused address"] += is_reused
                is_changed = self.undo is not None
            else:
                self.undo = snapshot(target)
                is_changed = target is not self.scope and self.mutator.change(target)
            if is_changed:
                self.counts["mutations"] += 1
                return

    def _check(self):
        passes = self.opinions(**self.scope)
        self.kept.clear()
        return passes

    def _step(self):
        """Returns whether the guards hold afterwards."""
        hits = _witness_hits()
        self._check()
        was_witnessed = _witness_hits() > hits
        self.is_interruptible = self.rng.random() < 0.1
        if self.is_interruptible:
            # The evaluators see different states, so all that counts is what comes after.
            with contextlib.suppress(guardkit.DisagreementError):
                self.opinions.checker(dict(self.scope))
        if self.is_interruptible or self.undo is None:
            self.is_interruptible = False
            self._mutate()
        if self.rng.random() < 0.3:
            gc.collect(0)
        passes = self._check()
        self.counts["under a witness"] += was_witnessed
        self.counts["misses"] += not passes
        if self.undo and (not passes or self.rng.random() < 0.5):
            with contextlib.suppress(AttributeError, RuntimeError, TypeError):
                self.undo()
            passes = self._check()
        self.undo = None
        return passes

    def run(self):
        holds = False
        for step in range(MUTATIONS_PER_WORLD):
            if not holds:
                self._guard()
            if not holds or step % MUTATIONS_PER_PLAN == 0:
                self.opinions.forget(self.verified)
                for _ in range(WARM_CHECKS - 1):
                    self.opinions.checker(dict(self.scope))
            holds = self._step()
        del self.opinions  # It refers to this world, and the collector cannot see that.


def run(first_seed, mutations, verified):
    """Raises on the first disagreement, and otherwise returns what was done."""
    counts = collections.Counter()
    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None  # Dynamo's hasattr reports there.
    gc.freeze()  # PyTorch's own objects would take most of each collection.
    try:
        with concurrent.futures.ThreadPoolExecutor(1) as other_thread, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            while counts["mutations"] < mutations:
                seed = first_seed + counts["worlds"]
                try:
                    World(seed, counts, other_thread, verified).run()
                except Exception as error:
                    error.add_note(f"in the world of seed {seed}")
                    raise
                counts["worlds"] += 1
                gc.collect()
    finally:
        gc.unfreeze()
        sys.unraisablehook = hook
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutations", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first world")
    parser.add_argument("--no-verify", action="store_true", help="leave the reference out")
    options = parser.parse_args()
    done = run(options.seed, options.mutations, not options.no_verify)
    print("No disagreement:", ", ".join(f"{count:,} {what}" for what, count in done.most_common()))
