"""The document of `bugrank causes`."""

from typing import Literal, TypedDict

from bugrank.documents import StudyDocument

ChainRole = Literal["fix", "follow-up", "revert", "retry"]


class DatedCommit(TypedDict):
    sha: str
    landed: str
    subject: str


class TracedCause(TypedDict):
    sha: str
    confidence: float
    lines: int | None  # how many of the lines that the fix rewrote it had written; None by PyDriller
    why: str


class Cause(DatedCommit):
    """The one answer: the cause that the message names, or else the likeliest."""

    source: str  # "trailer", "revert", "regression" or "traced"
    confidence: float
    lived_days: int
    release: str | None  # the first that shipped the bug; None if it was fixed before any did


class FixedLines(TypedDict):
    """As the fix left the file."""

    path: str
    line: int
    end_line: int


class FixRow(DatedCommit):
    named: list[str]
    traced: list[TracedCause]
    cause: Cause | None
    lines: list[FixedLines]
    note: str | None  # why the tracing is empty or not whole
    affected: list[str]  # the releases, on any branch, that hold the bug; oldest first
    fixed_in: list[str]  # for each line of releases, the first that has the fix; none if the bug never shipped


class ChainStep(DatedCommit):
    role: ChainRole  # what it is to the step before


class FunctionChain(TypedDict):
    path: str  # today's
    name: str | None  # as the last step left it; None for code outside any function
    steps: list[ChainStep]  # oldest first


class LifeSummary(TypedDict):
    fixes: int
    with_cause: int
    named: int
    median_life_days: float | None
    found_within_horizon: float | None
    # Among the fixes that name a cause, how many were traced to it first.
    checked: int
    agreed: int
    chains: list[FunctionChain]  # the longest, one for each function


class CausesDocument(StudyDocument):
    method: str
    since: str | None  # where the period starts: a date, or a revision as it was typed
    horizon_days: int
    fixes: list[FixRow]
    summary: LifeSummary
