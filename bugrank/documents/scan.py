"""The document of `bugrank scan`, and the overview that its HTML page adds."""

from typing import Literal, NotRequired, TypedDict

from bugrank.documents import LevelDocument
from bugrank.documents.backtest import Lead, ModelSummary

State = Literal["reported", "fixed", "unlabeled"]
# A ranking can hold every file, so the rows far down get less evidence.
ROWS_WITH_FUNCTION = 100
ROWS_IN_FULL = 2000  # with their tests and several fixes


class OpenBug(TypedDict):
    key: str
    title: str
    url: str


class RiskyFunction(TypedDict):
    name: str
    line: int
    end_line: int
    reasons: list[str]


class UnitPlace(TypedDict, total=False):
    """Only a class or a function has these."""

    name: str
    line: int
    end_line: int


class InsideFile(TypedDict, total=False):
    """Only a file has this."""

    riskiest_function: RiskyFunction | None


class ScanRow(UnitPlace, InsideFile):
    rank: int
    path: str
    probability: float
    lines: int
    state: State
    suspect: bool
    reasons: list[str]
    open_bugs: list[OpenBug]


class Check(TypedDict):
    """The hits among the top k of one horizon ago."""

    cutoff: str
    revision: str
    k: int
    buggy: int
    hits: float
    baselines: dict[str, float]


class Reading(TypedDict):
    """What the scan made of the repository's files and commits."""

    ranked: int
    left_out: int
    left_out_by_role: dict[str, int]
    commits: int
    fixes: int


class OverviewRow(ScanRow):
    fix_count: int
    fixes: list[int]  # the newest, as indexes into the overview's commits
    tests: list[int] | None  # as indexes into the overview's tests; None if none were looked for
    earlier_rank: int | None
    earlier_probability: float | None


class BriefCommit(TypedDict):
    sha: str
    date: str
    subject: str
    issues: dict[str, str]  # the address of each linked issue, by key; empty if the tracker gave none


class Since(TypedDict):
    """When the earlier ranking was made."""

    name: str
    tag: str | None
    revision: str
    as_of: str
    on_main_line: bool


class BriefBacktest(TypedDict):
    cutoffs: int
    places: list[float]  # how many units were read; by density, what share of the lines
    curves: dict[str, list[float]]  # the hits at each place; by density, the recall
    lead: Lead  # over the best baseline
    leads: list[Lead]  # over each


class Overview(TypedDict):
    folder: str
    rows: list[OverviewRow]
    commits: list[BriefCommit]
    tests: list[str]
    since: Since | None
    backtest: BriefBacktest | None


class ScanDocument(LevelDocument[ScanRow]):
    horizon_days: int
    by: str
    ranked: int
    reading: Reading
    model: ModelSummary
    check: Check | None
    overview: NotRequired[Overview]
