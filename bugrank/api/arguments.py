"""Checking a program's arguments, before any work is done."""

import os

from bugrank.common.config import Config
from bugrank.common.errors import BugrankError
from bugrank.common.progress import Progress
from bugrank.common.settings import StudyOptions

Location = str | os.PathLike[str]


class Options(StudyOptions, total=False):
    """The keywords that every function takes. Only those that rank files take `model`."""

    rev: str | None
    cache: bool
    progress: Progress | None  # called with each step's description, from any thread


def checked_options(given: Options) -> Options:
    """Check them here, so that a mistake costs no clone, and a Series or an array becomes a list."""
    if unknown := sorted(given.keys() - Options.__annotations__.keys()):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    options = given.copy()
    checked_revision("rev", given.get("rev"))
    if not (given.get("progress") is None or callable(given["progress"])):
        raise BugrankError(f"progress is {given['progress']!r}. Give a function that takes a line of text.")
    for name in ("include", "exclude", "issues"):
        options[name] = Config().get(name, options.get(name))
    return options


def checked_location(repo: object) -> str:
    if not isinstance(repo, str | os.PathLike):
        raise BugrankError(f"repo is {repo!r}. Give a path or a URL.")
    return os.path.expanduser(repo)


def checked_revision(name: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise BugrankError(f"{name} is {value!r}. Give a branch, a tag or a commit id, as text.")
    return value


def checked_path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise BugrankError(f"{name} is {value!r}. Give a path.")
    return os.path.expanduser(value)
