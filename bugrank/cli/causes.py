from functools import partial
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import CAUSE_METHODS, DEFAULT_TOP


@click.command("causes", short_help="Trace each bug to the commit that caused it.")
@options.repo_argument
@click.option("--fix", metavar="REV", help="Trace this commit alone, whatever its message says.")
@click.option("--since", metavar="DATE|REF", help="Only the fixes since a day such as 2024-01-31, or a release.")
@options.top_option(f"How many of the newest fixes.  [default: {DEFAULT_TOP}]")
@click.option("--all", "all_rows", is_flag=True, help="Every fix.")
@click.option("--method", type=click.Choice(CAUSE_METHODS), help="pydriller is the textbook SZZ.  [default: lines]")
@options.study_options
@options.output_options()
def command(**flags: Any) -> None:
    """Show the commit behind each fix of REPO, how long its bug lived, and the first release that shipped it.

    \b
    bugrank causes
    bugrank causes --fix HEAD
    bugrank causes --since v2.0
    bugrank causes --all --format csv --output causes.csv
    """
    from bugrank.cli.running import run
    from bugrank.commands.causes import causes_document
    from bugrank.reports.causes import REPORT

    run("causes", flags, partial(causes_document, lazily=True), REPORT)
