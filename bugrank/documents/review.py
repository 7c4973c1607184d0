"""The document of `bugrank review`."""

from typing import Literal, TypedDict

from bugrank.documents import StudyDocument
from bugrank.documents.backtest import ModelSummary
from bugrank.documents.excerpts import WithExcerpts
from bugrank.documents.notes import Note

Scope = Literal["branch", "release", "change", "staged", "worktree"]


class Judged(TypedDict):
    probability: float  # that a fix within the horizon is traced to it
    percentile: float  # from 0 to 100: the share of this repository's recent changes that were less risky
    reasons: list[str]


class ReviewedCommit(Judged):
    sha: str
    subject: str


class ReviewedChange(Judged):
    """What the gate judges, under the same id."""

    sha: str  # of the landing; for a whole branch, the revision
    subject: str | None  # None for a whole branch
    commits: list[str]  # those that changed code, riskiest first
    blocks: bool  # whether the gate, as the config sets it, would fail on it
    cleared_by: str | None  # what keeps it from blocking; "gone" also where it is not risky
    accept_command: str | None  # signs it off, if it blocks


class PlaceRow(TypedDict):
    rank: int
    path: str
    line: int
    end_line: int
    name: str | None  # of its function
    reasons: list[str]
    never_ran: list[int] | None  # changed lines; None without a coverage report that measures any


class ReviewedPlace(PlaceRow):
    commits: list[str]  # those that wrote its lines, oldest first; none for a removal or for uncommitted work


class RepeatedEdit(TypedDict):
    """An edit that counts once, as a rename does. The path and the line are those of one example."""

    path: str
    line: int
    places: int
    text: str


class ReviewTest(TypedDict):
    path: str
    why: str
    changed: bool  # by this change


class Reviewer(TypedDict):
    name: str
    why: str


class ReviewCheck(TypedDict):
    """The changes that landed after the cut-off, and the buggy ones among the k riskiest."""

    cutoff: str
    until: str
    changes: int
    buggy: int
    expected: float  # the sum of their chances
    k: int
    hits: float
    baselines: dict[str, float]


class ChangeSize(TypedDict):
    """Product code alone, without comments, layout and moves."""

    files: int
    added: int
    removed: int


class ReadingSize(ChangeSize):
    places: int
    lines_to_read: int  # in all places, listed or not


class ReviewSubject(TypedDict):
    scope: Scope
    base: str
    base_name: str
    folder: str  # the one that was reviewed; empty for the whole repository
    horizon_days: int


class ReviewDocument(StudyDocument, ReviewSubject, Judged, WithExcerpts):
    compared: int  # how many past changes the percentile is of; 0 if other repositories' stand in
    expected_bugs: float | None  # of a release: how many of its changes will need a fix
    size: ReadingSize
    unread: list[str]  # changed product files that could not be judged
    uncommitted: int  # product files and tests whose uncommitted changes were not judged
    gate_passes: bool | None  # on the whole range, as the config sets the gate. None where it would give no verdict
    budget: int | None
    model: ModelSummary
    changes: list[ReviewedChange]  # riskiest first
    commits: list[ReviewedCommit]  # riskiest first
    places: list[ReviewedPlace]
    repeated_edits: list[RepeatedEdit]
    notes: list[Note]
    tests: list[ReviewTest]
    test_commands: list[str]  # they run those, where the project's runner is plain to see
    reviewers: list[Reviewer]
    check: ReviewCheck | None
