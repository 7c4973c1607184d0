"""Where a range starts. The config is read there, so that a change cannot exempt itself."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from bugrank.common.config import FILE, Config
from bugrank.common.errors import BugrankError
from bugrank.common.wording import valid_text
from bugrank.documents.review import Scope
from bugrank.miners.git.repository import UNFILTER, UNSHALLOW, Repository, decode_path
from bugrank.miners.releases.branches import LastingBranch, lasting_branches, maintained_line
from bugrank.miners.releases.tags import Releases, release_tags
from bugrank.study.config_source import ConfigSource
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
    target: str = ""  # the tip of the branch that the change goes into, if that has moved on since the merge base

    @property
    def rules(self) -> str:
        """The commit whose config holds. It is the same at a branch's head and on its merge."""
        return self.target or self.commit

    @property
    def is_uncommitted(self) -> bool:
        return self.scope in ("staged", "worktree")


def find_base(
    study: Study,
    given: str | None = None,
    tags: Sequence[str] = (),
    staged: bool = False,
    worktree: bool = False,
    pushed: bool = False,
) -> tuple[Study, Base]:
    """Find the base, and make a study that reads its config there. What is `pushed` starts at a remote's branch."""
    if (given is not None) + staged + worktree > 1:
        raise BugrankError("--base, --staged and --worktree contradict each other. Give one of them.")
    if staged or worktree:
        base = _head(study, "staged" if staged else "worktree")
    elif given is not None:
        base = _given_base(study, given, tags)
    else:
        base = _base_of_push(study) if pushed else _default_base(study, tuple(tags))
    at_base = replace(study, config_source=_config_source(study.repository, base))
    return at_base.warned(_warnings(study, base)), base


def is_on_lasting_branch(study: Study) -> bool:
    return _branch_left(study, lasting_branches(study.repository)) is None


def merge_base(repository: Repository, name: str, commit: str, revision: str) -> Base:
    if found := repository.merge_base(commit, revision):
        return Base(name, found)
    if repository.shallow:
        raise BugrankError(f"the clone is shallow, and does not reach back to {name}. {UNSHALLOW}")
    raise BugrankError(f"{name} shares no history with the revision. Give --base a tag or branch that it grew from.")


def _going_into(study: Study, name: str, tip: str) -> Base:
    base = merge_base(study.repository, name, tip, study.revision)
    return base if base.commit in (tip, study.revision) else base._replace(target=tip)


def _head(study: Study, scope: Scope) -> Base:
    if study.repository.work_tree is None:
        raise BugrankError(f"--{scope} needs a work tree, and this repository has none. Give --base REF.")
    if not study.on_work_tree:
        raise BugrankError(f"--{scope} compares with HEAD. Leave out --rev.")
    return Base("HEAD", study.revision, scope)


def _given_base(study: Study, name: str, tags: Sequence[str]) -> Base:
    repository = study.repository
    if name == "origin/HEAD":  # a repository that was pushed, and not cloned, lacks that ref
        defaults = (each.name for each in lasting_branches(repository) if each.is_default)
        name = next((default for default in defaults if default.startswith("origin/")), name)
    base = _going_into(study, name, repository.resolve_here_or_at_origin(name))
    as_release = base._replace(scope="release", target="")
    releases = release_tags(repository, tags or _tags_at(repository, as_release))
    return as_release if name.removeprefix("refs/").removeprefix("tags/") in releases else base


def _base_of_push(study: Study) -> Base:
    """Take the remote's lasting branch that the revision left, or if it has none, any of its branches."""
    repository = study.repository
    listed = repository.refs.run("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/remotes")
    remote = dict(line.split(" ") for line in decode_path(listed).splitlines())
    lasting = [branch for branch in lasting_branches(repository) if branch.name in remote]
    branches = lasting or [LastingBranch(name, commit, is_default=False) for name, commit in remote.items()]
    # On a remote's first push, only a topic has anything to be compared with.
    if base := _branch_left(study, branches or lasting_branches(repository)):
        return base
    if repository.shallow and branches:
        return _going_into(study, branches[0].name, branches[0].commit)
    return Base(study.revision[:10], study.revision)


