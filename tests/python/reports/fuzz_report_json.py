"""The reader of reports, on a real report with random damage to its values or its bytes.

It must refuse a file with a ReportError, or else give a run that every command can use.
"""

import argparse
import collections
import contextlib
import itertools
import json
import random
import tempfile
import time
from pathlib import Path

from guardkit._cli import diff
from guardkit._reports import files, page
from guardkit.reports import Summary

STORED = Path(__file__).parents[2] / "release/report-format-1.json"
# As this version writes it, with every member that it knows.
SOUND = files.to_json(files.read(STORED))

MARKUP = "<script>alert(1)</script>"
NUMBERS = [0, -1, 1.5, 2**63, 10**400, 1e308, -1e308, 5e-324, float("inf"), float("nan")]
TEXTS = ["", MARKUP, "\x1b[2J\0\n", "\ud800", "{0} %s", "x" * 5000]
OTHERS = [None, True, [], {}, [[]], [None], {"": {}}]
PIECES = [b'"', b"[" * 5000, b"{", b"}", b",", b"\\", b"\xff", b"\0", b"9" * 5000, b"e999", b"\r\n"]


def places_in(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def damage_values(rng):
    report = json.loads(SOUND)
    places = list(places_in(report))
    for holder, key in rng.sample(places, rng.choice([1, 1, 3, 10])):
        with contextlib.suppress(LookupError):  # An earlier deletion has moved it.
            suitable = {str: TEXTS, int: NUMBERS, float: NUMBERS}.get(type(holder[key]), OTHERS)
            dice = rng.random()
            if dice < 0.1:
                del holder[key]
            else:
                holder[key] = rng.choice(suitable if dice < 0.9 else NUMBERS + TEXTS + OTHERS)
    return json.dumps(report).encode()


def damage_bytes(rng):
    data = bytearray(SOUND.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
    at = rng.randrange(len(data))
    data[at : at + rng.choice([0, 1, 20, len(data)])] = rng.choice([*PIECES, rng.randbytes(1), b""])
    return data


def try_one(rng):
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        path = Path(file.name)
        path.write_bytes(damage_values(rng) if rng.random() < 0.75 else damage_bytes(rng))
        try:
            run = files.read(path)
        except files.ReportError as error:
            assert str(error).startswith(f"cannot read {path}: ")
            return "refused"
        diff._differences([path, STORED])
        assert "\x1b" not in repr(Summary(run.functions))
        assert MARKUP not in page.render(run)
        path.write_text(written := files.to_json(run))
        assert files.to_json(files.read(path)) == written
        return "read"


def try_seeds(seeds):
    fates = collections.Counter()
    for seed in seeds:
        try:
            fates[try_one(random.Random(seed))] += 1
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
    return fates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the first file")
    options = parser.parse_args()
    end = time.monotonic() + options.seconds
    seeds = itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(options.seed))
    print("No fault:", ", ".join(f"{count:,} {fate}" for fate, count in try_seeds(seeds).items()))
