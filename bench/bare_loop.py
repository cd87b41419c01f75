"""The limit for a check: the words of its witnesses, read in a loop that does nothing else."""

import ctypes
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch


def load_reader():
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "bare_loop.so"), Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
        read = ctypes.PyDLL(str(library)).read_words
    read.restype, read.argtypes = ctypes.c_int64, [ctypes.c_char_p, ctypes.c_size_t]
    return read


def mapped_ranges():
    lines = Path("/proc/self/maps").read_text().splitlines()
    spans = (line.split()[0].split("-") for line in lines if line.split()[1].startswith("r"))
    return [(int(start, 16), int(end, 16)) for start, end in spans]


def measure(variant, flush):
    """For the entry that was last used: its words, and microseconds to read them."""
    read = load_reader()
    code = variant.compiled.__wrapped__.__code__
    entry = torch._dynamo.eval_frame._debug_get_cache_entry_list(code)[0]
    listed = np.frombuffer(entry.guard_manager.checker.words(), np.uint64)
    # The witness of an argument that is gone may name memory that went with it.
    is_mapped = np.searchsorted(np.array(mapped_ranges(), np.uint64).ravel(), listed, "right") % 2
    words = listed[is_mapped == 1]
    table = words.tobytes()

    def cold():
        np.add(flush, 1, out=flush)
        return read(table, len(words))

    return {
        "words": len(words),
        "warm": round(statistics.median(read(table, len(words)) for _ in range(200)) / 1e3, 2),
        "cold": round(statistics.median(cold() for _ in range(30)) / 1e3, 2),
    }
