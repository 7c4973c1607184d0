"""The branches that live on, and from which releases are made: the default branch, and maintenance branches."""

import contextlib
import re
from typing import NamedTuple

from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository, decode_path

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_WORD = r"(?:stable|maint|maintenance|releases?|rel|lts|support|branch|series)"
_NUMBER = r"v?\d+(?:[._-]\d+)*(?:[._][xy])?"
# stable, release/1.2, rel_2_0, 2.3-stable, 8.3.x and v1.4, but not a branch that is named after an issue's number.
_LASTING = re.compile(
    rf"develop|next|stable|maint|maintenance|release|{_WORD}[-_/]?{_NUMBER}|{_NUMBER}[-_/.]{_WORD}|(?=.*\.){_NUMBER}",
    re.I,
)


class LastingBranch(NamedTuple):
    name: str  # as one types it: main, or origin/main
    commit: str
    is_default: bool


def lasting_branches(repository: Repository) -> list[LastingBranch]:
    """List them as they are here and at each remote, the default branch first."""
    asked = ("--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = [line.split(" ") for line in decode_path(repository.refs.run("for-each-ref", *asked)).splitlines()]
    stated = [_own_name(target) for _, ref, target in refs if ref == "refs/remotes/origin/HEAD" and target]
    if repository.work_tree is None:
        with contextlib.suppress(GitError):  # HEAD names no branch
            stated.append(_own_name(decode_path(repository.refs.run("symbolic-ref", "HEAD")).strip()))
    present = {_own_name(ref) for _, ref, _ in refs}
    default = next((name for name in (*stated, *_USUAL_DEFAULTS) if name in present), None)
    found = [
        LastingBranch(ref.split("/", 2)[2], commit, _own_name(ref) == default)
        for commit, ref, _ in refs
        if _own_name(ref) == default or _LASTING.fullmatch(_own_name(ref))
    ]
    return sorted(found, key=lambda branch: not branch.is_default)


def _own_name(ref: str) -> str:
    """Give a branch's name without its remote's."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
