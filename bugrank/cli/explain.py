from typing import Any

import click

from bugrank.cli import options


@click.command("explain", short_help="Say why a file ranks where it does, and where to look.")
@click.argument("path")
@options.repo_option
@click.option("--all", "every_row", is_flag=True, help="Cut no list of fixes or bugs short in the table.")
@options.model_option
@options.study_options
@options.output_options()
def command(path: str, repo: str | None, every_row: bool, **flags: Any) -> None:
    """Show PATH's chance of a fix and why, its past fixes and their causes, its riskiest functions and its tests.

    PATH is tried from the current folder, then from the repository's root.

    \b
    bugrank explain src/parser.py
    bugrank explain src/parser.py --repo ../project --rev v2.0
    """
    from bugrank.cli.output import publish
    from bugrank.cli.running import studying
    from bugrank.commands.explain import explain_document
    from bugrank.reports.explain import FULL_REPORT, REPORT

    # As "scan", so that a model chosen under [scan] gives the same chance here.
    with studying("scan", options.repo_for(path, repo), flags) as study:
        format = study.config.get("explain.format", flags["format"])
        every_row = every_row or study.config.get("explain.all", default=False)
        document = explain_document(study, path)
    publish(FULL_REPORT if every_row else REPORT, document, format, flags["output"], flags["quiet"])
