import platform
import re
import subprocess
import sys

import pytest
import torch

from guardkit._features import FEATURES


def doctor(sabotage=""):
    """The exit status, and the output with its padding taken out."""
    source = f"import runpy, sys\n{sabotage}\nrunpy.run_module('guardkit', run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", source, "doctor", "--hooks"],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, re.sub(" +", " ", done.stdout)


def test_a_healthy_installation():
    status, output = doctor()
    assert status == 0, output
    for line in (
        f"CPython {platform.python_version()}",
        f"PyTorch {torch.__version__}",
        "tensor fields ok",
        *(f"{feature.name} ok" for feature in FEATURES if feature.is_possible),
        "reports torch._dynamo.convert_frame._compile",
        "a change caught",
    ):
        assert f" {line}\n" in output
    assert re.search(r"gain \d+\.\dx", output)


def test_a_failed_self_test_is_named():
    status, output = doctor("import torch; torch.Tensor.storage_offset = lambda self: 99")
    assert status == 1
    for text in (
        "tensor fields FAILED",
        "checking FAILED",
        "it needs checking",
        "fields were misread",
    ):
        assert text in output


@pytest.mark.programs
def test_the_plan_alone_is_not_in_order_where_there_could_be_witnesses():
    status, output = doctor("import guardkit; del guardkit._guards.watch_dicts")
    assert status == 1
    for text in ("dict changes FAILED", "checking ok", "witnesses FAILED", "a change caught"):
        assert text in output


@pytest.mark.programs
def test_a_renamed_method_fails_strict_mode_alone():
    owner = "torch._dynamo.variables.SuperVariable"
    status, output = doctor(f"import torch._dynamo; del {owner}._resolved_getattr_and_source")
    assert status == 1
    assert re.search(r"strict\S* FAILED, because .*_resolved_getattr_and_source", output)
    assert " reports ok\n" in output


def test_pytorch_is_optional():
    status, output = doctor("sys.modules['torch'] = None")
    assert status == 0, output
    assert " PyTorch not installed\n" in output


def test_without_pytorch_a_failed_self_test_is_still_named():
    status, output = doctor(
        "sys.modules['torch'] = None; import guardkit; del guardkit._guards.watch_dicts"
    )
    assert status == 1
    assert "dict changes FAILED" in output
