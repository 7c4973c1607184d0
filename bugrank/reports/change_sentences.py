"""What the review and the gate both say about a change."""

from collections.abc import Sequence
from itertools import groupby

from bugrank.common.wording import line_span, without_parameters
from bugrank.documents.gate import GateDocument
from bugrank.documents.notes import NOTES_ON_FIXES, Note
from bugrank.documents.review import PlaceRow, ReviewDocument
from bugrank.documents.site import Site
from bugrank.gating.signoffs import FILE, REASON_PLACEHOLDER
from bugrank.reports.links import Links, UncommittedLinks

UNCOMMITTED_NOT_JUDGED = "Uncommitted work was not judged."
# The notes that come before any odds, under these titles.
_FACTS = {"missing_fix": "Known bugs", "undoes_fix": "Undone fixes"}


def is_uncommitted(document: ReviewDocument | GateDocument) -> bool:
    return document["scope"] in ("staged", "worktree")


def links_of(document: ReviewDocument | GateDocument, site: Site) -> Links:
    if is_uncommitted(document):
        return UncommittedLinks(site, document["revision"], staged=document["scope"] == "staged")
    return Links(site, document["revision"])


def facts(notes: Sequence[Note]) -> dict[str, list[Note]]:
    """Give the notes on missing and undone fixes, by the title of their section."""
    by_title = {title: [note for note in notes if note["kind"] == kind] for kind, title in _FACTS.items()}
    return {title: own for title, own in by_title.items() if own}


def other_notes(notes: Sequence[Note]) -> list[Note]:
    return [note for note in notes if note["kind"] not in _FACTS]


def note_location(note: Note) -> str:
    """A note on a fix is about one line. The others are about their file."""
    return f"{note['path']}:{note['line']}" if note["kind"] in NOTES_ON_FIXES else note["path"]


def how_to_sign_off(document: ReviewDocument | GateDocument) -> str:
    record = "stage" if document["scope"] == "staged" else "commit"
    return f"Put your own reason in place of `{REASON_PLACEHOLDER}`, then {record} `{FILE}`."


def location(place: PlaceRow) -> str:
    return f"{place['path']}:{line_span(place['line'], place['end_line'])}"


def named_location(place: PlaceRow) -> str:
    inside = f" in {without_parameters(place['name'])}" if place["name"] else ""
    untested = f" ({fact})" if (fact := never_ran(place)) else ""
    return f"{location(place)}{inside}{untested}"


def never_ran(place: PlaceRow) -> str | None:
    if not (lines := place["never_ran"]):
        return None
    return f"{'line' if len(lines) == 1 else 'lines'} {_spans(lines)} never ran"


def _spans(lines: Sequence[int]) -> str:
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda entry: entry[1] - entry[0]))
    return ", ".join(line_span(run[0], run[-1]) for run in runs)
