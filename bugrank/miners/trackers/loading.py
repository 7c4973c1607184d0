"""Load every source and join them into one set of issues."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from bugrank.miners.trackers.credentials import credentials_for
from bugrank.miners.trackers.dates import DateOrder
from bugrank.miners.trackers.exports import Export, read_export
from bugrank.miners.trackers.issue import Issue, IssueSet
from bugrank.miners.trackers.sources import is_live, parse_source

_NUMBERED = re.compile(r"[#!]\d+")


def load_issues(
    sources: Sequence[str | tuple[str, bytes]],
    *,
    store: Path | None = None,
    date_order: DateOrder | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> IssueSet:
    """Read files and sync trackers. `store` is the folder for saved issues; None saves nothing.

    A source is a path, a tracker, or a file's name with its content. A bare `#12` belongs to the first source
    that numbers its issues.
    """
    contents = dict(source if isinstance(source, tuple) else (str(source), None) for source in sources)
    names = list(contents)
    trackers = {name: parse_source(name) for name in names if is_live(name)}
    # Files first: a mistyped path should not cost a sync.
    exports = {name: read_export(name, date_order, contents[name]) for name in names if name not in trackers}
    for name, tracker in trackers.items():
        from bugrank.miners.trackers.sync import sync

        exports[name] = sync(tracker, credentials_for(tracker), store, progress)
    return _combine([exports[name] for name in names])


def _combine(exports: list[Export]) -> IssueSet:
    home = _home_project(exports)
    merged: dict[str, Issue] = {}
    for export in exports:
        for issue in export.issues:
            if _NUMBERED.fullmatch(issue.key) and home:
                if not issue.project:
                    issue = replace(issue, project=home)
                elif issue.project.lower() != home.lower():
                    issue = replace(issue, key=issue.project + issue.key)
            if issue.is_pull_request and issue.state == "open":
                # Release 0.1.0 saved the head of such a request as if it were the request's work.
                issue = replace(issue, commits=())
            identity = issue.key.lower()
            merged[identity] = _merge(merged[identity], issue) if identity in merged else issue
    issues = tuple(merged[key] for key in sorted(merged, key=lambda key: (key.rstrip("0123456789"), len(key), key)))
    warnings = [warning for export in exports for warning in export.warnings]
    # The last of several parts is shorter than the rest.
    if exports and all(export.cut_short for export in exports) and len({len(each.issues) for each in exports}) == 1:
        warnings.append(exports[-1].cut_short)
    if issues and not any(issue.type or issue.labels for issue in issues):
        warnings.append("No issue has a type or a label, so commit messages alone decide what is a fix.")
    return IssueSet(issues, tuple(warnings))


def _home_project(exports: list[Export]) -> str:
    for export in exports:
        projects = Counter(issue.project for issue in export.issues if issue.project and _NUMBERED.fullmatch(issue.key))
        if projects:
            return projects.most_common(1)[0][0]
    return ""


def _merge(first: Issue, second: Issue) -> Issue:
    """The fresher record wins; the other fills in what its export left out."""
    old, new = sorted((first, second), key=lambda issue: (issue.created is not None, issue.updated or 0))
    return replace(
        new,
        title=new.title or old.title,
        body=new.body or old.body,
        type=new.type or old.type,
        labels=new.labels if (new.updated or 0) > (old.updated or 1 << 62) else new.labels or old.labels,
        resolved=new.resolved or (old.resolved if new.state == "closed" else None),
        url=new.url or old.url,
        is_pull_request=new.is_pull_request or old.is_pull_request,
        branch=new.branch or old.branch,
        commits=tuple(sorted({*old.commits, *new.commits})),
    )
