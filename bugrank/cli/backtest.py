from pathlib import Path
from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import CHANGE_LEVEL, LEVELS


@click.command("backtest", short_help="Hold past rankings against the fixes that followed.")
@options.repo_argument
@click.option("--cutoffs", type=click.IntRange(1), metavar="N", help="How many, a horizon apart.  [default: 6]")
@click.option("--tags", metavar="GLOB", help="Cut off at the tags that match.")
@options.top_option("The k of hits, precision and recall.  [default: 20]")
@options.file_option("--plot", help="Draw the curves into a .png, .svg or .pdf.")
@click.option("--level", type=click.Choice([*LEVELS, CHANGE_LEVEL]), help="The unit.  [default: file]")
@options.by_option
@options.model_option
@options.study_options
@options.output_options()
def command(repo: str, plot: Path | None, **flags: Any) -> None:
    """Rank REPO as it was at past cut-offs, and count the fixes that followed, beside simple baselines.

    \b
    bugrank backtest --plot curves.png
    bugrank backtest --level change
    bugrank backtest --tags 'v*.0' --top 10
    """
    from bugrank.cli.output import publish
    from bugrank.cli.running import own_flags, studying
    from bugrank.commands.backtest import backtest_document
    from bugrank.common.files import write_whole
    from bugrank.reports import backtest_plot
    from bugrank.reports.backtest import REPORT

    ending = backtest_plot.picture_format(plot) if plot else ""
    with studying("backtest", repo, flags) as study:
        format = study.config.get("backtest.format", flags["format"])
        document = backtest_document(study, **own_flags(flags))
    if plot:
        write_whole(plot, backtest_plot.render(document, ending))
    publish(REPORT, document, format, flags["output"], flags["quiet"])
