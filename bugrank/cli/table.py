from pathlib import Path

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
@click.option("--all", "every", is_flag=True, help="Show every ranked row.")
@options.output_options()
def command(
    file: Path,
    label: str,
    name: str | None,
    ignore: tuple[str, ...],
    prior: float | None,
    decimal: str | None,
    top: int | None,
    every: bool,
    format: str | None,
    output: Path | None,
    quiet: bool,
) -> None:
    """Rank the unlabeled rows of FILE, a CSV or xlsx table of metrics, by how much they look like its buggy rows.

    In the label column write 1, yes or a count of bugs for a buggy row; 0 or no for a row believed clean, which may
    be wrong; and nothing for an unlabeled row. Every other column of numbers is a metric.

    \b
    Example:
      bugrank table metrics.csv --label bugs --ignore release
    """
    from bugrank.cli.output import publish
    from bugrank.cli.progress import progress_display
    from bugrank.commands.table import rank_table, table_document
    from bugrank.reports.table import REPORT

    if top and every:
        raise click.UsageError("give --top or --all, not both.")
    if output and output.exists() and file.exists() and output.samefile(file):
        raise click.UsageError("--output would overwrite the table. Name another file.")
    with progress_display(quiet) as progress:
        progress("Ranking the table")
        ranking = rank_table(
            file, label, name=name, ignore=ignore, prior=prior, decimal=DECIMAL_MARKS.get(decimal or "")
        )
    publish(REPORT, table_document(ranking, None if every else top or DEFAULT_TOP), format, output, quiet)
