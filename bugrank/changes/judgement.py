"""The one path of `review`, `gate`, `accept` and the replay: from a base to judged changes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.changes.base import Base
from bugrank.changes.extent import Extent, extent_of
from bugrank.changes.judges import Judge, Judges
from bugrank.changes.remains import Remains
from bugrank.changes.splitting import Span, landings, whole_range
from bugrank.changes.squashing import Line, Squash, Squasher
from bugrank.changes.unjudged import not_judged
from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text
from bugrank.documents.notes import Note
from bugrank.documents.review import ChangeSize, Judged
from bugrank.miners.git.scratch import scratch_on
from bugrank.ranking.changes import Facts
from bugrank.ranking.places import PlaceToRead, changed_spots, places_to_read
from bugrank.study.study import Study

_UNREAD = Judged(probability=0.0, percentile=0.0, reasons=["its files could not be read"])


class Change(NamedTuple):
    """A span that changes product code, or a product file that cannot be read, judged as it landed."""

    span: Span
    squash: Squash
    judge: Judge
    judged: Judged
    size: ChangeSize


class Judgement:
    """What lies between a base and the revision, or uncommitted work. Each part is worked out when it is asked for."""

    def __init__(self, study: Study, base: Base, squasher: Squasher, extent: Extent) -> None:
        self.study, self.base, self.squasher, self.extent, self.tip = study, base, squasher, extent, extent.tip
        self.judges = Judges(study)

    @property
    def has_no_work(self) -> bool:
        """Tell whether uncommitted work was asked for, and there is none. That takes no history."""
        return self.base.is_uncommitted and self.extent.start == self.tip

    def by_landing(self) -> Judgement:
        """Judge a branch as a release is judged."""
        if self.base.is_uncommitted:
            raise BugrankError("--only names a commit, and uncommitted work has none. Leave out one of the two.")
        if self.base.scope == "release":
            return self
        base = self.base._replace(scope="release")
        return Judgement(self.study, base, self.squasher, Extent(base.commit, self.study.revision))

    @cached_property
    def spans(self) -> list[Span]:
        repository, revision = self.study.repository, self.study.revision
        if self.base.scope == "release":
            return landings(repository, self.base.commit, revision)
        merge = self.extent.merge
        in_target = filter(None, (self.base.target, merge.taken)) if merge else ()
        return [whole_range(repository, self.base.commit, revision, *in_target)._replace(reverts=self.extent.reverts)]

    def span_named(self, name: str) -> Span:
        sha = self.study.repository.resolve(name)
        for span in self.spans:
            if span.sha == sha:
                return span
            if sha in span.commits:
                raise BugrankError(f"{name} is part of the change {span.sha[:10]}. Give that with --only.")
        raise BugrankError(f"{name} is no change since {self.base.name}. Give a --base before it, or a --rev after it.")

    @cached_property
    def line(self) -> Line:
        """The revision's own history, with the real commits."""
        is_release = self.base.scope == "release"
        landed = on_main_line(self.study, self.spans) if is_release else []
        return self.squasher.line(self.study.revision, self.spans, landed)

    @cached_property
    def whole(self) -> Squash:
        """All that differs from the base, as one commit. Its lines are numbered as the reader sees them."""
        assert self.line  # read first, since the first reading is the one that is cached
        return self.squasher.alone(self.extent.start, self.tip, self.base.commit)

    @cached_property
    def changes(self) -> list[Change]:
        """Oldest first."""
        if self.base.scope == "release":
            return judge_landings(self.squasher, self.judges, self.line, self.spans)
        return _judge(self.judges, self.spans, {self.spans[0].sha: self._as_merged()})

    def _as_merged(self) -> Squash:
        """Give a branch as it would land now, so that it has one chance at its head and on its merge."""
        merge, target, scratch = self.extent.merge, self.base.target, self.squasher.scratch
        if merge is None or merge.tree is None or not self.whole.paths_to_sign:
            return self.whole
        merged = scratch.commit(merge.tree, [target], scratch.repository.time_of(target))
        return self.squasher.alone(target, merged, target)

    @cached_property
    def unjudged(self) -> list[Note]:
        """The note on changed files that are no product code, if any can change behaviour."""
        return self.unjudged_between(self.extent.start, self.tip)

    def unjudged_between(self, start: str, tip: str) -> list[Note]:
        return not_judged(self.squasher.scratch.repository, self.whole.history.role_rules, start, tip)

    @cached_property
    def remains(self) -> Remains:
        is_rewritten = self.whole.code.authorship is not self.line.code.authorship and self.tip == self.study.revision
        spots = changed_spots(self.whole.code, self.line.code if is_rewritten else None)
        return Remains(spots, self.whole, self.line, [(change.span, change.squash) for change in self.changes])

    def places(self, change: Change | None = None) -> list[PlaceToRead]:
        """List what is left to read of one change, or of all, in reading order."""
        spots = self.remains.spots_of(change.span.sha) if change else self.remains.spots
        places = places_to_read(self.whole.code, spots)
        return [place._replace(file_fixes=self.remains.file_fixes(place)) for place in places]

    def warnings(self) -> list[str]:
        found = []
        if filtered := self.extent.filtered:
            found.append(
                f"git passes {count(len(filtered), 'touched file')}, such as {valid_text(filtered[0])}, through a "
                "filter, which bugrank never runs. For a sure result, stage your work and use --staged."
            )
        if self.has_no_work or not (self.whole.edits or self.unjudged):
            causes = {"staged": "nothing is staged", "worktree": "the work tree is clean"}
            cause = causes.get(self.base.scope, f"nothing has changed since {valid_text(self.base.name)}")
            if self.extent.start != self.base.commit:
                cause = "the merge adds nothing of its own" if self.base.is_uncommitted else "merging would add nothing"
            return [*found, f"{cause}, so there is nothing to judge."]
        if unread := self.whole.unread_paths:
            found.append(
                f"{count(len(unread), 'changed file')}, such as {valid_text(unread[0])}, could not be judged: a "
                "version is binary, damaged or too large. Read those yourself."
            )
        return [*(self.changes[-1].judge.warnings() if self.changes else ()), *found]


