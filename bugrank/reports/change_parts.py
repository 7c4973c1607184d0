"""The parts that the review and the gate lay out alike: in a terminal, in Markdown and as a page."""

from collections.abc import Sequence

from bugrank.common.wording import count, without_parameters
from bugrank.documents.excerpts import MOST_EXCERPTS
from bugrank.documents.gate import GateDocument
from bugrank.documents.notes import Note
from bugrank.documents.review import PlaceRow, ReviewDocument
from bugrank.documents.site import Site
from bugrank.gating.signoffs import REASON_PLACEHOLDER
from bugrank.reports import change_sentences as common
from bugrank.reports.formats import Screen, markdown
from bugrank.reports.links import Links

# GitHub refuses a comment of more than 65,536 characters.
_MOST_NOTES_IN_COMMENT = 10


def draw_notes(screen: Screen, title: str, notes: Sequence[Note], most: int | None, rest: str) -> None:
    """`rest` says where the notes beyond `most` can be read."""
    if notes:
        screen.heading(title)
    for note in notes[:most]:
        screen.line("  ", (common.note_location(note), "cyan"))
        screen.paragraph(note["text"], 5, "yellow")
    if most is not None and notes[most:]:
        screen.line(f"  and {len(notes) - most:,} more, which {rest} lists")


def notes_in_markdown(title: str, notes: Sequence[Note], links: Links) -> list[str]:
    items = []
    for note in notes[:_MOST_NOTES_IN_COMMENT]:
        address = links.file(note["path"], note["line"]) if note["line"] else None
        items.append(f"- {markdown.link(common.note_location(note), address)}: {markdown.prose(note['text'], links)}")
    if more := len(notes) - len(items):
        items.append(f"- and {more:,} more, which the HTML and the JSON list")
    return [f"### {title}", "\n".join(items)] if items else []


def facts_in_markdown(notes: Sequence[Note], links: Links) -> list[str]:
    return [block for title, own in common.facts(notes).items() for block in notes_in_markdown(title, own, links)]


def place_in_markdown(place: PlaceRow, links: Links) -> str:
    where = markdown.link(common.location(place), links.file(place["path"], place["line"], place["end_line"]))
    return f"**{markdown.code(without_parameters(place['name']))}** in {where}" if place["name"] else where


def one_line_comment(command: str, text: str, warnings: Sequence[str]) -> str:
    """Write all that a quiet change gets. `text` is Markdown. The Action tells such a comment by its single line."""
    warned = f" The log has {count(len(warnings), 'warning')}." if warnings else ""
    return f"**bugrank {command}:** {text}{warned}\n"


def page(template: str, document: ReviewDocument | GateDocument, site: Site, **context: object) -> str:
    """Fill a template that uses the macros of change_parts.html."""
    from bugrank.reports.formats import html

    excerpts = document.get("excerpts", [])
    return html.render(
        template,
        links=common.links_of(document, site),
        styles=["lists.css", "change.css"],
        scripts=["change.js"],
        document=document,
        common=common,
        excerpts={(each["path"], each["line"], each["end_line"]): each for each in excerpts},
        is_full=len(excerpts) >= MOST_EXCERPTS,
        most_excerpts=MOST_EXCERPTS,
        placeholder=REASON_PLACEHOLDER,
        **context,
    )
