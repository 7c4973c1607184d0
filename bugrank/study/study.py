"""One command's view of a repository: the revision, the options, and what is read from them on first use."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from bugrank.common.cache import Cache, cache_folder, digest_of
from bugrank.common.config import Config
from bugrank.common.progress import Progress, silent
from bugrank.common.settings import Settings, StudyOptions
from bugrank.documents.site import Site, unlinked
from bugrank.miners.git.remote import cloned, is_url, without_credentials
from bugrank.miners.git.repository import Repository
from bugrank.study.config_source import ConfigSource
from bugrank.study.held import Held

if TYPE_CHECKING:
    from bugrank.miners.history.history import History
    from bugrank.miners.lines.authorship import Authorship
    from bugrank.miners.lines.causes import Causes, Fixes
    from bugrank.miners.lines.chains import Chains
    from bugrank.miners.trackers import IssueSet
    from bugrank.ranking.levels import Level
    from bugrank.ranking.ranker import Ranking

Answer = TypeVar("Answer")
_JUDGING = ("gate", "review")


@dataclass(frozen=True)
class Study:
    """Imports are deferred, so that an answer from the cache costs none of them."""

    repository: Repository
    revision: str
    on_work_tree: bool  # no revision was named, and there is a work tree
    config_source: ConfigSource
    command: str  # whose table in the config may choose the model
    options: StudyOptions
    cache: Cache
    progress: Progress
    warnings: tuple[str, ...] = ()  # about the input, known before anything is mined
    url: str | None = field(default=None, repr=False)  # what was cloned. It may hold a password
    held: Held | None = field(default=None, repr=False)  # a session's, which outlasts the study
    _levels: dict[str, Level] = field(default_factory=dict, init=False, repr=False)
    _rankings: dict[tuple[str, int | None], Ranking] = field(default_factory=dict, init=False, repr=False)

    def warned(self, warnings: Iterable[str]) -> Study:
        """Make a study that has these warnings too. It has read nothing yet."""
        return replace(self, warnings=(*self.warnings, *warnings))

    def at(self, revision: str) -> Study:
        """Study another revision by the same config."""
        return replace(self, revision=revision, warnings=(*self.warnings, *self.config_warnings()))

    def asking(self, command: str, rev: str | None, options: StudyOptions, progress: Progress) -> Study:
        """Start on another question about the same open repository."""
        head = _head(self.repository, rev)
        return Study(self.repository, *head, command, options, self.cache, progress, held=self.held)

    def config_warnings(self) -> list[str]:
        """Warn of today's config. One that is read at a base is past mending."""
        source = self.config_source
        is_todays = source.revision == (None if self.on_work_tree else self.revision) and not source.is_lenient
        return self.config.warnings() if is_todays else []

    @cached_property
    def config(self) -> Config:
        return self.config_source.config()

    @cached_property
    def lenient_config(self) -> Config:
        """The config less its mistakes, for how an answer looks: that must not stop a verdict."""
        return replace(self.config_source, is_lenient=True).config()

    @cached_property
    def settings(self) -> Settings:
        return self.config.settings(self.command, self.options)

    @cached_property
    def issues(self) -> IssueSet | None:
        given, configured = self.options.get("issues"), self.config.get("issues")
        if not given and not configured:
            return None
        from bugrank.miners.trackers import load_issues

        sources: list[str | tuple[str, bytes]] = [os.fspath(source) for source in given or ()]
        sources = sources or [self.config_source.issue_file(name) for name in configured]
        store = self.cache.folder and self.cache.folder / "issues"
        return load_issues(sources, store=store, date_order=self.settings.date_order, progress=self.progress)

    @cached_property
    def history(self) -> History:
        return self.kept("history", self._read_history)

    def kept(self, name: str, read: Callable[[], Answer]) -> Answer:
        """Read something of this revision's history, unless a session holds it."""
        if self.held is None:
            return read()
        key = [self.revision, asdict(self.settings), self.issues and self.issues.digest]
        return self.held.part(digest_of(key), name, read)

    def _read_history(self) -> History:
        from bugrank.miners.git.blobs import ContentReader
        from bugrank.miners.history.reading import cached_log, history_of

        settings, issues = self.settings, self.issues  # before mining, so that a mistake in them costs no time
        contents = ContentReader(self.repository, self.cache)
        log = cached_log(self.repository, self.revision, settings.fix_pattern, self.cache, self.progress, contents)
        return history_of(self.repository, log, settings, issues, self.cache, self.progress, contents)

    def site(self) -> Site:
        """Find the repository's name and web address. They differ between clones: keep them out of documents."""
        from bugrank.miners.git.web_address import find_site, site_of_url

        forge = self.lenient_config.get("forge")
        if self.url:
            return site_of_url(self.url, forge) or unlinked()
        return find_site(self.repository, self.revision, forge)

    @cached_property
    def authorship(self) -> Authorship:
        from bugrank.miners.lines.reading import read_authorship

        return self.kept("authorship", lambda: read_authorship(self.history, self.cache, self.progress))

    @cached_property
    def fixes(self) -> Fixes:
        from bugrank.miners.lines.causes import Fixes

        return self.kept("fixes", lambda: Fixes(self.history, cache=self.cache))

    @cached_property
    def chains(self) -> Chains:
        from bugrank.miners.lines.chains import Chains

        return self.kept("chains", lambda: Chains(self.authorship, self.fixes))

    @cached_property
    def causes(self) -> Causes:
        from bugrank.miners.lines.causes import Causes

        return self.kept("causes", lambda: Causes(self.authorship, self.fixes))

    def remembered(self, question: Sequence[object], answer: Callable[[], Answer]) -> Answer:
        """Give a document from the cache if nothing that it depends on has changed, and else work it out."""
        repository, issues = self.repository, self.issues
        key = [
            [repository.git_dir, repository.folder, sorted(repository.shallow), repository.packs(), self.revision],
            [asdict(self.settings), None if issues is None else [issues.digest, issues.warnings]],
            [self.warnings, self.config_warnings(), question],
        ]
        if (document := self.cache.read_json("results", key)) is not None:
            return document
        document = answer()
        # Blobs can also arrive loose, which the key would not show.
        if not self.history.incomplete_sources:
            self.cache.write_json("results", key, document)
        return document

    def level(self, name: str = "file") -> Level:
        from bugrank.ranking.levels import open_level

        if name not in self._levels:
            self._levels[name] = open_level(self.history, name, self.cache, self.progress)
        return self._levels[name]

    def ranking(self, level_name: str, commit: int | None = None) -> Ranking:
        """Rank at the revision or at an earlier main-line commit. The two that a scan makes are kept for its report."""
        from bugrank.ranking.ranker import rank

        if found := self._rankings.get((level_name, commit)):
            return found
        level, is_check = self.level(level_name), commit == self.history.horizons_ago(1)
        found = rank(level if commit is None else level.until(commit, is_check))
        if commit is None or is_check:
            self._rankings[level_name, commit] = found
        return found


@contextlib.contextmanager
def open_study(
    repo: str | os.PathLike[str] = ".",
    command: str = "scan",
    *,
    rev: str | None = None,
    cache: bool = True,
    progress: Progress = silent,
    options: StudyOptions | None = None,
) -> Iterator[Study]:
    """Open a path, or clone a URL."""
    store = Cache(cache_folder() if cache else None)
    location = os.fspath(repo)
    warnings: list[str] = []
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(store.prune)
        url = location if is_url(location) else None
        if url:
            progress(f"Fetching {without_credentials(location)}")
            clone, warnings = cleanup.enter_context(cloned(location, store, may_be_stale=command not in _JUDGING))
            location = str(clone)
        repository = Repository(location)
        cleanup.callback(repository.close)
        yield Study(repository, *_head(repository, rev), command, options or {}, store, progress, tuple(warnings), url)


def _head(repository: Repository, rev: str | None) -> tuple[str, bool, ConfigSource]:
    """Give a study's revision, whether it is on the work tree, and where its config is."""
    revision = repository.resolve(rev)
    on_work_tree = rev is None and repository.work_tree is not None
    return revision, on_work_tree, ConfigSource(repository, None if on_work_tree else revision)
