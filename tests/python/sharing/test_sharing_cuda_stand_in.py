"""The extension's waits for a GPU, over a stand-in for the driver, leave the GIL to other threads.

PyTorch cannot run over the stand-in, so this uses the extension alone, in a fresh interpreter.
"""

import subprocess
import sys
from pathlib import Path

STAND_IN = Path(__file__).parents[2] / "cuda_stand_in" / "stand_in.c"

# The driver calls back before each wait, and the callback is PyGILState_Check() with a record.
SPY = """
#include "stand_in.h"
int PyGILState_Check(void);
int waits, waits_with_the_gil;
static void note(void) { waits++; waits_with_the_gil += PyGILState_Check(); }
void spy(void) { stand_in_open_books()->before_waiting = note; }
void queue_work(void) { stand_in_open_books()->queued[1]++; }
"""

PROGRAM = """
import ctypes, os, socket, sys
driver = ctypes.CDLL(sys.argv[1])
driver.spy()
from guardkit import _sharing

def report():
    print(*(ctypes.c_int.in_dll(driver, name).value for name in ("waits", "waits_with_the_gil")))

def build():
    driver.queue_work()
    message = _sharing.create_message(_sharing.SHARE_POOLED)
    message.add(_sharing.DENSE, 0, ((storage, 0, 0, (1,), (1,), 0),), None, 1)
    return message

here, there = socket.socketpair()
if child := os.fork():
    address = ctypes.c_uint64()
    driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(64))
    storage = _sharing.wrap(address.value, 64, (_sharing.CUDA, 0), None)
    for _ in range(2):
        build().send(here.fileno())
        here.recv(1)
    os.waitpid(child, 0)
    unsent = [build() for _ in range(1001)]  # One more than may have an event.
else:
    _sharing.receive_message(there).decode()  # The storage goes last.
    there.send(b".")
    message = _sharing.receive_message(there)
    message.decode()
    del message  # The message goes last.
    there.send(b".")
report()
"""


def test_no_wait_holds_the_gil(tmp_path):
    library = tmp_path / "libcuda.so.1"
    options = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", f"-I{STAND_IN.parent}"]
    subprocess.run(
        ["cc", *options, STAND_IN, "-xc", "-", "-o", library], input=SPY, text=True, check=True
    )
    command = [sys.executable, "-c", PROGRAM, library]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=120, check=True)
    assert output.stdout.splitlines() == ["2 0", "1 0"]
