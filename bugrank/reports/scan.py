"""The report of `bugrank scan`."""

from bugrank.common.settings import LIKELY, ROWS_KEY
from bugrank.common.wording import count, percent
from bugrank.documents import rows_of
from bugrank.documents.scan import ScanDocument, ScanRow
from bugrank.documents.site import Site
from bugrank.reports.formats import CiReport, Screen, Sheet, markdown
from bugrank.reports.formats.findings import Finding, Findings, Rule, Severity
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import Links
from bugrank.reports.notebook import Excerpt, View
from bugrank.reports.sentences import (
    SUSPECT,
    chance_of_fix,
    chance_style,
    check_sentence,
    joined,
    model_sentence,
    reading_sentence,
)

_INDENT = 13


def _draw(screen: Screen, scan: ScanDocument) -> None:
    rows = rows_of(scan)
    screen.paragraph(_headline(scan), style="bold")
    screen.line()
    screen.line((f"  #  chance  {scan['level']}", "bold"))
    for row in rows:
        chance = (f"{percent(row['probability']):>8}", chance_style(row["probability"]))
        name = f"{row['name']}  {row['path']}:{row['line']}-{row['end_line']}" if "name" in row else row["path"]
        screen.line(f"{row['rank']:>3}", chance, "  ", (name, "bold"), (" *" if row["suspect"] else "", "magenta"))
        screen.facts(row["reasons"], _INDENT)
        if function := row.get("riskiest_function"):
            lines = f"lines {function['line']}-{function['end_line']}"
            screen.paragraph(f"look at {function['name']}, {lines}", _INDENT, "cyan")
        for bug in row["open_bugs"]:
            screen.paragraph(f"open bug {bug['key']}: {bug['title']}", _INDENT, "red")
    screen.line()
    if any(row["suspect"] for row in rows):
        screen.paragraph(f"* {SUSPECT}.")
    screen.paragraph(reading_sentence(scan["reading"]))
    screen.paragraph(model_sentence(scan["model"], scan["level"]))
    # Broken between its clauses, so that no ranker is parted from its number.
    for clause in _check_sentence(scan).replace("; ", ";\n").splitlines():
        screen.paragraph(clause, style="bold")


def _headline(scan: ScanDocument) -> str:
    shown = len(rows_of(scan))
    order = ", by chance per line" if scan["by"] == "density" else ""
    return (
        f"Chance of a fix within {count(scan['horizon_days'], 'day')} of {scan['revision'][:10]} "
        f"({scan['as_of'][:10]}): {shown:,} of {count(scan['ranked'], scan['level'])}{order}"
    )


def _check_sentence(scan: ScanDocument) -> str:
    return check_sentence(scan["check"], scan["level"], scan["by"])


def _sheet(scan: ScanDocument) -> Sheet:
    where = [] if scan["level"] == "file" else ["name", "line", "end_line"]
    last = ["riskiest_function"] if scan["level"] == "file" else []
    columns = ["rank", "path", *where, "probability", "lines", "state", "suspect", "reasons", "open_bugs", *last]
    return Sheet(columns, map(_flat, rows_of(scan)))


def _flat(row: ScanRow) -> dict[str, object]:
    function = row.get("riskiest_function")
    bugs = [bug["key"] for bug in row["open_bugs"]]
    return {**row, "open_bugs": bugs, "riskiest_function": function and function["name"]}


def _markdown(scan: ScanDocument, site: Site) -> str:
    links = Links(site, scan["revision"])
    rows = [[row["rank"], percent(row["probability"]), _place(row, links), _why(row, links)] for row in rows_of(scan)]
    blocks = [
        f"**{prose(_check_sentence(scan))}**",
        markdown.table(["#", "Chance", scan["level"].capitalize(), "Why"], rows, right=(0, 1)),
        prose(reading_sentence(scan["reading"])),
        prose(model_sentence(scan["model"], scan["level"])),
    ]
    title = f"bugrank: the {ROWS_KEY[scan['level']]} most likely to need a fix"
    return markdown.render(title, links, f"{_headline(scan)}.", scan["warnings"], blocks)


def _place(row: ScanRow, links: Links) -> str:
    file = markdown.file(links, row["path"])
    if "name" not in row:
        return file
    return f"{code(row['name'])} in {file}, {markdown.lines(links, row['path'], row['line'], row['end_line'])}"


def _why(row: ScanRow, links: Links) -> str:
    parts = [prose("; ".join(row["reasons"])) + "."]
    if row["suspect"]:
        parts.append(f"**{SUSPECT.capitalize()}.**")
    if function := row.get("riskiest_function"):
        lines = markdown.lines(links, row["path"], function["line"], function["end_line"])
        parts.append(f"Look at {code(function['name'])}, {lines}.")
    for bug in row["open_bugs"]:
        address = links.issue(bug["key"], bug["url"])
        parts.append(f"Open bug {markdown.link(bug['key'] + ' ' + bug['title'], address)}.")
    return " ".join(parts)


def _html(scan: ScanDocument, site: Site) -> str:
    from bugrank.reports import scan_page

    return scan_page.render(scan, Links(site, scan["revision"]))


def _findings(scan: ScanDocument) -> Findings:
    level = scan["level"]
    rule = Rule(
        f"bugrank/risky-{level}",
        "note",
        f"Risky {level}",
        f"By its history, this {level} is among those most likely to need a bug fix. It is a forecast, not a defect.",
        "Review and test changes here first. `bugrank explain PATH` gives the evidence.",
    )
    found = [_finding(rule, row, scan["horizon_days"]) for row in rows_of(scan)]
    return Findings(rule.id, [rule], found, {key: scan.get(key) for key in ("revision", "as_of", "check")})


def _finding(rule: Rule, row: ScanRow, horizon_days: int) -> Finding:
    name, function = row.get("name"), row.get("riskiest_function")
    chance = f"{chance_of_fix(row['probability'], horizon_days)} (rank {row['rank']}): {'; '.join(row['reasons'])}"
    sentences = [chance if name is None else f"{name}: {chance}"]
    if row["suspect"]:
        sentences.append(SUSPECT.capitalize())
    if function:
        sentences.append(f"Look first at {function['name']}")
    sentences += [f"Open bug {bug['key']}: {bug['title']}" for bug in row["open_bugs"]]
    severity: Severity = "warning" if row["probability"] >= LIKELY else "note"
    place = function or row
    line = max(place.get("line", 1), 1)
    end_line = max(place.get("end_line", 1), line)
    properties = {"rank": row["rank"], "probability": row["probability"]}
    return Finding(rule, severity, row["path"], line, end_line, joined(sentences), properties, name)


def view(scan: ScanDocument) -> View:
    name = [] if scan["level"] == "file" else ["name"]
    table = Excerpt("files", rows_of(scan), ["rank", "probability", *name, "path", "reasons"])
    return View([_headline(scan), _check_sentence(scan), model_sentence(scan["model"], scan["level"])], [table])


REPORT = CiReport(table=_draw, csv=_sheet, markdown=_markdown, html=_html, findings=_findings)
