"""Who could review a change: its files' owners and those who know them, less its authors."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

import numpy as np

from bugrank.changes.squashing import Squash
from bugrank.common.wording import count, valid_text
from bugrank.documents.review import Reviewer
from bugrank.miners.git.codeowners import owners_of
from bugrank.miners.git.process import GitError
from bugrank.miners.history.experts import Experts
from bugrank.miners.history.history import History

_SHOWN, _CONSIDERED = 3, 50
_SIGNATURE = re.compile(r"(.*) <((?:\d+\+)?([^@]*).*)>", re.S)


def reviewers_of(
    change: Squash, history: History, own: Sequence[str], paths: Sequence[str], uncommitted: bool
) -> list[Reviewer]:
    """`own` are the change's commits. Uncommitted work has none, and its author is git's user."""
    experts, commits = Experts(history), list(history.rows_of(own).values())
    signatures = [history.log.authors[author] for author in np.unique(history.log.commits.author[commits])]
    if uncommitted:
        with contextlib.suppress(GitError):
            signature = history.repository.refs.run("var", "GIT_AUTHOR_IDENT").decode(errors="surrogateescape")
            signatures = [signature.rsplit(" ", 2)[0]]
    # An owner may be an address, or a handle that an address or a name gives away.
    parts = [found.groups() for found in map(_SIGNATURE.fullmatch, signatures) if found]
    authors = [*experts.authors_of(commits), *(name for name, _, _ in parts)]
    known_as = {"".join(part.casefold().split()) for each in [authors, *parts] for part in each}
    owners = owners_of(history.repository, change.history.sha(change.base), paths)
    found = [
        Reviewer(name=owner, why=f"CODEOWNERS names them for {count(len(files), 'changed file')}")
        for owner, files in sorted(owners.items(), key=lambda entry: -len(entry[1]))
        if owner.removeprefix("@").casefold() not in known_as
    ][:_SHOWN]
    files = [history.live_files[path] for path in paths if path in history.live_files]
    return found + _experienced(experts, files, list(map(valid_text, authors)))


def _experienced(experts: Experts, files: list[int], authors: list[str]) -> list[Reviewer]:
    """One commit teaches too little of a file, unless it was the one that wrote the file."""
    these, one = ("this file", "this file") if len(files) == 1 else ("these files", "one of these files")
    found, founders = [], experts.founders(files)
    for expert in experts.of(files, _CONSIDERED, authors):
        name, day = expert["name"], expert["last_change"][:10]
        if expert["active"] and expert["commits"] > 1:
            found.append(Reviewer(name=name, why=f"{expert['commits']:,} commits to {these}, the latest on {day}"))
        elif expert["active"] and name in founders:
            found.append(Reviewer(name=name, why=f"wrote {one} on {day}"))
    return found[:_SHOWN]
