"""Random graphs of Python objects. Few names are used, so that changes keep meeting guards."""

import collections
import enum
import types

import torch

NAMES = ("a", "b", "c")
# What getters and hooks read. These are never getters themselves, so no lookup recurses for ever.
STORES = ("x", "y")
ALL_NAMES = NAMES + STORES


class Text(str):
    pass


class Impostor:
    """A key that claims to be a name."""

    def __init__(self, name):
        self.name = name

    def __hash__(self):
        return hash(self.name)

    def __eq__(self, other):
        return other == self.name


class Defaulting(dict):
    def __missing__(self, key):
        return 1


class Doubling(list):
    def __len__(self):
        return 2 * list.__len__(self)

    def __getitem__(self, index):
        return 2


class Row(list):
    pass


class Table(dict):
    pass


class Subtensor(torch.Tensor):
    pass


class Namespace(types.ModuleType):
    b = 2


Pair = collections.namedtuple("Pair", "a b")
Letter = enum.Enum("Letter", "a b")  # Its members hash as their names do.
ODD_KEYS = (0, 1, 1.0, True, None, (1, "a"), Text("a"), Impostor("b"), Letter.a, object(), Row)

# The source of functions. Each gets its own globals, and `held` and `__class__` as its cells.
GETTERS = (
    "return self.x",
    "return getattr(self, 'y', 1)",
    "return self.x if hasattr(self, 'y') else other",
    "return self.x or self.y",
    "return not self.x",
    "return len(self.x)",
    "return self.x[0]",
    "return self.x[-1]",
    "return self.x[self.y]",
    "return self.x.get('a', 2)",
    "return self.y in self.x",
    "return self.x is self.y",
    "return self.x is None",
    "return self.x == self.y",
    "return 1 < self.x",
    "return isinstance(self.x, int)",
    "return isinstance(self.x, __class__)",
    "return type(self).__name__",
    "return f'{self.x}-{held}'",
    "return held",
    "return other",
    "return a",
    "return super().x",
    "return self.__dict__['x']",
    "return self.__class__.x",
    "raise AttributeError(f'{held}')",
    "try: return self.x\n  except AttributeError: return 3",
    "for item in (self.x,): return item",
    "for item in self.x:\n   if item: return item\n  return 0",
    "for first, second in (self.x, (1, 2)): return second",
    "total = 0\n  for item in self.x: total += item\n  return total",
    "items = self.x\n  items += ()\n  return items",
    "return [getattr(item, 'a', other) for item in self.x]",
    "return [item for item in (self.x, self.y) if item is not None]",
    "return all(item.a for item in (self.x, self.y))",
    "return any(item == held for item in self.x)",
    "limit = self.y\n  return sum(item < limit for item in self.x)",
    "return tuple(not item for item in self.x)",
    "return list(self.x)",
    "return tuple(self.x) is self.x",
    "return type(item for item in self.x).__name__",
    "return (lambda: held)()",
    "return [*self.x, 1]",
    "return [self.x] * 2",
    "return self.x * self.y",
    "return self.x + self.y",
    "return self.x // 2 - self.y % 3",
    "return 2 / self.x",
)
FALLBACKS = (
    "return self.__dict__['x'][other]",
    "if other in ('a', 'b'): return held\n  raise AttributeError(other)",
    "if other != 'x' and other != 'y': return self.x\n  raise AttributeError",
)
INTERCEPTORS = (
    "return super().__getattribute__(other)",
    "return held if other == 'c' else super().__getattribute__(other)",
    "if other == 'a': other = 'x'\n  return object.__getattribute__(self, other)",
    "if other != 'x' and other in super().__getattribute__('x'):\n"
    "   other = super().__getattribute__('x')[other]\n  return super().__getattribute__(other)",
)


def _compile(body):
    source = "def outer(held, __class__):\n def inner(self=0, other=1):\n"
    source += f"  if self is None: return held, __class__\n  {body}"
    (code,) = (
        each
        for each in compile(source, "<random>", "exec").co_consts[0].co_consts
        if isinstance(each, types.CodeType)
    )
    return code


GETTER_CODES, FALLBACK_CODES, INTERCEPTOR_CODES = (
    [_compile(body) for body in bodies] for bodies in (GETTERS, FALLBACKS, INTERCEPTORS)
)


