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
        MetricsResult,
        ReviewResult,
        ScanResult,
    )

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
    "MetricsResult",
    "ReviewResult",
    "ScanResult",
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
    return getattr(import_module(f"bugrank.api.{'results' if name.endswith('Result') else 'functions'}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
