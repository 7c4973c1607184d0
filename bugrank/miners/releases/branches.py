"""The branches that live on, and from which releases are made: the default branch, and maintenance branches."""

import contextlib
import re
from typing import NamedTuple

from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import Repository, decode_path

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_WORD = r"(?:stable|maint|maintenance|releases?|rel|lts|support|branch|series)"
_NUMBER = r"v?\d+(?:[._-]\d+)*(?:[._][xy])?"
# stable, release/1.2, rel_2_0, 2.3-stable, tokio-1.8.x and v1.4, but not a topic that is named after an issue's number.
_NAMES = (
    "develop|next|stable|maint|maintenance|release",
    rf"{_WORD}[-_/]?{_NUMBER}",
    rf"{_NUMBER}[-_/.]{_WORD}",
    rf"(?=.*\.){_NUMBER}",
    r"(?!fix|backport|for|to)[a-z]+[-_]\d+(?:\.\d+)?\.x",
)
_LASTING = re.compile("|".join(_NAMES), re.I)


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


def is_maintenance_branch(repository: Repository, name: str, commit: str) -> bool:
    """Tell whether a base is on a maintenance branch: by its name, or by lying on one and not on the default branch."""
    branches = lasting_branches(repository)
    maintained = [branch for branch in branches if _is_maintained(branch)]
    if any(f"/{branch.name}".endswith(f"/{name.removeprefix('refs/heads/')}") for branch in maintained):
        return True

    def is_held_by(holders: list[LastingBranch]) -> bool:
        return not repository.objects.run("rev-list", "-1", commit, *(f"^{each.commit}" for each in holders))

    return (
        bool(maintained) and is_held_by(maintained) and not is_held_by([each for each in branches if each.is_default])
    )


def _is_maintained(branch: LastingBranch) -> bool:
    return not branch.is_default and not branch.name.endswith(("develop", "next"))


def maintained_line(repository: Repository, revision: str) -> tuple[int, ...] | None:
    """Give the version in the name of the maintenance branch that ends at a revision, if one does."""
    here = [branch for branch in lasting_branches(repository) if branch.commit == revision]
    names = [branch.name for branch in here if _is_maintained(branch)]
    if not names or any(branch.is_default for branch in here):
        return None
    return tuple(map(int, re.findall(r"\d+", names[0].rpartition("/")[2])))


def name_of_revision(repository: Repository, typed: str | None, revision: str) -> str:
    """Give a revision's name as it was typed, or else that of the current branch, or its id."""
    if typed not in (None, "HEAD"):
        return typed or ""
    with contextlib.suppress(GitError):  # HEAD names no branch
        return _own_name(decode_path(repository.refs.run("symbolic-ref", "HEAD")).strip())
    return revision[:10]


def _own_name(ref: str) -> str:
    """Give a branch's name without its remote's."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
