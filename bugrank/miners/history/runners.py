"""A project's test runners, where its files make them plain: what they collect, and the commands that run some tests.

A command holds only fixed words and quoted paths. Nothing is copied from a script of the repository.
"""

import configparser
import contextlib
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from bugrank.common.shell import shell_word
from bugrank.extractors.endings import ending_of, family_of
from bugrank.extractors.text import decode
from bugrank.miners.git.repository import Repository
from bugrank.miners.history.suite import folder_of, stem_of

# In the order in which pytest tries them, each with its section.
_PYTEST_CONFIGS = {
    "pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_PYTEST_FILES = ("test_*.py", "*_test.py")
# By what package.json must mention.
_JAVASCRIPT_RUNNERS = {
    '"vitest"': "npx vitest run",
    '"jest"': "npx jest",
    '"mocha"': "npx mocha",
    "node --test": "node --test",
    "bun test": "bun test",
}


class _Run(NamedTuple):
    """How to run one test file. Files that differ only in `argument` share a command."""

    folder: str  # to run it in
    command: str
    argument: str
    separator: str = " "


class Runners:
    def __init__(self, repository: Repository, revision: str) -> None:
        self._repository, self._revision, self._tree = repository, revision, repository.tree(revision)
        self._texts: dict[str, str] = {}

    def collects(self, path: str) -> bool:
        """Tell whether the runner would find tests in this file by itself. Without a config, it may."""
        if family_of(path) != "py" or self._pytest_options is None:
            return True
        patterns = self._pytest_options.get("python_files", _PYTEST_FILES)
        patterns = patterns.split() if isinstance(patterns, str) else patterns
        if not isinstance(patterns, list | tuple):
            return True
        return any(
            fnmatchcase(f"/{path}", f"*/{pattern}")
            if "/" in pattern
            else fnmatchcase(posixpath.basename(path), pattern)
            for pattern in map(str, patterns)
        )

    def commands(self, tests: Iterable[str]) -> list[str]:
        """Give the commands that run these files, from the root. Those without a known runner are left out."""
        arguments = defaultdict[_Run, dict[str, None]](dict)
        for run in filter(None, map(self._run_of, tests)):
            arguments[run._replace(argument="")][run.argument] = None
        found = []
        for run, listed in arguments.items():
            command = run.command + run.separator.join(listed)
            found.append(f"(cd {_path_word(run.folder)} && {command})" if run.folder else command)
        return found

    def _run_of(self, test: str) -> _Run | None:
        family = family_of(test)
        if family == "py":
            return self._pytest(test)
        if family == "js":
            return self._javascript(test)
        if family == "java":
            return self._maven_or_gradle(test)
        if family == "go" and (module := self._folder_with(test, "go.mod")) is not None:
            package = folder_of(_from(module, test))
            return _Run(module, "go test ", shell_word(f"./{package}" if package else "."))
        if family == "rs" and (crate := self._folder_with(test, "Cargo.toml")) is not None:
            if folder_of(_from(crate, test)) == "tests":
                return _Run(crate, "cargo test ", f"--test={shell_word(stem_of(test))}")
            return _Run(crate, "cargo test", "")
        if test.endswith("_spec.rb"):
            return self._with_path(test, "bundle exec rspec", "Gemfile")
        if test.endswith("_test.exs"):
            return self._with_path(test, "mix test", "mix.exs")
        if family == "php":
            return self._with_path(test, "vendor/bin/phpunit", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
        return None

    def _pytest(self, test: str) -> _Run | None:
        is_used = self._pytest_options is not None or self._folder_with(test, "conftest.py") is not None
        is_used = is_used or re.search(r"\bpytest\b", self._text("pyproject.toml") + self._text("tox.ini")) is not None
        return _Run("", "pytest ", _path_word(test)) if is_used and self.collects(test) else None

    def _javascript(self, test: str) -> _Run | None:
        """In a workspace the runner may belong to the package, or to a folder above it."""
        for folder in _folders_above(test):
            manifest = self._text(posixpath.join(folder, "package.json"))
            if commands := [command for sign, command in _JAVASCRIPT_RUNNERS.items() if sign in manifest]:
                return _Run(folder, f"{commands[0]} ", _path_word(_from(folder, test)))
        return None

    def _maven_or_gradle(self, test: str) -> _Run | None:
        name = stem_of(test)
        if "/src/test/" not in f"/{test}" or not name.isidentifier():
            return None
        if (module := self._folder_with(test, "pom.xml")) is not None:
            return _Run(module, "mvn test -Dtest=", name, ",")
        module = self._folder_with(test, "build.gradle", "build.gradle.kts")
        if module is None or "gradlew" not in self._tree:
            return None
        project = f" -p {_path_word(module)}" if module else ""
        return _Run("", f"./gradlew{project} test ", f"--tests {name}")

    def _with_path(self, test: str, command: str, *manifests: str) -> _Run | None:
        folder = self._folder_with(test, *manifests)
        return None if folder is None else _Run(folder, f"{command} ", _path_word(_from(folder, test)))

    def _folder_with(self, test: str, *names: str) -> str | None:
        """Find the nearest folder above a test that holds one of these files."""
        folders = _folders_above(test)
        return next((each for each in folders if any(posixpath.join(each, name) in self._tree for name in names)), None)

    @cached_property
    def _pytest_options(self) -> dict[str, object] | None:
        for name, section in _PYTEST_CONFIGS.items():
            # A config that pytest could not read either says nothing.
            with contextlib.suppress(KeyError, TypeError, ValueError, RecursionError, configparser.Error):
                if section in self._text(name):
                    return _read_section(name, self._text(name), section)
        return None

    def _text(self, path: str) -> str:
        if path not in self._texts:
            content = self._repository.read_file(self._revision, path)
            self._texts[path] = decode(content) if content else ""
        return self._texts[path]


def _read_section(name: str, text: str, section: str) -> dict[str, object]:
    if ending_of(name) != "toml":
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return dict(parser[section])
    table = tomllib.loads(text)
    for key in section.split("."):
        table = table[key]
    return dict(dict(table).get("ini_options", table))


def _folders_above(path: str) -> list[str]:
    """List them from the nearest to the root, which is empty."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def _from(folder: str, path: str) -> str:
    return path.removeprefix(f"{folder}/") if folder else path


def _path_word(path: str) -> str:
    """Quote a path so that no runner takes it for an option, or for a file of options."""
    return shell_word(f"./{path}" if path.startswith(("-", "@", "+")) else path)
