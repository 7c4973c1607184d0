"""The report of `bugrank gate`."""

from bugrank.common.wording import count, line_span, one_line, percent, without_parameters
from bugrank.documents.gate import BlockingChange, ChangeRow, GateDocument, risks_of
from bugrank.documents.notes import NOTE_KINDS
from bugrank.documents.review import Judged, PlaceRow
from bugrank.documents.site import Site
from bugrank.reports.formats import CiReport, Screen, Sheet, markdown
from bugrank.reports.formats.findings import Finding, Findings, Rule, Severity
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import SHORT_ID, Links, UncommittedLinks
from bugrank.reports.notebook import Excerpt, View
from bugrank.reports.sentences import joined

_INDENT = 13
_TO_READ = "read first: "
_UNCOMMITTED = {"staged": "the staged work", "worktree": "the uncommitted work"}
_RULE = Rule(
    "bugrank/gate-change",
    "error",
    "Risky change without coverage or a sign-off",
    "This change is more likely to hold a bug than most of this repository's changes, and nothing clears it.",
    "Read it and sign it off with `bugrank accept --change --reason TEXT`, or show with --coverage that tests run it.",
)
_NOTES_RULE = Rule(
    "bugrank/gate-undoes-fix",
    "error",
    "Earlier fix undone without a sign-off",
    "This change takes back lines of an earlier bug fix, and does not say that it is a revert.",
    "Put the fix back, or sign the change off with `bugrank accept --change --reason TEXT`.",
)
_MISSING_FIX_RULE = Rule("bugrank/gate-missing-fix", "error", *NOTE_KINDS["missing_fix"])


def _rule(gate: GateDocument) -> Rule:
    return _NOTES_RULE if gate["policy"] == "notes" else _RULE


def _is_fix(row: ChangeRow) -> bool:
    return row["kind"] == "missing_fix"


def _changes_only(gate: GateDocument) -> GateDocument:
    blocking, cleared = gate["blocking"], gate["cleared"]
    return {
        **gate,
        "blocking": [row for row in blocking if not _is_fix(row)],
        "cleared": [row for row in cleared if not _is_fix(row)],
    }


def _has_chance(row: ChangeRow) -> bool:
    """A change of which nothing could be read has none."""
    return not _is_fix(row) and row["probability"] > 0


def _chance(row: ChangeRow) -> str:
    return percent(row["probability"]) if _has_chance(row) else "missing" if _is_fix(row) else "unknown"


def links_of(gate: GateDocument, site: Site) -> Links:
    if gate["scope"] in _UNCOMMITTED:
        return UncommittedLinks(site, gate["revision"], staged=gate["scope"] == "staged")
    return Links(site, gate["revision"])


def _headline(gate: GateDocument) -> str:
    verdict = "passed" if gate["passed"] else "would fail (advisory)" if gate["advisory"] else "failed"
    finding = _finding_of(_changes_only(gate))
    if missing := sum(map(_is_fix, gate["blocking"])):
        lack = f"the branch lacks {count(missing, 'upstream fix')} for commits that it took"
        finding = f"{lack}. {finding[0].upper()}{finding[1:]}"
    sentences = [f"Gate {verdict}: {finding}."]
    if gate["unread"]:
        sentences.append(f"{count(len(gate['unread']), 'changed file')} could not be judged.")
    if gate["uncommitted"]:
        sentences.append("Uncommitted work was not judged.")
    return " ".join(sentences)


def _finding_of(gate: GateDocument) -> str:
    since, limit = f"since {gate['base_name']} ({gate['base'][:SHORT_ID]})", f"{gate['percentile']:g}%"
    whole = _UNCOMMITTED.get(gate["scope"], f"the change {since}")
    if not gate["riskiest"]:
        return (
            f"{whole} changes no product code" if gate["scope"] in _UNCOMMITTED else f"no product code changed {since}"
        )
    if gate["policy"] == "notes":
        but = ", but for those cleared below" if gate["cleared"] else ""
        if gate["scope"] in _UNCOMMITTED:
            return f"{whole} undoes {'an' if gate['blocking'] else 'no'} earlier fix{but}"
        undoing = (
            count(len(gate["blocking"]), "change undoes", "changes undo") if gate["blocking"] else "no change undoes"
        )
        return f"{undoing} an earlier fix {since}{but}"
    if gate["scope"] == "release":
        return _finding_of_release(gate, since, limit)
    if gate["unread"]:
        return f"{whole} {'is cleared' if gate['cleared'] else 'needs a sign-off'}"
    return f"{whole} is {_standing(gate['riskiest'])}{', but cleared' if gate['cleared'] else ''}. The limit is {limit}"


