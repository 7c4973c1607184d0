"""A fleet run: scan what is not finished, then combine every result."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from bugrank.common.progress import Progress, silent
from bugrank.documents.fleet import FleetDocument
from bugrank.extractors.cores import usable_cores
from bugrank.fleet.cluster import connect, require_dask, run_jobs
from bugrank.fleet.job import Failure, Job, Outcome, ScanOptions
from bugrank.fleet.listing import Member, read_list
from bugrank.fleet.results import Results


@dataclass(frozen=True)
class Execution:
    """How a run is carried out. None of it changes a result."""

    scheduler: str | None = None
    workers: int | None = None
    timeout: float = 3600
    cache: bool = True
    refresh: bool = False


def run_fleet(
    listing: Path, folder: Path, options: ScanOptions, execution: Execution, progress: Progress = silent
) -> tuple[FleetDocument, int]:
    """Run the scans, and fill the folder. Return the combined document, and how many were finished already."""
    require_dask()
    members = read_list(listing)
    if options.fix_pattern is not None:
        from bugrank.miners import fixes

        fixes.judge(["a bad pattern is refused once, not by every scan"], options.fix_pattern)
    results = Results(folder, options)
    todo = [member for member in members if execution.refresh or isinstance(results.load(member), Failure)]
    # A large repository that starts last would leave the other workers idle.
    todo.sort(key=_index_bytes, reverse=True)
    done, failed = len(members) - len(todo), 0

    def receive(job: Job, outcome: Outcome) -> None:
        nonlocal done, failed
        results.save(job.member, outcome)
        done, failed = done + 1, failed + isinstance(outcome, Failure)
        progress(f"{done:,} of {len(members):,} repositories done, {failed:,} failed")

    if todo:
        progress(f"Scanning {len(todo):,} of {len(members):,} repositories")
        jobs = [Job(member, options, execution.cache, execution.timeout) for member in todo]
        with connect(execution.scheduler, min(execution.workers or usable_cores(), len(todo))) as client:
            run_jobs(client, jobs, receive, progress)
    progress("Combining the results")
    fleet = results.combine(members)
    results.write_reports(members, fleet)
    return fleet, len(members) - len(todo)


def _index_bytes(member: Member) -> int:
    """The size of its pack indexes, which grow with the number of objects; 0 for a URL."""
    with contextlib.suppress(OSError):
        folders = [Path(member.location, inner, "objects", "pack") for inner in ("", ".git")]
        return sum(pack.stat().st_size for folder in folders for pack in folder.glob("*.idx"))
    return 0
