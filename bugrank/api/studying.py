"""From a program's arguments to an open study."""

import contextlib
import os
from collections.abc import Iterator

import numpy  # noqa: F401  (threadpool_limits reaches only the libraries that are loaded)
from threadpoolctl import threadpool_limits

from bugrank.common.config import Config
from bugrank.common.errors import BugrankError
from bugrank.common.settings import StudyOptions
from bugrank.study.idle_options import idle_globs
from bugrank.study.study import Study, open_study

Location = str | os.PathLike[str]
_COMMANDS_WITH_MODELS = ("scan", "backtest")


class Options(StudyOptions, total=False):
    """The keywords that every function takes. Only those that rank files take `model`."""

    rev: str | None
    cache: bool


@contextlib.contextmanager
def studying(repo: Location, command: str, given: Options) -> Iterator[Study]:
    """Open a study for a function. `command` names the config's table that may choose the model."""
    if unknown := sorted(given.keys() - Options.__annotations__.keys()):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    if given.get("model") and command not in _COMMANDS_WITH_MODELS:
        raise BugrankError(f"{command} has no choice of model. Leave out model=.")
    if not isinstance(repo, str | os.PathLike):
        raise BugrankError(f"repo is {repo!r}. Give a path or a URL.")
    rev, cache, options = checked_revision("rev", given.get("rev")), given.get("cache", True), given.copy()
    # Checked here, so that a mistake costs no clone, and a Series or an array becomes a list.
    for name in ("include", "exclude", "issues"):
        options[name] = Config().get(name, options.get(name))
    with (
        # How many threads share a sum decides its last digits, and the answer must be the command line's.
        threadpool_limits(1, "blas"),
        open_study(os.path.expanduser(repo), command, rev=rev, cache=cache, options=options) as study,
    ):
        yield study.warned(idle_globs(study))


def checked_revision(name: str, value: object) -> str | None:
    if not isinstance(value, str | None):
        raise BugrankError(f"{name} is {value!r}. Give a branch, a tag or a commit id, as text.")
    return value


def checked_path(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise BugrankError(f"{name} is {value!r}. Give a path.")
    return os.path.expanduser(value)
