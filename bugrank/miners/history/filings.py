"""What the project's changelog says of each commit: its own entries, or those of the merge that landed it."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bugrank.extractors.pairs import distinct
from bugrank.extractors.text import decode
from bugrank.miners.fixes import changelogs, fragments
from bugrank.miners.fixes.markers import Marker
from bugrank.miners.git.process import Git
from bugrank.miners.git.repository import Repository
from bugrank.miners.git.scratch import Scratch
from bugrank.miners.history.log import NO_PATH, Filings, Log, concatenate, subject_of
from bugrank.miners.history.requests import request_number
from bugrank.miners.history.roles import Role, conventional_role

_MAX_CHANGELOG_BYTES, _MAX_FRAGMENT_BYTES = 2**20, 2**14
# To read every version of a long changelog can add a third to a scan, and old commits weigh little. The date is fixed,
# so that no verdict changes as a history grows.
_OLD_BEFORE, _MAX_OLD_CHANGELOG_BYTES = 1_577_836_800, 2**16  # 2020-01-01
_MOST_FRAGMENTS = 10  # a commit that adds more collects the work of others
_MOST_COMMITS = 30  # in a branch that is one piece of work
_MOST_STAMPS = 10
_OF_OTHERS = (Role.VENDORED, Role.TEST, Role.EXAMPLE)


class _Entry(NamedTuple):
    marker: Marker
    path: int
    commit: int  # whose diff adds it


def with_filings(repository: Repository, log: Log, first: int) -> Log:
    """Read the changelogs for the commits from `first` on, which must be the start of a landing."""
    new = _NewCommits(repository, log, first)
    entries: dict[int, list[_Entry]] = defaultdict(list)
    for entry in (*new.fragments(), *new.changelog_entries()):
        entries[entry.commit].append(entry)
    filed = {commit: _strongest(own) for commit, own in entries.items() if len(own) <= _MOST_FRAGMENTS}
    filed = {commit: entry for commit, entry in filed.items() if not log.commits.is_merge[commit]}
    for merge in new.merges_over(list(entries)):
        filed |= _filed_by_landing(log, merge, entries, new.changes_source)
    rows = sorted(filed)
    filings = Filings(
        commit=np.array(rows, np.int32),
        is_fix=np.array([filed[row].marker.fix for row in rows], bool),
        says=np.array([filed[row].marker.reason.encode() for row in rows], bytes),
        path=np.array([filed[row].path for row in rows], np.int32),
        added_by=np.array([filed[row].commit for row in rows], np.int32),
    )
    return replace(log, filings=concatenate([log.filings, filings]))


def reasons_for_filings(log: Log) -> dict[int, str]:
    filings, reasons = log.filings, {}
    columns = (filings.commit, filings.says, filings.path, filings.added_by)
    for commit, says, path, added_by in zip(*(column.tolist() for column in columns), strict=True):
        by_another = "" if added_by == commit else f", added by {log.commits.sha[added_by].decode()[:10]}"
        reasons[commit] = f"changelog: {says.decode()} in {log.paths[path]}{by_another}"
    return reasons


def commits_with_missing_entries(log: Log) -> int:
    """Count the commits whose changelog or fragment a partial clone lacks, and which nothing else has settled."""
    edits = log.edits
    lacking = np.flatnonzero((np.minimum(edits.old_size, edits.new_size) < 0) & (edits.new_path >= 0) & edits.edited)
    read = [path for path in distinct(edits.new_path[lacking]).tolist() if _is_opened(log.paths[path])]
    return len(np.setdiff1d(edits.commit[lacking[np.isin(edits.new_path[lacking], read)]], log.filings.commit))


def _is_opened(path: str) -> bool:
    kind = _kind_of_file(path)
    return kind == _CHANGELOG or (kind == _FRAGMENT and fragments.has_kind_inside(path))


def _strongest(entries: list[_Entry]) -> _Entry:
    return max(entries, key=lambda entry: entry.marker.fix)


def _filed_by_landing(
    log: Log, merge: int, entries: dict[int, list[_Entry]], changes_source: np.ndarray
) -> dict[int, _Entry]:
    """A branch that is one piece of work shares its entry with its merge, whichever commit added that."""
    commits = log.commits
    branch = range(merge - commits.brought[merge], merge)
    work = [commit for commit in branch if changes_source[commit] and not commits.is_merge[commit]]
    work = [commit for commit in work if not changelogs.announces_release(subject_of(log.messages[commit]))]
    carriers = [commit for commit in work if commit in entries]
    # The merge's own diff has the last word: a reviewer may have asked for another kind.
    landed = entries.get(merge) or [entry for commit in branch for entry in entries.get(commit, ())]
    if not work or len(carriers) > 1 or len(landed) > _MOST_FRAGMENTS or not _is_one_piece(log, merge, work):
        return {}
    entry = _strongest(landed)
    if len(work) > 1 and any(other.marker.fix != entry.marker.fix for other in landed):
        return {}
    agreeing = [commit for commit in carriers if _strongest(entries[commit]).marker.fix == entry.marker.fix]
    return {commit: entry for commit in (*work, merge) if commit not in agreeing}


def _is_one_piece(log: Log, merge: int, work: list[int]) -> bool:
    """It is a pull request or one author's work, and holds no other landing."""
    commits = log.commits
    if commits.brought[merge - commits.brought[merge] : merge].any():
        return False
    if len(work) == 1:
        return True
    if sum(request_number(log.messages[commit]) is not None for commit in work) > 1:
        return False
    return request_number(log.messages[merge]) is not None or len(set(commits.author[work].tolist())) == 1


