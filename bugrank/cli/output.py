"""Data to stdout or a file; notes and warnings to stderr."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bugrank.common.errors import BugrankError
from bugrank.common.files import write_whole
from bugrank.common.wording import one_line
from bugrank.documents.site import Site, unlinked
from bugrank.reports.formats import AnyDocument, CiReport, PageReport, Report, Screen, github

if TYPE_CHECKING:
    from bugrank.study.study import Study

_WIDEST = 120


def site_for(study: "Study", format: str | None) -> Site | None:
    """Find the site for `publish`, while the study is open. Output without links is spared the calls to git."""
    return study.site() if format in ("html", "markdown") or _on_github() else None


def publish(
    report: Report[AnyDocument],
    document: AnyDocument,
    format: str | None,
    output: Path | None,
    quiet: bool,
    site: Site | None = None,
) -> None:
    """Deliver a document in the format asked for, with its notes and warnings."""
    pieces = report.pieces(document, format, _new_screen(output), site)
    if "linked" in document and not quiet:
        click.echo(f"bugrank: {one_line(document['linked'])}", err=True)
    deliver(pieces, report.warnings(document, format), output)
    if isinstance(report, PageReport) and _on_github():
        _tell_github(report, document, site or unlinked())


def _on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def _new_screen(output: Path | None) -> Screen:
    on_terminal = output is None and sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if on_terminal else 80
    return Screen(width, colour=on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")


def _tell_github(report: PageReport[AnyDocument], document: AnyDocument, site: Site) -> None:
    # The runner reads commands from both streams, and stdout belongs to the data.
    for line in github.annotation_lines(report.findings(document)) if isinstance(report, CiReport) else ():
        click.echo(line, err=True)
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    try:
        with open(path, "ab") as summary:
            summary.write(github.summary(report.markdown(document, site), used=os.fstat(summary.fileno()).st_size))
    except OSError as error:
        # Only a warning: a summary must not change the gate's verdict.
        _warn(f"cannot write the job summary to {path}: {error.strerror}.")


def _warn(warning: str) -> None:
    click.echo(f"bugrank: warning: {one_line(warning)}", err=True)


def deliver(text: str | Iterable[str], warnings: Sequence[str], output: Path | None) -> None:
    for warning in warnings:
        _warn(warning)
    content = (piece.encode(errors="backslashreplace") for piece in ([text] if isinstance(text, str) else text))
    if output:
        write_whole(output, content)
        return
    try:
        # A pipe whose reader leaves takes a part without an error; only the next write fails.
        for piece in content:
            rest = memoryview(piece)
            while rest:
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise BugrankError(f"cannot write the output: {error.strerror}. Send it elsewhere, or make room.") from error
