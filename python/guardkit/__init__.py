"""Guards for torch.compile, checked at nearly the cost of reading memory."""

from guardkit._control import Stats, disable, enable, stats
from guardkit._fake_mode import detect_fake_mode
from guardkit._guards import DisagreementError, __version__
from guardkit._no_recompiles import no_recompiles
from guardkit._reports.journal import misses, summary
from guardkit._reports.listeners import RecompileError, on_miss
from guardkit._reports.saving import save_report
from guardkit.replication import replicate
from guardkit.reports import Miss, Summary

__all__ = [
    "DisagreementError",
    "Miss",
    "RecompileError",
    "Stats",
    "Summary",
    "__version__",
    "detect_fake_mode",
    "disable",
    "enable",
    "misses",
    "no_recompiles",
    "on_miss",
    "replicate",
    "save_report",
    "stats",
    "summary",
]
