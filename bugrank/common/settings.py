"""What decides a ranking, apart from the repository and the revision."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from bugrank.extractors.days import DAY

MODELS = ("liisp", "pu", "logistic", "mlp")
CHANGE_MODELS = ("liisp", "logistic")
BUILT_IN_MODEL = "built-in"  # what ranks when there is too little to learn from
LEVELS = ("file", "class", "function")
CHANGE_LEVEL = "change"  # only a back-test has it
ORDERS = ("risk", "density")
FORGES = ("github", "gitlab", "bitbucket", "gitea")
POLICIES = ("changes", "notes")
SIGN_OFF_FILE = ".bugrank-accepted"
CAUSE_METHODS = ("lines", "pydriller")
BACKPORT_LISTS = ("missing", "present", "not-affected", "declined")
DATE_ORDERS = ("dmy", "mdy")
BASIC_FORMATS = ("table", "json", "csv")
PAGE_FORMATS = (*BASIC_FORMATS, "markdown", "html")
REPORT_FORMATS = (*PAGE_FORMATS, "sarif", "codequality")
MAX_HORIZON = 3650
DEFAULT_BUDGET = 400  # lines
DEFAULT_TOP = 20
DEFAULT_CUTOFFS = 6
LIKELY = 0.5  # from this chance of a fix, a unit is shown in red, and is suspect if it was just fixed
# The calendar of training dates: how many, and how many seconds apart.
DATES, STEP = 25, 60 * DAY
RowsKey = Literal["files", "classes", "functions"]
ROWS_KEY: dict[str, RowsKey] = {"file": "files", "class": "classes", "function": "functions"}


class StudyOptions(TypedDict, total=False):
    """What a flag or an argument can set. None, or an empty list, leaves an option to the config."""

    horizon: int | None
    model: str | None
    include: Sequence[str]
    exclude: Sequence[str]
    issues: Sequence[str | os.PathLike[str]]
    date_order: str | None
    fix_pattern: str | None


@dataclass(frozen=True)
class Settings:
    horizon: int = 180  # days
    model: str = "liisp"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fix_pattern: str | None = None
    fix_commits: tuple[str, ...] = ()
    not_fix_commits: tuple[str, ...] = ()
    date_order: Literal["dmy", "mdy"] | None = None
    bug_rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the fields of BugRules to replace
