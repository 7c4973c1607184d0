from typing import Any

import click

from bugrank.cli import options
from bugrank.common.settings import REPORT_FORMATS


@click.command("scan", short_help="Rank the files that will need a fix next.")
@options.repo_argument
@options.top_option("How many rows.  [default: 20]")
@click.option("--all", "all_rows", is_flag=True, help="Every row.")
@options.level_option
@options.by_option
@options.model_option
@options.study_options
@options.output_options(REPORT_FORMATS)
def command(repo: str, **flags: Any) -> None:
    """Rank the files of REPO by their chance of needing a bug fix, and say why.

    REPO is a work tree, a folder inside one, a bare repository or a URL.

    \b
    bugrank scan
    bugrank scan src/parser --top 5 --level function
    bugrank scan --format html --output report.html
    """
    from bugrank.cli.output import publish, site_for
    from bugrank.cli.running import own_flags, studying
    from bugrank.commands.scan import overview_document, scan_document
    from bugrank.reports.scan import REPORT

    with studying("scan", repo, flags) as study:
        format = study.config.get("scan.format", flags["format"])
        gather = overview_document if format == "html" else scan_document
        document = gather(study, **own_flags(flags))
        site = site_for(study, format)
    publish(REPORT, document, format, flags["output"], flags["quiet"], site)
