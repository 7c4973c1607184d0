from typing import Any

import click

from bugrank.cli import options


@click.command("files", short_help="Show every file: its role, and why.")
@options.repo_argument
@options.study_options
@options.output_options()
def command(**flags: Any) -> None:
    """List the files of REPO, each with its role and the reason. Only product code is ranked.

    Correct a role with --include or --exclude, or with `include` and `exclude` in .bugrank.toml.
    """
    from bugrank.cli.running import run
    from bugrank.commands.files import files_document
    from bugrank.reports.files import REPORT

    run("files", flags, files_document, REPORT)
