"""Which types, labels and resolutions make an issue a bug."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from bugrank.common.tables import fold
from bugrank.common.wording import count, first_few
from bugrank.miners.trackers import names
from bugrank.miners.trackers.issue import Issue, IssueSet

# "type: bug", "kind/bug", "C-bug" and ":beetle: bug" all say "bug".
_DECORATION = re.compile(r":\w+:(?=\s|$)|^\W*(?:issue[ -]?type|type|kind|category|issue|is|pr|[tcki])[\W_]+")


@dataclass(frozen=True)
class BugRules:
    """Names match whatever their case, accents, spaces and punctuation; `*` stands for any text."""

    bug_types: tuple[str, ...] = names.BUG_TYPES
    bug_labels: tuple[str, ...] = names.BUG_LABELS
    non_bug_types: tuple[str, ...] = names.NON_BUG_TYPES
    non_bug_labels: tuple[str, ...] = names.NON_BUG_LABELS
    ignored_resolutions: tuple[str, ...] = names.IGNORED_RESOLUTIONS
    fixed_resolutions: tuple[str, ...] = ()  # beside the usual ones


def classify(issue: Issue, as_of: int, rules: BugRules) -> tuple[bool, str] | None:
    """Whether the issue is a bug and the words that say so, or None if it settles nothing at that time."""
    finding = _classify(issue, as_of, rules)
    return None if finding and finding[0] and _has_unknown_resolution(issue, as_of, rules) else finding


def unknown_names(issues: IssueSet, as_of: int, rules: BugRules) -> list[str]:
    """Warn of the resolutions and types that keep issues from counting as bugs."""
    known = [issue for issue in issues.issues if issue.exists_at(as_of)]
    bugs = [issue for issue in known if (finding := _classify(issue, as_of, rules)) and finding[0]]
    warnings = []
    if unsure := [bug.resolution for bug in bugs if _has_unknown_resolution(bug, as_of, rules)]:
        warnings.append(
            f"Unknown resolution on {count(len(unsure), 'bug')}: {_commonest(unsure)}. Messages alone judge their "
            "commits. List each under tracker.fixed_resolutions or tracker.ignored_resolutions in the config."
        )
    familiar = rules.bug_types + rules.non_bug_types + names.TASK_TYPES
    if not bugs and (types := [kind for issue in known if (kind := issue.type) and not _matches(kind, familiar)]):
        warnings.append(
            f"No issue counts as a bug, and some types are unknown: {_commonest(types)}. "
            "List those of bugs under tracker.bug_types in the config."
        )
    return warnings


def _commonest(values: Iterable[str]) -> str:
    return first_few([repr(value[:60]) for value, _ in Counter(values).most_common()], 10)


def _has_unknown_resolution(issue: Issue, as_of: int, rules: BugRules) -> bool:
    if not (issue.resolution and issue.is_resolved_at(as_of)):
        return False
    # A default that the user took off the list of ignored ones is meant to count.
    lists = (rules.fixed_resolutions, names.FIXED_RESOLUTIONS, names.IGNORED_RESOLUTIONS)
    return not any(_matches(issue.resolution, each) for each in lists)


def _classify(issue: Issue, as_of: int, rules: BugRules) -> tuple[bool, str] | None:
    resolved = issue.is_resolved_at(as_of)
    # GitHub and GitLab projects give the reason for closing as a label.
    if resolved and any(_matches(name, rules.ignored_resolutions) for name in (issue.resolution, *issue.labels)):
        return None
    status = "a fixed" if resolved else "an open" if issue.state else "a"
    if _matches(issue.type, rules.bug_types):
        return True, f"is {status} {issue.type}"
    if _matches(issue.type, rules.non_bug_types):
        return False, f"is of type {issue.type}, not a bug"
    noun = "a pull request" if issue.is_pull_request else f"{status} issue"
    for label in issue.labels:
        if _matches(label, rules.bug_labels):
            return True, f"is {noun} labelled {label}"
    for label in issue.labels:
        if _matches(label, rules.non_bug_labels):
            return False, f"is labelled {label}, not a bug"
    return None


@lru_cache(maxsize=8192)
def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    if not name:
        return False
    whole = name.casefold()
    spellings = {whole, _DECORATION.sub("", whole).strip()}
    folded = set(map(fold, spellings)) - {""}
    for pattern in map(str.casefold, patterns):
        if "*" in pattern:
            if any(fnmatchcase(spelling, pattern.replace("[", "[[]")) for spelling in spellings):
                return True
        elif pattern == whole or fold(pattern) in folded:
            return True
    return False
