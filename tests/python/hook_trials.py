"""Makes the lookup of each row in the table of hooks fail in turn, and prints the outcomes as JSON.

The trials run in forks of one process, in which Dynamo is warm and guardkit has replaced nothing.
"""

import gc
import importlib
import json
import os
import sys
import traceback
import types
import warnings

import torch

import guardkit
from guardkit import _control, _features, _hooks
from guardkit._dynamo.selftest import expect_followed
from guardkit._torch import selftest


def in_a_child(function, *args):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            with open(writer, "w") as pipe:
                json.dump(function(*args), pipe)
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer)


def compute():
    settings = types.SimpleNamespace(name="a")
    expect_followed(lambda x: x * len(settings.name), lambda: setattr(settings, "name", "bb"))


def enable(**options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RuntimeWarning)
        guardkit.enable(strict=True, verify=True, **options)
    return [str(each.message) for each in caught if each.category is RuntimeWarning]


def snapshot():
    """The members of PyTorch's modules and classes, and of the tracer's tables of opcodes."""
    owners = [m for name, m in list(sys.modules.items()) if name.split(".")[0] == "torch"]
    members = [value for module in owners for value in list(vars(module).values())]
    owners += {id(value): value for value in members if issubclass(type(value), type)}.values()
    tables = [t for owner in owners if type(t := vars(owner).get("dispatch_table")) is list]
    return {id(o): dict(vars(o)) for o in owners} | {id(t): dict(enumerate(t)) for t in tables}


def healthy(stock):
    assert not enable(required=True)
    replaced = [
        (owner, name)
        for owner, members in snapshot().items()
        for name, value in members.items()
        if owner in stock and stock[owner].get(name) is not value
        if callable(value) or isinstance(value, classmethod)
    ]
    listed = {(id(row.owner), row.name) for rows in _hooks.table.values() for row in rows}
    return {
        "table": {feature: list(map(str, rows)) for feature, rows in _hooks.table.items()},
        "replaced": len(replaced),
        "unlisted": [key[1] for key in replaced if key not in listed],
    }


def without(name, computes):
    """Afterwards PyTorch and guardkit are as before, unless it has computed."""
    look_up, replace, undoers = _hooks.Hook.target, _hooks.Hook.replace, []

    def target(row):
        if str(row) == name:
            raise _hooks.HookError(f"this PyTorch has no {row}")
        return look_up(row)

    _hooks.Hook.target = target
    _hooks.Hook.replace = lambda *args: undoers.append(replace(*args)) or undoers[-1]
    try:
        enable(required=True)
    except RuntimeError as error:
        assert name in str(error) and not _hooks.in_force
    else:
        raise AssertionError(f"{name} was not required")
    outcome = enable() + enable(), sorted(_hooks.in_force), guardkit.stats()["features"]
    if computes:
        compute()
        assert guardkit.stats()["entries"] == 2 * _hooks.is_on("checking")
    guardkit.disable()
    for undo in reversed(undoers):
        undo()
    _hooks.Hook.target, _hooks.Hook.replace = look_up, replace
    for record in (_hooks.table, _features.failures, _control._state.warned):
        record.clear()
    return outcome


def main():
    torch.set_num_threads(1)
    compute()
    selftest.results()
    stock = snapshot()
    for feature in _features.FEATURES:
        if feature.hooks:
            importlib.import_module("guardkit." + feature.hooks.partition(":")[0])
    gc.freeze()
    found = in_a_child(healthy, stock)
    users = {name: [] for rows in found["table"].values() for name in rows}
    for feature, rows in found["table"].items():
        for name in set(rows):
            users[name].append(feature)
    outcomes = in_a_child(lambda: {name: [users[name], *without(name, False)] for name in users})
    # What is installed depends only on the features that are lost, so one row of each will do here.
    for name in {tuple(features): name for name, features in users.items()}.values():
        in_a_child(without, name, True)
    print(json.dumps(found | {"outcomes": outcomes}))
