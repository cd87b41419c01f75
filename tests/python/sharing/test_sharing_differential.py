"""Random programs give the same values over guardkit's channels as over PyTorch's.

A program is a list of steps, each for one of a few processes, the actors. One step runs at a time,
so the answers do not depend on timing. On guardkit, a program must get as far as on PyTorch.
SHARING_PROGRAMS sets how many are run for each strategy.
"""

import collections
import multiprocessing
import os
import random
import time
import zlib

import pytest
import torch

import guardkit.multiprocessing as mp
from sharing_support import PATIENCE, isolated

PROGRAMS = int(os.environ.get("SHARING_PROGRAMS", "6"))
STEPS = 120
ACTORS = 3
NAMES = "abcd"  # Of the tensors that an actor can hold.
CHANNELS = ("Queue", "JoinableQueue", "SimpleQueue", "one-way Pipe", "duplex Pipe")
DTYPES = (torch.float32, torch.int64, torch.uint8, torch.bfloat16)
ELEMENTS = (0, 1, 6, 6, 1000, 1000, 20_000, 600_000)

# Upper bounds of what PyTorch's channels are charged, and lower bounds of what they hold.
INTEGER_BYTES, TENSOR_BYTES, SOCKET_MESSAGE_BYTES = 22, 600, 1280
PIPE_BYTES, SOCKET_BYTES = 56_000, 200_000


