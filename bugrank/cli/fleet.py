from pathlib import Path
from typing import Any

import click

from bugrank.cli import FAULT, options
from bugrank.common.errors import BugrankError


@click.command("fleet", short_help="Scan many repositories, on a Dask cluster.")
@click.argument("listing", metavar="LIST", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--output-dir", required=True, type=click.Path(path_type=Path), metavar="DIR", help="For results and reports."
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler.  [default: a local cluster]")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Local workers.  [default: one a core]")
@click.option(
    "--timeout", type=click.IntRange(1), default=3600, metavar="SECONDS", help="For one repository.  [default: 3600]"
)
@click.option("--refresh", is_flag=True, help="Scan finished repositories again, for their new commits.")
@options.top_option("Files kept for each repository.  [default: 20]")
@click.option("--rev", metavar="REV", help="The commit to study in each.  [default: HEAD]")
@options.horizon_option
@options.model_option
@click.option("--fix-pattern", metavar="REGEX", help="A message that matches is a fix.")
@options.role_options
@options.cache_option
@options.output_options()
def command(listing: Path, output_dir: Path, format: str | None, output: Path | None, **flags: Any) -> None:
    """Scan each path or URL in the file LIST, and rank their files together.

    DIR receives a result and a page for each repository, fleet.json and fleet.html. A rerun skips what
    is finished and retries what failed. If any repository failed, the exit code is 2.

    \b
    bugrank fleet repos.txt --output-dir risk
    bugrank fleet repos.txt --output-dir risk --scheduler tcp://dask:8786
    """
    from bugrank.cli.output import publish
    from bugrank.cli.progress import progress_display
    from bugrank.common.wording import count, one_line
    from bugrank.fleet.job import ScanOptions
    from bugrank.fleet.results import PAGE
    from bugrank.fleet.run import Execution, run_fleet
    from bugrank.reports import fleet

    if flags["scheduler"] and flags["workers"]:
        raise BugrankError("--workers sizes the local cluster, and --scheduler names another. Give one of them.")
    quiet, cache = flags.pop("quiet"), not flags.pop("no_cache")
    how = {name: flags.pop(name) for name in ("scheduler", "workers", "timeout", "refresh")}
    execution = Execution(cache=cache, **how)
    scan_options = ScanOptions(**{name: value for name, value in flags.items() if value is not None})
    with progress_display(quiet) as progress:
        document, skipped = run_fleet(listing, output_dir, scan_options, execution, progress)
    publish(fleet.REPORT, document, format, output, quiet)
    if not quiet:
        kept = f"kept {count(skipped, 'result')} of an earlier run (--refresh scans again); " if skipped else ""
        click.echo(one_line(f"bugrank: {kept}wrote {output_dir / PAGE}"), err=True)
    failed = document["failed"]
    for entry in failed:
        click.echo(one_line(f"bugrank: {entry['repository']} failed: {entry['error']}"), err=True)
    if any(entry["fault"] for entry in failed):
        raise click.exceptions.Exit(FAULT)
    if failed:
        total = count(len(failed) + len(document["repositories"]), "repository", "repositories")
        raise BugrankError(f"{len(failed):,} of {total} failed. Mend the causes and run this again, to retry those.")
