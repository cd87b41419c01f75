"""Reads and writes CPython's instructions. Unlike `dis`, it calls no constant's `__repr__`."""

import dis
import types
from typing import NamedTuple


class Instruction(NamedTuple):
    name: str
    arg: int
    start: int
    """A byte offset, that of its first EXTENDED_ARG if it has any."""
    end: int
    """After its inline caches."""
    cache_bytes: int

    @property
    def target(self) -> int | None:
        """The offset to which it may jump."""
        if dis.opmap[self.name] not in dis.hasjrel:
            return None
        return self.end + 2 * (-self.arg if "BACKWARD" in self.name else self.arg)


def read(code: types.CodeType) -> list[Instruction]:
    raw, instructions = code.co_code, []
    start = offset = arg = 0
    while offset < len(raw):
        name, arg = dis.opname[raw[offset]], arg << 8 | raw[offset + 1]
        offset = caches = offset + 2
        if name != "EXTENDED_ARG":
            while offset < len(raw) and dis.opname[raw[offset]] == "CACHE":
                offset += 2
            instructions.append(Instruction(name, arg, start, offset, offset - caches))
            start, arg = offset, 0
    return instructions


def encode(name: str, arg: int = 0) -> bytes:
    """Without its inline caches."""
    prefix = encode("EXTENDED_ARG", arg >> 8) if arg > 0xFF else b""
    return prefix + bytes([dis.opmap[name], arg & 0xFF])


def skip(size: int) -> bytes:
    """That many bytes which do nothing, and quickly."""
    jump_size = len(encode("JUMP_FORWARD", size // 2))
    if size <= jump_size:
        return encode("NOP") * (size // 2)
    jump = encode("JUMP_FORWARD", (size - jump_size) // 2)
    return jump + encode("NOP") * ((size - len(jump)) // 2)
