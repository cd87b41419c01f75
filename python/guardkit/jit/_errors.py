"""The errors of guardkit.jit."""

from guardkit.reports import Miss


class SourceError(LookupError):
    """A source could not be loaded while tracing. The original error is its `__cause__`."""


class _ReportedError(RuntimeError):
    def __init__(self, report: Miss) -> None:
        super().__init__(report)
        self.report = report


class LimitError(_ReportedError):
    """No entry of a full dispatcher serves the call, and it has no fallback. `report` says why."""


class StaleError(_ReportedError):
    """The model has changed since its snapshot was taken. `report` says how."""
