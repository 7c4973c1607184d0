"""The one path of `review`, `gate`, `accept` and the replay: from a base to judged changes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugrank.changes.base import Base
from bugrank.changes.judges import Judge, Judges
from bugrank.changes.remains import Remains
from bugrank.changes.splitting import Span, landings, whole_range
from bugrank.changes.squashing import Line, Squash, Squasher
from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text
from bugrank.documents.review import ChangeSize, Judged
from bugrank.miners.git.scratch import scratch_on
from bugrank.miners.git.uncommitted import staged_entries, work_tree_entries
from bugrank.ranking.changes import Facts
from bugrank.ranking.places import PlaceToRead, changed_spots, places_to_read
from bugrank.study.study import Study


class Change(NamedTuple):
    """A span that changes product code, judged as it landed."""

    span: Span
    squash: Squash
    judge: Judge
    judged: Judged
    size: ChangeSize


class Judgement:
    """What lies between a base and the revision, or uncommitted work. Each part is worked out when it is asked for."""

    def __init__(self, study: Study, base: Base, squasher: Squasher, tip: str) -> None:
        self.study, self.base, self.squasher, self.tip = study, base, squasher, tip
        self.judges = Judges(study)

    @cached_property
    def spans(self) -> list[Span]:
        repository, revision = self.study.repository, self.study.revision
        if self.base.scope == "release":
            return landings(repository, self.base.commit, revision)
        return [whole_range(repository, self.base.commit, revision)]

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
        return self.squasher.alone(self.base.commit, self.tip)

    @cached_property
    def changes(self) -> list[Change]:
        """Oldest first."""
        if self.base.scope == "release":
            return judge_landings(self.squasher, self.judges, self.line, self.spans)
        return _judge(self.judges, self.spans, {self.spans[0].sha: self.whole})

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
        found = self.changes[-1].judge.warnings() if self.changes else []
        if unread := self.whole.unread_paths:
            found.append(
                f"{count(len(unread), 'changed file')}, such as {valid_text(unread[0])}, could not be judged: a "
                "version is a notebook, binary, too large, or missing from this clone. Read those yourself."
            )
        if not self.whole.edits:
            causes = {"staged": "nothing is staged", "worktree": "the work tree is clean"}
            cause = causes.get(self.base.scope, f"nothing has changed since {valid_text(self.base.name)}")
            found.append(f"{cause}, so there is nothing to judge.")
        return found


@contextlib.contextmanager
def judging(study: Study, base: Base) -> Iterator[Judgement]:
    """Take the study and the base that `find_base` gave."""
    with scratch_on(study.repository, study.revision) as scratch:
        tip = study.revision
        if base.scope in ("staged", "worktree"):
            entries = staged_entries(study.repository) if base.scope == "staged" else work_tree_entries(scratch)
            tip = scratch.commit(scratch.tree(entries), [base.commit], study.history.now)
        yield Judgement(study, base, Squasher(study, scratch, base.commit, tip), tip)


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
        if (size := size_of(facts, at))["files"]:
            judge = judges.at(code.authorship, squashes[span.sha].base)
            changes.append(Change(span, squashes[span.sha], judge, judge.judge(facts, at), size))
    return changes
