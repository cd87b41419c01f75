"""The C library's sharing.h and message.h, for guardkit.multiprocessing."""

from collections.abc import Hashable
from typing import Any, TypeAlias, final

from _typeshed import ReadableBuffer

# Storage, dtype, flags, sizes, strides, offset.
Part: TypeAlias = tuple[Storage, int, int, tuple[int, ...], tuple[int, ...], int]

# Kind, flags, parts, detail. The detail is (storage, dtype) for a storage, (shape, coalesced) for
# a sparse tensor, (device, handle) for an event, and the levels for a LoD tensor: bytes of int64
# when they are added, and tuples when they are decoded.
Item: TypeAlias = tuple[int, int, list[Part], Any]

DENSE: int
STORAGE: int
TYPED_STORAGE: int
NESTED: int
SPARSE_COO: int
SPARSE_CSR: int
SPARSE_CSC: int
SPARSE_BSR: int
SPARSE_BSC: int
LOD: int
EVENT: int

REQUIRES_GRAD: int
CONJ: int
NEG: int
PARAMETER: int

CPU: int
CUDA: int
META: int

SHARE_POOLED: int
SHARE_NAME: int

DTYPE_NAMES: str  # In the order of their codes, with spaces between.

@final
class Storage:
    @property
    def address(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def device(self) -> tuple[int, int]: ...
    @property
    def key(self) -> Hashable:
        """Equal for storages over the same memory, for as long as that memory lives."""

    def bind(self, host: object, /) -> None:
        """Make find_host() give `host` for this key, for as long as both objects live."""

    def find_host(self) -> Any: ...

@final
class Overflow:
    @property
    def lanes(self) -> int: ...
    @property
    def descriptor(self) -> int: ...

def create_overflow(lanes: int, /) -> Overflow | None:
    """Under `ulimit -f` it may have fewer lanes, or be None."""

def open_overflow(descriptor: int, /) -> Overflow:
    """Takes over the descriptor."""

@final
class Message:
    def add(
        self, kind: int, flags: int, parts: tuple[Part, ...], detail: Any, stream: int = 0, /
    ) -> int:
        """Returns the item's index."""

    def set_payload(self, payload: ReadableBuffer, /) -> None: ...
    def payload(self) -> bytes: ...
    def map(self) -> None:
        """Raises MemoryError for as long as there is no room for its memory."""

    def decode(self) -> list[Item]:
        """The default stream of each GPU waits for the sender's work."""

    def send(self, socket: int, overflow: Overflow | None = None, lane: int = 0, /) -> None: ...
    def try_send(self, socket: int, overflow: Overflow | None = None, lane: int = 0, /) -> bool: ...
    def export(self) -> tuple[bytes, list[int]]: ...

def create_message(strategy: int, /) -> Message: ...
def receive_message(socket: int, /) -> Message: ...
def import_message(data: bytes, descriptors: bytes, /) -> Message:
    """`descriptors` is an array of C ints."""

def wrap(address: int, nbytes: int, device: tuple[int, int], owner: object, /) -> Storage: ...
def allocate(strategy: int, nbytes: int, content: int = 0, zeros: bool = False, /) -> Storage:
    """Shared memory, holding zeros, or a copy of what is at the address `content`, or anything."""

def open_descriptor(descriptor: int, nbytes: int, /) -> Storage:
    """The caller keeps the descriptor."""

def open_name(manager: bytes, name: bytes, nbytes: int, /) -> Storage: ...
def to_dlpack(part: Part, /) -> object: ...
def set_manager(address: bytes, /) -> None: ...
def trim() -> None: ...
