"""The document of `bugrank explain`."""

from typing import Literal, TypedDict

from bugrank.documents import StudyDocument
from bugrank.documents.backtest import ModelSummary
from bugrank.documents.causes import ChainStep, DatedCommit
from bugrank.documents.scan import OpenBug, RiskyFunction, State


class Commit(DatedCommit):
    author: str
    issues: list[str]


class PastFix(Commit):
    counted: bool  # False if it changed too many files to mark one, or the file was not yet product source


class OriginCommit(Commit):
    lines: int  # how many of the fix's lines it wrote


class TracedFix(TypedDict):
    fix: str
    lines: int
    introduced_by: list[OriginCommit]
    note: str | None  # why lines were not traced
    cause: Commit | None  # the one that the fix names, or else the likeliest
    confidence: float | None


class Expert(TypedDict):
    name: str
    commits: int
    last_change: str
    active: bool


class PartnerRow(TypedDict):
    path: str
    together: int
    commits: int


class RelatedTestRow(TypedDict):
    path: str
    why: str


class Factor(TypedDict):
    """A fact, and how far the metrics behind it move the score from that of a typical unit."""

    topic: str
    fact: str
    effect: float


class NotRanked(TypedDict):
    role: str
    why: str
    remedy: str
    option: str | None


class Standing(TypedDict):
    """A file's place in the ranking. What can be None is None for a file that is not ranked."""

    rank: int | None
    ranked: int | None
    probability: float | None
    mean_probability: float | None
    lines: int | None
    state: State | None
    suspect: bool
    model: ModelSummary | None
    reasons: list[str]
    factors: list[Factor]


class ExplainDocument(StudyDocument, Standing):
    about: Literal["file"]
    horizon_days: int
    path: str
    not_ranked: NotRanked | None
    open_bugs: list[OpenBug]
    fixes: list[PastFix]
    functions: list[RiskyFunction]
    changes_with: list[PartnerRow]
    tests: list[RelatedTestRow]
    test_commands: list[str]
    experts: list[Expert]
    origins: list[TracedFix]


class FixTest(TypedDict):
    """A test that a fix added or extended, as it is today."""

    name: str  # the file's, where its tests have no names
    path: str | None  # None for a test that is gone
    line: int | None
    state: Literal["runs", "switched off", "gone"]


class ShapingFix(Commit):
    tests: list[FixTest]


class LinesRow(TypedDict):
    """Lines that stand together, and have the same past."""

    line: int
    end_line: int
    sha: str | None  # that wrote them, past moves and layout. None if they are uncommitted, or older than the clone
    subject: str | None
    landed: str | None
    uncommitted: bool
    fixes: list[ShapingFix]  # newest first


class LinesDocument(StudyDocument):
    about: Literal["lines"]
    path: str
    line: int
    end_line: int
    name: str | None  # of the function or class, if one was asked for
    lines: list[LinesRow]
    first_written: DatedCommit | None  # the oldest commit in their past
    fixes: list[ShapingFix]  # those of all the rows, newest first
    chains: list[list[ChainStep]]  # each oldest first
    test_commands: list[str]  # they run the files of the fixes' tests
