"""Reading each change as one commit, so that it does not matter how its work was split or merged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bugrank.changes.splitting import Span
from bugrank.extractors.pairs import rows_with
from bugrank.miners.git.blobs import ContentReader
from bugrank.miners.git.diffs import read_diffs
from bugrank.miners.git.merges import without_own_work
from bugrank.miners.git.repository import decode_path
from bugrank.miners.git.scratch import Scratch
from bugrank.miners.history.history import History
from bugrank.miners.history.identity import NO_FILE
from bugrank.miners.history.mining import mine
from bugrank.miners.history.reading import history_of
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.lines.authorship import Authorship
from bugrank.miners.lines.changes import ChangedCode, landing_bases
from bugrank.miners.lines.chosen_files import LineReader
from bugrank.miners.lines.reading import read_commit
from bugrank.miners.lines.undoing import lines_at_stake
from bugrank.study.study import Study


@dataclass(frozen=True)
class Squash:
    """A change as one commit of a history, whose main line holds the change's base."""

    code: ChangedCode
    commit: int

    @property
    def history(self) -> History:
        return self.code.history

    @property
    def base(self) -> int:
        return max(int(self.code.base_of[self.commit]), 0)

    @cached_property
    def added(self) -> slice:
        """Its part of the code's added lines."""
        return rows_with(self.code.added_by, self.commit)

    @cached_property
    def removed(self) -> slice:
        return rows_with(self.code.removed_by, self.commit)

    @cached_property
    def hunks(self) -> np.ndarray:
        """The ledger's places at which it changes product code, in the studied folder."""
        return np.union1d(self.code.added_at[self.added], self.code.removed_at[self.removed])

    @cached_property
    def edits(self) -> range:
        """Its edits of every kind of file."""
        own = self.history.log.edits_of(self.commit, self.commit + 1)
        return range(own.start, own.stop)

    def path_of(self, edit: int) -> str:
        """Give an edit's new path, or for a deletion its old one."""
        return self.history.log.paths[self.history.log.edits.path[edit]]

    def line_of(self, hunk: int) -> int:
        """Give a hunk's first line, or the one before what it only removed."""
        places = self.code.authorship.ledger.places
        return places.position[hunk] + 1 if places.lines[hunk] else max(places.position[hunk], 1)

    @cached_property
    def file_fixes(self) -> dict[str, int]:
        """The files whose code it changes, each with its fixes in the two years before."""
        edits, fixes = self.code.authorship.edit_of_place[self.hunks], self.code.fixes_before_place[self.hunks]
        return dict(zip(map(self.path_of, edits.tolist()), fixes.tolist(), strict=True))

    @property
    def code_paths(self) -> list[str]:
        return list(self.file_fixes)

    @cached_property
    def unread_paths(self) -> list[str]:
        """The product files that it changes, and whose lines could not be read."""
        paths = (self.path_of(edit) for edit in self.code.authorship.unread_edits.tolist() if edit in self.edits)
        return [path for path in paths if path.startswith(self.history.repository.folder)]

    @property
    def paths_to_sign(self) -> list[str]:
        """The product files whose code it changes, or may change."""
        return [*self.code_paths, *self.unread_paths]

    @property
    def paths_not_in_clone(self) -> list[str]:
        """The product files that it changes, and of which a partial clone lacks a version."""
        edits, in_product = self.history.log.edits, self.code.authorship.in_product
        lacking = (
            edit for edit in self.edits if in_product[edit] and min(edits.old_size[edit], edits.new_size[edit]) < 0
        )
        paths = (self.path_of(edit) for edit in lacking if edits.edited[edit])
        return [path for path in paths if path.startswith(self.history.repository.folder)]


class Line(NamedTuple):
    """The history of one line of first parents, with a squash for each change that landed on it."""

    code: ChangedCode  # of the real commits too
    row_of: dict[str, int]  # for the commits of the spans
    squashes: dict[str, Squash]  # by the change's id


