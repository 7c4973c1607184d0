from typing import Any

import click

from bugrank.cli import options


@click.command("dataset", short_help="Export the labelled file versions that scan trains on.")
@options.repo_argument
@options.study_options
@options.output_options()
def command(**flags: Any) -> None:
    """Export the labelled file versions of REPO, with their history metrics.

    \b
    bugrank dataset --format csv --output samples.csv
    """
    from bugrank.cli.running import run
    from bugrank.commands.dataset import dataset_document
    from bugrank.reports.dataset import REPORT

    run("dataset", flags, dataset_document, REPORT)
