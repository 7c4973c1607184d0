import os
import re
from typing import Any

import click

from bugrank.cli import options


@click.command("explain", short_help="Say why a line is there, or why a file ranks where it does.")
@click.argument("path")
@options.repo_option
@click.option("--all", "every_row", is_flag=True, help="Cut no list of fixes or bugs short in the table.")
@options.model_option
@options.study_options
@options.output_options()
def command(path: str, repo: str | None, every_row: bool, **flags: Any) -> None:
    """For lines or a function, show who wrote them, the fixes that shaped them, and those fixes' tests.

    For a whole file, show its chance of a fix and why, its past fixes and their causes, its riskiest functions and
    its tests. PATH is tried from the current folder, then from the repository's root. Lines are the work tree's.

    \b
    bugrank explain src/parser.py:120
    bugrank explain src/parser.py:120-135
    bugrank explain src/parser.py:parse_header
    bugrank explain parse_header
    bugrank explain src/parser.py --repo ../project --rev v2.0
    """
    from bugrank.cli.output import publish
    from bugrank.cli.running import studying
    from bugrank.commands.explain import explain_document
    from bugrank.reports import explain, explain_lines

    # As "scan", so that a model chosen under [scan] gives the same chance here.
    with studying("scan", options.repo_for(_file_in(path), repo), flags) as study:
        format = study.config.get("explain.format", flags["format"])
        every_row = every_row or study.config.get("explain.all", default=False)
        document = explain_document(study, path)
    reports = explain_lines if document["about"] == "lines" else explain
    publish(reports.FULL_REPORT if every_row else reports.REPORT, document, format, flags["output"], flags["quiet"])


def _file_in(typed: str) -> str:
    """Drop the lines or the function from after a file's path."""
    starts = (typed[: mark.start()] for mark in re.finditer("[:#]", typed))
    return next(filter(os.path.isfile, [typed, *starts]), typed)
