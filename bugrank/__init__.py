"""Which files will need a bug fix next, why, and how far to trust that."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bugrank._version import __version__ as __version__
from bugrank.common.errors import BugrankError

if TYPE_CHECKING:
    from bugrank.api.functions import (
        backports,
        backtest,
        causes,
        commits,
        dataset,
        explain,
        files,
        gate,
        metrics,
        review,
        scan,
    )
    from bugrank.api.results import (
        BackportsResult,
        BacktestResult,
        CausesResult,
        CommitsResult,
        DatasetResult,
        ExplainResult,
        FilesResult,
        GateResult,
        LinesResult,
        MetricsResult,
        ReviewResult,
        ScanResult,
    )
    from bugrank.api.session import Session

__all__ = [
    "BackportsResult",
    "BacktestResult",
    "BugrankError",
    "CausesResult",
    "CommitsResult",
    "DatasetResult",
    "ExplainResult",
    "FilesResult",
    "GateResult",
    "LinesResult",
    "MetricsResult",
    "ReviewResult",
    "ScanResult",
    "Session",
    "backports",
    "backtest",
    "causes",
    "commits",
    "dataset",
    "explain",
    "files",
    "gate",
    "metrics",
    "review",
    "scan",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "session" if name == "Session" else "results" if name.endswith("Result") else "functions"
    return getattr(import_module(f"bugrank.api.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
