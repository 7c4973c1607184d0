"""The result of each function. A list of the document is a DataFrame of the same name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from bugrank.api.result import Result, frame
from bugrank.documents import rows_of
from bugrank.documents.backtest import BacktestDocument, Cutoff, Lead, ModelSummary
from bugrank.documents.causes import Cause, CausesDocument, FixRow, LifeSummary
from bugrank.documents.commits import CommitRow, CommitsDocument
from bugrank.documents.dataset import DatasetDocument
from bugrank.documents.explain import Expert, ExplainDocument, Factor, PartnerRow, PastFix, RelatedTestRow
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
from bugrank.reports.links import Links
from bugrank.reports.notebook import View
from bugrank.reports.review_sentences import links_of

if TYPE_CHECKING:
    import pandas as pd


class ScanResult(Result[ScanDocument]):
    _report = scan.REPORT

    @cached_property
    def files(self) -> pd.DataFrame:
        """The ranked rows, best first: files, or the classes or functions of that level."""
        return frame(rows_of(self.document))

    @property
    def model(self) -> ModelSummary:
        return self.document["model"]

    @property
    def check(self) -> Check | None:
        return self.document["check"]

    def _formats(self) -> Sequence[str]:
        # The page needs the overview, which takes longer than the scan.
        return [format for format in super()._formats() if format != "html"]

    def _view(self) -> View:
        return scan.view(self.document)


class BacktestResult(Result[BacktestDocument]):
    _report = backtest.REPORT

    @property
    def cutoffs(self) -> list[Cutoff]:
        return self.document["cutoffs"]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each ranker's means over the cut-offs."""
        import pandas as pd

        return pd.DataFrame.from_dict(self.document["summary"]["rankers"], orient="index")

    @property
    def lead(self) -> Lead:
        return self.document["summary"]["lead"]

    def _view(self) -> View:
        return backtest.view(self.document)


class GateResult(Result[GateDocument]):
    _report = gate.REPORT

    @property
    def passed(self) -> bool:
        return self.document["passed"]

    @property
    def base(self) -> str:
        return self.document["base"]

    @cached_property
    def blocking(self) -> pd.DataFrame:
        return frame(self.document["blocking"], BlockingChange.__annotations__)

    @cached_property
    def cleared(self) -> pd.DataFrame:
        return frame(self.document["cleared"], ClearedChange.__annotations__)

    def __bool__(self) -> bool:
        """Tell whether it passed, so that `assert bugrank.gate()` can fail."""
        return self.passed

    def _view(self) -> View:
        return gate.view(self.document)


class ReviewResult(Result[ReviewDocument]):
    _report = review.REPORT

    @property
    def base(self) -> str:
        return self.document["base"]

    @property
    def probability(self) -> float:
        return self.document["probability"]

    @property
    def percentile(self) -> float:
        return self.document["percentile"]

    @property
    def reasons(self) -> list[str]:
        return self.document["reasons"]

    @property
    def expected_bugs(self) -> float | None:
        """None, unless it is of a release."""
        return self.document["expected_bugs"]

    @property
    def check(self) -> ReviewCheck | None:
        return self.document["check"]

    @cached_property
    def places(self) -> pd.DataFrame:
        """What to read, in that order."""
        return frame(self.document["places"], ReviewedPlace.__annotations__)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """What the gate judges, riskiest first."""
        return frame(self.document["changes"], ReviewedChange.__annotations__)

    @cached_property
    def commits(self) -> pd.DataFrame:
        """Those that changed code, riskiest first."""
        return frame(self.document["commits"], ReviewedCommit.__annotations__)

    @cached_property
    def notes(self) -> pd.DataFrame:
        return frame(self.document["notes"], Note.__annotations__)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return frame(self.document["tests"], ReviewTest.__annotations__)

    @cached_property
    def reviewers(self) -> pd.DataFrame:
        return frame(self.document["reviewers"], Reviewer.__annotations__)

    def _view(self) -> View:
        return review.view(self.document)

    def _links(self, site: Site) -> Links:
        return links_of(self.document, site)


class CausesResult(Result[CausesDocument]):
    _report = causes.REPORT

    @cached_property
    def fixes(self) -> pd.DataFrame:
        """Newest first."""
        return frame(self.document["fixes"], FixRow.__annotations__)

    @cached_property
    def causes(self) -> pd.DataFrame:
        """The cause of each fix that has one. The column `fix` holds the fix's `sha`."""
        return frame(causes.cause_rows(self.document), ["fix", *Cause.__annotations__])

    @property
    def summary(self) -> LifeSummary:
        return self.document["summary"]

    def _view(self) -> View:
        return causes.view(self.document)


class FilesResult(Result[FilesDocument]):
    _report = files.REPORT

    @cached_property
    def files(self) -> pd.DataFrame:
        """Every file with its role, by path."""
        return frame(self.document["files"], FileRow.__annotations__)

    def _view(self) -> View:
        return files.view(self.document)


class ExplainResult(Result[ExplainDocument]):
    _report = explain.REPORT

    @property
    def path(self) -> str:
        return self.document["path"]

    @property
    def rank(self) -> int | None:
        """None for a file that is not ranked, as is its probability."""
        return self.document["rank"]

    @property
    def probability(self) -> float | None:
        return self.document["probability"]

    @property
    def reasons(self) -> list[str]:
        return self.document["reasons"]

    @cached_property
    def factors(self) -> pd.DataFrame:
        return frame(self.document["factors"], Factor.__annotations__)

    @cached_property
    def fixes(self) -> pd.DataFrame:
        return frame(self.document["fixes"], PastFix.__annotations__)

    @cached_property
    def open_bugs(self) -> pd.DataFrame:
        return frame(self.document["open_bugs"], OpenBug.__annotations__)

    @cached_property
    def functions(self) -> pd.DataFrame:
        return frame(self.document["functions"], RiskyFunction.__annotations__)

    @cached_property
    def changes_with(self) -> pd.DataFrame:
        return frame(self.document["changes_with"], PartnerRow.__annotations__)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return frame(self.document["tests"], RelatedTestRow.__annotations__)

    @cached_property
    def experts(self) -> pd.DataFrame:
        return frame(self.document["experts"], Expert.__annotations__)

    def _view(self) -> View:
        return explain.view(self.document)


class CommitsResult(Result[CommitsDocument]):
    _report = commits.REPORT

    @cached_property
    def commits(self) -> pd.DataFrame:
        """Every commit with its verdict, newest first."""
        return frame(self.document["commits"], CommitRow.__annotations__)

    def _view(self) -> View:
        return commits.view(self.document)


class MetricsResult(Result[MetricsDocument]):
    _report = metrics.REPORT

    @cached_property
    def files(self) -> pd.DataFrame:
        """The measured rows, most complex first: files, or the classes or functions of that level."""
        return frame(rows_of(self.document), COLUMNS[self.document["level"]])

    def _view(self) -> View:
        return metrics.view(self.document)


class DatasetResult(Result[DatasetDocument]):
    _report = dataset.REPORT

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The labelled file versions, with their metrics."""
        return frame(self.document["samples"], self.document["columns"])

    def _view(self) -> View:
        return dataset.view(self.document)
