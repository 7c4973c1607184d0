from typing import Any

import click

from bugrank.cli import options


@click.command("commits", short_help="Show every commit: fix or not, and why.")
@options.repo_argument
@options.study_options
@options.output_options()
def command(**flags: Any) -> None:
    """List the commits of REPO, newest first, each with its verdict and the reason.

    Correct a verdict under [fixes] in .bugrank.toml, with fix = ["<commit id>"] or not_fix.
    """
    from bugrank.cli.running import run
    from bugrank.commands.commits import commits_document
    from bugrank.reports.commits import REPORT

    run("commits", flags, commits_document, REPORT)
