"""From a command's flags to its published document. The functions take the flags as click passes them."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from bugrank.cli.output import deliver, publish, site_for
from bugrank.cli.progress import progress_display
from bugrank.common.settings import StudyOptions
from bugrank.miners.git.repository import NoCommits
from bugrank.reports.formats import AnyDocument, PageReport, Report
from bugrank.study.idle_options import idle_globs
from bugrank.study.study import Study, open_study

Flags = Mapping[str, Any]
_WITH_DIFFS = ("review", "gate")  # their pages show code, which no other format may hold
_SHARED = {"repo", "rev", "no_cache", "format", "output", "quiet", *StudyOptions.__annotations__}


def run(command: str, flags: Flags, build: Callable[..., AnyDocument], report: Report[AnyDocument]) -> AnyDocument:
    """Build a document and publish it. `build` gets the study, and the command's own flags as keywords."""
    with studying(command, flags["repo"], flags) as study:
        # The gate goes by the config at its base, and only warns of a mistake in today's.
        config = study.lenient_config if command == "gate" else study.config
        format = config.get(f"{command}.format", flags["format"])
        for_page = {"diffs": True} if format == "html" and command in _WITH_DIFFS else {}
        document = build(study, **own_flags(flags), **for_page)
        site = site_for(study, format) if isinstance(report, PageReport) else None
    publish(report, document, format, flags["output"], flags["quiet"], site)
    return document


@contextlib.contextmanager
def before_first_commit(passes: bool) -> Iterator[None]:
    """Let a hook pass a repository's first commit, which has no history to be judged by."""
    try:
        yield
    except NoCommits:
        if not passes:
            raise
        deliver("", ["the repository has no commits yet, so there is nothing to compare with."], None)


def own_flags(flags: Flags) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if name not in _SHARED}


@contextlib.contextmanager
def studying(command: str, repo: str, flags: Flags) -> Iterator[Study]:
    rev, cache, options = flags["rev"], not flags.get("no_cache"), cast(StudyOptions, flags)
    with (
        progress_display(flags["quiet"]) as progress,
        open_study(repo, command, rev=rev, cache=cache, progress=progress, options=options) as study,
    ):
        yield study.warned(idle_globs(study))
