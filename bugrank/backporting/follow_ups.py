"""Upstream's fixes and reverts of commits that a branch took, for the gate and the review."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from bugrank.backporting.branches import checked_fork, fork_of, read_branches
from bugrank.backporting.comparison import Comparison
from bugrank.backporting.ties import Ties
from bugrank.backporting.upstream import Upstream, commits_ahead
from bugrank.common.cache import Cache
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of
from bugrank.miners.history.reading import cached_log, history_of
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.chosen_files import LineReader
from bugrank.study.study import Study


class FollowUp(NamedTuple):
    """A fix that the branch lacks, while it still has the faulty code."""

    sha: str
    subject: str
    landed: int  # upstream
    source: str  # how it names the commit that it follows, or "traced"
    taken: str  # that commit, upstream
    taken_subject: str
    copy: str  # the same on the branch
    path: str
    line: int
    end_line: int


def missing_follow_ups(study: Study, upstream: Upstream, reader: LineReader) -> list[FollowUp]:
    """List them, oldest first. Upstream's lines go on from the revision's, if the reader has all of those."""
    repository = study.repository
    if not commits_ahead(repository, upstream, study.revision):
        return []
    clone = [repository.identity(), sorted(repository.shallow), repository.folder, study.history.incomplete_sources]
    key = [
        "follow-ups",
        clone,
        study.revision,
        upstream.commit,
        dataclasses.asdict(study.settings),
        study.issues and study.issues.digest,
    ]
    if (saved := study.cache.read_json("results", key)) is not None:
        return list(map(FollowUp._make, saved))
    pattern = study.settings.fix_pattern
    log = cached_log(repository, upstream.commit, pattern, study.cache, study.progress, at_hand=study.history.log)
    history = history_of(repository, log, study.settings, study.issues, study.cache)
    checked_fork(history, study.revision, upstream.name)
    found = follow_ups_in(history, study.revision, lambda: reader.read_all(history), study.cache)
    study.cache.write_json("results", key, found)
    return found


def follow_ups_in(history: History, tip: str, lines: Callable[[], Authorship], cache: Cache) -> list[FollowUp]:
    """Compare a branch's tip with upstream's history. Its lines are read only if the branch has commits of its own."""
    (branch,) = read_branches(history, [("", tip, fork_of(history, tip) or 0)])
    if not branch.commits:
        return []
    comparison, found = Comparison(Ties(lines(), branch.fork), branch, cache), []
    for commit in comparison.ties.code.commits.tolist():
        if comparison.holds[commit] or commit in comparison.reverted_upstream:
            continue
        origin = comparison.follows(commit)
        if origin and comparison.fault_is_here(commit, origin) and (places := comparison.presence.places_here(commit)):
            found.append(
                FollowUp(
                    history.sha(commit),
                    subject_of(history.log.messages[commit]),
                    int(history.clock[commit]),
                    origin.source,
                    history.sha(origin.commit),
                    subject_of(history.log.messages[origin.commit]),
                    comparison.copy_here(origin.commit) or "",
                    **places[0],
                )
            )
    return found
