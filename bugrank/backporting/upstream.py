"""Which branch is upstream of a revision."""

import contextlib
from typing import NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.miners.git.repository import Repository
from bugrank.miners.releases.branches import lasting_branches

FETCH_UPSTREAM = "Fetch it, as with `git fetch origin main:main`, and name it with --from."


class Upstream(NamedTuple):
    name: str
    commit: str


def find_upstream(repository: Repository, revision: str, given: str | None) -> Upstream | None:
    """Take the given one, or else the default branch where it is furthest ahead. None if the clone has none."""
    if given is not None:
        with contextlib.suppress(BugrankError):
            return Upstream(given, repository.resolve_here_or_at_origin(given))
        raise BugrankError(f"the clone has no branch, tag or commit named {given!r}. {FETCH_UPSTREAM}")
    defaults = [Upstream(branch.name, branch.commit) for branch in lasting_branches(repository) if branch.is_default]
    return max(defaults, key=lambda each: commits_ahead(repository, each, revision), default=None)


def commits_ahead(repository: Repository, upstream: Upstream, revision: str) -> int:
    if upstream.commit == revision:
        return 0
    return int(repository.objects.run("rev-list", "--count", upstream.commit, f"^{revision}"))
