"""The documents of `bugrank gate` and of its replay."""

from typing import TypedDict

from bugrank.documents import Head, StudyDocument
from bugrank.documents.excerpts import WithExcerpts
from bugrank.documents.notes import Note
from bugrank.documents.review import Judged, PlaceRow, Scope


class ChangeRow(TypedDict):
    """A "missing_fix" names upstream's commit. It is a fact, so its chance is 1 and its percentile 100."""

    kind: str  # "change" or "missing_fix"
    sha: str  # of the landing; for a whole branch, the revision
    subject: str | None  # None for a whole branch
    path: str  # of the first place to read, or of what it undoes
    rank: int  # among those of its kind
    probability: float
    percentile: float
    why: str  # it blocks, or is cleared


class BlockingChange(ChangeRow):
    base: str
    reasons: list[str]  # `why`, and then the reasons for its chance
    line: int
    end_line: int
    place_count: int
    places: list[PlaceRow]  # the first to read, with the revision's lines
    todo: str
    review_command: str
    accept_command: str


def risks_of(row: BlockingChange) -> list[str]:
    return [reason for reason in row["reasons"] if reason != row["why"]]


class ClearedChange(ChangeRow):
    by: str


class RiskyChange(TypedDict):
    sha: str
    subject: str | None
    rank: int  # by chance, among all the changes
    probability: float
    percentile: float


class GateFindings(WithExcerpts):
    changed: int  # changes to code: a release's landings, or else at most one
    risky: int  # changes at the percentile or above; only the first k can block
    riskiest: Judged | None
    unread: list[str]  # changed product files that could not be judged
    uncommitted: int  # product files and tests whose uncommitted changes were not judged
    notes: list[Note]  # the one on changed files that are no product code, if there are any
    blocking: list[BlockingChange]
    cleared: list[ClearedChange]
    beyond_top: list[RiskyChange]  # the risky changes after the first k
    fix_notes: list[Note]  # on the missing and the undone fixes that do not block
    warnings: list[str]


class GateDocument(Head, GateFindings):
    policy: str
    passed: bool
    base: str
    base_name: str
    scope: Scope
    k: int
    percentile: float  # from which a change is risky
    horizon_days: int
    advisory: bool
    folder: str  # the one that was gated; empty for the whole repository


class ReplayedChange(TypedDict):
    sha: str
    subject: str
    probability: float
    percentile: float
    buggy: bool | None  # whether a fix within the horizon was traced to it; None until that has passed


class ChangeTally(TypedDict):
    """Landings that changed code. The last four count only those that are a horizon old."""

    changes: int
    red: int
    finished: int
    finished_red: int
    buggy: int
    buggy_red: int


class ReplayedChanges(ChangeTally):
    passed: bool
    blocking: list[ReplayedChange]


class ReplayedPullRequests(ReplayedChanges):
    since: str
    landings: int  # with those that changed no code


class ReplayedRelease(ReplayedChanges):
    tag: str
    revision: str
    as_of: str
    base: str
    base_name: str


class ReleasesSummary(ChangeTally):
    releases: int
    red_releases: int


class ReplayDocument(StudyDocument):
    k: int
    horizon_days: int
    policy: dict[str, float | str]
    pull_requests: ReplayedPullRequests
    releases: list[ReplayedRelease]
    summary: ReleasesSummary
