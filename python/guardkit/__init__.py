"""Guards for torch.compile, checked at nearly the cost of reading memory."""

from guardkit._control import Stats, disable, enable, stats
from guardkit._fake_mode import detect_fake_mode
from guardkit._guards import DisagreementError
from guardkit.replication import replicate

__all__ = [
    "DisagreementError",
    "Stats",
    "detect_fake_mode",
    "disable",
    "enable",
    "replicate",
    "stats",
]
