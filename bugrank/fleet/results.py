"""The output folder: a result and a page for each repository, and the document and page that combine them."""

import contextlib
import dataclasses
import json
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.common.files import write_whole
from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.common.wording import count
from bugrank.documents import SCHEMA
from bugrank.documents.fleet import Caveats, FailedRow, FleetDocument, MemberScan, RepositoryRow, RiskyFile
from bugrank.documents.scan import ScanDocument, ScanRow
from bugrank.fleet.job import Failure, Outcome, ScanOptions
from bugrank.fleet.listing import Member
from bugrank.reports import fleet as report
from bugrank.reports.formats.json import render

MAX_COMBINED_FILES = 1000
PAGE = "fleet.html"
_SCAN_KEYS = {"revision", "as_of", "ranked", "model", "check", "files", "warnings"}


class Results:
    """Only the client writes here, each file whole, so a task that Dask runs twice still leaves one result."""

    def __init__(self, folder: Path, options: ScanOptions) -> None:
        self._folder, self._options = folder, options
        self._saved_options = json.loads(json.dumps(dataclasses.asdict(options)))  # as a file gives them back
        try:
            for inner in ("results", "pages"):
                (folder / inner).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder / "results").close()
        except OSError as error:
            raise BugrankError(f"cannot write in {folder}: {error.strerror}. Choose another --output-dir.") from error

    def save(self, member: Member, outcome: Outcome) -> None:
        saved = {"schema": SCHEMA, "repository": member.name, "options": self._saved_options, "warnings": []}
        if isinstance(outcome, Failure):
            is_path = "://" not in member.location
            saved["error"] = (
                outcome.error.replace(str(Path(member.location)), member.name) if is_path else outcome.error
            )
            if outcome.fault:
                saved["fault"] = True
        else:
            saved |= outcome
        write_whole(self._folder / _file_of(member), render(saved).encode())

    def load(self, member: Member) -> Outcome:
        """Read a saved result. One that is absent, damaged or made with other options is a failure."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            saved = json.loads((self._folder / _file_of(member)).read_bytes())
            # What an earlier release wrote still counts.
            options = saved["options"] | {"version": self._options.version}
            if (saved["schema"], options) == (SCHEMA, self._saved_options):
                # The stored format marks a failure by this key alone.
                if "error" in saved:
                    return Failure(saved["error"], saved.get("fault", False))
                if saved.keys() >= _SCAN_KEYS:
                    return saved
        return Failure("its result was removed or replaced during the run. Run this again.")

    def combine(self, members: Sequence[Member]) -> FleetDocument:
        scans: dict[Member, MemberScan] = {}
        expected: dict[Member, float] = {}
        failed: list[FailedRow] = []
        files: list[RiskyFile] = []
        for member in members:
            outcome = self.load(member)
            if isinstance(outcome, Failure):
                failed.append({"repository": member.name, "error": outcome.error, "fault": outcome.fault})
                continue
            # Only the riskiest rows are kept, which bounds the memory of a large fleet.
            scans[member] = {**outcome, "files": []}
            expected[member] = round(sum(row["probability"] for row in outcome["files"]), 2)
            files += [_risky_file(member, row) for row in outcome["files"]]
            if len(files) > 10 * MAX_COMBINED_FILES:
                files = _riskiest(files)
        newest = max((scan["as_of"] for scan in scans.values()), default="")
        names = _names(scans)
        scanned = [
            self._repository_row(member, names[member], scan, expected[member], newest)
            for member, scan in scans.items()
        ]
        caveats = {row["repository"]: Caveats(stale=row["stale"], built_in=row["built_in"]) for row in scanned}
        return {
            "schema": SCHEMA,
            "as_of": newest or None,
            "horizon_days": self._options.horizon,
            "top": self._options.top,
            "repositories": sorted(scanned, key=lambda row: (-row["expected"], row["repository"])),
            "failed": sorted(failed, key=lambda row: row["repository"]),
            "files": [{"rank": n, **row, **caveats[row["repository"]]} for n, row in enumerate(_riskiest(files), 1)],
            "warnings": _warnings(scanned),
        }

    def write_reports(self, members: Sequence[Member], fleet: FleetDocument) -> None:
        """Write the combined document, its page, and a page for each repository that was scanned."""
        entries = {entry["result"]: entry for entry in fleet["repositories"]}
        links = {}
        for member in members:
            entry, scan = entries.get(_file_of(member)), self.load(member)
            if entry and not isinstance(scan, Failure):
                self._write_page(report.page_of(entry), report.render_member_html(entry, scan))
                links[member.name] = report.links_of(entry, scan)
        write_whole(self._folder / "fleet.json", render(fleet).encode())
        self._write_page(PAGE, report.render_html(fleet, links))

    def _write_page(self, name: str, page: str) -> None:
        write_whole(self._folder / name, page.encode(errors="backslashreplace"))

    def _repository_row(
        self, member: Member, name: str, scan: ScanDocument, expected: float, newest: str
    ) -> RepositoryRow:
        behind = datetime.fromisoformat(newest) - datetime.fromisoformat(scan["as_of"])
        return {
            "repository": member.name,
            "name": name,
            "result": _file_of(member),
            "revision": scan["revision"],
            "as_of": scan["as_of"],
            "ranked": scan["ranked"],
            "expected": expected,
            "built_in": scan["model"]["name"] == BUILT_IN_MODEL,
            "check": scan["check"],
            "warnings": scan["warnings"],
            "stale": behind > timedelta(days=self._options.horizon),
        }


def _file_of(member: Member) -> str:
    return f"results/{member.key}.json"


def _names(scans: Mapping[Member, MemberScan]) -> dict[Member, str]:
    """Name each repository as its forge does. Clones that share a name are told apart by how they were listed."""
    names = {member: scan["site"]["name"] if "site" in scan else member.name for member, scan in scans.items()}
    uses = Counter(names.values())
    return {
        member: f"{name} ({member.name})" if uses[name] > 1 and name != member.name else name
        for member, name in names.items()
    }


def _risky_file(member: Member, row: ScanRow) -> RiskyFile:
    return {
        "repository": member.name,
        "path": row["path"],
        "probability": row["probability"],
        "lines": row["lines"],
        "state": row["state"],
        "reasons": row["reasons"],
    }


def _riskiest(files: list[RiskyFile]) -> list[RiskyFile]:
    # The sort is stable, so ties keep each repository's own order.
    return sorted(files, key=lambda row: (-row["probability"], row["repository"]))[:MAX_COMBINED_FILES]


def _warnings(scanned: list[RepositoryRow]) -> list[str]:
    notes = {
        "stale": "stale: the last commit is more than a horizon older than the fleet's newest",
        "built_in": "ranked by the built-in weights, for lack of history or fixes",
        "warnings": "scanned with warnings, which the report lists",
    }
    found = {note: sum(bool(row.get(key)) for row in scanned) for key, note in notes.items()}
    return [f"{count(n, 'repository is', 'repositories are')} {note}." for note, n in found.items() if n]
