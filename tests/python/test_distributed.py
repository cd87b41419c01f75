"""Training on two gloo ranks under torchrun, which runs this file as each rank's program."""

import os
import subprocess
import sys

import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor, parallel

import models
from harness import assert_like_stock


class Block(torch.nn.Sequential):
    """Dynamo compiles no frame of PyTorch's own modules that a wrapper calls."""

    def forward(self, x):
        return super().forward(x).tanh()


def train(model, run):
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=0.01), []
    for batch in (2, 2, 2, 2, 4, 6, 2):
        losses.append(run(torch.randn(batch, 8) + dist.get_rank()).square().mean())
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
    return losses


def data_parallel(backend, _):
    # The weights fill more than a bucket, so Dynamo splits the graph.
    layers = [torch.nn.Linear(*sizes) for sizes in ((8, 600), (600, 600), (600, 8))]
    model = torch.nn.parallel.DistributedDataParallel(Block(*layers), bucket_cap_mb=1)
    return train(model, torch.compile(model, backend=backend))


def fully_sharded(backend, mesh):
    model = torch.nn.Sequential(Block(models.mlp()), Block(models.mlp()))
    for block in model:
        block.compile(backend=backend)
        fully_shard(block, mesh=mesh)
    return train(fully_shard(model, mesh=mesh), model)


def tensor_parallel(backend, mesh):
    plan = {"0": parallel.ColwiseParallel(), "2": parallel.RowwiseParallel()}
    model = parallel.parallelize_module(models.mlp(), mesh, plan)
    return train(model, torch.compile(model, backend=backend))


def changing_placements(backend, mesh):
    compiled = torch.compile(lambda x: x.sin() * 2, backend=backend)
    placements = (Shard(0), Replicate(), Shard(1))
    inputs = [distribute_tensor(torch.randn(4, 4), mesh, [each]) for each in placements]
    return [DTensor.full_tensor(compiled(x)) for x in inputs * 2 for _ in range(4)]


@pytest.mark.programs
def test_each_kind_of_parallelism():
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    on_loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    done = subprocess.run(
        [*torchrun, *on_loopback, __file__],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("is like stock") == 2 * len(PROGRAMS)


PROGRAMS = (data_parallel, fully_sharded, tensor_parallel, changing_placements)


def run_rank():
    dist.init_process_group("gloo")
    mesh = init_device_mesh("cpu", (dist.get_world_size(),))
    for program in PROGRAMS:
        for verify in (True, False):
            totals = assert_like_stock(
                lambda backend, run=program: run(backend, mesh),
                "aot_eager",
                verify=verify,
                goes_direct=False,
            )
            assert totals["witness_hits"] > 0
        print(f"{program.__name__} is like stock", flush=True)
    dist.destroy_process_group()


if __name__ == "__main__":
    run_rank()
