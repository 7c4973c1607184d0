from functools import partial
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import BACKPORT_LISTS, DEFAULT_TOP, PAGE_FORMATS


@click.command("backports", short_help="List upstream's fixes that a branch lacks.")
@options.repo_argument
@options.from_option
@options.top_option(f"How many fixes.  [default: {DEFAULT_TOP}]")
@click.option("--all", "all_rows", is_flag=True, help="Every missing commit to product code, fix or not.")
@click.option("--show", type=click.Choice(BACKPORT_LISTS), default="missing", help="Which list.  [default: missing]")
@options.study_options
@options.output_options(PAGE_FORMATS)
def command(show: str, **flags: Any) -> None:
    """List the fixes that a branch, a tag or a fork of REPO lacks, the most wanted first.

    Each row says why its bug is on the branch, and whether it applies. Nothing is written into the repository.

    \b
    bugrank backports --rev release/1.2
    bugrank backports --from upstream/main
    bugrank backports --rev v1.2.3 --show not-affected
    """
    from bugrank.cli.running import run
    from bugrank.commands.backports import backports_document
    from bugrank.reports.backports import report

    run("backports", flags, partial(backports_document, rev=flags["rev"]), report(show))
