"""Where a range starts. The config is read there, so that a change cannot exempt itself."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from bugrank.common.config import FILE, Config, load_config
from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.documents.review import Scope
from bugrank.miners.git.process import GitError
from bugrank.miners.git.repository import UNSHALLOW, Repository
from bugrank.miners.releases.branches import lasting_branches, maintained_line
from bugrank.miners.releases.tags import Releases, release_tags
from bugrank.study.study import Study

_JUDGING_KEYS = (
    "horizon",
    "include",
    "exclude",
    "issues",
    "date_order",
    "fixes.",
    "tracker.",
    "gate.",
    "backports.from",
)


class Base(NamedTuple):
    name: str
    commit: str  # the merge base
    scope: Scope = "branch"
    rival: str = ""  # a tag of another series that could have been taken


def find_base(
    study: Study, given: str | None = None, tags: Sequence[str] = (), staged: bool = False, worktree: bool = False
) -> tuple[Study, Base]:
    """Find the base, and make a study that reads its config there."""
    if (given is not None) + staged + worktree > 1:
        raise BugrankError("--base, --staged and --worktree contradict each other. Give one of them.")
    if staged or worktree:
        base = _head(study, "staged" if staged else "worktree")
    elif given is None:
        base = _default_base(study, tuple(tags))
    else:
        base = _given_base(study, given, tags)
    return study.with_config_at(base.commit).warned(_warnings(study, base)), base


def is_on_lasting_branch(study: Study) -> bool:
    return _branch_left(study) is None


def merge_base(repository: Repository, name: str, commit: str, revision: str) -> Base:
    try:
        return Base(name, repository.objects.run("merge-base", commit, revision).decode().strip())
    except GitError as error:
        if repository.shallow:
            raise BugrankError(f"the clone is shallow, and does not reach back to {name}. {UNSHALLOW}") from error
        if error.detail.strip():
            raise
        raise BugrankError(
            f"{name} shares no history with the revision. Give --base a tag or branch that it grew from."
        ) from error


def _head(study: Study, scope: Scope) -> Base:
    if study.repository.work_tree is None:
        raise BugrankError(f"--{scope} needs a work tree, and this repository has none. Give --base REF.")
    if not study.on_work_tree:
        raise BugrankError(f"--{scope} compares with HEAD. Leave out --rev.")
    return Base("HEAD", study.revision, scope)


def _given_base(study: Study, name: str, tags: Sequence[str]) -> Base:
    repository = study.repository
    base = merge_base(repository, name, repository.resolve_here_or_at_origin(name), study.revision)
    globs = tags or _tags_at(repository, base)
    is_release = name.removeprefix("refs/").removeprefix("tags/") in release_tags(repository, globs)
    return base._replace(scope="release") if is_release else base


def _default_base(study: Study, tags: tuple[str, ...]) -> Base:
    """Take the branch that a topic left. Where releases are made, take the last of them."""
    repository, fork = study.repository, _branch_left(study)
    if fork:
        own = repository.objects.run("rev-list", study.revision, f"^{fork.commit}").decode().split()
        if set(own).isdisjoint(release_tags(repository, tags or _tags_at(repository, fork)).values()):
            return fork
    if base := _last_release(study, tags) or fork or _branch_left(study, default_only=True):
        return base
    globs = tags or _todays_tags(study)
    lack = "no release tag before the revision" + (f" that matches {' or '.join(globs)}" if globs else "")
    if repository.shallow:
        raise BugrankError(f"the clone is shallow, and has {lack}. {UNSHALLOW}")
    raise BugrankError(
        f"found {lack}. Name the commit to compare with, as in --base main, or say what your tags look like with "
        "--tags GLOB. If the clone lacks its tags, run `git fetch --tags`."
    )


def _branch_left(study: Study, default_only: bool = False) -> Base | None:
    """Find the nearest fork from a lasting branch. None if such a branch holds the revision."""
    repository, revision = study.repository, study.revision
    branches = [branch for branch in lasting_branches(repository) if branch.is_default or not default_only]

    def commits_beyond(tips: Sequence[str]) -> int:
        asked = "".join(f"^{tip}\n" for tip in tips).encode()
        return int(repository.objects.run("rev-list", "--count", "--stdin", revision, stdin=asked))

    if not branches or not (own := commits_beyond([branch.commit for branch in branches])):
        return None
    forks: list[tuple[int, Base]] = []
    for branch in branches:
        with contextlib.suppress(BugrankError):  # unrelated, or beyond a shallow clone
            fork = merge_base(repository, branch.name, branch.commit, revision)
            if (distance := commits_beyond([fork.commit])) == own:
                return fork
            forks.append((distance, fork))
    return min(forks, key=lambda entry: entry[0])[1] if forks else None


def _last_release(study: Study, given: tuple[str, ...]) -> Base | None:
    repository, revision = study.repository, study.revision

    @cache
    def latest(globs: tuple[str, ...]) -> Base | None:
        releases = Releases(repository, revision, globs)
        if (release := releases.before(revision, maintained_line(repository, revision))) is None:
            return None
        rival = releases.rival_before(revision)
        base = merge_base(repository, release.name, release.commit, revision)
        return base._replace(scope="release", rival=rival.name if rival else "")

    if given:
        return latest(given)
    # gate.tags chooses the base, yet is read at the base. So today's value stands only if the release that it leads
    # to agrees, or if nothing else is a release.
    globs = _todays_tags(study)
    if (not globs or _tags_at(repository, latest(globs)) != globs) and (by_version := latest(())):
        return latest(_tags_at(repository, by_version)) or by_version
    return latest(globs)


def _todays_tags(study: Study) -> tuple[str, ...]:
    with contextlib.suppress(BugrankError):  # a warning says that the config is broken
        return tuple(study.config.get("gate.tags", default=()))
    return ()


def _tags_at(repository: Repository, base: Base | None) -> tuple[str, ...]:
    return tuple(_config_at(repository, base).get("gate.tags", default=())) if base else ()


def _config_at(repository: Repository, base: Base) -> Config:
    try:
        return load_config(partial(repository.read_file, base.commit))
    except BugrankError as error:
        raise BugrankError(
            f"a change is judged by the config at its base, {base.name} ({base.commit[:10]}), where it is not valid: "
            f"{error} Then give --base a commit that has the mended config."
        ) from error


def _warnings(study: Study, base: Base) -> list[str]:
    repository, name, today = study.repository, valid_text(base.name), None
    with contextlib.suppress(BugrankError):
        today = study.config
    at_base = _judging_values(_config_at(repository, base))
    warnings = today.warnings() if today else []
    if today is None:
        warnings.append(f"the config is not valid now, and `bugrank scan` says why. That of {name} was used.")
    elif _judging_values(today) != at_base:
        warnings.append(
            f"the config has changed since {name}, and a change is judged by the config at its base. Until the base "
            "has the new values, pass them as flags."
        )
    if lacking := _lacking_config(repository, base.commit):
        problem = f"the clone lacks {lacking} as of {name}, where the config is read"
        if lacking == FILE or today is None or _judging_values(today):
            raise BugrankError(f"{problem}. Clone without --filter.")
        warnings.append(f"{problem}, so the defaults hold. Clone without --filter.")
    if base.rival:
        warnings.append(
            f"took {name} for the last release, though tags such as {valid_text(base.rival)} make another series. "
            "Say which are your releases with --tags GLOB, or `tags` under [gate]."
        )
    return warnings


def _lacking_config(repository: Repository, commit: str) -> str | None:
    """Name the config file if a partial clone lacks it: that holds only the versions that were checked out."""
    name = next((name for name in (FILE, "pyproject.toml") if name in repository.tree(commit)), None)
    return name if name and repository.read_file(commit, name) is None else None


def _judging_values(config: Config) -> dict[str, object]:
    return {
        key: value for key, value in config.values.items() if key.startswith(_JUDGING_KEYS) and key != "gate.format"
    }
