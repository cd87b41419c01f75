"""Guard trees that are built by hand with Dynamo's own methods, and every opinion on them."""

import itertools

import torch
from torch._C._dynamo import guards as native
from torch._dynamo.guards import GuardManagerType

import guardkit
from guardkit._dynamo import translation
from harness import without_dict_tags

WARM_CHECKS = 3
_source_numbers = itertools.count()


def child(manager, accessor, *operand, ordered=None):
    """With `ordered`, a dict, the new manager reads the entries of such a dict by position."""
    is_plain = ordered is None
    kind = GuardManagerType.GUARD_MANAGER if is_plain else GuardManagerType.DICT_GUARD_MANAGER
    method = getattr(manager, f"{accessor}_manager")
    return method(*operand, f"source{next(_source_numbers)}", ordered, kind)


def local(root, name, **options):
    return child(root, "framelocals", (name, len(root.get_child_managers())), **options)


def leaf(manager, name, *operands):
    getattr(manager, f"add_{name}_guard")(*operands, [name], None)


def _takes(method, count):
    """Later versions of PyTorch have added parameters to some methods."""
    return f"arg{count - 1}:" in getattr(native.GuardManager, method).__doc__


def nan_leaf(manager, example):
    name = f"{type(example).__name__}_is_nan"
    leaf(manager, name, *[example] * _takes(f"add_{name}_guard", 3))


def tensor_leaf(manager, tensor, sizes=None, strides=None):
    sizes = list(tensor.shape) if sizes is None else sizes
    strides = list(tensor.stride()) if strides is None else strides
    arguments = [tensor, sizes, strides, "tensor", ["tensor"], None, type(tensor)]
    arguments.append(torch._C._dispatch_keys(tensor))
    manager.add_tensor_match_guard(*arguments, *[False] * _takes("add_tensor_match_guard", 9))


def marking_leaf(manager):
    """That no dimension is marked as dynamic."""
    if hasattr(manager, "add_dimension_marking_guard"):
        leaf(manager, "dimension_marking", {}, ["_dynamo_dynamic_indices"], {})
    else:
        leaf(manager, "dynamic_indices", set())


class Opinions:
    """`build(root)` adds the guards. Unlike verify mode, a check gets no second attempt."""

    def __init__(self, build):
        guardkit.enable()  # For the self-test, and the hooks into Dynamo.
        guardkit.disable()
        translated = translation.Translation()
        with translation.activate(translated), without_dict_tags():
            self.root = native.RootGuardManager()
            build(self.root)
        tree = translated.tree_of(self.root)
        tree.audit()
        self._trace = tree.trace
        self.forget()

    def forget(self, verified=True):
        """Start again with a plan that has learnt nothing."""
        self.checker = self._trace.finish(True, verified)

    def __call__(self, **scope):
        """The verdict of the witness, the plan, the reference and Dynamo."""
        passes = self.checker(scope)
        if passes != self.root.check(scope):
            guard = self.checker.failed_guard(scope) or self.root.check_verbose(scope)
            raise guardkit.DisagreementError(f"guardkit says {passes}, unlike Dynamo: {guard}")
        return passes

    def warm(self, **scope):
        assert all(self(**scope) for _ in range(WARM_CHECKS))
        return self
