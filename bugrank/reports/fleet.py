"""The report of `bugrank fleet`, its page, and a page for each repository."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from bugrank.common.wording import count, percent
from bugrank.documents.fleet import Caveats, FleetDocument, MemberScan, RepositoryRow
from bugrank.documents.site import unlinked
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.links import Links
from bugrank.reports.sentences import check_sentence, model_sentence

_COLUMNS = ["rank", "repository", "path", "probability", "lines", "state", "stale", "built_in", "reasons"]


def headline(fleet: FleetDocument) -> str:
    scanned = count(len(fleet["repositories"]), "repository", "repositories")
    failed = f"; {len(fleet['failed']):,} more failed" if fleet["failed"] else ""
    return f"Chance of a fix within {count(fleet['horizon_days'], 'day')}, across {scanned}{failed}"


def caveats(row: Caveats) -> list[str]:
    return [text for key, text in (("stale", "stale"), ("built_in", "built-in weights")) if row.get(key)]


def _names(fleet: FleetDocument) -> dict[str, str]:
    """Give the name to show for each entry of the list."""
    return {entry["repository"]: entry["name"] for entry in fleet["repositories"]}


def _replayed(entry: RepositoryRow) -> str:
    return f"{check['hits']} of {check['k']}" if (check := entry["check"]) else "too young"


def _draw(screen: Screen, fleet: FleetDocument) -> None:
    screen.paragraph(headline(fleet), style="bold")
    screen.line()
    _draw_repositories(screen, fleet)
    names = _names(fleet)
    rows = [
        [row["rank"], percent(row["probability"]), names[row["repository"]], row["path"], ", ".join(caveats(row))]
        for row in fleet["files"][: fleet["top"]]
    ]
    if rows:
        screen.line()
        screen.table(["#", "chance", "repository", "file", ""], rows, left=(2, 3, 4))


def _draw_repositories(screen: Screen, fleet: FleetDocument) -> None:
    scanned = [
        [row["name"], f"{row['expected']:.1f}", _replayed(row), row["as_of"][:10], ", ".join(caveats(row))]
        for row in fleet["repositories"]
    ]
    failed = [[row["repository"], "-", "-", "-", "failed"] for row in fleet["failed"]]
    screen.table(["repository", "expected", "replayed", "last commit", ""], [*scanned, *failed], left=(0, 3, 4))
    if scanned:
        legend = f"Of its top {fleet['top']:,} files, how many should need a fix, and how many did one horizon ago."
        screen.paragraph(legend, style="dim")


def page_of(entry: RepositoryRow) -> str:
    """Name a repository's page, from the output folder."""
    return f"pages/{PurePosixPath(entry['result']).stem}.html"


def links_of(entry: RepositoryRow, scan: MemberScan) -> Links:
    return Links(scan.get("site") or unlinked(entry["repository"]), scan["revision"])


def render_html(fleet: FleetDocument, links: Mapping[str, Links]) -> str:
    """Write the fleet's page. `links` are by each repository's name in the list."""
    from bugrank.reports.formats import html

    return html.render(
        "fleet.html",
        fleet=fleet,
        headline=headline(fleet),
        names=_names(fleet),
        links_by_name=links,
        caveats=caveats,
        page_of=page_of,
        replayed=_replayed,
    )


def render_member_html(entry: RepositoryRow, scan: MemberScan) -> str:
    from bugrank.reports.formats import html

    return html.render(
        "fleet_member.html",
        links=links_of(entry, scan),
        scan=scan,
        result=entry["result"],
        caveats=caveats(entry),
        check_sentence=check_sentence(scan["check"], "file"),
        model_sentence=model_sentence(scan["model"]),
    )


REPORT = Report(_draw, lambda fleet: Sheet(_COLUMNS, fleet["files"]))
