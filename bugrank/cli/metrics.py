from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import DEFAULT_TOP


@click.command("metrics", short_help="Measure the code and its history at one revision.")
@options.repo_argument
@options.level_option
@options.top_option(f"How many rows.  [default: {DEFAULT_TOP} in a table, else all]")
@click.option("--all", "all_rows", is_flag=True, help="Every row, in a table too.")
@options.study_options
@options.output_options()
def command(repo: str, **flags: Any) -> None:
    """List the size and complexity of REPO's files, classes or functions, and each file's commits and fixes.

    \b
    bugrank metrics --level function
    bugrank metrics --rev v2.0 --format csv --output metrics.csv
    """
    from bugrank.cli.output import publish
    from bugrank.cli.running import own_flags, studying
    from bugrank.commands.metrics import metrics_document
    from bugrank.reports.metrics import REPORT

    with studying("metrics", repo, flags) as study:
        format = study.config.get("metrics.format", flags["format"], "table")
        document = metrics_document(study, usual_top=DEFAULT_TOP if format == "table" else None, **own_flags(flags))
    publish(REPORT, document, format, flags["output"], flags["quiet"])
