"""Turning commits and diffs, in the order that git gives them, into a log in landing order."""

from collections.abc import Sequence, Sized
from itertools import compress, pairwise

import numpy as np

from bugrank.miners import fixes
from bugrank.miners.git.diffs import ABSENT, NEW, OLD, Diffs, Numbering, change_type
from bugrank.miners.git.graph import MAX_MESSAGE_BYTES, CommitBatch, in_landing_order
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.log import MESSAGE_CUT, NO_FILINGS, NO_PATH, RENAMES_LOST, Commits, Edits, Log, concatenate

_LISTED = np.dtype(
    [
        ("time", "i8"),
        ("authored", "i8"),
        ("author", "i4"),
        ("parent_count", "i4"),
        ("fix_chance", "f4"),
        ("message_length", "i4"),
        ("flags", "u1"),
    ]
)


class LogBuilder:
    """A new commit is numbered from 0 as it is listed. Add all commits, put them in order, add the last diffs, finish.

    All is gathered in a few buffers: an object for each commit or edit would take several times the memory.
    """

    def __init__(self, head: str, kept: Log | None, fix_pattern: str | None) -> None:
        self._head, self._kept, self._fix_pattern = head.encode(), kept, fix_pattern
        self._first_row = len(kept) if kept else 0
        self._id_type = f"S{len(head)}"
        self._paths = Numbering([b"", *_encoded(kept.paths if kept else [])])
        self._authors = Numbering(_encoded(kept.authors if kept else []))
        self._records, self._ids, self._parent_ids, self._text, self._changes = (bytearray() for _ in range(5))
        self._renames_lost: list[int] = []
        self.listed = 0

    def unknown_among(self, batch: CommitBatch) -> CommitBatch | None:
        if not self._kept:
            return batch
        is_new = (self._kept_rows(np.array([ids[0] for ids in batch.ids])) < 0).tolist()
        return CommitBatch._make(list(compress(column, is_new)) for column in batch) if any(is_new) else None

    def _kept_rows(self, ids: np.ndarray) -> np.ndarray:
        """Find each commit in the kept log, or give -1. That log is not sorted for it, as it is mostly far longer."""
        if not (self._kept and len(ids)):
            return np.full(len(ids), -1)
        distinct, inverse = np.unique(ids, return_inverse=True)
        found = _find(self._kept.commits.sha, distinct)
        rows = np.full(len(distinct), -1)
        rows[found[found >= 0]] = np.flatnonzero(found >= 0)
        return rows[inverse]

    def add_commits(self, batch: CommitBatch) -> None:
        own_ids = [ids[0] for ids in batch.ids]
        messages = [message[:MAX_MESSAGE_BYTES] for message in batch.messages]
        records = np.zeros(len(own_ids), _LISTED)
        records["time"], records["authored"] = batch.times, batch.authored
        records["author"] = self._authors.of(batch.authors)
        records["parent_count"] = _lengths(batch.ids) - 1
        records["fix_chance"] = fixes.judge([text.decode("utf-8", "replace") for text in messages], self._fix_pattern)
        records["message_length"] = _lengths(messages)
        records["flags"][_lengths(batch.messages) > MAX_MESSAGE_BYTES] = MESSAGE_CUT
        self._records += records.tobytes()
        self._ids += b"".join(own_ids)
        self._parent_ids += b"".join([parent for ids in batch.ids for parent in ids[1:]])
        self._text += b"".join(messages)
        self.listed += len(own_ids)

    def add_diffs(self, commits: np.ndarray, diffs: Diffs) -> None:
        """`commits` has the number of each commit that was diffed."""
        changes = diffs.changes
        changes["commit"], changes["path"] = commits[changes["commit"]], self._paths.of(diffs.paths)[changes["path"]]
        self._changes += changes.tobytes()
        self._renames_lost += commits[diffs.renames_lost].tolist()

    def put_in_order(self) -> list[int]:
        """Make the table of commits and their messages, and give the numbers of those on the main line."""
        lengths = np.frombuffer(self._records, _LISTED)["message_length"]
        main_line = self._order_commits()
        del self._ids, self._parent_ids, self._records
        self._text = self._text_in_order(lengths)
        return main_line

    def _parents(self, ids: np.ndarray, counts: np.ndarray) -> list[tuple[int, ...]]:
        """Number each commit's parents. A kept one's number is its row less `_first_row`, and so is negative."""
        parent_ids = np.frombuffer(self._parent_ids, self._id_type)
        numbers = _find(parent_ids, ids)
        numbers[numbers < 0] = self._kept_rows(parent_ids[numbers < 0]) - self._first_row
        flat = tuple(numbers.data)
        return [flat[start:end] for start, end in pairwise(np.cumsum(np.append(0, counts)).data)]

    def _order_commits(self) -> list[int]:
        records, ids = np.frombuffer(self._records, _LISTED), np.frombuffer(self._ids, self._id_type)
        parents = self._parents(ids, records["parent_count"])
        landing = in_landing_order(parents, head=int(np.flatnonzero(ids == self._head)[0]))
        self._order = order = np.array(landing.commits, np.int32)
        self._rows = np.full(self.listed, -1, np.int32)
        self._rows[order] = self._first_row + np.arange(len(order))
        on_main_line, brought = np.zeros(self.listed, bool), np.zeros(self.listed, np.int32)
        on_main_line[landing.main_line] = True
        brought[list(landing.brought)] = list(landing.brought.values())
        fork, base = self._forks_and_bases(parents, on_main_line[order])
        self._commits = Commits(
            sha=ids[order],
            time=records["time"][order],
            authored=records["authored"][order],
            author=records["author"][order],
            is_merge=records["parent_count"][order] > 1,
            on_main_line=on_main_line[order],
            brought=brought[order],
            fork=fork,
            base=base,
            fix_chance=records["fix_chance"][order],
            message_length=records["message_length"][order],
            flags=records["flags"][order],
        )
        return landing.main_line

    def _forks_and_bases(self, parents: Sequence[Sequence[int]], on_main_line: np.ndarray) -> tuple[np.ndarray, ...]:
        kept, first_row = self._kept, self._first_row
        rows = first_row + np.arange(len(on_main_line), dtype=np.int32)
        if on_main_line.all():
            return rows, rows
        fork_column = np.concatenate([kept.commits.fork, rows]) if kept else rows.copy()
        base_column = np.concatenate([kept.commits.base, rows]) if kept else rows.copy()
        is_main = np.concatenate([kept.commits.on_main_line, on_main_line]) if kept else on_main_line
        # Python indexes a memoryview nearly as fast as a list, which would take ten times the memory.
        forks, bases, row_of = fork_column.data, base_column.data, self._rows.data
        landing_of = np.flatnonzero(is_main)[np.cumsum(is_main) - is_main].data
        for row, commit in zip(rows[~on_main_line].tolist(), self._order[~on_main_line].tolist(), strict=True):
            fork = base = -1
            for number in parents[commit]:
                if (parent := row_of[number] if number >= 0 else first_row + number) >= 0:
                    landing = landing_of[parent]
                    fork, base = max(fork, forks[parent]), max(base, landing if landing < row else bases[parent])
            forks[row], bases[row] = fork, base
        return fork_column[first_row:], base_column[first_row:]

    def _text_in_order(self, lengths: np.ndarray) -> bytearray:
        text = bytearray(self._kept.message_text.data) if self._kept else bytearray()
        ends, listed = np.cumsum(lengths, dtype=np.int64), memoryview(self._text)
        for start, end in zip((ends - lengths)[self._order].data, ends[self._order].data, strict=True):
            text += listed[start:end]
        return text

    def finish(self) -> Log:
        kept, commits = self._kept, self._commits
        commits.flags[self._rows[self._renames_lost] - self._first_row] |= RENAMES_LOST
        authors = _renumber(commits.author, list(self._authors), len(kept.authors) if kept else 0)
        edits, paths = self._edits()
        missing = {blob.hex() for blob in edits.old_blob[edits.old_size < 0].tolist()}
        missing |= {blob.hex() for blob in edits.new_blob[edits.new_size < 0].tolist()}
        return Log(
            concatenate([kept.commits, commits]) if kept else commits,
            concatenate([kept.edits, edits]) if kept else edits,
            kept.filings if kept else NO_FILINGS,
            np.frombuffer(self._text, np.uint8),
            paths=[*(kept.paths if kept else []), *paths],
            authors=[*(kept.authors if kept else []), *authors],
            missing_blobs=sorted(missing.union(kept.missing_blobs if kept else [])),
        )

    def _edits(self) -> tuple[Edits, list[str]]:
        """Give the new edits, and the paths that they add."""
        changes = np.frombuffer(self._changes, change_type(len(self._head)))
        del self._changes
        rows = self._rows[changes["commit"]]
        order = np.argsort(rows, kind="stable")[np.count_nonzero(rows < 0) :]
        path = changes["path"][order]
        paths = _renumber(path.reshape(-1), list(self._paths), 1 + (len(self._kept.paths) if self._kept else 0))
        path += NO_PATH - ABSENT
        old_blob, new_blob = changes["blob"][order, OLD], changes["blob"][order, NEW]
        edits = Edits(
            commit=rows[order],
            old_path=path[:, OLD].copy(),
            new_path=path[:, NEW].copy(),
            old_size=changes["size"][order, OLD],
            new_size=changes["size"][order, NEW],
            edited=old_blob != new_blob,
            old_blob=old_blob,
            new_blob=new_blob,
        )
        return edits, paths


def _renumber(uses: np.ndarray, texts: list[bytes], settled: int) -> list[str]:
    """Number the texts past the settled ones by their first use, in place, and give those in their new order.

    So an earlier revision's log has the same numbers.
    """
    first_use = np.full(len(texts), len(uses))
    np.minimum.at(first_use, uses, np.arange(len(uses)))
    new = settled + np.flatnonzero(first_use[settled:] < len(uses))
    new = new[np.argsort(first_use[new])]
    numbers = np.arange(len(texts), dtype=uses.dtype)
    numbers[new] = settled + np.arange(len(new))
    uses[:] = numbers[uses]
    return [decode_path(texts[number]) for number in new.tolist()]


def _find(ids: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Give each id's place among distinct ones, or -1."""
    order = np.argsort(among)
    places = order[np.searchsorted(among, ids, sorter=order).clip(max=len(among) - 1)]
    return np.where(among[places] == ids, places, -1)


def _lengths(items: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int32, len(items))


def _encoded(texts: list[str]) -> list[bytes]:
    return [text.encode(errors="surrogateescape") for text in texts]
