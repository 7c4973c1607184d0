from pathlib import Path
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import DEFAULT_BUDGET, REPORT_FORMATS


@click.command("review", short_help="Say how likely a change is to hold a bug, and what to read.")
@options.repo_argument
@options.base_option
@options.only_option
@options.from_option
@options.tags_option
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--worktree", is_flag=True, help="Review all uncommitted work, new files too.")
@click.option(
    "--budget", type=click.IntRange(1), metavar="LINES", help=f"How much to read.  [default: {DEFAULT_BUDGET}]"
)
@click.option("--all", "all_places", is_flag=True, help="Every changed place.")
@click.option(
    "--coverage",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Mark what never ran. Repeatable.",
)
@options.study_options
@options.output_options(REPORT_FORMATS)
def command(**flags: Any) -> None:
    """Judge a branch, a release or uncommitted work in REPO: its chance of a bug, what to read, and what to run.

    On a topic branch, the base is where it left its parent. Where releases are made, it is the last release.

    \b
    bugrank review
    bugrank review --staged
    bugrank review --base v2.0 --budget 1000
    bugrank review --base origin/main --format markdown
    """
    from bugrank.cli.running import before_first_commit, run
    from bugrank.commands.review import review_document
    from bugrank.reports.review import REPORT

    with before_first_commit(passes=flags["staged"] and not flags["format"]):
        run("review", flags, review_document, REPORT)