class Squasher:
    """Reads a range's histories by the .gitattributes, .mailmap and ignored commits at the commit `rules`.

    Of the lines, it reads only the past of the files that change, unless it `reads_all`.
    """

    def __init__(
        self, study: Study, scratch: Scratch, rules: str, base: str, tip: str, reads_all: bool = False
    ) -> None:
        self._study, self.scratch, self._rules, self._base, self._tip = study, scratch, rules, base, tip
        self._contents = ContentReader(scratch.repository, study.cache)
        self.reader = LineReader(study.cache, study.progress, reads_all)
        self._histories: dict[str, History] = {}
        self._starts: dict[str, str] = {}

    def alone(self, start: str, tip: str, base: str) -> Squash:
        """Squash everything between two commits. `start` is the base, or a scratch commit on top of that."""
        history = self.history_as_one(start, tip)
        authorship, base_of = self._authorship(history, [len(history.log) - 1]), landing_bases(history)
        if start != base:
            row = history.rows_of([base]).get(base)
            # Of several merge bases, any may have come first.
            base_of[-1] = row if row is not None and history.log.commits.on_main_line[row] else base_of[-2]
        return _last_commit(authorship, base_of)

    def history_as_one(self, start: str, tip: str) -> History:
        """Give the history whose last commit is everything between two commits."""
        is_one = self.scratch.repository.parents_of(tip) == [start]
        return self._history(tip if is_one else self._commit(self.scratch.trees_of([tip])[0], start))

    def paths_to_sign(self, base: str, tip: str) -> list[str]:
        """List the product files whose code differs, or may differ, between two commits. This reads no older lines."""
        history = self.history_as_one(base, tip)
        return _last_commit(read_commit(history, len(history.log) - 1)).paths_to_sign

    def line(self, head: str, spans: Sequence[Span], landed: Sequence[Span]) -> Line:
        """Read the history of `head`, which holds the `spans`. Those that `landed` on its main line get squashes."""
        landed = [span for span in landed if self.start_of(span) != span.sha]
        merges = [span for span in landed if span.is_merge]
        top, ids = self._with_squashes(head, merges)
        history = self._history(top)
        named = [*ids.values(), *(span.base for span in merges), *(sha for span in spans for sha in span.commits)]
        row_of = history.rows_of(named)
        base_of = landing_bases(history)
        for span in spans:
            own = [row_of[sha] for sha in span.commits]
            base_of[own] = min(own, default=0) - 1
        for span in merges:
            base_of[row_of[ids[span.sha]]] = row_of[span.base]
        first = min((row_of[sha] for span in spans for sha in span.commits), default=len(history.log))
        squashes = [row_of[sha] for sha in ids.values()]
        own = [row_of[sha] for span in spans for sha in span.commits]
        code = ChangedCode(self._authorship(history, [*own, *squashes]), first, base_of)
        return Line(code, row_of, {span.sha: Squash(code, row_of[ids.get(span.sha, span.sha)]) for span in landed})

    def touching_source(self, spans: Sequence[Span]) -> list[str]:
        """Give the ids of the spans that may change product code, going by their paths alone."""
        if not spans:
            return []
        diffs = read_diffs(
            self.scratch.repository, [(span.sha.encode(), self.start_of(span).encode()) for span in spans]
        )
        roles, paths = self._study.history.role_rules, list(map(decode_path, diffs.paths))
        may_count = np.array([Role.PRODUCT in (conventional_role(path), roles.of(path)) for path in paths])
        touching = set(diffs.changes["commit"][may_count[diffs.changes["path"]].any(axis=1)].tolist())
        return [span.sha for at, span in enumerate(spans) if at in touching]

    def start_of(self, span: Span) -> str:
        """Give the commit that a change's diff starts from. For a split merge, that is itself less its own work."""
        if not span.is_split:
            return span.base
        if span.sha not in self._starts:
            tree = without_own_work(self.scratch, span.sha)
            self._starts[span.sha] = self._commit(tree, span.sha) if tree else span.sha
        return self._starts[span.sha]

    def _with_squashes(self, head: str, spans: Sequence[Span]) -> tuple[str, dict[str, str]]:
        """Write the squashes, and merge each into `head` without effect, so that one history holds them all."""
        if not spans:
            return head, {}
        head_tree, *trees = self.scratch.trees_of([head, *(span.sha for span in spans)])
        ids = {}
        for span, tree in zip(spans, trees, strict=True):
            ids[span.sha] = self._commit(tree, self.start_of(span))
            head = self._commit(head_tree, head, ids[span.sha])
        return head, ids

    def _commit(self, tree: str, *parents: str) -> str:
        return self.scratch.commit(tree, parents, self._study.history.now)

    def _authorship(self, history: History, commits: list[int]) -> Authorship:
        files = np.unique(history.files[np.isin(history.log.edits.commit, commits)])
        return self.reader.read(history, files[files != NO_FILE], partial(lines_at_stake, np.array(commits, int)))

    def _history(self, head: str) -> History:
        """The first is asked for again where a change is one commit."""
        if not self._histories:
            self._histories[head] = self._read_history(head)
        return self._histories.get(head) or self._read_history(head)

    def _read_history(self, head: str) -> History:
        study, history = self._study, self._study.history
        if head != study.revision:
            log = mine(self.scratch.repository, head, study.settings.fix_pattern, history.log)
            history = history_of(
                self.scratch.repository, log, study.settings, study.issues, study.cache, contents=self._contents
            )
            history = _with_every_file_numbered(history)
        return replace(history, rules_revision=self._rules, kept_as_product=self._moved_out_of_product)

    @cached_property
    def _moved_out_of_product(self) -> frozenset[str]:
        """A product file stays one through the range that edits it and moves it, say into tests/."""
        history, repository = self._study.history, self.scratch.repository
        diff = read_diffs(repository, [(self._tip.encode(), self._base.encode())])
        old_names = history.names_before(history.commits_since(self._base))
        old_names |= {path: old for old, path, _, _ in diff.spelled_out() if old and path and old != path}
        moved = {path: old for path, old in old_names.items() if history.role_rules.of(path) is not Role.PRODUCT}
        if not moved:
            return frozenset()
        before, after = repository.tree(self._base), repository.tree(self._tip)
        roles = replace(history, rules_revision=self._rules).role_rules
        edited = (path for path, old in moved.items() if old in before and before[old] != after.get(path))
        return frozenset(path for path in edited if roles.of(moved[path]) is Role.PRODUCT)


def _last_commit(authorship: Authorship, base_of: np.ndarray | None = None) -> Squash:
    commit = len(authorship.history.log) - 1
    return Squash(ChangedCode(authorship, commit, base_of), commit)


def _with_every_file_numbered(history: History) -> History:
    """Number the files of squashes that never reach the main line, since the ledger passes over those without."""
    log, files = history.log, history.files.copy()
    is_squash = log.commits.author == (log.authors.index(Scratch.AUTHOR) if Scratch.AUTHOR in log.authors else -1)
    unnumbered = np.flatnonzero((files == NO_FILE) & is_squash[log.edits.commit])
    files[unnumbered] = files.max(initial=0) + 1 + np.arange(len(unnumbered))
    return replace(history, lineage=replace(history.lineage, files=files))
