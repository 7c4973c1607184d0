"""The report of `bugrank causes`."""

from bugrank.common.wording import count, line_span, percent, shortened, without_parameters
from bugrank.documents.causes import Cause, CausesDocument, ChainStep, DatedCommit, FixRow
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.links import SHORT_ID
from bugrank.reports.notebook import Excerpt, View

_INDENT = 6
_PLACES_SHOWN, _OTHERS_SHOWN = 3, 4
_WORTH_NAMING = 0.15
_SOURCES = {"trailer": "named in the fix's trailer", "revert": "reverted by the fix", "regression": "named by the fix"}
_COLUMNS = (
    *("sha", "landed", "subject", "cause", "cause_landed", "cause_subject", "source", "confidence"),
    *("lived_days", "release", "lines", "named", "traced", "note", "affected", "fixed_in"),
)


def _draw(screen: Screen, document: CausesDocument) -> None:
    for fix in document["fixes"]:
        screen.settle()
        _commit(screen, "fix   ", fix, "bold")
        if cause := fix["cause"]:
            _commit(screen, "cause ", cause, "")
            screen.facts(_facts(fix, cause), _INDENT, "cyan")
        if fix["note"]:
            screen.paragraph(fix["note"], _INDENT, "yellow")
        for place in _places(fix)[:_PLACES_SHOWN]:
            screen.line(" " * _INDENT, (place, "dim"))
        if (more := len(fix["lines"]) - _PLACES_SHOWN) > 0:
            screen.line(" " * _INDENT, (f"and {count(more, 'more place')}", "dim"))
        for other in fix["traced"][: 1 + _OTHERS_SHOWN]:
            worth_naming = len(document["fixes"]) == 1 or other["confidence"] >= _WORTH_NAMING
            if worth_naming and cause and other["sha"] != cause["sha"]:
                screen.paragraph(f"or {other['sha'][:10]}, {percent(other['confidence'])}: {other['why']}", _INDENT)
        screen.line()
    for sentence in _summary(document):
        screen.paragraph(sentence, style="bold")
    if chains := document["summary"]["chains"]:
        screen.heading("Where fixes needed the most tries")
    for chain in chains:
        place = f"{chain['path']}:{without_parameters(chain['name'])}" if chain["name"] else chain["path"]
        screen.line("  ", (place, "cyan"), f"  {_tries(chain['steps'])}")


def _tries(steps: list[ChainStep]) -> str:
    reverts = sum(step["role"] == "revert" for step in steps)
    tries = count(len(steps) - reverts, "fix") + (f" and {count(reverts, 'revert')}" if reverts else "")
    return f"{tries}, until {steps[-1]['landed'][:10]}"


def _commit(screen: Screen, role: str, commit: DatedCommit, style: str) -> None:
    subject = shortened(commit["subject"], max(screen.width - 28, 20))
    screen.line(role, (commit["sha"][:10], "yellow"), f" {commit['landed'][:10]} ", (subject, style))


def _facts(fix: FixRow, cause: Cause) -> list[str]:
    how = _SOURCES.get(cause["source"]) or f"{percent(cause['confidence'])} sure: {fix['traced'][0]['why']}"
    return [how, f"lived {count(cause['lived_days'], 'day')}", *_releases(fix["affected"], fix["fixed_in"])]


def _releases(affected: list[str], fixed_in: list[str]) -> list[str]:
    if not affected:
        return ["in no release"]
    in_all = f" ({len(affected):,} releases hold it)" if len(affected) > 1 else ""
    return [
        f"first shipped in {affected[0]}{in_all}",
        f"fixed in {', '.join(fixed_in)}" if fixed_in else "no release has the fix yet",
    ]


def _places(fix: FixRow) -> list[str]:
    return [f"{place['path']}:{line_span(place['line'], place['end_line'])}" for place in fix["lines"]]


def _summary(document: CausesDocument) -> list[str]:
    summary = document["summary"]
    fixes = count(summary["fixes"], "fix") + (
        f" since {document['since'].removesuffix('T00:00:00Z')}" if document["since"] else ""
    )
    if summary["fixes"] == 1 and summary["with_cause"]:  # its row says it all
        return [
            "The fix names its cause."
            if summary["named"]
            else "The fix names no cause, so take the traced one as a lead."
        ]
    if summary["median_life_days"] is None or summary["found_within_horizon"] is None:
        return [f"No cause was found for {fixes}." if summary["fixes"] else "No fix to trace."]
    sentences = [
        f"{summary['with_cause']:,} of {fixes} have a cause. The median bug lived "
        f"{count(round(summary['median_life_days']), 'day')}, and {summary['found_within_horizon']:.0%} were fixed "
        f"within {count(document['horizon_days'], 'day')}."
    ]
    if not summary["checked"]:
        return [*sentences, "Not checked here: no fix names its cause. Take a traced cause as a lead."]
    checked = count(summary["checked"], "fix names its cause", "fixes name their cause")
    return [*sentences, f"{checked}, and tracing the code alone put that first for {summary['agreed']:,}."]


def _sheet(document: CausesDocument) -> Sheet:
    return Sheet(_COLUMNS, map(_sheet_row, document["fixes"]))


def _sheet_row(fix: FixRow) -> dict[str, object]:
    row: dict[str, object] = {**fix, "lines": _places(fix), "traced": [each["sha"] for each in fix["traced"]]}
    if cause := fix["cause"]:
        named = {"cause": cause["sha"], "cause_landed": cause["landed"], "cause_subject": cause["subject"]}
        row = {**cause, **row, **named}
    return row


def cause_rows(document: CausesDocument) -> list[dict[str, object]]:
    """List each fix's one cause, beside the fix's id."""
    return [{"fix": fix["sha"], **fix["cause"]} for fix in document["fixes"] if fix["cause"]]


def view(document: CausesDocument) -> View:
    columns = ["fix", "sha", "subject", "source", "confidence", "lived_days", "release"]
    causes = [{**row, "fix": str(row["fix"])[:SHORT_ID]} for row in cause_rows(document)]
    fixes = Excerpt("fixes", document["fixes"], ["sha", "landed", "subject"])
    return View(_summary(document), [fixes, Excerpt("causes", causes, columns)])


REPORT = Report(_draw, _sheet)
