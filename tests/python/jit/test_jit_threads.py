"""One dispatcher, called from several threads."""

import functools
import threading
import time

from guardkit import jit
from jit_support import Thing, giving, tier  # noqa: F401


def in_threads(function, count=6):
    results = [None] * count
    threads = [
        threading.Thread(target=lambda at=at: results.__setitem__(at, function(at)))
        for at in range(count)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def test_threads_that_miss_together_share_one_entry():
    @functools.partial(jit.Dispatcher, limit=1)
    def slow(trace, n):
        time.sleep(0.02)
        return giving(trace.arg("n").constant())

    assert (in_threads(lambda _: slow(7)), slow.entries) == ([7] * 6, 1)


def test_a_build_may_wait_for_a_thread_that_misses_too(monkeypatch):
    monkeypatch.setattr(jit._dispatcher, "_PATIENCE", 0.01)
    barrier = threading.Barrier(2)

    @jit.Dispatcher
    def meeting(trace):
        barrier.wait(60)
        return lambda: True

    assert in_threads(lambda _: meeting(), 2) == [True, True]


def test_threads_get_their_own_answers_while_guards_let_others_run():
    def is_even(thing):
        time.sleep(0)
        return thing.n % 2 == 0

    @functools.partial(jit.Dispatcher, limit=64)
    def describe(trace, thing):
        source = trace.arg("thing")
        source.identity()
        return giving((source.test(is_even), source.attr("n").constant()))

    def work(at):
        things = (Thing(n=at + n) for n in range(20))
        return all(describe(x) == describe(x) == (x.n % 2 == 0, x.n) for x in things)

    assert in_threads(work) == [True] * 6
    assert describe.entries == 0