class _NewCommits:
    """The commits that a log has just gained, and their edits of changelogs."""

    def __init__(self, repository: Repository, log: Log, first: int) -> None:
        self._repository, self._log, self._first = repository, log, first
        edits, commits = log.edits, log.commits
        # A first commit seems to add every entry, and a commit of our own making is nobody's word.
        says_nothing = log.is_among([sha.encode() for sha in repository.shallow]) | (np.arange(len(log)) == 0)
        if Scratch.AUTHOR in log.authors:
            says_nothing |= commits.author == log.authors.index(Scratch.AUTHOR)
        own = np.arange(log.edits_of(first, len(log)).start, len(edits.commit))
        own = own[~says_nothing[edits.commit[own]]]
        used = np.flatnonzero(np.bincount(edits.path[own])).tolist()
        kinds = np.zeros(len(log.paths), np.int8)
        kinds[used] = [_kind_of_file(log.paths[path]) for path in used]
        kind = kinds[edits.path[own]]
        self._of_source, self._of_fragments, self._of_changelogs = (own[kind == each] for each in _KINDS_OF_FILE)
        self.changes_source = self._has_any(self._of_source)

    def _has_any(self, edits: np.ndarray) -> np.ndarray:
        return np.bincount(self._log.edits.commit[edits], minlength=len(self._log)) > 0

    def merges_over(self, rows: list[int]) -> list[int]:
        """List the merges of short branches that hold one of these commits, or are one."""
        brought = self._log.commits.brought
        merges = self._first + np.flatnonzero((brought[self._first :] > 0) & (brought[self._first :] <= _MOST_COMMITS))
        held = np.sort(np.array(rows, int))
        return merges[np.searchsorted(held, merges - brought[merges]) < np.searchsorted(held, merges, "right")].tolist()

    def fragments(self) -> Iterator[_Entry]:
        log, edits = self._log, self._log.edits
        added = self._of_fragments[edits.old_path[self._of_fragments] == NO_PATH]
        to_read = defaultdict(list)
        columns = (added, edits.new_path[added], edits.commit[added], edits.new_size[added])
        for edit, path, commit, size in zip(*(column.tolist() for column in columns), strict=True):
            if marker := fragments.marker_by_name(log.paths[path]):
                yield _Entry(marker, path, commit)
            elif size <= _MAX_FRAGMENT_BYTES and fragments.has_kind_inside(log.paths[path]):
                to_read[log.blobs(edit)[1]].append((path, commit))
        found = []
        for blob, content in self._repository.read_blobs(to_read):
            if marker := fragments.marker_by_content(_as_utf8(content).decode("utf-8-sig", "replace")):
                found += [_Entry(marker, path, commit) for path, commit in to_read[blob]]
        yield from sorted(found, key=lambda entry: log.paths[entry.path])

    def changelog_entries(self) -> Iterator[_Entry]:
        edits = self._log.edits
        for edit, addition in sorted(self._additions(self._worth_reading()), key=lambda pair: pair[0]):
            commit = int(edits.commit[edit])
            if addition.marker and not self._makes_a_release(commit, addition):
                yield _Entry(addition.marker, int(edits.new_path[edit]), commit)

    def _worth_reading(self) -> np.ndarray:
        """Choose the edits that add a little to a changelog, in a commit that changes source too."""
        edits, commits, chosen = self._log.edits, self._log.commits, self._of_changelogs
        growth = edits.new_size[chosen] - edits.old_size[chosen]
        is_old = commits.time[edits.commit[chosen]] < _OLD_BEFORE
        largest = np.where(is_old, _MAX_OLD_CHANGELOG_BYTES, _MAX_CHANGELOG_BYTES)
        is_at_hand = (edits.old_size[chosen] >= 0) & (edits.new_size[chosen] <= largest)
        chosen = chosen[is_at_hand & (growth > 0) & (growth <= changelogs.MOST_BYTES)]
        joins_fragments = self._has_any(self._of_fragments[edits.new_path[self._of_fragments] == NO_PATH])
        chosen = chosen[(self.changes_source & ~joins_fragments)[edits.commit[chosen]]]
        # A merge mostly repeats the edit of a commit that it brought in.
        rows = edits.commit[chosen]
        on_branch = np.searchsorted(rows, rows) - np.searchsorted(rows, rows - commits.brought[rows])
        return chosen[(on_branch == 0) & (commits.brought[rows] <= _MOST_COMMITS)]

    def _additions(self, chosen: np.ndarray) -> Iterator[tuple[int, changelogs.Addition]]:
        # By path and newest first, as packs store their deltas. An edit's old version is often the next one's new.
        order = chosen[::-1][np.argsort(self._log.edits.new_path[chosen][::-1], kind="stable")].tolist()
        pairs = [self._log.blobs(edit) for edit in order]
        is_repeat = [False, *(new == old for (old, _), (_, new) in pairwise(pairs))]
        wanted = (blob for (old, new), skip in zip(pairs, is_repeat, strict=False) for blob in (new, old)[skip:])
        contents = (_as_utf8(content) for _, content in _for_one_files_versions(self._repository).read_blobs(wanted))
        before = b""
        for edit, skip in zip(order, is_repeat, strict=False):
            after = before if skip else next(contents)
            before = next(contents)
            if len(after) > len(before):
                yield edit, changelogs.read_addition(before, after)

    def _makes_a_release(self, commit: int, addition: changelogs.Addition) -> bool:
        """A fix may open the next release's section too, but then with one entry, and with a change of code."""
        if changelogs.announces_release(subject_of(self._log.messages[commit])):
            return True
        return bool(addition.opened) and (addition.entries > 1 or self._only_stamps(commit, addition.opened))

    def _only_stamps(self, commit: int, version: str) -> bool:
        """Tell whether each line that a commit adds to source states this version."""
        edits = self._of_source[self._log.edits.commit[self._of_source] == commit]
        growth = self._log.edits.new_size[edits] - self._log.edits.old_size[edits]
        if len(edits) > _MOST_STAMPS or np.abs(growth).max() > 4 * len(version):
            return False
        stated = re.compile(version.replace(".", r"\W{1,2}").encode())
        for edit in edits.tolist():
            old, new = (
                set((text or b"").splitlines()) for _, text in self._repository.read_blobs(self._log.blobs(edit))
            )
            if not new - old or not all(stated.search(line) or b"version" in line.lower() for line in new - old):
                return False
        return True


def _as_utf8(content: bytes | None) -> bytes:
    """PowerShell writes UTF-16. In any other usual encoding, the words that we look for have the same bytes."""
    return decode(content).encode() if content and b"\0" in content[:4] else content or b""


def _for_one_files_versions(repository: Repository) -> Repository:
    """Each version needs only the one before it, and to fill git's usual cache takes a third of the time."""
    lent, objects = copy.copy(repository), repository.objects
    lent.objects = Git(objects.folder, objects.environment, "-c", "core.deltaBaseCacheLimit=8m")
    return lent


_KINDS_OF_FILE = _SOURCE, _FRAGMENT, _CHANGELOG = 1, 2, 3


def _kind_of_file(path: str) -> int:
    if (role := conventional_role(path)) is Role.PRODUCT:
        return _SOURCE
    kind = _CHANGELOG if changelogs.is_changelog(path) else _FRAGMENT if fragments.may_be_fragment(path) else 0
    return 0 if role in _OF_OTHERS else kind
