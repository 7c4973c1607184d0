"""What the matching of one batch is given, and what it gives back."""

from __future__ import annotations

from array import array
from typing import NamedTuple

import numpy as np

from bugrank.extractors.endings import Dialect
from bugrank.miners.git.hunks import BlobPair
from bugrank.miners.git.process import Git
from bugrank.miners.lines.ledger import CONTEXT, NONE, Ledger, column
from bugrank.miners.lines.lexing import Hunk

_NO_CONTEXT = array("i", [NONE] * CONTEXT)


class Version(NamedTuple):
    """A version that a diff leads to."""

    commit: int
    path: str
    blobs: BlobPair
    dialect: Dialect
    base: array[int]  # the lines that it started from


class Collected:
    """Hunks as the pass meets them."""

    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.versions: dict[int, Version] = {}
        self.numbers: list[int] = []  # six for each hunk
        self.removed, self.context = array("i"), array("i")
        self.old_texts: list[bytes | None] = []
        self.code: list[bytes] = []  # of each line from `first_line` on; empty where no hunk showed it

    def add(self, number: int, version: Version, hunks: list[Hunk], first: int, code: list[bytes] | None) -> None:
        """Note a version's hunks. Their new lines are numbered from `first`. Without `code` they have no text."""
        self.code += [b""] * (first - self.first_line - len(self.code))
        self.code += code or []
        self.versions[number], base = version, version.base
        for start, end, position, size, old_text in hunks:
            self.numbers += number, start, position, first, size, end - start
            self.removed += base[start:end]
            self.context += base[start - CONTEXT : start] if start >= CONTEXT else _NO_CONTEXT[start:] + base[:start]
            self.context += base[end : end + CONTEXT]
            if end + CONTEXT > len(base):
                self.context += _NO_CONTEXT[len(base) - end :]
            self.old_texts.append(None if code is None else old_text)
            first += size


class LineTraits(NamedTuple):
    """The columns of the ledger that matching reads."""

    key: np.ndarray
    length: np.ndarray
    open_after: np.ndarray
    indent: np.ndarray
    kind: np.ndarray
    gist: np.ndarray


class Job(NamedTuple):
    collected: Collected
    numbers: np.ndarray  # in the ledger, of each line that one of the versions or its base has. They rise
    lines: LineTraits  # of those
    objects: Git  # for the few versions that need a closer look


class Matches(NamedTuple):
    """Lines have the ledger's numbers. The last three are columns of its tables, by name."""

    kept_from: np.ndarray  # old lines
    keeping: np.ndarray  # and the new ones that keep their authors
    context: np.ndarray  # of each place
    new_lines: dict[str, np.ndarray]  # from the batch's first line on
    places: dict[str, np.ndarray]
    removals: dict[str, np.ndarray]  # their places count from the batch's first


def job_of(collected: Collected, ledger: Ledger, objects: Git) -> Job:
    is_needed = np.zeros(len(ledger.lines.key), bool)
    is_needed[collected.first_line :] = True
    for version in collected.versions.values():
        is_needed[column(version.base)] = True
    numbers = np.flatnonzero(is_needed).astype(np.int32)
    collected.code += [b""] * (len(is_needed) - collected.first_line - len(collected.code))
    traits = LineTraits(*(column(getattr(ledger.lines, name))[numbers] for name in LineTraits._fields))
    return Job(collected, numbers, traits, objects)
