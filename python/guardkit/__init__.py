"""Guards for torch.compile, checked at nearly the cost of reading memory."""

from guardkit._control import Stats, disable, enable, stats
from guardkit._fake_mode import detect_fake_mode
from guardkit._guards import DisagreementError
from guardkit._reports.journal import misses, summary
from guardkit.replication import replicate
from guardkit.reports import Miss, Summary

__all__ = [
    "DisagreementError",
    "Miss",
    "Stats",
    "Summary",
    "detect_fake_mode",
    "disable",
    "enable",
    "misses",
    "replicate",
    "stats",
    "summary",
]
