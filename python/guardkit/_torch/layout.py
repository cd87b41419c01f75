"""Finds where this build of PyTorch keeps a tensor's metadata, by looking for known values."""

import ctypes
import dataclasses
from collections.abc import Callable

import torch

_WORD = 8
_MAX_WORDS = 32  # Each search stops at what it seeks, so as not to read past the struct.


class LayoutError(RuntimeError):
    """Tensors are not laid out in the way that guardkit can read."""


@dataclasses.dataclass(frozen=True)
class Layout:
    """Byte offsets and masks, as described in native/arrays/torch.h."""

    impl: int
    autograd: int
    rank: int
    sizes: int
    inline_rank: int
    storage: int
    storage_offset: int
    traits: int
    keys: int
    data: int
    requires_grad: int
    grad_fn: int
    plain_autograd: int
    lazy_keys: int
    python_keys: int
    # The word of traits is the dtype, the device and then flags. The self-test confirms these.
    dtype_mask: int = 0xFFFF
    device_mask: int = 0xFFFFFF << 16
    custom_mask: int = 0x7FFC << 48  # The last bit is padding, which nothing initializes.


def _words(address: int, count: int) -> list[int]:
    return list((ctypes.c_uint64 * count).from_address(address))


def impl_words(tensor: torch.Tensor) -> list[int]:
    """The words of a TensorImpl, up to its last: the dispatch keys."""
    keys = torch._C._dispatch_keys(tensor).raw_repr()
    for count in range(1, _MAX_WORDS):
        if (words := _words(tensor._cdata, count))[-1] == keys:
            return words
    raise LayoutError("a tensor's dispatch keys were not found")


def _only(what: str, count: int, matches: Callable[[int], object]) -> int:
    found = [index * _WORD for index in range(count) if matches(index)]
    if len(found) != 1:
        raise LayoutError(f"a tensor's {what} was found in {len(found)} places")
    return found[0]


def _find_flag(leaf: torch.Tensor, meta: int) -> int:
    for at in range(_MAX_WORDS * _WORD):
        byte = ctypes.c_uint8.from_address(meta + at)
        if all(
            leaf.requires_grad_(wanted) is leaf and byte.value == wanted for wanted in (False, True)
        ):
            return at
    raise LayoutError("a tensor's requires_grad was not found")


def _probe_autograd(fresh: Callable[[], torch.Tensor]) -> dict[str, int]:
    leaf = fresh()
    bare = impl_words(leaf)
    with_meta = impl_words(leaf.requires_grad_())
    offset = _only("autograd state", len(bare), lambda i: with_meta[i] and not bare[i])
    meta = with_meta[offset // _WORD]
    flag = _find_flag(leaf, meta)

    result = fresh().requires_grad_() * 2
    attached = _words(impl_words(result)[offset // _WORD], flag // _WORD)
    detached = _words(impl_words(result.detach_())[offset // _WORD], flag // _WORD)
    # Where it is a shared_ptr, its second word goes too.
    cleared = [i for i in range(len(attached)) if attached[i] and not detached[i]]
    if not cleared or cleared[-1] - cleared[0] > 1:
        raise LayoutError("a tensor's grad_fn was not found")
    return {
        "autograd": offset,
        "requires_grad": flag,
        "grad_fn": cleared[0] * _WORD,
        "plain_autograd": _words(meta, 1)[0],
    }


def _find_data() -> int:
    """Over foreign memory, where the address is not also that of the allocation's owner."""
    storage = torch.frombuffer(bytearray(8), dtype=torch.uint8).untyped_storage()
    for count in range(1, _MAX_WORDS):
        if _words(storage._cdata, count)[-1] == storage.data_ptr():
            return (count - 1) * _WORD
    raise LayoutError("a storage's address was not found")


def _key_bits(*names: str) -> int:
    sets = (torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)) for name in names)
    return sum(keys.raw_repr() for keys in sets)


def probe() -> Layout:
    sizes, strides, offset = (11, 13, 17, 2), (1009, 103, 7, 19), 23

    def fresh() -> torch.Tensor:
        return torch.zeros(2, dtype=torch.float32, device="cpu")

    tensor = torch.zeros(20_000, device="cpu").as_strided(sizes, strides, offset)
    words = impl_words(tensor)

    def find(what: str, *values: int) -> int:
        return _only(what, len(words), lambda i: tuple(words[i : i + len(values)]) == values)

    header = _words(id(tensor), torch._C.TensorBase.__basicsize__ // _WORD)
    sizes_at = find("shape", len(sizes), *sizes) + _WORD
    keys_at = (len(words) - 1) * _WORD
    return Layout(
        impl=_only("TensorImpl", len(header), lambda i: header[i] == tensor._cdata),
        rank=sizes_at - _WORD,
        sizes=sizes_at,
        inline_rank=(find("strides", *strides) - sizes_at) // _WORD,
        storage=find("storage", tensor.untyped_storage()._cdata),
        storage_offset=find("storage offset", offset, tensor.numel()),
        traits=keys_at - _WORD,
        keys=keys_at,
        data=_find_data(),
        lazy_keys=_key_bits("Conjugate", "Negative"),
        python_keys=_key_bits("Python", "PythonTLSSnapshot", "PythonDispatcher"),
        **_probe_autograd(fresh),
    )
