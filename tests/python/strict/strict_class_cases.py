"""Scenarios in which the trace learns about a class by an indirect way."""

import dataclasses
import enum
import functools

import torch
from strict_cases import SCENARIOS, benign, family, scenario, times, with_args

from mutations import assign, one_vec


def with_metaclass(**members):
    """A class whose metaclass inherits `members`, with that metaclass and its base."""
    root = type("RootMeta", (type,), members)
    meta = type("Meta", (root,), {})
    return meta("Config", (), {}), meta, root


def scaled_by(read, mutate):
    return lambda x: x * read(), one_vec, mutate


class Constant:
    """A descriptor that leaves assignment to the instance."""

    def __init__(self, k):
        self.k = k

    def __get__(self, instance, owner):
        return self.k


def descriptor(get):
    return type("Descriptor", (), {"__get__": get})()


# Metaclasses


@scenario
def metaclass_attribute_changes():
    cls, _, root = with_metaclass(k=2)
    return scaled_by(lambda: cls.k, assign(root, "k", 3))


@scenario
def metaclass_attribute_is_overridden():
    cls, meta, _ = with_metaclass(k=2)
    return scaled_by(lambda: cls.k, assign(meta, "k", 3))


@scenario
def metaclass_attribute_is_shadowed_by_the_class():
    cls, _, _ = with_metaclass(k=2)
    return scaled_by(lambda: cls.k, assign(cls, "k", 3))


@scenario
def metaclass_attribute_appears():
    cls, meta, _ = with_metaclass()
    return scaled_by(lambda: getattr(cls, "k", 2), assign(meta, "k", 3))


@scenario
def metaclass_attribute_appears_under_hasattr():
    cls, meta, _ = with_metaclass()
    return scaled_by(lambda: 2 + hasattr(cls, "k"), assign(meta, "k", 3))


@scenario
def metaclass_list_changes():
    cls, _, root = with_metaclass(ks=[2])
    return scaled_by(lambda: cls.ks[-1], lambda: root.ks.append(3))


@scenario
def metaclass_attribute_changes_behind_an_instance():
    cls, _, root = with_metaclass(k=2)
    box = cls()
    return scaled_by(lambda: type(box).k, assign(root, "k", 3))


@scenario
def metaclass_attribute_changes_behind_type():
    cls, _, root = with_metaclass(k=2)
    return scaled_by(lambda: type(cls).k, assign(root, "k", 3))


@scenario
def metaclass_method_is_replaced():
    cls, _, root = with_metaclass(get=lambda cls: 2)
    return scaled_by(lambda: cls.get(), assign(root, "get", lambda cls: 3))


@scenario
def metaclass_method_reads_what_changes():
    cls, _, _ = with_metaclass(get=lambda cls: cls.hidden)
    cls.hidden = 2
    return scaled_by(lambda: cls.get(), assign(cls, "hidden", 3))


def _operator_reads_what_changes(use):
    registry, _, _ = with_metaclass(
        __getitem__=lambda cls, key: cls.table.get(key, 2),
        __iter__=lambda cls: iter(cls.table.values()),
        __len__=lambda cls: len(cls.table),
        __mul__=lambda cls, k: len(cls.table) * k,
    )
    registry.table = {}
    return scaled_by(lambda: 2 + use(registry), lambda: registry.table.update(k=3))


for _name, _use in {
    "item": lambda cls: cls["k"],
    "sum": lambda cls: sum(cls),
    "tuple": lambda cls: len(tuple(cls)),
    "branch": lambda cls: 1 if cls else 0,
    "negation": lambda cls: not cls,
    "product": lambda cls: cls * 2,
}.items():
    SCENARIOS[f"metaclass_operator_reads_what_changes_under_{_name}"] = functools.partial(
        _operator_reads_what_changes, _use
    )


@scenario
def owner_of_a_descriptor_is_renamed():
    cls = type("Box", (), {"k": descriptor(lambda self, instance, owner: len(owner.__name__))})
    box = cls()
    return scaled_by(lambda: box.k, assign(cls, "__name__", "Crate"))


@scenario
def module_name_of_a_class_with_a_metaclass_changes():
    cls, _, _ = with_metaclass()
    return scaled_by(lambda: len(cls.__module__), assign(cls, "__module__", "moved"))


@scenario
def metaclass_property_is_replaced():
    cls, _, root = with_metaclass(k=property(lambda cls: 2))
    return scaled_by(lambda: cls.k, assign(root, "k", property(lambda cls: 3)))


@scenario
def metaclass_property_reads_what_changes():
    cls, _, _ = with_metaclass(k=property(lambda cls: cls.hidden))
    cls.hidden = 2
    return scaled_by(lambda: cls.k, assign(cls, "hidden", 3))