def _default_base(study: Study, tags: tuple[str, ...]) -> Base:
    """Take the branch that a topic left. Where releases are made, take the last of them."""
    repository, branches = study.repository, lasting_branches(study.repository)
    if fork := _branch_left(study, branches):
        own = repository.objects.run("rev-list", study.revision, f"^{fork.commit}").decode().split()
        if set(own).isdisjoint(release_tags(repository, tags or _tags_at(repository, fork)).values()):
            return fork
    defaults = [branch for branch in branches if branch.is_default]
    if base := _last_release(study, tags) or fork or _branch_left(study, defaults):
        return base
    globs = tags or _todays_tags(study)
    lack = "no release tag before the revision" + (f" that matches {' or '.join(globs)}" if globs else "")
    if repository.shallow:
        raise BugrankError(f"the clone is shallow, and has {lack}. {UNSHALLOW}")
    raise BugrankError(
        f"found {lack}. Name the commit to compare with, as in --base main, or say what your tags look like with "
        "--tags GLOB. If the clone lacks its tags, run `git fetch --tags`."
    )


def _branch_left(study: Study, branches: Sequence[LastingBranch]) -> Base | None:
    """Find the nearest fork from one of the branches. None if one of them holds the revision."""
    repository = study.repository

    def commits_beyond(tips: Sequence[str], revision: str = study.revision) -> int:
        asked = "".join(f"^{tip}\n" for tip in tips).encode()
        return int(repository.objects.run("rev-list", "--count", "--stdin", revision, stdin=asked))

    if not branches or not (own := commits_beyond([branch.commit for branch in branches])):
        return None
    forks: list[tuple[int, Base]] = []
    for branch in branches:
        with contextlib.suppress(BugrankError):  # unrelated, or beyond a shallow clone
            fork = _going_into(study, branch.name, branch.commit)
            forks.append((commits_beyond([fork.commit]), fork))
            if forks[-1][0] == own:
                break
    if not forks:
        return None
    fork = min(forks, key=lambda entry: entry[0])[1]
    # The change will meet the remote's branch, which may be ahead of the one here.
    for copy in (branch for branch in branches if branch.name.endswith(f"/{fork.name}")):
        if copy.commit != fork.rules and not commits_beyond([copy.commit], fork.rules):
            return _going_into(study, copy.name, copy.commit)
    return fork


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
    return tuple(study.lenient_config.get("gate.tags", default=()))


def _tags_at(repository: Repository, base: Base | None) -> tuple[str, ...]:
    return tuple(_config_source(repository, base).config().get("gate.tags", default=())) if base else ()


def _config_source(repository: Repository, base: Base) -> ConfigSource:
    """A mistake at the base is past mending, and must not stop the change that mends it."""
    return ConfigSource(repository, base.rules, is_lenient=True)


def _warnings(study: Study, base: Base) -> list[str]:
    repository, name = study.repository, valid_text(base.name)
    today, at_base = study.lenient_config, _config_source(repository, base).config()
    at_fork = _config_source(repository, base._replace(target="")).config() if base.target else at_base
    # Merging keeps the target's config, unless the branch changed it.
    merged = at_base if today == at_fork else today
    if at_base.faults and merged.faults:
        raise BugrankError(merged.faults[0])
    warnings = today.warnings()
    if at_base.faults:
        warnings.append(f"the config at {name} has a mistake, so only the rest of it was used. {at_base.faults[0]}")
    elif merged.faults:
        warnings.append(f"the config is not valid now, so that of {name} was used. {merged.faults[0]}")
    elif _judging_values(merged) != _judging_values(at_base):
        warnings.append(
            f"the config has changed since {name}, and a change is judged by the config at its base. Until the base "
            "has the new values, pass them as flags."
        )
    if lacking := _lacking_config(repository, base.rules):
        problem = f"the clone lacks {lacking} as of {name}, where the config is read"
        if lacking == FILE or today.faults or _judging_values(today):
            raise BugrankError(f"{problem}. {UNFILTER}")
        warnings.append(f"{problem}, so the defaults hold. {UNFILTER}")
    if base.rival:
        warnings.append(
            f"took {name} for the last release, though tags such as {valid_text(base.rival)} make another series. "
            "Say which are your releases with --tags GLOB, or `tags` under [gate]."
        )
    return warnings


def _lacking_config(repository: Repository, commit: str) -> str | None:
    """Name the config file if a partial clone lacks it: that holds only the versions that were checked out."""
    name = next((name for name in (FILE, "pyproject.toml") if repository.has_file(commit, name)), None)
    return name if name and repository.read_file(commit, name) is None else None


def _judging_values(config: Config) -> dict[str, object]:
    return {
        key: value for key, value in config.values.items() if key.startswith(_JUDGING_KEYS) and key != "gate.format"
    }
