"""The document of `bugrank backtest`."""

from typing import Literal, TypedDict

from bugrank.documents import StudyDocument

LINE_SHARES = [percent / 100 for percent in range(2, 101, 2)]
LeadMeasure = Literal["average_precision", "recall_at_20_percent_lines"]


class ModelSummary(TypedDict):
    name: str
    gamma: float | None
    buggy: int
    fixed: int
    unlabeled: int


class Measures(TypedDict):
    hits: float
    precision_at_k: float
    recall_at_k: float
    average_precision: float
    recall_at_20_percent_lines: float
    popt: float
    clean_before_first_hit: float
    auc: float


class RankerResult(Measures):
    hits_at_k: list[float]
    recall_by_lines: list[float]  # at each of LINE_SHARES


class Cutoff(TypedDict):
    revision: str
    as_of: str
    tag: str | None
    ranked: int
    model: ModelSummary
    buggy: list[str]
    rankers: dict[str, RankerResult]


class Gap(TypedDict):
    mean: float
    interval: list[float] | None  # low and high
    within_noise: bool


class Lead(Gap):
    over: str
    measure: LeadMeasure


class BacktestSummary(TypedDict):
    rankers: dict[str, Measures]
    lead: Lead  # over the best baseline
    lead_over_logistic: Lead
    leads: list[Lead]  # over each baseline


class BacktestDocument(StudyDocument):
    horizon_days: int
    level: str
    by: str
    k: int
    cutoffs: list[Cutoff]
    summary: BacktestSummary
