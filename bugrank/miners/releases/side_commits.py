"""Commits on other branches than a history's, and the lines that commits changed."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bugrank.extractors.endings import is_source
from bugrank.miners.git.graph import read_commits
from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository, decode_path

_COMMIT_LINE = re.compile(rb"^([0-9a-f]{40,64})\n", re.M)
_TELLING_CHARACTERS = 4


class SideCommit(NamedTuple):
    sha: str
    parents: list[str]
    time: int
    authored: int
    author: str
    message: str


def side_commits(repository: Repository, tips: Iterable[str], without: str) -> list[SideCommit]:
    """List the commits that the tips reach and `without` does not, parents first."""
    found = []
    for batch in read_commits(repository.objects, tips, without, "--topo-order"):
        for ids, time, authored, author, message in zip(*batch, strict=True):
            sha, *parents = map(bytes.decode, ids)
            found.append(
                SideCommit(sha, parents, time, authored, decode_path(author), message.decode(errors="replace"))
            )
    return found[::-1]


def changed_lines(repository: Repository, commits: Sequence[str]) -> dict[str, Counter[bytes]]:
    """Give the lines of source that each commit added or removed, with their sign and without their white space."""
    found: dict[str, Counter[bytes]] = {commit: Counter() for commit in commits}
    asked = "".join(f"{commit}\n" for commit in found).encode()
    with contextlib.suppress(GitError):  # a partial clone lacks the blobs
        pieces = _COMMIT_LINE.split(
            repository.objects.run("diff-tree", "--stdin", "-r", "-p", "-U0", "-M", stdin=asked)
        )
        for commit, patch in zip(pieces[1::2], pieces[2::2], strict=True):
            for file in (b"\n" + patch).split(b"\ndiff --git "):
                header, _, hunks = file.partition(b"\n@@")
                if is_source(decode_path(header.partition(b"\n")[0].rstrip(b'"'))):
                    lines = (b"".join(line.split()) for line in hunks.split(b"\n") if line.startswith((b"+", b"-")))
                    found[commit.decode()].update(line for line in lines if len(line) > _TELLING_CHARACTERS)
    return found


def reverses(ours: Counter[bytes], theirs: Counter[bytes]) -> bool:
    """Tell whether one commit's changed lines take back all of another's."""
    turned = Counter({(b"-" if line.startswith(b"+") else b"+") + line[1:]: count for line, count in theirs.items()})
    return bool(theirs) and turned <= ours
