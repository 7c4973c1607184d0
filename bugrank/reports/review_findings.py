"""A review's notes and places as findings, for SARIF, Code Quality and annotations."""

from bugrank.common.wording import one_line
from bugrank.documents.notes import NOTE_KINDS, Note
from bugrank.documents.review import PlaceRow, ReviewDocument
from bugrank.reports.change_sentences import never_ran
from bugrank.reports.formats.findings import Finding, Findings, Rule, Severity, told_apart
from bugrank.reports.sentences import joined

_CATEGORY = "bugrank/review"
_PLACE_RULE = Rule(
    "bugrank/place-to-read",
    "note",
    "Changed place to read",
    "These changed lines are among those to read first. That is a forecast from history, not a defect.",
    "Read the places in the order of their ranks, and run the tests that `bugrank review` lists.",
)
_NOTE_RULES = {name: Rule(f"bugrank/{name.replace('_', '-')}", "warning", *kind) for name, kind in NOTE_KINDS.items()}


def findings(review: ReviewDocument) -> Findings:
    # Notes come first, since only the first few findings become annotations.
    found = [_of_note(note) for note in review["notes"]]
    found += [_of_place(review, place) for place in review["places"]]
    category = f"{_CATEGORY}/{review['folder']}" if review["folder"] else _CATEGORY
    keys = ("revision", "as_of", "base", "scope", "probability", "percentile", "expected_bugs")
    rules = [_PLACE_RULE, *_NOTE_RULES.values()]
    return Findings(category, rules, told_apart(found), {key: review.get(key) for key in keys})


def _of_place(review: ReviewDocument, place: PlaceRow) -> Finding:
    name = f"{place['name']}: " if place["name"] else ""
    facts = filter(None, [never_ran(place), *place["reasons"]])
    message = joined([f"Place {place['rank']:,} of {review['size']['places']:,} to read", name + "; ".join(facts)])
    severity: Severity = "warning" if place["never_ran"] else "note"
    properties = {"rank": place["rank"], "never_ran": place["never_ran"]}
    lines = place["line"], place["end_line"]
    return Finding(_PLACE_RULE, severity, place["path"], *lines, message, properties, place["name"])


def _of_note(note: Note) -> Finding:
    rule = _NOTE_RULES[note["kind"]]
    line = note["line"] or 1
    return Finding(rule, rule.severity, note["path"], line, line, one_line(note["text"]), {})
