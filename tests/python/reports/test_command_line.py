"""`python -m guardkit run` and `diff`, in real processes."""

import html.parser
import json
import signal
import socket
from pathlib import Path

import pytest

from guardkit._reports import files, page
from report_support import command, python

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b[2J"

PROGRAM = f"""
import os, sys
assert "torch" not in sys.modules
import torch

class Box:
    pass

box = Box()
box.options = {{{HOSTILE!r}: "a"}}

@torch.compile(backend="eager")
def step(x, helper):
    return helper(x) * len(box.options[{HOSTILE!r}]) * len(sys.argv[1])

def helper(x):
    return x + 1

for value in "aab":
    box.options[{HOSTILE!r}] = value
    step(torch.ones(2), helper)
os.chdir("/")
raise ValueError("the end")
"""

TRAINING = """
import torch
import torch.distributed as dist

class Model(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x).relu()

dist.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(Model(4, 4))
model = torch.compile(model, backend="eager", dynamic=False)
for step in range(3):
    is_short = step == 2 and dist.get_rank() == 1
    model(torch.ones(5 if is_short else 8, 4)).sum().backward()
dist.barrier()
dist.destroy_process_group()
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two runs of one program that raises, and differ in one guard's value."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "program.py").write_text(PROGRAM)
    done = command(folder, "run", "--json", "a.json", "--html", "a.html", "program.py", "one")
    command(folder, "run", "--json", "b.json", "-m", "program", "two")
    return folder, done


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert not {"src", "href"} & dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


# One test, so that parallel workers do not each run the programs.
def test_a_run_is_summarized_written_and_compared(runs, subtests):
    folder, done = runs
    with subtests.test("the summary follows the exception"):
        assert done.returncode == 1
        _, summary = done.stderr.split("ValueError: the end\n")
        assert "program.py:12): 2 entries, 1 hit, 1 miss" in summary
        assert "expected 'a', got 'b' (1 miss)" in summary
        assert "\x1b" not in summary
    with subtests.test("the JSON"):
        report = json.loads((folder / "a.json").read_text())
        assert (report["format"], report["version"]) == ("guardkit-report", 1)
        first, second = report["compilations"]
        assert first["miss"] is None
        assert second["miss"]["causes"][0]["source"] == f"box.options[{HOSTILE!r}]"
        assert {"x", "helper", "grad mode"} <= {guard["source"] for guard in first["guards"]}
        assert not list(folder.glob(".*"))
    with subtests.test("the page"):
        shown = Page((folder / "a.html").read_text())
        assert "img" not in shown.tags
        assert shown.tags.count("script") == 2
        assert any(repr(HOSTILE) in text for text in shown.texts)
    with subtests.test("addresses are no differences"):
        done = command(folder, "diff", "a.json", "b.json")
        assert done.returncode == 1
        assert done.stdout.splitlines()[1:] == ["  - sys.argv[1]: 'one'", "  + sys.argv[1]: 'two'"]
    with subtests.test("an editor's copy reads the same"):
        text = json.dumps(report, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
        (folder / "saved.json").write_bytes(text.encode("utf-8-sig"))
        done = command(folder, "diff", "a.json", "saved.json")
        assert (done.returncode, done.stdout) == (0, "No difference in 2 compilations.\n")
    with subtests.test("a file that is cut anywhere says so"):
        for end in range(1500):
            (folder / "cut.json").write_bytes((folder / "a.json").read_bytes()[:end])
            with pytest.raises(files.ReportError, match="it is cut short"):
                files.read(folder / "cut.json")


EMPTY = {
    "format": "guardkit-report",
    "version": 1,
    "command": [],
    "functions": [],
    "compilations": [],
}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (json.dumps(EMPTY)[:-1], "it is cut short"),
        (json.dumps({**EMPTY, "version": 2}), "version 2 is newer than this guardkit"),
        (json.dumps({**EMPTY, "compilations": [{}]}), '"function" is missing'),
        ("[1, 2]", "it is not a guardkit report"),
        ("<html>", "it is not a guardkit report"),
        ("[" * 100_000, "it is not a guardkit report"),
        (None, "No such file"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_gets_an_error_that_says_why(tmp_path, text, complaint):
    if text is not None:
        (tmp_path / "bad.json").write_text(text)
    done = command(tmp_path, "diff", "bad.json", "bad.json")
    assert done.returncode == 2
    assert done.stderr.startswith("guardkit: cannot read bad.json: ")
    assert complaint in done.stderr


@pytest.mark.parametrize("form", [["tool.py"], ["-m", "tool"]])
@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("pass", 0),
        ("sys.exit(7)", 7),
        ("sys.exit('bad')", 1),
        ("signal.signal(2, signal.default_int_handler); signal.raise_signal(2)", -signal.SIGINT),
        ("os.wait() if os.fork() else None", 0),
    ],
)
def test_the_program_runs_as_it_would_alone(tmp_path, form, ending, status):
    (tmp_path / "tool.py").write_text(
        "import os, signal, sys\n"
        "print(__name__, __file__, sys.argv, sys.path[0], flush=True)\n"
        f"assert sys.modules['__main__'].os is os\n{ending}\n"
    )
    arguments = [*form, "--json", "-m", "--", "-h"]
    done = command(tmp_path, "run", "--json", "out.json", *arguments)
    assert (done.returncode, done.stdout) == (status, python(tmp_path, *arguments).stdout)
    assert done.stderr.count("guardkit: 0 functions, 0 misses") == 1
    assert json.loads((tmp_path / "out.json").read_text())["compilations"] == []


@pytest.mark.parametrize("form", [["tool.py"], ["-m", "tool"]])
@pytest.mark.parametrize(
    "text",
    [
        "def fail():\n    raise ValueError('the end')\nfail()",
        "def fail(:",
        "raise KeyboardInterrupt",
        "import sys\nsys.excepthook = lambda *a: print(a[2].tb_lineno, file=sys.stderr)\n1 / 0",
    ],
    ids=["exception", "syntax", "interrupt", "own hook"],
)
def test_a_traceback_has_only_the_frames_of_the_program(tmp_path, form, text):
    (tmp_path / "tool.py").write_text(text)
    alone, done = python(tmp_path, "tool.py"), command(tmp_path, "run", *form)
    assert done.returncode == alone.returncode
    assert done.stderr.partition("guardkit: 0 functions")[0] == alone.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a script"),
        (["absent.py"], "cannot open absent.py"),
        (["--json", "absent/out.json", "tool.py"], "its folder is missing"),
        (["--html", "tool.py", "tool.py"], "it is the program"),
    ],
)
def test_a_bad_command_is_refused_before_the_program_runs(tmp_path, arguments, complaint):
    (tmp_path / "tool.py").write_text("print('ran')")
    done = command(tmp_path, "run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_a_rank_that_is_killed_while_it_compiles_leaves_its_report(tmp_path):
    (tmp_path / "hangs.py").write_text(
        "import os, torch\n"
        "torch.compile(lambda x: x + 1, backend=lambda *_: os.kill(os.getpid(), 9))(torch.ones(1))"
    )
    command(tmp_path, "run", "--json", "out.json", "hangs.py", RANK="3", WORLD_SIZE="4")
    [compilation] = json.loads((tmp_path / "out.rank3.json").read_text())["compilations"]
    assert compilation["outcome"] == "unfinished"


def test_diff_names_the_rank_that_recompiled_alone(tmp_path):
    (tmp_path / "train.py").write_text(TRAINING)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    run = ["-m", "guardkit", "run", "--json", "out.json", "train.py"]
    done = python(tmp_path, "-m", "torch.distributed.run", *launch, *run, GLOO_SOCKET_IFNAME="lo")
    assert done.returncode == 0, done.stderr
    assert "[rank 1] guardkit: " in done.stderr
    done = command(tmp_path, "diff", "out.rank0.json", "out.rank1.json")
    assert done.returncode == 1
    assert done.stdout.startswith("rank 1 recompiled alone: DistributedDataParallel.forward")
    assert "inputs[0] (shape): expected [8, 4], got [5, 4]" in done.stdout
    assert "DistributedDataParallel(Model).forward" in done.stdout
    assert "Called from train.py:14: model(torch.ones(" in done.stdout
    assert "external_utils" not in done.stdout
    assert "guards first differ" not in done.stdout


def test_a_report_of_the_first_release_opens_whole(tmp_path):
    path = Path(__file__).with_name("stored_by_first_release.json")
    run, stored = files.read(path), json.loads(path.read_text())

    def assert_kept(old, new):
        if isinstance(old, dict):
            for key, value in old.items():
                assert_kept(value, new[key])
        elif isinstance(old, list):
            for pair in zip(old, new, strict=True):
                assert_kept(*pair)
        else:
            assert old == new

    assert_kept(stored, json.loads(files.to_json(run)))
    assert "x (shape): expected [2], got [3]" in Page(page.render(run)).texts
