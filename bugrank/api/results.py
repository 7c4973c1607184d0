"""The result of each function. A list of the document is a DataFrame of the same name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from bugrank.api.result import Result, frame, table_of, value_of
from bugrank.documents import rows_of
from bugrank.documents.backports import (
    BackportsCheck,
    BackportsDocument,
    CherryPicks,
    DeclinedFix,
    MissingFix,
    PresentCommit,
    UnaffectingCommit,
)
from bugrank.documents.backtest import BacktestDocument, Cutoff, Lead, ModelSummary
from bugrank.documents.causes import Cause, CausesDocument, ChainStep, FixRow, LifeSummary
from bugrank.documents.commits import CommitRow, CommitsDocument
from bugrank.documents.dataset import DatasetDocument
from bugrank.documents.explain import (
    Expert,
    ExplainDocument,
    Factor,
    LinesDocument,
    LinesRow,
    PartnerRow,
    PastFix,
    RelatedTestRow,
    ShapingFix,
)
from bugrank.documents.files import FileRow, FilesDocument
from bugrank.documents.gate import BlockingChange, ClearedChange, GateDocument
from bugrank.documents.metrics import COLUMNS, MetricsDocument
from bugrank.documents.notes import Note
from bugrank.documents.review import (
    ReviewCheck,
    ReviewDocument,
    ReviewedChange,
    ReviewedCommit,
    ReviewedPlace,
    Reviewer,
    ReviewTest,
)
from bugrank.documents.scan import Check, OpenBug, RiskyFunction, ScanDocument
from bugrank.documents.site import Site
from bugrank.reports import (
    backports,
    backtest,
    causes,
    commits,
    dataset,
    explain,
    explain_lines,
    files,
    gate,
    metrics,
    review,
    scan,
)
from bugrank.reports.change_sentences import links_of
from bugrank.reports.links import Links

if TYPE_CHECKING:
    import pandas as pd


class ScanResult(Result[ScanDocument]):
    _report, _view = scan.REPORT, staticmethod(scan.view)

    model: ModelSummary = value_of("model")
    check: Check | None = value_of("check")

    @cached_property
    def files(self) -> pd.DataFrame:
        """The ranked rows, best first: files, or the classes or functions of that level."""
        return frame(rows_of(self.document))

    def _formats(self) -> Sequence[str]:
        # The page needs the overview, which takes longer than the scan.
        return [format for format in super()._formats() if format != "html"]


class BacktestResult(Result[BacktestDocument]):
    _report, _view = backtest.REPORT, staticmethod(backtest.view)

    cutoffs: list[Cutoff] = value_of("cutoffs")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each ranker's means over the cut-offs."""
        import pandas as pd

        return pd.DataFrame.from_dict(self.document["summary"]["rankers"], orient="index")

    @property
    def lead(self) -> Lead:
        return self.document["summary"]["lead"]


class GateResult(Result[GateDocument]):
    _report, _view = gate.REPORT, staticmethod(gate.view)

    passed: bool = value_of("passed")
    base: str = value_of("base")
    blocking: pd.DataFrame = table_of("blocking", BlockingChange)
    cleared: pd.DataFrame = table_of("cleared", ClearedChange)
    notes: pd.DataFrame = table_of("notes", Note)

    def __bool__(self) -> bool:
        """Tell whether it passed, so that `assert bugrank.gate()` can fail."""
        return self.passed

    def _links(self, site: Site) -> Links:
        return links_of(self.document, site)


