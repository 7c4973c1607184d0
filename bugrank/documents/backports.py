"""The document of `bugrank backports`."""

from typing import TypedDict

from bugrank.documents import StudyDocument
from bugrank.documents.backtest import ModelSummary
from bugrank.documents.causes import DatedCommit, FixedLines


class BugsCause(DatedCommit):
    source: str  # "trailer", "revert", "regression" or "traced"
    confidence: float


class MissingFix(DatedCommit):
    rank: int
    probability: float  # that this project would take it onto this branch
    follows: str | None  # the upstream commit that the branch took, and that this one mends or reverts
    cause: BugsCause | None
    lines: list[FixedLines]  # where the code that it changes stands on the branch
    applies: bool
    needs: list[str]  # the upstream commits to pick before it, oldest first
    reasons: list[str]


# "as" and "from" are keywords, so these two have no class statement.
PresentCommit = TypedDict("PresentCommit", {"sha": str, "subject": str, "as": str, "why": str})
_Upstream = TypedDict("_Upstream", {"from": str})


class UnaffectingCommit(TypedDict):
    sha: str
    subject: str
    why: str


class DeclinedFix(TypedDict):
    sha: str
    subject: str
    reason: str
    by: str
    at: str


class RankerScore(TypedDict):
    hits: float  # backports among its first k
    average_precision: float


class BackportsCheck(RankerScore):
    """A branch rewound to the cut-off: upstream's later commits, and how many of them it went on to take."""

    branch: str
    cutoff: str
    commits: int
    taken: int
    k: int
    baselines: dict[str, RankerScore]


class CherryPicks(TypedDict):
    """The listed fixes that apply one after another, with the commits that they need."""

    command: str | None
    commits: list[str]  # oldest first
    left_out: list[str]  # listed fixes that need work by hand


class BackportsDocument(StudyDocument, _Upstream):
    branch: str
    from_revision: str
    fork: str
    folder: str
    model: ModelSummary  # `buggy` counts the backports, and `fixed` the commits that were passed over
    check: BackportsCheck | None
    missing_commits: int  # listed or not
    missing_fixes: int  # of those, the fixes, and the others that the project would likely take
    follow_ups: int
    missing: list[MissingFix]  # follow-ups first, and then the likeliest
    cherry_picks: CherryPicks
    present: list[PresentCommit]
    not_affected: list[UnaffectingCommit]
    declined: list[DeclinedFix]
