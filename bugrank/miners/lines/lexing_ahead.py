"""Lexing a batch's diffs before the ledger takes them in. It needs no ledger, so workers can share out the files."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple
from zlib import crc32

from bugrank.extractors.endings import Dialect
from bugrank.extractors.sources import source_text
from bugrank.miners.git.hunks import BlobPair
from bugrank.miners.git.process import Git
from bugrank.miners.git.repository import read_blobs
from bugrank.miners.lines.lexing import Hunk, read_diff, states_after
from bugrank.miners.lines.traits import Text, Traits, read_whole, traits_of


class Diffs(NamedTuple):
    """Some files' edits in one dialect, oldest first."""

    dialect: Dialect
    edits: list[tuple[int, BlobPair, bytes | None]]  # number, blobs and patch. A deletion or a mere rename has no patch
    known_states: dict[str, bytes]  # of the old blobs that the ledger has
    objects: Git


class Lexed(NamedTuple):
    """A range is one of the lines in `traits`."""

    traits: Traits
    # By edit: a checksum of the old states that it was read with, its hunks, and the range of the lines that they add.
    diffs: dict[int, tuple[int, list[Hunk], int, int]]
    wholes: dict[int, tuple[int, int]]  # by edit, the range of its old version, where no earlier edit made that


def lex_diffs(job: Diffs) -> Lexed:
    """Leave out what cannot be read."""
    states_of, diffs, wholes = {"": b"", **job.known_states}, {}, {}
    texts, ends = list[Text](), [0]

    def range_of(text: Text) -> tuple[int, int]:
        texts.append(text)
        ends.append(ends[-1] + len(text.lines))
        return ends[-2], ends[-1]

    unknown = _unknown_old_blobs(job)
    for blob, content in read_blobs(job.objects, unknown):
        if (text := content and source_text(content, job.dialect)) is not None:
            whole = read_whole(text, job.dialect)
            wholes[unknown[blob]], states_of[blob] = range_of(whole), bytes(whole.code.open_after)
    for edit, (old, new), patch in job.edits:
        if patch is None or (states := states_of.get(old)) is None:
            continue
        if diff := read_diff(patch, states, job.dialect, partial(_texts, job, old, new)):
            diffs[edit] = (crc32(states), diff.hunks, *range_of(diff.added))
            states_of[new] = states_after(diff, states)
    return Lexed(traits_of(texts, job.dialect), diffs, wholes)


def _unknown_old_blobs(job: Diffs) -> dict[str, int]:
    """Give each with the first edit that needs it."""
    known, unknown = {"", *job.known_states}, {}
    for edit, (old, new), _ in job.edits:
        if old not in known:
            unknown[old] = edit
        known |= {old, new}
    return unknown


def _texts(job: Diffs, *blobs: str) -> list[bytes | None]:
    contents = dict(read_blobs(job.objects, filter(None, blobs)))
    return [(content := contents.get(blob, b"")) and source_text(content, job.dialect) for blob in blobs]