class ReviewResult(Result[ReviewDocument]):
    _report, _view = review.REPORT, staticmethod(review.view)

    base: str = value_of("base")
    probability: float = value_of("probability")
    percentile: float = value_of("percentile")
    reasons: list[str] = value_of("reasons")
    expected_bugs: float | None = value_of("expected_bugs")  # None, except for a release
    check: ReviewCheck | None = value_of("check")
    places: pd.DataFrame = table_of("places", ReviewedPlace)  # what to read, in that order
    changes: pd.DataFrame = table_of("changes", ReviewedChange)  # what the gate judges, riskiest first
    commits: pd.DataFrame = table_of("commits", ReviewedCommit)  # those that changed code, riskiest first
    notes: pd.DataFrame = table_of("notes", Note)
    tests: pd.DataFrame = table_of("tests", ReviewTest)
    test_commands: list[str] = value_of("test_commands")
    reviewers: pd.DataFrame = table_of("reviewers", Reviewer)

    def _links(self, site: Site) -> Links:
        return links_of(self.document, site)


class CausesResult(Result[CausesDocument]):
    _report, _view = causes.REPORT, staticmethod(causes.view)

    fixes: pd.DataFrame = table_of("fixes", FixRow)  # newest first
    summary: LifeSummary = value_of("summary")

    @cached_property
    def causes(self) -> pd.DataFrame:
        """The cause of each fix that has one. The column `fix` holds the fix's `sha`."""
        return frame(causes.cause_rows(self.document), ["fix", *Cause.__annotations__])


class BackportsResult(Result[BackportsDocument]):
    _report, _view = backports.report(), staticmethod(backports.view)

    missing: pd.DataFrame = table_of("missing", MissingFix)  # follow-ups first, and then the likeliest
    present: pd.DataFrame = table_of("present", PresentCommit)
    not_affected: pd.DataFrame = table_of("not_affected", UnaffectingCommit)
    declined: pd.DataFrame = table_of("declined", DeclinedFix)
    cherry_picks: CherryPicks = value_of("cherry_picks")
    check: BackportsCheck | None = value_of("check")


class FilesResult(Result[FilesDocument]):
    _report, _view = files.REPORT, staticmethod(files.view)

    files: pd.DataFrame = table_of("files", FileRow)  # every file with its role, by path


class ExplainResult(Result[ExplainDocument]):
    _report, _view = explain.REPORT, staticmethod(explain.view)

    path: str = value_of("path")
    rank: int | None = value_of("rank")  # None for a file that is not ranked, as is its probability
    probability: float | None = value_of("probability")
    reasons: list[str] = value_of("reasons")
    factors: pd.DataFrame = table_of("factors", Factor)
    fixes: pd.DataFrame = table_of("fixes", PastFix)
    open_bugs: pd.DataFrame = table_of("open_bugs", OpenBug)
    functions: pd.DataFrame = table_of("functions", RiskyFunction)
    changes_with: pd.DataFrame = table_of("changes_with", PartnerRow)
    tests: pd.DataFrame = table_of("tests", RelatedTestRow)
    test_commands: list[str] = value_of("test_commands")
    experts: pd.DataFrame = table_of("experts", Expert)


class LinesResult(Result[LinesDocument]):
    _report, _view = explain_lines.REPORT, staticmethod(explain_lines.view)

    path: str = value_of("path")
    lines: pd.DataFrame = table_of("lines", LinesRow)  # each run of lines that has one past
    fixes: pd.DataFrame = table_of("fixes", ShapingFix)  # newest first
    chains: list[list[ChainStep]] = value_of("chains")
    test_commands: list[str] = value_of("test_commands")


class CommitsResult(Result[CommitsDocument]):
    _report, _view = commits.REPORT, staticmethod(commits.view)

    commits: pd.DataFrame = table_of("commits", CommitRow)  # every commit with its verdict, newest first


class MetricsResult(Result[MetricsDocument]):
    _report, _view = metrics.REPORT, staticmethod(metrics.view)

    @cached_property
    def files(self) -> pd.DataFrame:
        """The measured rows, most complex first: files, or the classes or functions of that level."""
        return frame(rows_of(self.document), COLUMNS[self.document["level"]])


class DatasetResult(Result[DatasetDocument]):
    _report, _view = dataset.REPORT, staticmethod(dataset.view)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The labelled file versions, with their metrics."""
        return frame(self.document["samples"], self.document["columns"])
