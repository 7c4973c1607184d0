"""A revision's tests, found by what they are named after and by what they import."""

import re
from collections.abc import Container, Iterable
from functools import cached_property

from bugrank.extractors.cases import Cases
from bugrank.extractors.endings import family_of, is_source
from bugrank.extractors.imports import imported_modules, module_of
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.history.runners import Runners
from bugrank.miners.history.suite import PathSign, checks_something, folder_of, sign_of, stem_of, subject_of

_NAMED_BY_FOLDER = frozenset(["__init__", "index", "mod", "lib", "main"])
_LAYOUT_FOLDERS = frozenset(["", "src", "lib", "main", "test", "tests", "testing", "spec", "specs", "unit"])
_SHORTEST_NAME = 4


class SuiteIndex:
    def __init__(self, history: History, role_of: dict[str, int]) -> None:
        self._history, self._role_of = history, role_of
        self._checks: dict[str, bool] = {}
        self._importers: dict[str, dict[str, list[str]]] = {}

    def may_be_test(self, path: str) -> bool:
        """Judge without reading. Excluding the tests from the ranking, or including them, leaves them tests."""
        if sign_of(path) in (PathSign.NONE, PathSign.HELPER):
            return False
        role = self._role_of.get(path)
        return (
            not self._history.role_rules.is_product_by_nature(path) if role == Role.PRODUCT else role != Role.VENDORED
        )

    def real_tests(self, paths: Iterable[str]) -> list[str]:
        """Keep the tests, reading those files whose names do not say."""
        tests = list(filter(self.may_be_test, paths))
        unread = [path for path in tests if sign_of(path) is not PathSign.NAME and path not in self._checks]
        self._checks |= {path: self._holds_tests(path, content) for path, content in self._read(unread)}
        return [path for path in tests if self._checks.get(path, True)]

    def _holds_tests(self, path: str, content: bytes) -> bool:
        if sign_of(path) is PathSign.RUNNER:
            return bool(Cases(path, content).declared)
        return checks_something(content) and self.runners.collects(path)

    @cached_property
    def runners(self) -> Runners:
        return Runners(self._history.repository, self._history.revision)

    def importing(self, path: str) -> list[str]:
        """List the tests that import the file, by a name that no other file has."""
        family, module = family_of(path), module_of(path)
        if family not in self._importers:
            self._importers[family] = self._index_imports(family)
        namesakes = {f"/{module_of(other)}" for other in self._by_subject[1].get(_key(stem_of(path)), ())}
        namesakes.discard(f"/{module}")
        parts = module.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        own = [ending for ending in endings if not any(other.endswith(f"/{ending}") for other in namesakes)]
        # `import json` does not mean shop/json.py, unless that is where the source root is.
        is_at_root = folder_of(module).rpartition("/")[2] in _LAYOUT_FOLDERS
        names = [f"/{module}", *(name for name in own if "/" in name or is_at_root)]
        return sorted({test for name in names for test in self._importers[family].get(name, ())})

    def _index_imports(self, family: str) -> dict[str, list[str]]:
        importers: dict[str, list[str]] = {}
        for test, content in self._read([test for test in self._tests if family_of(test) == family]):
            for name in imported_modules(test, content):
                importers.setdefault(name, []).append(test)
        return importers

    def named_like(self, path: str) -> list[str]:
        """List the tests whose names go on from the file's, as test_cart_totals.py does from cart.py."""
        keys = tuple(key for key in _subject_names(path) if len(key) >= _SHORTEST_NAME)
        tests, sources = self._by_subject
        longer = (test for key in tests if key.startswith(keys) and key not in sources for test in tests[key])
        return [test for test in longer if family_of(test) == family_of(path) and _in_reach(test, path)]

    def named_after(self, path: str, shared: Container[str]) -> list[str]:
        """List the tests that bear the file's name. `shared` are the files that have changed with it."""
        tests, sources = self._by_subject
        found = []
        for key in _subject_names(path):
            for test in tests.get(key, ()):
                same_language = family_of(test) == family_of(path)
                if not _in_reach(test, path):
                    continue
                # Of several files with one name, the test belongs to the one whose folder is most like its own.
                rivals = [
                    _folder_likeness(test, rival)
                    for rival in sources.get(key, ())
                    if folder_of(rival) != folder_of(path) and family_of(rival) == family_of(path)
                ]
                lead = _folder_likeness(test, path) - max(rivals, default=-1)
                if (lead > 0 and same_language) or (lead >= 0 and test in shared):
                    found.append(test)
        # Beside a test in a matching folder, a namesake in a quite different one tests something else.
        likeness = {test: min(_folder_likeness(test, path), 1) for test in found}
        return [test for test in likeness if likeness[test] >= max(likeness.values()) / 3]

    @cached_property
    def _tests(self) -> list[str]:
        return [path for path in self._history.live_files if self.may_be_test(path) and is_source(path)]

    @cached_property
    def _by_subject(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Index tests by the name of what they test, and product files by the names that their tests could have."""
        tests: dict[str, list[str]] = {}
        sources: dict[str, list[str]] = {}
        for path in self._history.live_files:
            if self.may_be_test(path):
                tests.setdefault(_key(subject_of(path)), []).append(path)
            elif self._role_of[path] == Role.PRODUCT:
                for key in _subject_names(path):
                    sources.setdefault(key, []).append(path)
        return tests, sources

    def _read(self, paths: list[str]) -> Iterable[tuple[str, bytes]]:
        return self._history.repository.read_files(self._history.revision, paths)


def _in_reach(test: str, path: str) -> bool:
    """A Go test belongs to the package in whose folder it lies."""
    return family_of(test) != "go" or folder_of(test) == folder_of(path)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _subject_names(path: str) -> list[str]:
    """web/request.py may be tested by test_request.py or test_web_request.py; web/__init__.py by test_web.py."""
    stem, parent = stem_of(path), folder_of(path).rpartition("/")[2]
    names = [stem]
    if parent not in _LAYOUT_FOLDERS:
        names.append(parent + stem)
        # A Python package is named by its __init__.py, and its main.py is a module like any other.
        if stem in _NAMED_BY_FOLDER and (family_of(path) != "py" or stem == "__init__"):
            names.append(parent)
    return [key for key in dict.fromkeys(map(_key, names)) if key]


def _folder_likeness(test: str, path: str) -> float:
    if folder_of(test) == folder_of(path):
        return 2
    ours, theirs = (
        {_key(re.sub(r"(?i)^tests?[-_]|[-_.]tests?$", "", part)) for part in folder_of(side).split("/")}
        - _LAYOUT_FOLDERS
        for side in (test, path)
    )
    return (len(ours & theirs) + 0.5) / (len(ours | theirs) + 0.5)
