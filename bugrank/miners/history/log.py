"""Mined history in columns: what is true of each commit whatever comes after it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np

from bugrank.common.arrays import as_parts, from_parts
from bugrank.extractors.pairs import is_among

NO_PATH = -1
MESSAGE_CUT, RENAMES_LOST = 1, 2


class Messages(Sequence[str]):
    """Commit messages in one buffer, decoded on demand: a million str objects would double the memory."""

    def __init__(self, text: np.ndarray, lengths: np.ndarray) -> None:
        self._text = text.data
        self._bounds = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        at = range(len(self))[index]
        return bytes(self._text[self._bounds[at] : self._bounds[at + 1]]).decode("utf-8", "replace")


def subject_of(message: str) -> str:
    return message.lstrip().partition("\n")[0].rstrip()


@dataclass(frozen=True)
class Commits:
    """A row for each commit, in landing order."""

    sha: np.ndarray
    time: np.ndarray  # the committer's date, right or wrong
    authored: np.ndarray  # the author's date, which a copy of the commit keeps
    author: np.ndarray  # into Log.authors
    is_merge: np.ndarray
    on_main_line: np.ndarray
    brought: np.ndarray  # a merge brought in this many rows, just before its own
    fork: np.ndarray  # the row of its newest main-line ancestor, or its own; -1 for none
    base: np.ndarray  # the newest landing that holds one of its ancestors, or its own row; -1 for none
    fix_chance: np.ndarray  # by the message alone
    message_length: np.ndarray
    flags: np.ndarray


@dataclass(frozen=True)
class Edits:
    """A row for each file that a commit changed. Of merges, only main-line ones: against the first parent."""

    commit: np.ndarray
    old_path: np.ndarray  # into Log.paths; NO_PATH where the file was added
    new_path: np.ndarray  # NO_PATH where it was deleted
    old_size: np.ndarray  # bytes; -1 where the clone lacks the blob
    new_size: np.ndarray
    edited: np.ndarray  # False for a pure rename or a change of mode
    old_blob: np.ndarray  # ids as raw bytes; all zero where the file is absent
    new_blob: np.ndarray

    @cached_property
    def path(self) -> np.ndarray:
        """The new path, or for a deletion the old one."""
        return np.where(self.new_path >= 0, self.new_path, self.old_path)


@dataclass(frozen=True)
class Filings:
    """A row for each commit of which a changelog says whether it is a fix, in landing order."""

    commit: np.ndarray
    is_fix: np.ndarray
    says: np.ndarray  # the heading or the kind, in UTF-8
    path: np.ndarray  # of the changelog or the fragment
    added_by: np.ndarray  # the commit that added the entry: this one, or another of its landing


NO_FILINGS = Filings(*(np.zeros(0, dtype) for dtype in (np.int32, bool, bytes, np.int32, np.int32)))


@dataclass(frozen=True)
class Log:
    commits: Commits
    edits: Edits
    filings: Filings
    message_text: np.ndarray
    paths: list[str]
    authors: list[str]
    missing_blobs: list[str]

    def __len__(self) -> int:
        return len(self.commits.sha)

    @cached_property
    def messages(self) -> Messages:
        return Messages(self.message_text, self.commits.message_length)

    def blobs(self, edit: int) -> tuple[str, str]:
        """Give the ids of an edit's old and new blob; empty on a side where the file is absent."""
        old, new = self.edits.old_blob[edit].tobytes(), self.edits.new_blob[edit].tobytes()
        return old.hex() if any(old) else "", new.hex() if any(new) else ""

    def blobs_of(self, edits: np.ndarray) -> list[tuple[str, str]]:
        """Do as `blobs` does, for many edits."""
        absent = bytes(self.edits.old_blob.itemsize)
        sides = (blobs[edits].tolist() for blobs in (self.edits.old_blob, self.edits.new_blob))
        old, new = (["" if blob == absent else blob.hex() for blob in side] for side in sides)
        return list(zip(old, new, strict=True))

    def is_among(self, ids: Collection[bytes]) -> np.ndarray:
        """Tell for each commit whether its id is one of these."""
        # Comparing the first bytes as a number is many times quicker, and leaves few to compare whole.
        sha = self.commits.sha
        found = is_among(sha.astype("S8").view(np.uint64), np.array(list(ids), "S8").view(np.uint64))
        wanted = set(ids)
        found[found] = [each in wanted for each in sha[found].tolist()]
        return found

    def edits_of(self, first_commit: int, end_commit: int) -> slice:
        """Find the edits of a range of commits."""
        return slice(*np.searchsorted(self.edits.commit, np.array([first_commit, end_commit], np.int32)).tolist())

    def commits_at(self, offsets: Sequence[int]) -> np.ndarray:
        """Find the commits whose messages hold these places of `message_text`."""
        return np.searchsorted(np.cumsum(self.commits.message_length, dtype=np.int64), offsets, side="right")

    def until(self, row: int) -> Log:
        """The log as it was when the main-line commit at `row` was the head."""
        edits = take(self.edits, self.edits_of(0, row + 1))
        commits = take(self.commits, slice(row + 1))
        paths = 1 + max(edits.old_path.max(initial=NO_PATH), edits.new_path.max(initial=NO_PATH))
        text = self.message_text[: commits.message_length.sum()]
        filings = take(self.filings, slice(np.searchsorted(self.filings.commit, row, side="right")))
        authors = self.authors[: commits.author.max() + 1]
        return Log(commits, edits, filings, text, self.paths[:paths], authors, self.missing_blobs)

    @property
    def main_line_ids(self) -> np.ndarray:
        return self.commits.sha[self.commits.on_main_line]

    def to_parts(self) -> Iterator[bytes | memoryview]:
        tables = [*columns(self.commits), *columns(self.edits), *columns(self.filings)]
        return as_parts([*tables, self.message_text, *map(_pack, (self.paths, self.authors, self.missing_blobs))])

    @classmethod
    def from_bytes(cls, data: bytes) -> Log:
        saved = iter(from_parts(data))
        commits = Commits(*islice(saved, len(fields(Commits))))
        edits = Edits(*islice(saved, len(fields(Edits))))
        filings = Filings(*islice(saved, len(fields(Filings))))
        text, paths, authors, missing = saved
        return cls(commits, edits, filings, text, _unpack(paths), _unpack(authors), _unpack(missing))


def columns(table: Any) -> list[np.ndarray]:
    return [getattr(table, field.name) for field in fields(table)]


def take(table: Any, rows: slice | np.ndarray) -> Any:
    """Some rows of a dataclass of columns."""
    return type(table)(*(column[rows] for column in columns(table)))


def concatenate(tables: Sequence[Any]) -> Any:
    return type(tables[0])(*(np.concatenate(parts) for parts in zip(*map(columns, tables), strict=True)))


def _pack(texts: Iterable[str]) -> np.ndarray:
    return np.frombuffer("".join(f"{text}\0" for text in texts).encode(errors="surrogateescape"), np.uint8)


def _unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode(errors="surrogateescape").split("\0")[:-1]
