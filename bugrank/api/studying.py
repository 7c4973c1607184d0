"""From a program's arguments to an open study."""

import contextlib
from collections.abc import Iterator

import numpy  # noqa: F401  (threadpool_limits reaches only the libraries that are loaded)
from threadpoolctl import threadpool_limits

from bugrank.api.arguments import Location, Options, checked_location, checked_options
from bugrank.api.session import Session
from bugrank.common.errors import BugrankError
from bugrank.common.progress import silent
from bugrank.study.idle_options import idle_globs
from bugrank.study.study import Study, open_study

Source = Location | Session
_COMMANDS_WITH_MODELS = ("scan", "backtest")


@contextlib.contextmanager
def studying(repo: Source, command: str, given: Options) -> Iterator[Study]:
    """Open a study for a function. `command` names the config's table that may choose the model."""
    options = checked_options(given)
    if given.get("model") and command not in _COMMANDS_WITH_MODELS:
        raise BugrankError(f"{command} has no choice of model. Leave out model=.")
    if isinstance(repo, Session):
        opening = repo.study(command, options)
    else:
        rev, cache, progress = options.get("rev"), options.get("cache", True), options.get("progress") or silent
        opening = open_study(checked_location(repo), command, rev=rev, cache=cache, progress=progress, options=options)
    # How many threads share a sum decides its last digits, and the answer must be the command line's.
    with opening as study, threadpool_limits(1, "blas"):
        yield study.warned(idle_globs(study))