def _finding_of_release(gate: GateDocument, since: str, limit: str) -> str:
    risky = f"{gate['risky'] or 'none'} {'are' if gate['risky'] > 1 else 'is'} riskier than {limit} of changes here"
    sentences = [f"of {count(gate['changed'], 'change')} {since}, {risky}"]
    beyond = gate["risky"] - gate["k"]
    if blocking := len(gate["blocking"]):
        sentences.append(f"{count(blocking, 'change needs', 'changes need')} a sign-off")
    elif beyond > 0:
        sentences.append(f"The {gate['k']:,} riskiest are cleared" if gate["k"] > 1 else "The riskiest is cleared")
    elif gate["risky"]:
        sentences.append("All are cleared" if gate["risky"] > 1 else "It is cleared")
    if beyond > 0:
        sentences.append(f"{count(beyond, 'other lies', 'others lie')} beyond --top {gate['k']:,}, and cannot block")
    return ". ".join(sentences)


def _standing(change: Judged | ChangeRow) -> str:
    # Rounded down, so that a change below the limit never seems to reach it.
    return f"riskier than {int(change['percentile'])}% of changes here"


def _risk(gate: GateDocument, row: ChangeRow) -> str:
    if not _has_chance(row):
        return "Its chance of a bug is unknown"
    days = count(gate["horizon_days"], "day")
    return f"{percent(row['probability'])} chance that a fix within {days} is traced to it; {_standing(row)}"


def _title(gate: GateDocument, row: ChangeRow) -> str:
    if row["subject"] is None:
        return _UNCOMMITTED.get(gate["scope"], f"the change since {gate['base_name']}")
    return f"{row['sha'][:SHORT_ID]} {row['subject']}"


def _place(place: PlaceRow) -> str:
    lines = line_span(place["line"], place["end_line"])
    inside = f" in {without_parameters(place['name'])}" if place["name"] else ""
    return f"{place['path']}:{lines}{inside}{_never_ran(place)}"


def _never_ran(place: PlaceRow) -> str:
    return f" ({count(len(place['never_ran']), 'line')} never ran)" if place["never_ran"] else ""


def _draw(screen: Screen, gate: GateDocument) -> None:
    screen.paragraph(_headline(gate), style="bold green" if gate["passed"] else "bold red")
    for note in gate["notes"]:
        screen.paragraph(note["text"], style="yellow")
    if gate["blocking"]:
        _heading(screen, "blocking")
    for row in gate["blocking"]:
        _change(screen, gate, row, "bold red")
        if _is_fix(row):
            screen.line(" " * _INDENT, f"the faulty code: {row['path']}:{row['line']}")
        elif _has_chance(row):
            screen.facts([_standing(row), *risks_of(row)], _INDENT)
        screen.paragraph(row["why"], _INDENT, "yellow")
        for number, place in enumerate(row["places"]):
            screen.line(" " * _INDENT, " " * len(_TO_READ) if number else _TO_READ, _place(place))
        if more := row["place_count"] - len(row["places"]):
            screen.line(" " * (_INDENT + len(_TO_READ)), f"and {more:,} more: ", (row["review_command"], "dim"))
        screen.paragraph(row["todo"], _INDENT, "cyan")
        screen.line(" " * _INDENT, (row["accept_command"], "dim"))
    if gate["cleared"]:
        _heading(screen, "cleared")
    for cleared in gate["cleared"]:
        _change(screen, gate, cleared, "green")
        screen.paragraph(cleared["why"], _INDENT)


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line((f"  #  chance  {title}", "bold"))


def _change(screen: Screen, gate: GateDocument, row: ChangeRow, style: str) -> None:
    screen.line(f"{row['rank']:>3}", (f"{_chance(row):>8}", style), "  ", (_title(gate, row), "bold"))


def _sheet(gate: GateDocument) -> Sheet:
    rows = [{**row, "status": "blocking", "places": list(map(_place, row["places"]))} for row in gate["blocking"]]
    rows += [{**row, "status": "cleared", "reasons": [row["why"]]} for row in gate["cleared"]]
    columns = ["status", "rank", "path", "probability", "line", "end_line", "reasons", "todo"]
    return Sheet([*columns, "sha", "subject", "percentile", "places", "accept_command"], rows)


def _verdict(gate: GateDocument) -> str:
    if not (blocking := len(gate["blocking"])):
        return "passed"
    missing = sum(map(_is_fix, gate["blocking"]))
    kinds = ((missing, "missing fix"), (blocking - missing, "change"))
    what = " and ".join(count(number, noun) for number, noun in kinds if number)
    return f"{what} would block (advisory)" if gate["advisory"] else f"{what} {'blocks' if blocking == 1 else 'block'}"


