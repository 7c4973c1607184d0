"""The policy run over past landings and releases, beside the bugs that were later traced to them."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from bugrank.changes.base import merge_base
from bugrank.changes.judgement import Change, judge_landings, on_main_line
from bugrank.changes.judges import Judges
from bugrank.changes.splitting import Span, landings
from bugrank.changes.squashing import Squasher
from bugrank.changes.undone_fixes import is_declared_revert, undoings
from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.gate import (
    ChangeTally,
    ReleasesSummary,
    ReplayDocument,
    ReplayedChange,
    ReplayedChanges,
    ReplayedRelease,
)
from bugrank.extractors.days import DAY
from bugrank.gating.policy import Policy, in_question
from bugrank.gating.whole_clone import require_whole_history
from bugrank.miners.git.scratch import scratch_on
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.changes import Grouping
from bugrank.miners.releases.tags import Releases
from bugrank.ranking.changes import first_fixes
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study

# Of these, the older two are old enough to tell.
_HORIZONS_OF_PULL_REQUESTS = 3


def replay(study: Study, policy: Policy, globs: Sequence[str], releases: int) -> ReplayDocument:
    repository, history = study.repository, study.history
    require_whole_history(history)
    known, ranges = Releases(repository, study.revision, globs), []
    for release in known.until(study.revision)[-releases:]:
        if earlier := known.before(release.commit):
            base = merge_base(repository, earlier.name, earlier.commit, release.commit)
            ranges.append((release, base, landings(repository, base.commit, release.commit)))
    start = history.horizons_ago(_HORIZONS_OF_PULL_REQUESTS) or 0
    recent = landings(repository, history.sha(start), study.revision)
    past = _Past(study, policy, [*(span for _, _, spans in ranges for span in spans), *recent])
    rows = [
        ReplayedRelease(
            tag=valid_text(release.name),
            revision=release.commit,
            as_of=iso_time(release.time),
            base=base.commit,
            base_name=valid_text(base.name),
            **past.outcome(spans, policy),
        )
        for release, base, spans in ranges
    ]
    # Each pull request meets the gate alone, so every risky one blocks.
    pull_requests = past.outcome(recent, dataclasses.replace(policy, top=len(recent)))
    warnings = [] if ranges else ["found no two release tags, so only pull requests were replayed."]
    if not pull_requests["finished"]:
        warnings.append("no change is a horizon old yet, so later fixes are unknown. Pass a shorter --horizon.")
    return {
        **head(study),
        "k": policy.top,
        "horizon_days": study.settings.horizon,
        "policy": dataclasses.asdict(policy),
        "pull_requests": {"since": iso_time(history.clock[start]), "landings": len(recent), **pull_requests},
        "releases": rows,
        "summary": summarize(rows),
        "warnings": all_warnings(study, warnings),
    }


def add_up(tallies: Sequence[ChangeTally]) -> ChangeTally:
    return ChangeTally(
        changes=sum(tally["changes"] for tally in tallies),
        red=sum(tally["red"] for tally in tallies),
        finished=sum(tally["finished"] for tally in tallies),
        finished_red=sum(tally["finished_red"] for tally in tallies),
        buggy=sum(tally["buggy"] for tally in tallies),
        buggy_red=sum(tally["buggy_red"] for tally in tallies),
    )


def summarize(releases: Sequence[ReplayedRelease]) -> ReleasesSummary:
    """Add up releases, which may be those of several repositories."""
    return {"releases": len(releases), "red_releases": sum(not one["passed"] for one in releases), **add_up(releases)}


class _Past:
    """Past changes, judged as the gate judges them."""

    def __init__(self, study: Study, policy: Policy, spans: list[Span]) -> None:
        self._history = study.history
        self._row_of = self._history.rows_of(sha for span in spans for sha in span.commits)
        self._changes: dict[tuple[str, int], Change] = {}
        self._by_fact: set[tuple[str, int]] = set()  # they block whatever their chance
        waiting, judges = {_shape(span): span for span in spans}, Judges(study)
        with scratch_on(study.repository, study.revision) as scratch:
            squasher = Squasher(study, scratch, study.revision, study.revision, study.revision, reads_all=True)
            # A merge can be whole in one range and split in another, and one history has room for one of the two.
            while waiting:
                distinct = {span.sha: span for span in waiting.values()}
                self._judge(study, squasher, judges, [waiting.pop(_shape(span)) for span in distinct.values()], policy)
            self._causes = Causes.of(squasher.reader.read_all(study.history).seen_from(study.history))

    def _judge(self, study: Study, squasher: Squasher, judges: Judges, spans: list[Span], policy: Policy) -> None:
        landed = on_main_line(study, spans)
        changes = judge_landings(squasher, judges, squasher.line(study.revision, landed, landed), spans)
        self._changes |= {_shape(change.span): change for change in changes}
        if policy.name != "notes":
            self._by_fact |= {_shape(change.span) for change in changes if change.squash.unread_paths}
            return
        for change, undone in undoings(changes):
            if not is_declared_revert(change, undone.fix, change.squash.history):
                self._by_fact.add(_shape(change.span))

    def outcome(self, spans: list[Span], policy: Policy) -> ReplayedChanges:
        changes = [self._changes[_shape(span)] for span in spans if _shape(span) in self._changes]
        red = in_question(
            [change.judged for change in changes], [_shape(change.span) in self._by_fact for change in changes], policy
        )
        buggy = self._were_buggy(changes)
        return {
            "passed": not red,
            "changes": len(changes),
            "red": len(red),
            "finished": len(changes) - buggy.count(None),
            "finished_red": sum(buggy[at] is not None for at in red),
            "buggy": buggy.count(True),
            "buggy_red": sum(buggy[at] is True for at in red),
            "blocking": [_row(changes[at], buggy[at]) for at in sorted(red)],
        }

    def _were_buggy(self, changes: list[Change]) -> list[bool | None]:
        """None for a change that is too young to tell, or on a branch whose fixes the revision does not hold."""
        history, horizon = self._history, self._history.settings.horizon * DAY
        change_of, landed = np.full(len(history.log), -1), np.full(len(changes), len(history.log) - 1)
        for at, change in enumerate(changes):
            if change.span.sha in self._row_of:
                change_of[[self._row_of[sha] for sha in change.span.commits]] = at
                landed[at] = self._row_of[change.span.sha]
        is_buggy = first_fixes(self._causes, Grouping(change_of, landed)) <= horizon
        is_finished = history.clock[landed] + horizon <= history.now
        return [
            buggy if finished else None for buggy, finished in zip(is_buggy.tolist(), is_finished.tolist(), strict=True)
        ]


def _shape(span: Span) -> tuple[str, int]:
    return span.sha, 0 if span.is_split else len(span.commits)


def _row(change: Change, buggy: bool | None) -> ReplayedChange:
    return {
        "sha": change.span.sha,
        "subject": change.span.subject or "",
        "probability": change.judged["probability"],
        "percentile": change.judged["percentile"],
        "buggy": buggy,
    }
