"""The tests that a fix brought, and where they are now."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from bugrank.changes.suite_changes import Test, may_hold_tests, renames, tests_in, tests_written
from bugrank.common.wording import valid_text
from bugrank.documents.explain import FixTest
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.history.suite import PathSign, sign_of
from bugrank.study.current_files import files_with

# On a branch of no more commits, a test in another of them is the fix's too.
_SMALL_BRANCH = 5
_MOST_FILES_READ = 20


class WrittenTest(NamedTuple):
    file: int
    path: str  # as the fix had it
    test: Test
    gained: frozenset[bytes]  # the lines that the fix added to it, if it is older than the fix
    others: frozenset[str]  # the names of its file's other tests


def tests_of_fixes(history: History, fixes: Iterable[int]) -> dict[int, list[WrittenTest]]:
    """Read what each fix did to the tests. If it did nothing, ask the merge of its branch."""
    found = _written_by(history, list(fixes))
    brought, landing = history.log.commits.brought, history.landing
    merges = {
        fix: int(landing[fix])
        for fix, tests in found.items()
        if not tests and 1 < brought[landing[fix]] <= _SMALL_BRANCH
    }
    of_merges = _written_by(history, list(merges.values()))
    return found | {fix: of_merges[merge] for fix, merge in merges.items()}


def _written_by(history: History, commits: list[int]) -> dict[int, list[WrittenTest]]:
    log, edits = history.log, {commit: _edits_of_tests(history, commit) for commit in commits}
    blobs = {blob: None for own in edits.values() for edit in own.values() for blob in log.blobs(edit) if blob}
    contents, found = dict(history.repository.read_blobs(blobs)), {}
    for commit, own in edits.items():
        versions = {path: [contents.get(blob) or b"" for blob in log.blobs(edit)] for path, edit in own.items()}
        found[commit] = [
            WrittenTest(
                int(history.files[own[path]]),
                path,
                test,
                gained,
                frozenset(each.name for each in tests_in(path, versions[path][1])),
            )
            for path, test, gained in tests_written([(path, old, new) for path, (old, new) in versions.items()])
        ]
    return found


def _edits_of_tests(history: History, commit: int) -> dict[str, int]:
    log, own = history.log, history.log.edits_of(commit, commit + 1)
    paths = {log.paths[log.edits.path[edit]]: edit for edit in range(own.start, own.stop) if log.edits.edited[edit]}

    def only_sounds_like_a_test(path: str) -> bool:
        return sign_of(path) is not PathSign.NONE and history.role_rules.of(path) is Role.PRODUCT

    wanted = [path for path in paths if may_hold_tests(path) and not only_sounds_like_a_test(path)]
    return {path: paths[path] for path in wanted[:_MOST_FILES_READ]}


class Suite:
    """The tests at a history's revision. `read` gives a file's content, which may be the work tree's."""

    def __init__(self, history: History, read: Callable[[str], bytes | None]) -> None:
        self._history = history
        self._tests_in = cache(lambda path: tests_in(path, read(path) or b""))
        self.find = cache(self._find)

    def row(self, written: WrittenTest) -> FixTest:
        if (found := self.find(written)) is None:
            return FixTest(name=valid_text(written.test.name), path=None, line=None, state="gone")
        path, test = found
        is_off = test.switches > written.test.switches
        return FixTest(
            name=valid_text(test.name),
            path=valid_text(path),
            line=test.line,
            state="switched off" if is_off else "runs",
        )

    def still_checks(self, written: WrittenTest) -> bool:
        """Tell whether a test runs, and has something of what the fix added to it."""
        if (found := self.find(written)) is None or found[1].switches > written.test.switches:
            return False
        return not written.gained or not written.gained.isdisjoint(found[1].lines)

    def _find(self, written: WrittenTest) -> tuple[str, Test] | None:
        """Look in its file, under whatever name that has now; then for a renamed test there; then in other files."""
        path, wanted = self._path_of.get(written.file, written.path), written.test
        tests = self._tests_in(path)
        if wanted.line is None:  # it has no name of its own
            return next(((path, test) for test in tests if test.line is None), None)
        if test := _likest(wanted, tests):
            return path, test
        newer = [test for test in tests if test.name not in written.others]
        if test := renames([wanted], newer, [wanted, *tests]).get(wanted):
            return path, test
        words = re.findall(r"\w+", wanted.name, re.ASCII)
        holders = files_with(self._history.repository, self._history.revision, words) if words else []
        for other in [each for each in holders if may_hold_tests(each)][:_MOST_FILES_READ]:
            # A name such as test_basic stands in many files.
            if (test := _likest(wanted, self._tests_in(other))) and renames([wanted], [test], [wanted, test]):
                return other, test
        return None

    @cached_property
    def _path_of(self) -> dict[int, str]:
        return {file: path for path, file in self._history.live_files.items()}


def _likest(wanted: Test, tests: list[Test]) -> Test | None:
    """Choose among the tests of its name, of which several classes may have one."""
    namesakes = (test for test in tests if test.name == wanted.name)
    return max(namesakes, key=lambda test: len(test.words() & wanted.words()), default=None)
