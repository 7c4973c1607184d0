"""The reader of unified diffs."""

import re
from typing import NamedTuple

from bugrank.extractors.endings import dialect_of
from bugrank.extractors.layout import statement_depths
from bugrank.miners.git.repository import Repository

# A line of a hunk starts with a sign, so none of these can stand inside one.
_FILE = re.compile(rb"\nindex (\w+)\.\.(\w+)")
_HEADER = rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*"
_HUNK = re.compile(_HEADER + rb"((?:\n[-+ \\].*)*+)")
_BARE_HUNK = re.compile(_HEADER + rb"((?:\n-.*)*+)(?:\n\\.*)?((?:\n\+.*)*+)")

BlobPair = tuple[str, str]  # the old and the new blob's id; a side on which the file is absent is empty


class Hunk(NamedTuple):
    """A hunk with context. Its readers find its place by its text."""

    body: bytes  # each line after a line feed and its sign

    def signed_lines(self) -> list[bytes]:
        return [line for line in self.body.split(b"\n")[1:] if not line.startswith(b"\\")]


class BareHunk(NamedTuple):
    """A hunk without context. Lines count from 0: `size` new ones, from `position` on, replace old[start:end]."""

    start: int
    end: int
    position: int
    size: int
    removed: bytes = b""  # each line after a line feed and its sign
    added: bytes = b""


def parse_bare_hunks(patch: bytes) -> list[BareHunk]:
    hunks = []
    for old_line, old_count, line, count, removed, added in _BARE_HUNK.findall(patch):
        start, position = int(old_line) - bool(removed), int(line) - bool(added)
        hunks.append(BareHunk(start, start + int(old_count or 1), position, int(count or 1), removed, added))
    return hunks


def without_signs(lines: bytes) -> bytes:
    """Turn one side of a bare hunk into its lines, joined by line feeds."""
    return lines[2:].replace(lines[:2], b"\n")


def parse_hunks(patch: bytes) -> list[Hunk]:
    return [Hunk(body) for *_, body in _HUNK.findall(patch)]


def split_patches(output: bytes) -> dict[BlobPair, bytes]:
    """Split what git prints with --full-index into a patch for each pair of blobs."""
    pieces = _FILE.split(output)
    ids = ([blob.decode() if blob.strip(b"0") else "" for blob in pieces[side::3]] for side in (1, 2))
    return dict(zip(zip(*ids, strict=True), pieces[3::3], strict=True))


def diff_blobs(repository: Repository, old: str, new: str) -> list[BareHunk]:
    """Compare two versions of a file, with no lines of context."""
    return parse_bare_hunks(repository.objects.run("diff", "--text", "-U0", old, new, "--"))


def line_after(hunks: list[BareHunk], line: int) -> int:
    """Follow a line of the old version into the new one. One that was replaced leads to the start of its hunk."""
    shift = 0
    for hunk in hunks:
        if line <= hunk.start:
            break
        if line <= hunk.end:
            return max(hunk.position + bool(hunk.size), 1)
        shift += hunk.size - (hunk.end - hunk.start)
    return line + shift


def changes_nesting(repository: Repository, path: str, blobs: BlobPair) -> bool:
    """Tell whether some statement stands at another depth. That takes whole versions: a hunk does not show it."""
    old, new = (statement_depths(content or b"", dialect_of(path)) for _, content in repository.read_blobs(blobs))
    return old != new
