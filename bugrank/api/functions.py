"""A function for each command. An option that is None comes from the config. Bad input raises BugrankError."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Unpack

from bugrank.api.arguments import Location, Options, checked_path, checked_revision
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
from bugrank.api.studying import Source, studying
from bugrank.commands.backports import backports_document
from bugrank.commands.backtest import backtest_document
from bugrank.commands.causes import causes_document
from bugrank.commands.commits import commits_document
from bugrank.commands.dataset import dataset_document
from bugrank.commands.explain import explain_document
from bugrank.commands.files import files_document
from bugrank.commands.gate import gate_document
from bugrank.commands.metrics import metrics_document
from bugrank.commands.review import review_document
from bugrank.commands.scan import scan_document
from bugrank.common.config import Config


def scan(
    repo: Source = ".",
    *,
    top: int | None = None,
    level: str | None = None,
    by: str | None = None,
    **options: Unpack[Options],
) -> ScanResult:
    """Rank a repository, as `bugrank scan` does, but every row unless `top` is given."""
    with studying(repo, "scan", options) as study:
        return ScanResult(scan_document(study, top, top is None, level, by), study.site())


def backtest(
    repo: Source = ".",
    *,
    top: int | None = None,
    cutoffs: int | None = None,
    tags: str | None = None,
    level: str | None = None,
    by: str | None = None,
    **options: Unpack[Options],
) -> BacktestResult:
    """Hold past rankings against the fixes that followed, as `bugrank backtest` does."""
    with studying(repo, "backtest", options) as study:
        return BacktestResult(backtest_document(study, top, cutoffs, tags, level, by), study.site())


def gate(
    repo: Source = ".",
    *,
    policy: str | None = None,
    base: str | None = None,
    staged: bool = False,
    worktree: bool = False,
    upstream: str | None = None,
    tags: Sequence[str] = (),
    top: int | None = None,
    percentile: float | None = None,
    coverage: Location | Sequence[Location] = (),
    min_coverage: float | None = None,
    advisory: bool | None = None,
    **options: Unpack[Options],
) -> GateResult:
    """Judge what changed since the base, as `bugrank gate` does. A gate that fails raises nothing: see `passed`."""
    with studying(repo, "gate", options) as study:
        document = gate_document(
            study,
            checked_revision("base", base),
            upstream=checked_revision("upstream", upstream),
            staged=bool(staged),
            worktree=bool(worktree),
            policy=policy,
            tags=Config().get("gate.tags", tags) or (),
            top=top,
            percentile=percentile,
            coverage=_coverage_reports(coverage),
            min_coverage=min_coverage,
            advisory=advisory,
        )
        return GateResult(document, study.site())


def review(
    repo: Source = ".",
    *,
    base: str | None = None,
    upstream: str | None = None,
    only: str | None = None,
    tags: Sequence[str] = (),
    staged: bool = False,
    worktree: bool = False,
    budget: int | None = None,
    all: bool = False,
    coverage: Location | Sequence[Location] = (),
    **options: Unpack[Options],
) -> ReviewResult:
    """Judge a branch, a release or uncommitted work, and say what to read in it, as `bugrank review` does."""
    with studying(repo, "review", options) as study:
        document = review_document(
            study,
            checked_revision("base", base),
            upstream=checked_revision("upstream", upstream),
            only=checked_revision("only", only),
            tags=Config().get("gate.tags", tags) or (),
            staged=bool(staged),
            worktree=bool(worktree),
            budget=budget,
            all_places=all,
            coverage=_coverage_reports(coverage),
        )
        return ReviewResult(document, study.site())


def _coverage_reports(coverage: Location | Sequence[Location]) -> list[Path]:
    given = coverage if isinstance(coverage, list | tuple) else [coverage]
    return [Path(checked_path("coverage", path)) for path in given]


def causes(
    repo: Source = ".",
    *,
    fix: str | None = None,
    since: str | date | None = None,
    top: int | None = None,
    method: str | None = None,
    **options: Unpack[Options],
) -> CausesResult:
    """Trace fixes to the commits that caused their bugs, as `bugrank causes` does.

    Without `fix` or `top` that is every fix, except by the method "pydriller", which is too slow for that.
    """
    fix = checked_revision("fix", fix)
    start = since.isoformat() if isinstance(since, date) else checked_revision("since", since)
    with studying(repo, "causes", options) as study:
        every_fix = fix is None and top is None and study.config.get("causes.method", method) != "pydriller"
        return CausesResult(causes_document(study, fix, top, every_fix, method, start), study.site())


def backports(
    repo: Source = ".",
    *,
    upstream: str | None = None,
    top: int | None = None,
    all: bool = False,
    **options: Unpack[Options],
) -> BackportsResult:
    """List upstream's fixes that `rev` lacks, as `bugrank backports` does. `upstream` is the command's --from."""
    upstream = checked_revision("upstream", upstream)
    with studying(repo, "backports", options) as study:
        return BackportsResult(backports_document(study, upstream, top, all, options.get("rev")), study.site())


def files(repo: Source = ".", **options: Unpack[Options]) -> FilesResult:
    """List every file with its role, and why, as `bugrank files` does."""
    with studying(repo, "files", options) as study:
        return FilesResult(files_document(study), study.site())


def explain(path: Location, repo: Source = ".", **options: Unpack[Options]) -> ExplainResult | LinesResult:
    """Gather the evidence on one file, as `bugrank explain` does, or on "PATH:LINE", "PATH:LINE-LINE" or a function."""
    typed_path = checked_path("path", path)
    # As "scan", so that a model chosen under [scan] gives the same chance here.
    with studying(repo, "scan", options) as study:
        document, site = explain_document(study, typed_path), study.site()
        return LinesResult(document, site) if document["about"] == "lines" else ExplainResult(document, site)


def commits(repo: Source = ".", **options: Unpack[Options]) -> CommitsResult:
    """List every commit, fix or not, and why, as `bugrank commits` does."""
    with studying(repo, "commits", options) as study:
        return CommitsResult(commits_document(study), study.site())


def metrics(
    repo: Source = ".", *, level: str | None = None, top: int | None = None, **options: Unpack[Options]
) -> MetricsResult:
    """Measure the code and its history, as `bugrank metrics` does, but every row unless `top` is given."""
    with studying(repo, "metrics", options) as study:
        return MetricsResult(metrics_document(study, level, top, all_rows=top is None), study.site())


def dataset(repo: Source = ".", **options: Unpack[Options]) -> DatasetResult:
    """Give the labelled file versions that a scan trains on, as `bugrank dataset` does."""
    with studying(repo, "dataset", options) as study:
        return DatasetResult(dataset_document(study), study.site())