def _markdown(gate: GateDocument, site: Site) -> str:
    links = links_of(gate, site)

    def title(row: ChangeRow) -> str:
        if gate["scope"] in _UNCOMMITTED:
            return _title(gate, row).capitalize()
        if row["subject"] is None:
            return f"The change since {code(gate['base_name'])}"
        return f"{markdown.commit(links, row['sha'])} {markdown.subject(links, row['subject'])}"

    blocks = [prose(note["text"]) for note in gate["notes"]]
    for row in gate["blocking"]:
        facts = {"Risk": _risk(gate, row), "Why": "; ".join(risks_of(row)), "Not cleared": row["why"]}
        items = [f"**{name}:** {prose(fact)}" for name, fact in facts.items()]
        if _is_fix(row):
            lines = markdown.lines(links, row["path"], row["line"], row["end_line"])
            where = f"{markdown.file(links, row['path'])} {lines}"
            items = [f"**Missing fix:** {markdown.reason(links, row['why'])}", f"**The faulty code:** {where}"]
        if row["places"]:
            items.append("\n  - ".join(["**Read first:**", *_places_in_markdown(row, links)]))
        items += [f"**To do:** {prose(row['todo'])}", f"**To sign off:** {code(row['accept_command'])}"]
        blocks += [f"### {title(row)}", "\n".join(f"- {item}" for item in items)]
    if gate["cleared"]:
        rows = [[one["rank"], _chance(one), title(one), prose(one["why"])] for one in gate["cleared"]]
        blocks += ["### Cleared", markdown.table(["#", "Chance", "Change", "Cleared by"], rows, right=(0, 1))]
    return markdown.render(f"bugrank gate: {_verdict(gate)}", links, _headline(gate), gate["warnings"], blocks)


def _places_in_markdown(row: BlockingChange, links: Links) -> list[str]:
    items = []
    for place in row["places"]:
        lines = markdown.lines(links, place["path"], place["line"], place["end_line"])
        inside = f" in {code(without_parameters(place['name']))}" if place["name"] else ""
        items.append(f"{markdown.file(links, place['path'])} {lines}{inside}{_never_ran(place)}")
    if more := row["place_count"] - len(items):
        items.append(f"and {more:,} more: {code(row['review_command'])}")
    return items


def _html(gate: GateDocument, site: Site) -> str:
    from bugrank.reports.formats import html

    return html.render(
        "gate.html",
        links=links_of(gate, site),
        uncommitted=_UNCOMMITTED.get(gate["scope"]),
        gate=gate,
        risks_of=risks_of,
        risk=_risk,
        verdict=_verdict(gate),
        summary=_headline(gate),
    )


def _findings(gate: GateDocument) -> Findings:
    rule = _rule(gate)
    category = f"{rule.id}/{gate['folder']}" if gate["folder"] else rule.id
    found = [_finding(gate, row) for row in gate["blocking"]]
    return Findings(
        category,
        [rule, *([_MISSING_FIX_RULE] if any(map(_is_fix, gate["blocking"])) else [])],
        found,
        {key: gate.get(key) for key in ("revision", "as_of", "passed")},
    )


def _finding(gate: GateDocument, row: BlockingChange) -> Finding:
    sentences = [f"Not cleared: {_title(gate, row)}", f"{_risk(gate, row)}: {'; '.join(risks_of(row))}"]
    if gate["policy"] == "notes" or _is_fix(row):
        sentences[1] = row["why"]
    if row["places"]:
        sentences.append(f"Read first: {', '.join(map(_place, row['places']))}")
    message = f"{joined([*sentences, row['todo']])} To sign off: {row['accept_command']}"
    severity: Severity = "warning" if gate["advisory"] else "error"
    properties = {key: row.get(key) for key in ("rank", "probability", "percentile", "sha")}
    # Two landings may start in one file. A branch's commit differs on every push, and must not name its alert.
    name = None if row["subject"] is None else row["sha"]
    return Finding(
        _MISSING_FIX_RULE if _is_fix(row) else _rule(gate),
        severity,
        row["path"],
        row["line"],
        row["end_line"],
        one_line(message),
        properties,
        name,
    )


def view(gate: GateDocument) -> View:
    change = ["rank", "probability", "sha", "subject", "path"]
    blocking = Excerpt("blocking", gate["blocking"], [*change, "reasons", "todo"])
    return View(
        [_headline(gate), *(note["text"] for note in gate["notes"])],
        [blocking, Excerpt("cleared", gate["cleared"], [*change, "why"])],
    )


REPORT = CiReport(table=_draw, csv=_sheet, markdown=_markdown, html=_html, findings=_findings)
