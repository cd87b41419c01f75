"""What guardkit._replicate calls, by these names, for the work that needs PyTorch."""

from guardkit._replication.callables import bound_modules, rebind
from guardkit._replication.modules import classify, copy_module, read_table, wire_module
from guardkit._replication.refusal import Refusal
from guardkit._replication.tensors import broadcast, measure, resolve_cuda_index

__all__ = [
    "Refusal",
    "bound_modules",
    "broadcast",
    "classify",
    "copy_module",
    "measure",
    "read_table",
    "rebind",
    "resolve_cuda_index",
    "wire_module",
]
