"""no_recompiles, on_miss, the logger, save_report and the pytest plugin."""

import json
import logging
import os
import pickle
import sys
import threading

import pytest
import torch
from torch._dynamo import convert_frame

import guardkit
from guardkit._reports import files, journal
from report_support import command, compiled, heard, python

X = torch.ones(2)


@pytest.fixture(params=["enabled", "disabled"])
def run(request, totals):
    """A compiled function that has an entry for the tag "a"."""
    if request.param == "enabled":
        guardkit.enable()
    function = compiled(lambda x, tag: x * len(tag))
    function(X, "a")
    return lambda tag: function(X, tag)


def test_a_block_allows_hits_and_first_compilations(run):
    with guardkit.no_recompiles():
        run("a")
        compiled(lambda x: x + 1)(X)


def test_a_recompile_raises_with_its_report(run):
    features = guardkit.stats()["features"]
    with (
        pytest.raises(guardkit.RecompileError, match=r"tag.*'a'") as caught,
        guardkit.no_recompiles(),
    ):
        result = run("bb")
    assert isinstance(caught.value, AssertionError)
    assert result[0] == 2
    assert str(caught.value.misses[0]) in str(pickle.loads(pickle.dumps(caught.value)))
    assert guardkit.stats()["features"] == features


def test_blocks_nest_and_see_other_threads(run):
    with pytest.raises(guardkit.RecompileError) as outer, guardkit.no_recompiles():
        run("b")
        with guardkit.no_recompiles():
            run("b")
        with pytest.raises(guardkit.RecompileError) as inner, guardkit.no_recompiles():
            (thread := threading.Thread(target=run, args=["c"])).start()
            thread.join()
    assert (len(outer.value.misses), len(inner.value.misses)) == (2, 1)


def test_a_fallback_is_explained_however_many_came_before(run):
    with torch._dynamo.config.patch(recompile_limit=1):
        for tag in range(150):
            run(str(tag))
        with guardkit.no_recompiles():
            run("a")
        for _ in range(2):
            with (
                pytest.raises(guardkit.RecompileError, match=r"(?s)tag.*ran eagerly"),
                guardkit.no_recompiles(),
            ):
                run("z")


def test_the_blocks_own_error_comes_first(run):
    with pytest.raises(KeyError) as caught, guardkit.no_recompiles():
        run("b")
        raise KeyError
    assert "1 call missed" in caught.value.__notes__[0]


def test_a_block_that_cannot_see_raises(run, monkeypatch):
    with guardkit.no_recompiles():
        pass
    monkeypatch.setattr(convert_frame, "_compile", convert_frame._compile.__wrapped__)
    with pytest.raises(RuntimeError, match="cannot see compilations"), guardkit.no_recompiles():
        pytest.fail("the block was entered")


def test_callbacks_are_isolated_and_removable(totals, caplog):
    guardkit.enable()
    run = compiled(lambda x, tag: x * len(tag))
    run(X, "a")
    with guardkit.on_miss(lambda _: sys.exit(1)), guardkit.on_miss(lambda _: run(X, "inner")):
        handle = guardkit.on_miss((seen := []).append)
        assert run(X, "bb")[0] == 2
    handle.remove()
    handle.remove()
    run(X, "c")
    assert [miss.causes[0].actual for miss in seen] == ["'bb'"]
    assert [record.exc_info[0] for record in caplog.records if record.name == "guardkit"] == [
        SystemExit
    ]
    with pytest.raises(TypeError, match="needs a callable"):
        guardkit.on_miss(None)


def test_the_logger_has_a_record_for_each_miss(totals, caplog):
    guardkit.enable()
    run = compiled(lambda x, tag: x * len(tag))
    with caplog.at_level(logging.INFO, "guardkit"), heard() as misses:
        for tag in "abbc":
            run(X, tag)
    records = [record for record in caplog.records if record.name == "guardkit"]
    assert [record.miss for record in records] == misses
    assert [record.message for record in records] == list(map(str, misses))


def test_a_notebook_shows_text_as_text(reported):
    run = compiled(lambda x, tag: x * len(tag))
    for tag in ("a", "<img>"):
        run(X, tag)
    for shown in (guardkit.misses()[-1], guardkit.summary()):
        assert "&lt;img&gt;" in shown._repr_html_()
        assert "<img>" not in shown._repr_html_()


