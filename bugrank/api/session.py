"""A repository that stays open between calls."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Self, Unpack, cast

from bugrank.api.arguments import Location, Options, checked_location, checked_options
from bugrank.changes.uncommitted import uncommitted_work
from bugrank.common.errors import BugrankError
from bugrank.common.progress import Progress, silent
from bugrank.miners.git.process import GitError
from bugrank.miners.git.remote import is_url
from bugrank.study.held import Held
from bugrank.study.study import Study, open_study


class Session:
    """Pass it as any function's `repo`. It keeps the history in memory, and reads on when there are new commits.

    Its options hold for every call that does not give its own. Calls from several threads take turns.
    """

    def __init__(self, repo: Location = ".", **options: Unpack[Options]) -> None:
        self._options = checked_options(options)
        if is_url(location := checked_location(repo)):
            raise BugrankError("a session needs a repository on disk. Clone it, and give its folder.")
        self._folder, self._turn, self._cleanup = os.path.abspath(location), threading.Lock(), contextlib.ExitStack()
        self._objects: object = None
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop whatever is running. A later call opens the repository again."""
        self._cleanup.close()
        self._objects = None

    def uncommitted_paths(self, progress: Progress = silent) -> list[str]:
        """List the product files and tests that differ from the last commit."""
        with self.study("review", Options(progress=progress)) as study:
            return uncommitted_work(study)

    @contextlib.contextmanager
    def study(self, command: str, given: Options) -> Iterator[Study]:
        if "cache" in given:
            raise BugrankError("a session has one cache for all its calls. Pass cache= to Session.")
        options = self._options | cast(Options, {name: value for name, value in given.items() if value is not None})
        with self._turn:
            if self._objects != self._objects_now():
                self.close()
                self._open()
            try:
                yield self._opened.asking(command, options.get("rev"), options, options.get("progress") or silent)
            except BaseException:
                self._close_if_stopped()
                raise
            self._opened.cache.prune()

    def _open(self) -> None:
        options = self._options
        opening = open_study(self._folder, rev=options.get("rev"), cache=options.get("cache", True))
        self._opened = replace(self._cleanup.enter_context(opening), held=Held())
        self._objects = self._objects_now()

    def _objects_now(self) -> object:
        """A fetch may deepen a shallow clone, or bring what a partial one lacked. What is held is then out of date."""
        repository = self._opened.repository
        shallow = repository.git_dir / "shallow"
        return repository.identity(), shallow.is_file() and shallow.read_bytes()

    def _close_if_stopped(self) -> None:
        """A failure while reading ends all of the repository's git commands, for good."""
        try:
            self._opened.repository.time_of(self._opened.revision)
        except GitError:
            self.close()
