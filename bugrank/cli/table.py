from pathlib import Path
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import DEFAULT_TOP

DECIMAL_MARKS = {"point": ".", "comma": ","}


@click.command("table", short_help="Rank the rows of your own metrics table.")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option("--label", required=True, metavar="COLUMN", help="The column that says buggy, clean or nothing.")
@click.option("--name", metavar="COLUMN", help="The column that names a row.  [default: guessed]")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column of numbers that is no metric. Repeatable.")
@click.option(
    "--prior",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="The share of all rows that are buggy.  [default: estimated]",
)
@click.option("--decimal", type=click.Choice(list(DECIMAL_MARKS)), help="The decimal mark, where 1,234 is ambiguous.")
@options.top_option(f"Show this many rows.  [default: {DEFAULT_TOP}]")
@click.option("--all", "all_rows", is_flag=True, help="Show every ranked row.")
@options.output_options()
def command(file: Path, format: str | None, output: Path | None, quiet: bool, **flags: Any) -> None:
    """Rank the unlabeled rows of FILE, a CSV or xlsx table of metrics, by how much they look like its buggy rows.

    In the label column write 1, yes or a count of bugs for a buggy row; 0 or no for a row believed clean, which may
    be wrong; and nothing for an unlabeled row. Every other column of numbers is a metric.

    \b
    Example:
      bugrank table metrics.csv --label bugs --ignore release
    """
    from bugrank.cli.output import publish
    from bugrank.cli.progress import progress_display
    from bugrank.commands.table import table_document
    from bugrank.common.config import Config
    from bugrank.reports.table import REPORT

    # A table has no config, and --top is checked as for a scan.
    flags["top"] = Config().limit("scan.top", flags["top"], flags.pop("all_rows"), DEFAULT_TOP)
    flags["decimal"] = DECIMAL_MARKS.get(flags["decimal"])
    if output and output.exists() and file.exists() and output.samefile(file):
        raise click.UsageError("--output would overwrite the table. Name another file.")
    with progress_display(quiet) as progress:
        progress("Ranking the table")
        document = table_document(file, **flags)
    publish(REPORT, document, format, output, quiet)