def test_a_report_is_saved_by_its_suffix(reported, tmp_path):
    run = compiled(lambda x, tag: x * len(tag))
    for tag in "ab":
        run(X, tag)
    for name in ("out.json", "out.HTML"):
        guardkit.save_report(str(tmp_path / name))
    last = files.read(tmp_path / "out.json").compilations[-1]
    assert last.miss == guardkit.misses()[-1]
    assert "tag: 'b'" in map(str, last.guards)
    assert (tmp_path / "out.HTML").read_text().startswith("<!doctype html>")
    with pytest.raises(ValueError, match=r"\.html or \.json"):
        guardkit.save_report(tmp_path / "out.txt")
    with pytest.raises(FileNotFoundError, match=r"absent/out\.json"):
        guardkit.save_report(tmp_path / "absent" / "out.json")
    assert sorted(os.listdir(tmp_path)) == ["out.HTML", "out.json"]


def test_old_compilations_keep_only_their_counts(reported, tmp_path, monkeypatch):
    def endless(x, tag):
        return x * len(tag)

    journal.start_afresh()
    monkeypatch.setattr(journal, "_MOST_COMPILATIONS", 3)
    for tag in "abcde":
        compiled(endless)(X, tag)
        guardkit.save_report(tmp_path / f"{tag}.json")
    run = files.read(tmp_path / "e.json")
    assert [each.compile_id for each in run.compilations] == ["0/2", "0/3", "0/4"]
    assert [(each.entries, each.forgotten) for each in run.functions] == [(5, 2)]
    assert "only counts are kept of the oldest 2 compilations" in str(guardkit.summary())
    stored = json.loads((tmp_path / "c.json").read_text())
    stored["compilations"] += json.loads((tmp_path / "e.json").read_text())["compilations"][1:]
    (tmp_path / "whole.json").write_text(json.dumps(stored))
    done = command(tmp_path, "diff", "whole.json", "e.json")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "No difference in 3 compilations.")


def test_old_functions_share_one_row(reported, monkeypatch):
    journal.start_afresh()
    monkeypatch.setattr(journal, "_MOST_FUNCTIONS", 3)
    for number in range(6):
        journal.Compiling(journal.Place("f", "f.py", number), "0/0", None).finish(
            "compiled", None, None
        )
    assert sorted(each.entries for each in guardkit.summary().functions) == [1, 1, 4]


@pytest.mark.filterwarnings("ignore:This process")
def test_a_child_that_is_forked_during_a_summary_can_report():
    holding, forking = threading.Event(), threading.Event()

    def hold():
        with journal.lock:
            holding.set()
            forking.wait(0.2)

    (thread := threading.Thread(target=hold)).start()
    holding.wait()
    if (child := os.fork()) == 0:
        os._exit(0 if journal.lock.acquire(timeout=10) else 1)
    forking.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


PLUGIN_TESTS = """
import sys
import pytest

def test_nothing_is_imported_for_a_test_that_uses_neither():
    assert "guardkit" not in sys.modules

@pytest.fixture
def run():
    import torch
    torch._dynamo.reset()
    function = torch.compile(lambda x, tag: x * len(tag), backend="eager")
    function(torch.ones(1), "a")
    return lambda tag: function(torch.ones(1), tag)

@pytest.mark.no_recompiles
@pytest.mark.parametrize("tag", "ab")
def test_marker(run, tag):
    run(tag)

@pytest.mark.parametrize("tag", "ab")
def test_block(run, tag, no_recompiles):
    run("warm-up")
    with no_recompiles():
        run(tag)

@pytest.mark.parametrize("tag", "ab")
def test_whole(run, tag, no_recompiles):
    run(tag)
"""


def test_the_pytest_plugin(tmp_path):
    (tmp_path / "test_it.py").write_text(PLUGIN_TESTS)
    options = ["-q", "-rf", "--strict-markers", "--disable-plugin-autoload", "-ppytest_guardkit"]
    output = python(tmp_path, "-m", "pytest", *options).stdout
    assert "3 failed, 4 passed" in output, output
    for name in ("marker", "block", "whole"):
        assert f"FAILED test_it.py::test_{name}[b] - guardkit.RecompileError" in output
