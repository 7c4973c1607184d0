"""The report of `bugrank gate`: its table here, and its other formats in the modules beside this one."""

from bugrank.common.wording import percent, shortened
from bugrank.documents.gate import BlockingChange, ChangeRow, GateDocument, RiskyChange, risks_of
from bugrank.documents.site import Site
from bugrank.reports import change_parts as parts
from bugrank.reports import change_sentences as common
from bugrank.reports import gate_sentences as say
from bugrank.reports.formats import CiReport, Screen, Sheet
from bugrank.reports.gate_comment import comment
from bugrank.reports.gate_findings import findings
from bugrank.reports.notebook import Excerpt, View

_INDENT = 13
_TO_READ = "read first: "
# What keeps a release's table to one screen. The other formats have the rest.
_NOTES_SHOWN, _BEYOND_TOP_SHOWN = 2, 3


def _draw(screen: Screen, gate: GateDocument) -> None:
    screen.paragraph(f"{say.verdict(gate)}.", style="bold green" if gate["passed"] else "bold red")
    if steps := say.next_steps(gate):
        screen.labelled("Next: ", " ".join(steps))
    _missing_fixes(screen, gate)
    for title, notes in common.facts(gate["fix_notes"]).items():
        parts.draw_notes(screen, f"{title} that do not block", notes, _NOTES_SHOWN, "`bugrank review --all`")
    if steps:
        screen.line()
    screen.paragraph(say.odds(gate))
    _blocking(screen, gate)
    if gate["cleared"]:
        _heading(screen, "cleared")
    for cleared in gate["cleared"]:
        _change(screen, gate, cleared, say.chance(cleared), "green")
        screen.paragraph(cleared["why"], _INDENT)
    _beyond_top(screen, gate)
    for note in gate["notes"]:
        screen.line()
        screen.paragraph(note["text"], style="yellow")


def _missing_fixes(screen: Screen, gate: GateDocument) -> None:
    if fixes := say.missing_fixes(gate):
        screen.heading("Known bugs that block")
    for row in fixes:
        screen.line("  ", (f"{row['path']}:{row['line']}", "cyan"))
        screen.paragraph(row["why"], 5, "yellow")
        for command in (say.pick_command(row), row["accept_command"]):
            screen.line(" " * 5, (command, "dim"))


def _blocking(screen: Screen, gate: GateDocument) -> None:
    """One change gets all its reasons. Each of several gets a few lines, and the command for the rest."""
    changes = say.blocking_changes(gate)
    if changes:
        _heading(screen, "blocking")
    is_one = len(changes) == 1
    have_one_why = not is_one and len({row["why"] for row in changes}) == 1
    for row in changes:
        _change(screen, gate, row, say.chance(row), "bold red")
        if not have_one_why:
            screen.paragraph(row["why"], _INDENT, "yellow")
        if is_one and say.has_chance(row):
            screen.facts(risks_of(row), _INDENT)
        _places(screen, row, len(row["places"]) if is_one else 1)
        screen.line(" " * _INDENT, (row["accept_command"], "dim"))
    if have_one_why:
        screen.paragraph(f"Each blocks because {changes[0]['why']}.", 2, "yellow")


def _places(screen: Screen, row: BlockingChange, most: int) -> None:
    shown = row["places"][:most]
    for number, place in enumerate(shown):
        screen.line(" " * _INDENT, " " * len(_TO_READ) if number else _TO_READ, common.named_location(place))
    if more := row["place_count"] - len(shown):
        screen.line(" " * _INDENT, f"and {more:,} more: ", (row["review_command"], "dim"))


def _beyond_top(screen: Screen, gate: GateDocument) -> None:
    if not (others := gate["beyond_top"]):
        return
    screen.line()
    screen.paragraph(say.beyond_top(gate))
    for row in others[:_BEYOND_TOP_SHOWN]:
        _change(screen, gate, row, percent(row["probability"]), "yellow")
    if more := len(others[_BEYOND_TOP_SHOWN:]):
        screen.line(" " * _INDENT, f"and {more:,} more, which --format html lists")


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line((f"  #  chance  {title}", "bold"))


def _change(screen: Screen, gate: GateDocument, row: ChangeRow | RiskyChange, chance: str, style: str) -> None:
    title = shortened(say.title(gate, row), max(screen.width - _INDENT, 30))
    screen.line(f"{row['rank']:>3}", (f"{chance:>8}", style), "  ", (title, "bold"))


def _sheet(gate: GateDocument) -> Sheet:
    rows = [
        {**row, "status": "blocking", "places": list(map(common.named_location, row["places"]))}
        for row in gate["blocking"]
    ]
    rows += [{**row, "status": "cleared", "reasons": [row["why"]]} for row in gate["cleared"]]
    columns = ["status", "rank", "path", "probability", "line", "end_line", "reasons", "todo"]
    return Sheet([*columns, "sha", "subject", "percentile", "places", "accept_command"], rows)


def _html(gate: GateDocument, site: Site) -> str:
    return parts.page("gate.html", gate, site, gate=gate, say=say, risks_of=risks_of)


def view(gate: GateDocument) -> View:
    change = ["rank", "probability", "sha", "subject", "path"]
    notes = [note["text"] for note in (*gate["fix_notes"], *gate["notes"])]
    tables = [
        Excerpt("blocking", gate["blocking"], [*change, "reasons", "todo"]),
        Excerpt("cleared", gate["cleared"], [*change, "why"]),
    ]
    return View([f"{say.verdict(gate)}.", say.odds(gate), *notes], tables)


REPORT = CiReport(table=_draw, csv=_sheet, markdown=comment, html=_html, findings=findings)
