"""The gate's verdict in Markdown, for a job's summary or a comment on a pull request."""

from bugrank.common.wording import count, percent
from bugrank.documents.gate import BlockingChange, ChangeRow, GateDocument, RiskyChange, risks_of
from bugrank.documents.site import Site
from bugrank.reports import change_parts as parts
from bugrank.reports import change_sentences as common
from bugrank.reports import gate_sentences as say
from bugrank.reports.formats import markdown
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import Links

_MOST_BEYOND_TOP = 50


def comment(gate: GateDocument, site: Site) -> str:
    links = common.links_of(gate, site)
    if say.is_quiet(gate):
        return parts.one_line_comment("gate", prose(f"passed, as {say.cause(gate)}."), gate["warnings"])
    blocks = [block for row in say.missing_fixes(gate) for block in _missing_fix(gate, row, links)]
    blocks += [*parts.facts_in_markdown(gate["fix_notes"], links), prose(say.odds(gate))]
    blocks += [block for row in say.blocking_changes(gate) for block in _blocking(gate, row, links)]
    blocks += [*_cleared(gate, links), *_beyond_top(gate, links), *(prose(note["text"]) for note in gate["notes"])]
    title = f"bugrank gate: {say.outcome(gate)}, as {say.cause(gate)}"
    return markdown.render(title, links, " ".join(say.next_steps(gate)), gate["warnings"], blocks)


def _title(gate: GateDocument, row: ChangeRow | RiskyChange, links: Links) -> str:
    if row["subject"] is not None:
        return f"{markdown.commit(links, row['sha'])} {markdown.subject(links, row['subject'])}"
    if common.is_uncommitted(gate):
        return say.title(gate, row).capitalize()
    return f"The change since {code(gate['base_name'])}"


def _listed(facts: dict[str, str]) -> str:
    return "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items() if fact)


def _missing_fix(gate: GateDocument, row: BlockingChange, links: Links) -> list[str]:
    lines = markdown.lines(links, row["path"], row["line"], row["end_line"])
    facts = {
        "Why it blocks": prose(row["why"], links),
        "The faulty code": f"{markdown.file(links, row['path'])} {lines}",
        "To pick it": code(say.pick_command(row)),
        "To do without it": code(row["accept_command"]),
    }
    return [f"### Missing fix: {_title(gate, row, links)}", _listed(facts)]


def _blocking(gate: GateDocument, row: BlockingChange, links: Links) -> list[str]:
    places = []
    for place in row["places"]:
        untested = common.never_ran(place)
        places.append(parts.place_in_markdown(place, links) + (f": {untested}" if untested else ""))
    if more := row["place_count"] - len(places):
        places.append(f"and {more:,} more: {code(row['review_command'])}")
    facts = {
        "Why it blocks": prose(row["why"], links),
        "Risk": prose(f"{say.risk(gate, row)}: {'; '.join(risks_of(row))}"),
        "Read first": "".join(f"\n  - {place}" for place in places),
        "To do": "" if row["todo"] in say.next_steps(gate) else prose(row["todo"]),
        "To sign off": code(row["accept_command"]),
    }
    return [f"### {_title(gate, row, links)}", _listed(facts)]


def _cleared(gate: GateDocument, links: Links) -> list[str]:
    rows = [[row["rank"], say.chance(row), _title(gate, row, links), prose(row["why"])] for row in gate["cleared"]]
    return ["### Cleared", markdown.table(["#", "Chance", "Change", "Cleared by"], rows, right=(0, 1))] if rows else []


def _beyond_top(gate: GateDocument, links: Links) -> list[str]:
    if not (others := gate["beyond_top"]):
        return []
    rows = [[row["rank"], percent(row["probability"]), _title(gate, row, links)] for row in others[:_MOST_BEYOND_TOP]]
    table = markdown.table(["#", "Chance", "Change"], rows, right=(0, 1))
    summary = f"The first {len(rows)}" if len(rows) < len(others) else f"The {count(len(rows), 'change')}"
    return ["### Also risky", prose(say.beyond_top(gate)), markdown.folded(summary, table)]
