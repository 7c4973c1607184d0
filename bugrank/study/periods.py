"""From `--since`, as the user typed it, to the commits of that period."""

from __future__ import annotations

import contextlib
import re
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.wording import iso_time, valid_text
from bugrank.extractors.days import DAY
from bugrank.study.study import Study

_DAYS_IN = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}
_AGO = re.compile(r"(\d{1,5})[ .]*(day|week|month|year)s?(?:[ .]+ago)?", re.I | re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", re.ASCII)


class Period(NamedTuple):
    name: str
    commits: np.ndarray  # that reached the main line in it


def period_since(study: Study, typed: str) -> Period:
    """Take a tag, else a date, else any other revision: `2024` could also be the start of a commit's id."""
    history, text = study.history, typed.strip()
    start = None if text in study.repository.tags() else _time_of(text, history.now)
    if start is not None:
        return Period(iso_time(max(start, 0)), np.flatnonzero(history.clock >= start))
    try:
        return Period(valid_text(text), history.commits_since(study.repository.resolve_here_or_at_origin(text)))
    except BugrankError as error:
        raise BugrankError(
            f"--since {typed!r} is neither a date nor a commit of this clone. Give a date with the year first, as in "
            "2024-01-31, a span such as '6 months', or a branch, a tag or a commit id."
        ) from error


def _time_of(text: str, now: int) -> int | None:
    """A span counts back from the revision, so that the answer does not depend on the day on which one asks."""
    if ago := _AGO.fullmatch(text):
        return now - round(int(ago[1]) * _DAYS_IN[ago[2].lower()] * DAY)
    with contextlib.suppress(ValueError, OverflowError):
        if parts := _YEAR_FIRST.fullmatch(text):
            return int(datetime(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1), tzinfo=UTC).timestamp())
        time = datetime.fromisoformat(text)
        return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())
    return None
