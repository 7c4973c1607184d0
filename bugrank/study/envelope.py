"""What every document says of its revision, and its warnings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bugrank.common.wording import LAST_DATE, iso_time
from bugrank.documents import SCHEMA, Head
from bugrank.study.study import Study

if TYPE_CHECKING:
    from bugrank.ranking.levels import Level


def head(study: Study) -> Head:
    history = study.history
    found: Head = {"schema": SCHEMA, "revision": study.revision, "as_of": iso_time(history.now)}
    if history.links:
        found["linked"] = str(history.links.counts(history.now, among=range(len(history.log))))
    return found


def head_without_history(study: Study) -> Head:
    """Date the revision by its own commit, for a command that mines nothing."""
    date = study.repository.time_of(study.revision)
    return {"schema": SCHEMA, "revision": study.revision, "as_of": iso_time(min(date, LAST_DATE))}


def all_warnings(study: Study, own: Iterable[str] = (), level: Level | None = None) -> list[str]:
    """List the warnings about the input, the issues, the level and the history, then the command's own."""
    of_input = [*study.warnings, *study.config_warnings(), *_issue_warnings(study)]
    of_level = level.warnings() if level else ()
    return list(dict.fromkeys([*of_input, *of_level, *study.history.warnings(), *own]))


def _issue_warnings(study: Study) -> list[str]:
    if study.issues is None:
        return []
    from bugrank.miners.trackers import BugRules, unknown_names

    rules = BugRules(**study.settings.bug_rules)
    return [*study.issues.warnings, *unknown_names(study.issues, study.history.now, rules)]