class Maker:
    def __init__(self, rng):
        self.rng = rng
        self.metaclass = type("Meta", (type,), {"c": 1})
        base = self.metaclass("Base", (), {})
        self.bases = [base, type("Mixin", (), {"x": 1}), type("Other", (), {"a": 2, "x": "a"})]
        self.classes = [type("Plain", (), {}), type("Derived", (base,), {})]
        self.classes += [type(f"Child{i}", (rng.choice(self.bases),), {}) for i in range(2)]
        self.slotted = [type(f"Slots{i}", (), {"__slots__": ("a", "x", "y")}) for i in range(2)]
        self.layer = type("Layer", (torch.nn.Module,), {})
        for each in (*self.classes[1:], base, self.metaclass, *self.slotted):
            for _ in range(rng.randrange(3)):
                name, value = self.class_attribute(each)
                if name not in vars(each):
                    setattr(each, name, value)

    def scalar(self):
        """Most are new objects, whose addresses are free to be reused."""
        number = self.rng.randrange(3)
        return self.rng.choice(
            (
                *(number, number, 1000 + number, number / 2, -0.0, float("nan"), 1 << 70 + number),
                *(NAMES[number], "long " + NAMES[number], None, True, False),
            )
        )

    def key(self):
        return self.rng.choice(ODD_KEYS if self.rng.random() < 0.12 else ALL_NAMES)

    def function(self, codes=GETTER_CODES, owner=object):
        cells = (types.CellType(owner), types.CellType(self.scalar()))
        made = types.FunctionType(
            self.rng.choice(codes), {"a": self.scalar()}, "inner", (0, self.scalar()), cells
        )
        made.__kwdefaults__ = self.rng.choice((None, {"a": 1}))
        return made

    def descriptor(self):
        members = {"__get__": lambda *_: 1, "__set__": lambda *_: None}
        chosen = self.rng.sample(sorted(members), self.rng.randrange(3))
        return type("Descriptor", (), {name: members[name] for name in chosen})()

    def class_attribute(self, owner):
        rng, draw = self.rng, self.rng.random()
        if draw < 0.2:
            return rng.choice(ALL_NAMES), self.scalar()
        if draw < 0.3:
            return "__getattr__", self.function(FALLBACK_CODES, owner)
        if draw < 0.4 and not issubclass(owner, type | torch.nn.Module):
            return "__getattribute__", self.function(INTERCEPTOR_CODES, owner)
        if draw < 0.47:
            return rng.choice(NAMES), self.descriptor()
        wrap = rng.choice((*[property] * 5, staticmethod, classmethod, lambda plain: plain))
        return rng.choice(NAMES), wrap(self.function(owner=owner))

    def tensor(self):
        rng = self.rng
        made = torch.empty([rng.randint(1, 2) for _ in range(rng.choice((1, 2, 2, 3, 6)))])
        return rng.choice(
            (
                lambda: made,
                made.requires_grad_,
                made.half,
                lambda: made[:1],
                lambda: made.requires_grad_()[:1],
                lambda: made.requires_grad_() * 2,
                lambda: made.as_subclass(Subtensor),
                lambda: torch.nn.Parameter(made),
            )
        )()

    def _fill(self, target, depth, kept=0.7):
        for name in ALL_NAMES:
            if self.rng.random() < kept:
                store(target, name, self.value(depth - 1 - (name in STORES)))
        return target

    def _module(self, depth):
        module = self.layer()
        module.a = torch.nn.Parameter(torch.empty(2))
        module.register_buffer("b", self.tensor())
        module.c = self._module(depth - 1) if depth > 1 else self.scalar()
        return module

    def _items(self, depth):
        return [self.value(depth - 1) for _ in range(self.rng.randrange(4))]

    def value(self, depth):
        rng = self.rng
        kind = rng.randrange(18) if depth > 0 else rng.randrange(-12, 4)
        if kind <= 0:
            return self.scalar()
        if kind == 1:
            return self.tensor()
        if kind == 2:
            return rng.choice((list, tuple, tuple, Row, Doubling, set, frozenset))(
                self.scalar() for _ in range(rng.randrange(3))
            )
        if kind < 6:
            mapping = rng.choice((dict, dict, dict, collections.OrderedDict, Table, Defaulting))
            return mapping((self.key(), item) for item in self._items(depth))
        if kind < 8:
            return rng.choice((list, tuple, Row))(self._items(depth))
        if kind < 12:
            return self._fill(rng.choice(self.classes)(), depth)
        if kind == 12:
            return self._fill(rng.choice(self.slotted)(), depth)
        if kind == 13:
            return self._fill(rng.choice((types.ModuleType, Namespace))("module"), depth, 0.5)
        if kind == 14:
            return self._module(depth)
        if kind == 15:
            return rng.choice((*self.classes, *self.bases))
        if kind == 16:
            return self.function()
        return rng.choice(
            (
                lambda: types.MethodType(self.function(), self._fill(self.classes[0](), depth)),
                lambda: types.CellType(self.value(depth - 1)),
                lambda: Pair(self.scalar(), self.value(depth - 1)),
            )
        )()


def store(target, name, value):
    """With the store instruction, which the interpreter specializes. A refusal is ignored."""
    try:
        match name:
            case "a":
                target.a = value
            case "x":
                target.x = value
            case _:
                setattr(target, name, value)
    except (AttributeError, TypeError, KeyError):
        pass
