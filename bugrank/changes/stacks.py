"""The unmerged branches that a branch is stacked on."""

from __future__ import annotations

from collections.abc import Sequence

from bugrank.miners.git.repository import Repository, decode_path


def branches_beneath(repository: Repository, commits: Sequence[str]) -> list[tuple[str, str]]:
    """Give each one's name and the last of its commits among a branch's `commits`. Both lists are oldest first."""
    if len(commits) < 2:
        return []
    asked = ("--format=%(refname) %(objectname) %(upstream)", f"--contains={commits[0]}", "refs/heads", "refs/remotes")
    refs = [line.split(" ") for line in decode_path(repository.refs.run("for-each-ref", *asked)).splitlines()]
    revision, found = commits[-1], dict[str, str]()
    # A remote's copy of the branch itself may lag behind it.
    own = {_own_name(name) for ref, tip, upstream in refs if tip == revision for name in (ref, upstream) if name}
    for ref, tip, _ in refs:
        shared = repository.merge_base(tip, revision) if _own_name(ref) not in own else None
        if shared and shared in commits[:-1] and (shared == tip or _have_other_authors(repository, shared, revision)):
            found.setdefault(shared, ref.split("/", 2)[2])
    return [(found[commit], commit) for commit in commits if commit in found]


def _have_other_authors(repository: Repository, one: str, other: str) -> bool:
    """Of two branches that parted, either may be stacked on the other. The shared work is then its author's."""
    return len(set(repository.objects.run("log", "--no-walk", "--format=%ae", one, other).splitlines())) > 1


def _own_name(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
