"""A name for one file's change that stays the same through a rebase, a squash and a merge."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping

from bugrank.miners.git.hunks import BlobPair, parse_hunks, split_patches
from bugrank.miners.git.scratch import Scratch

_DIGITS = 20
# Git merges two changes cleanly only if a line lies between them, so one line of context survives any clean merge.
# It still ties the change to its place. The indent heuristic would look further than that.
_OPTIONS = ("--text", "-U1", "--patience", "--no-indent-heuristic")


def fingerprints(scratch: Scratch, contents: Mapping[str, bytes], pairs: Collection[BlobPair]) -> dict[BlobPair, str]:
    """Hash each pair's removed and added lines with their neighbours. A pair names an old and a new content.

    Sign-offs store the result, so it must never change for the same bytes.
    """
    blobs = {name: scratch.write("blob", _trimmed(content)) for name, content in contents.items()}
    trees = [scratch.numbered_tree([bytes.fromhex(blobs[pair[side]]) for pair in pairs]) for side in (0, 1)]
    patches = split_patches(scratch.repository.objects.run("diff-tree", "-p", "--full-index", *_OPTIONS, *trees))
    return {(old, new): _hashed(patches.get((blobs[old], blobs[new]), b"")) for old, new in pairs}


def _trimmed(content: bytes) -> bytes:
    """Line ends differ between a work tree and what git stores."""
    return b"".join(line.rstrip() + b"\n" for line in content.splitlines())


def _hashed(patch: bytes) -> str:
    lines = (line for hunk in parse_hunks(patch) for line in hunk.signed_lines())
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:_DIGITS]