@contextlib.contextmanager
def judging(study: Study, base: Base) -> Iterator[Judgement]:
    """Take the study and the base that `find_base` gave."""
    with scratch_on(study.repository, study.revision) as scratch:
        extent = extent_of(scratch, base, study.revision)
        yield Judgement(study, base, Squasher(study, scratch, base.rules, base.commit, extent.tip), extent)


def on_main_line(study: Study, spans: Sequence[Span]) -> list[Span]:
    row_of, is_on_it = study.history.rows_of(span.sha for span in spans), study.history.log.commits.on_main_line
    return [span for span in spans if span.sha in row_of and is_on_it[row_of[span.sha]]]


def judge_landings(squasher: Squasher, judges: Judges, main: Line, spans: Sequence[Span]) -> list[Change]:
    """Judge each landing in the history of the line that it landed on, which is what a review of it alone sees."""
    changes = {change.span.sha: change for change in _judge(judges, spans, main.squashes)}
    waiting = {span.sha: span for span in spans if span.sha not in main.squashes}
    # Reading another line takes long, and many have nothing but a release's notes.
    for head in reversed(squasher.touching_source(list(waiting.values()))):
        if head not in waiting:
            continue
        landed = [waiting.pop(head)]
        while landed[-1].base in waiting:
            landed.append(waiting.pop(landed[-1].base))
        squashes = squasher.line(head, landed, landed).squashes
        changes |= {change.span.sha: change for change in _judge(judges, landed, squashes)}
    return [changes[span.sha] for span in spans if span.sha in changes]


def size_of(facts: Facts, change: int) -> ChangeSize:
    files, added, removed = (int(facts[name][change]) for name in ("files", "added", "removed"))
    return {"files": files, "added": added, "removed": removed}


def _judge(judges: Judges, spans: Sequence[Span], squashes: dict[str, Squash]) -> list[Change]:
    """Judge the spans that have a squash. Those all lie in one history."""
    spans = [span for span in spans if span.sha in squashes]
    if not spans:
        return []
    code, rows = squashes[spans[0].sha].code, np.array([squashes[span.sha].commit for span in spans])
    facts, changes = code.facts(code.each_commit(rows, rows)), []
    for at, span in enumerate(spans):
        squash, size = squashes[span.sha], size_of(facts, at)
        if size["files"] or squash.unread_paths:
            judge = judges.at(code.authorship, squash.base)
            changes.append(Change(span, squash, judge, judge.judge(facts, at) if size["files"] else _UNREAD, size))
    return changes