class Author:
    """Writes steps that PyTorch's channels have room for, up to filling them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.held = [set() for _ in range(ACTORS)]
        self.unread = {name: collections.deque() for name in CHANNELS}  # (Charge, sender, tensors).
        self.next_integer = 1 << 20

    def program(self):
        writers = {self.make: 3, self.send: 6, self.receive: 5, self.change: 4, self.leave: 0.4}
        steps = []
        while len(steps) < STEPS:
            (write,) = self.random.choices(list(writers), list(writers.values()))
            steps += write(self.random.randrange(ACTORS))
        for channel, unread in self.unread.items():
            steps += self.receive(0, channel, len(unread))
        return steps + [(actor, "look") for actor in range(ACTORS)]

    def make(self, actor):
        choose = self.random.choice
        self.held[actor].add(name := choose(NAMES))
        form = choose(("plain", "plain", "transposed", "parameter", "shared"))
        return [(actor, "make", name, choose(ELEMENTS), choose(DTYPES), form)]

    def change(self, actor):
        if not self.held[actor]:
            return []
        name = self.random.choice(sorted(self.held[actor]))
        action = self.random.choice(("add", "add", "narrow", "drop"))
        if action == "drop":
            self.held[actor].remove(name)
        return [(actor, action, name), (self.random.randrange(ACTORS), "look")]

    def send(self, actor):
        channel = self.random.choice(CHANNELS)
        if channel in ("Queue", "JoinableQueue"):  # The threads of two senders would race.
            actor = CHANNELS.index(channel)
        held = sorted(self.held[actor])
        names = self.random.sample(held, self.random.randint(0, len(held)))
        padding = self.random.choice((0, 0, 0, 300, 5000))
        charge = INTEGER_BYTES + len(names) * TENSOR_BYTES + (padding and 2 * padding + 100)
        room = PIPE_BYTES
        if channel == "duplex Pipe":
            charge, room = max(2 * charge, SOCKET_MESSAGE_BYTES), SOCKET_BYTES
        room -= sum(each[0] for each in self.unread[channel])
        count = min(room // charge, self.random.choice((1, 1, 3, 20 if names else 3000)))
        self.unread[channel] += [(charge, actor, names)] * count
        self.next_integer += count
        return [(actor, "send", channel, self.next_integer, count, names, padding)]

    def receive(self, actor, channel=None, count=None):
        channel = channel or self.random.choice(CHANNELS)
        unread = self.unread[channel]
        count = self.random.randint(0, len(unread)) if count is None else count
        for _ in range(count):
            self.held[actor].update(unread.popleft()[2])
        return [(actor, "receive", channel, count)]

    def leave(self, actor):
        """The actor exits with messages unread, and another takes its place.

        By descriptor, PyTorch cannot deliver the tensors of a sender that has left, so another
        actor takes those first.
        """
        steps = []
        for channel, unread in self.unread.items():
            ends = [
                i + 1 for i, (_, sender, names) in enumerate(unread) if sender == actor and names
            ]
            steps += self.receive((actor + 1) % ACTORS, channel, max(ends, default=0))
        self.held[actor].clear()
        return [*steps, (actor, "leave")]


def describe(tensor):
    content = tensor.detach().clone(memory_format=torch.contiguous_format).view(-1)
    checksum = zlib.crc32(content.view(torch.uint8).numpy()) if content.numel() else 0
    layout = tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
    return type(tensor).__name__, str(tensor.dtype), layout, tensor.requires_grad, checksum


class Actor:
    def __init__(self, channels):
        self.channels, self.held = channels, {}

    def make(self, name, elements, dtype, form):
        tensor = (torch.arange(elements) % 100).to(dtype)
        if form == "transposed" and elements % 2 == 0:
            tensor = tensor.view(2, elements // 2).t()
        elif form == "parameter":
            tensor = torch.nn.Parameter(tensor, dtype.is_floating_point)
        elif form == "shared":
            tensor.share_memory_()
        self.held[name] = tensor

    def add(self, name):
        self.held[name].detach().add_(1)

    def narrow(self, name):
        self.held[name] = self.held[name].detach()[1::2]

    def drop(self, name):
        del self.held[name]

    def look(self):
        return {name: describe(tensor) for name, tensor in self.held.items()}

    def send(self, channel, first, count, names, padding):
        tensors = {name: self.held[name] for name in names}
        for number in range(first, first + count):
            self.channels[channel][0](
                (number, tensors, bytes(padding)) if names or padding else number
            )
        # PyTorch's queue moves storages in a thread, which must not race with the next step.
        storages = [each.untyped_storage() for each in tensors.values()] if count else []
        while not all(each.is_shared() or not each.nbytes() for each in storages):
            time.sleep(0.001)

    def receive(self, channel, count):
        seen = []
        for _ in range(count):
            message = self.channels[channel][1]()
            if isinstance(message, tuple):
                self.held.update(message[1])
                message = message[0], list(message[1]), len(message[2])
            seen.append(message)
        return seen, self.look()


def act(channels, orders):
    actor = Actor(channels)
    while (step := orders.recv())[0] != "leave":
        try:
            orders.send(("done", getattr(actor, step[0])(*step[1:])))
        except Exception as error:
            orders.send(("failed", repr(error)))


def open_channel(context, name):
    if name.endswith("Pipe"):
        reader, writer = context.Pipe(name == "duplex Pipe")
        return writer.send, reader.recv
    queue = getattr(context, name)()
    return queue.put, queue.get


def answers(library, program):
    """Each step's answer, up to the first step that fails or hangs, and why it did."""
    context = library.get_context("fork")
    channels = {name: open_channel(context, name) for name in CHANNELS}

    def start():
        here, there = multiprocessing.Pipe()
        process = context.Process(target=act, args=(channels, there), daemon=True)
        process.start()
        there.close()
        return process, here

    actors, given = [start() for _ in range(ACTORS)], []
    try:
        for number, *step in [*program, *((each, "leave") for each in range(ACTORS))]:
            process, orders = actors[number]
            orders.send(step)
            if step == ["leave"]:
                process.join(PATIENCE / 4)
                outcome, answer = "done" if process.exitcode == 0 else "hung or died", None
                if outcome == "done" and len(given) < len(program):
                    actors[number] = start()
            else:
                outcome, answer = orders.recv() if orders.poll(PATIENCE / 4) else ("hung", None)
            if outcome != "done":
                return given, f"{step} {outcome}: {answer}"
            given.append(answer)
        return given, None
    finally:
        for process, _ in actors:
            process.kill()
            process.join()


def compare(seed):
    """Return whether the program finished on PyTorch."""
    program = Author(seed).program()
    expected, stock_failure = answers(torch.multiprocessing, program)
    found, failure = answers(mp, program)
    for step, ours, theirs in zip(program, found, expected, strict=False):
        assert ours == theirs, f"seed {seed}, step {step}"
    assert len(found) >= len(expected), f"seed {seed}: {failure}"
    return stock_failure is None


@pytest.mark.parametrize("strategy", sorted(mp.get_all_sharing_strategies()))
@pytest.mark.parametrize("first_seed", range(0, PROGRAMS, 6))
@isolated
def test_what_finishes_on_pytorch_finishes_with_the_same_values(strategy, first_seed):
    mp.set_sharing_strategy(strategy)
    finished = [compare(f"{strategy} {seed}") for seed in range(first_seed, first_seed + 6)]
    assert sum(finished) >= 3, "the programs must be ones that PyTorch can run"