@scenario
def metaclass_property_comes_to_hide_an_attribute():
    cls, meta, _ = with_metaclass()
    cls.k = 2
    return scaled_by(lambda: cls.k, assign(meta, "k", property(lambda cls: 3)))


@scenario
def metaclass_getattr_reads_what_changes():
    table = {"k": 2}
    cls, _, _ = with_metaclass(
        __getattr__=lambda cls, name: (
            table[name] if name in table else type.__getattribute__(cls, name)
        )
    )
    return scaled_by(lambda: cls.k, lambda: table.update(k=3))


@scenario
def metaclass_operator_is_replaced():
    cls, _, root = with_metaclass(__len__=lambda cls: 2)
    return scaled_by(lambda: len(cls), assign(root, "__len__", lambda cls: 3))


@scenario
def metaclass_is_exchanged():
    cls, _, root = with_metaclass(k=2)
    return scaled_by(lambda: cls.k, assign(cls, "__class__", type("Other", (root,), {"k": 3})))


@scenario
def metaclass_descriptor_changes():
    constant = Constant(2)
    cls, _, _ = with_metaclass(k=constant)
    return scaled_by(lambda: cls.k, assign(constant, "k", 3))


@benign
def metaclass_gains_another_attribute():
    cls, meta, _ = with_metaclass(k=2)
    return scaled_by(lambda: cls.k, assign(meta, "other", 3))


# Descriptors


@scenario
def descriptor_reads_an_owner_that_changes():
    box, root, _, _ = family(k=descriptor(lambda self, instance, owner: owner.hidden), hidden=2)
    return scaled_by(lambda: box.k, assign(root, "hidden", 3))


@scenario
def descriptor_reads_an_owner_that_overrides():
    box, _, _, leaf = family(k=descriptor(lambda self, instance, owner: owner.hidden), hidden=2)
    return scaled_by(lambda: box.k, assign(leaf, "hidden", 3))


@scenario
def descriptor_of_a_class_reads_an_owner_that_changes():
    _, root, _, leaf = family(k=descriptor(lambda self, instance, owner: owner.hidden), hidden=2)
    return scaled_by(lambda: leaf.k, assign(root, "hidden", 3))


@scenario
def descriptor_meets_another_owner():
    _, root, _, _ = family(k=descriptor(lambda self, instance, owner: owner.hidden))
    first, second = (type("Leaf", (root,), {"hidden": k})() for k in (2, 3))
    return with_args(lambda x, box: x * box.k, [first], [second])


@scenario
def descriptor_state_changes():
    constant = Constant(2)
    box, _, _, _ = family(k=constant)
    return scaled_by(lambda: box.k, assign(constant, "k", 3))


@scenario
def descriptor_gets_another_get():
    member = descriptor(lambda self, instance, owner: 2)
    box, _, _, _ = family(k=member)
    return scaled_by(lambda: box.k, assign(type(member), "__get__", lambda *_: 3))


@scenario
def descriptor_comes_to_hide_the_instance_dict():
    member = descriptor(lambda self, instance, owner: 3)
    box, _, _, _ = family(k=member)
    box.k = 2
    return scaled_by(lambda: box.k, assign(type(member), "__set__", lambda *_: None))


@scenario
def class_method_reads_what_changes():
    box, root, _, _ = family(get=classmethod(lambda cls: cls.k), k=2)
    return scaled_by(lambda: box.get(), assign(root, "k", 3))


@scenario
def class_method_of_a_class_reads_what_changes():
    _, root, _, leaf = family(get=classmethod(lambda cls: cls.k), k=2)
    return scaled_by(lambda: leaf.get(), assign(root, "k", 3))


@scenario
def bound_method_leads_to_a_class_that_changes():
    box, root, _, _ = family(get=lambda self: 1, k=2)
    method = box.get
    return scaled_by(lambda: type(method.__self__).k, assign(root, "k", 3))


# Other ways to a class


@scenario
def closure_holds_another_class():
    def tester(cls):
        return lambda: 2 + issubclass(cls, int)

    return with_args(
        lambda x, test: x * test(), [tester(type("A", (), {}))], [tester(type("B", (int,), {}))]
    )


@scenario
def class_of_a_new_instance_changes():
    _, root, _, leaf = family(k=2)
    return scaled_by(lambda: type(leaf()).k, assign(root, "k", 3))


@scenario
def attribute_of_a_new_instance_changes():
    _, root, _, leaf = family(k=2)
    return scaled_by(lambda: leaf().k, assign(root, "k", 3))


@scenario
def dunder_class_attribute_changes():
    box, root, _, _ = family(k=2)
    return scaled_by(lambda: box.__class__.k, assign(root, "k", 3))


