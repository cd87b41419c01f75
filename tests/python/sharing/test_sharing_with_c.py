"""A C program and stock PyTorch exchange tensors both ways, with no copy."""

import os
import subprocess
from pathlib import Path

import pytest
import torch

from sharing_support import isolated

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    program = tmp_path_factory.mktemp("peer") / "peer"
    sources = [path for room in ("base", "tensors", "sharing") for path in ROOT.glob(f"{room}/*.c")]
    options = ["-D_GNU_SOURCE", "-I.", "-Iinclude", "-ffunction-sections", "-Wl,--gc-sections"]
    source = Path(__file__).with_name("sharing_peer.c")
    subprocess.run(
        ["cc", *options, source, *sources, "-lxxhash", "-o", program], cwd=ROOT, check=True
    )
    return program


def start(peer, *arguments, **options):
    return subprocess.Popen(
        [peer, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    )


def finish(process, ours, storage):
    theirs = torch.empty(0).set_(storage)
    assert ours.tolist() == [2, 2, 2, 2] and theirs.tolist() == [0, 1, 2, 3]
    theirs[0] = 9
    assert process.communicate(b"\n")[0] == b"9\n" and process.returncode == 0


def test_by_descriptor(peer):
    tensor = torch.ones(4)
    descriptor, size = tensor.untyped_storage()._share_fd_cpu_()
    with start(peer, str(descriptor), pass_fds=[descriptor]) as process:
        with open(f"/proc/{process.pid}/fd/{int(process.stdout.readline())}", "r+b") as file:
            storage = torch.UntypedStorage._new_shared_fd_cpu(file.fileno(), size)
        finish(process, tensor, storage)


@isolated
def test_by_name_through_the_real_manager(peer):
    tensor = torch.ones(4)
    manager, our_name, size = tensor.untyped_storage()._share_filename_cpu_()
    tensor.untyped_storage()._shared_incref()
    with start(peer, manager, our_name) as process:
        _, their_manager, their_name = process.stdout.readline().split()
        assert their_manager == manager
        storage = torch.UntypedStorage._new_shared_filename_cpu(manager, their_name, size)
        storage._shared_decref()
        finish(process, tensor, storage)
    paths = [b"/dev/shm" + name for name in (our_name, their_name)]
    assert all(map(os.path.exists, paths))
    del tensor, storage
    assert not any(map(os.path.exists, paths))
