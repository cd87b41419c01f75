"""Shows that a call goes direct, and that it still follows a change."""

from guardkit import _guards
from guardkit._cpython import expect
from guardkit._dynamo import selftest


def direct_calls() -> None:
    compiled, settings, x = selftest.scaler()
    calls = _guards.direct_calls()
    expect(compiled(x) == 1, "a direct call gave a wrong result")
    expect(_guards.direct_calls() == calls + 1, "a warm call went the ordinary way")
    settings.name = "bb"
    expect(compiled(x) == 2, "a direct call missed a change")