@scenario
def class_is_renamed():
    box, _, _, leaf = family()
    return scaled_by(lambda: len(type(box).__name__), assign(leaf, "__name__", "Renamed"))


@scenario
def class_gets_another_qualified_name():
    _, _, _, leaf = family()
    return scaled_by(lambda: len(leaf.__qualname__), assign(leaf, "__qualname__", "Renamed"))


@scenario
def class_moves_to_another_module():
    box, _, _, leaf = family()
    return scaled_by(lambda: len(type(box).__module__), assign(leaf, "__module__", "m"))


@scenario
def class_gets_another_docstring():
    box, _, _, leaf = family()
    leaf.__doc__ = "ab"
    return scaled_by(lambda: len(type(box).__doc__), assign(leaf, "__doc__", "abc"))


@scenario
def base_in_the_mro_changes():
    box, root, _, _ = family(k=2)
    return scaled_by(lambda: type(box).__mro__[2].k, assign(root, "k", 3))


@scenario
def base_in_the_bases_changes():
    _, root, middle, _ = family(k=2)
    return scaled_by(lambda: middle.__bases__[0].k, assign(root, "k", 3))


@scenario
def first_base_changes():
    _, root, middle, _ = family(k=2)
    return scaled_by(lambda: middle.__base__.k, assign(root, "k", 3))


@scenario
def class_dict_changes():
    _, root, _, _ = family(k=2)
    return scaled_by(lambda: root.__dict__["k"], assign(root, "k", 3))


@scenario
def class_dict_gains_a_key():
    box, _, _, leaf = family()
    return scaled_by(lambda: 2 + ("k" in vars(type(box))), assign(leaf, "k", 3))


@scenario
def class_gains_a_name_under_dir():
    _, root, _, leaf = family()
    return scaled_by(lambda: 2 + ("k" in dir(leaf)), assign(root, "k", 3))


@scenario
def class_gains_a_subclass():
    _, root, _, _ = family()
    kept = []
    return scaled_by(
        lambda: len(root.__subclasses__()), lambda: kept.append(type("New", (root,), {}))
    )


@scenario
def attribute_behind_super_changes():
    _, root, _, leaf = family(k=2)
    leaf.get = lambda self: super(leaf, self).k
    box = leaf()
    return scaled_by(lambda: box.get(), assign(root, "k", 3))


@scenario
def instance_becomes_callable():
    box, root, _, _ = family()
    return scaled_by(lambda: 2 + callable(box), assign(root, "__call__", times(2)))


@scenario
def argument_of_another_class_under_type():
    first, second = (type("Box", (), {"k": k})() for k in (2, 3))
    return with_args(lambda x, box: x * type(box).k, [first], [second])


@scenario
def instance_claims_another_class():
    box, root, _, _ = family()
    other = type("Other", (), {})
    claim = assign(root, "claimed", other)
    leaf = type("Leaf", (root,), {"__class__": property(lambda self: self.claimed)})
    root.claimed, box = leaf, leaf()
    return scaled_by(lambda: 2 + isinstance(box, other), claim)


@scenario
def positional_pattern_changes():
    box, root, _, leaf = family(__match_args__=("a",), a=2, b=3)

    def read():
        match box:
            case leaf(k):
                return k

    return scaled_by(read, assign(root, "__match_args__", ("b",)))


@scenario
def dataclass_default_changes():
    cls = dataclasses.make_dataclass("Config", [("k", int, 2)])
    return scaled_by(
        lambda: dataclasses.fields(cls)[0].default, assign(dataclasses.fields(cls)[0], "default", 3)
    )


@scenario
def enum_class_attribute_changes():
    mode = enum.Enum("Mode", "A")
    mode.k, member = 2, mode.A
    return scaled_by(lambda: member.k, assign(mode, "k", 3))


@scenario
def tensor_subclass_attribute_changes():
    cls = type("Tagged", (torch.Tensor,), {"k": 2})
    tagged = torch.ones(1).as_subclass(cls)
    return scaled_by(lambda: type(tagged).k, assign(cls, "k", 3))


@scenario
def module_class_attribute_changes():
    cls = type("Layer", (torch.nn.Module,), {"k": 2})
    layer = cls()
    return scaled_by(lambda: type(layer).k, assign(cls, "k", 3))


@scenario
def exception_class_attribute_changes():
    cls = type("Failure", (Exception,), {"k": 2})

    def read():
        try:
            raise cls
        except Exception as error:
            return type(error).k

    return scaled_by(read, assign(cls, "k", 3))


@scenario
def exception_gets_another_base():
    first, second = (type("Base", (Exception,), {}) for _ in range(2))
    cls = type("Failure", (first,), {})

    def read():
        try:
            raise cls
        except first:
            return 2
        except second:
            return 3

    return scaled_by(read, assign(cls, "__bases__", (second,)))
