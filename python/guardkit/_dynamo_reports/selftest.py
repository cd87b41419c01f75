"""Shows that a recompilation is explained."""

from guardkit._cpython import expect
from guardkit._dynamo.selftest import scaler
from guardkit._reports import journal


def reports() -> None:
    compiled, settings, x = scaler()
    settings.name = "reported"
    compiled(x)
    causes = [str(cause) for miss in journal.misses()[-1:] for cause in miss.causes]
    expected = "settings.name: expected 'a', got 'reported'"
    expect(causes == [expected], f"a change to one value was explained as {causes}")
