"""What blocks the gate as findings, for SARIF, Code Quality and annotations."""

from bugrank.common.wording import one_line
from bugrank.documents.gate import BlockingChange, GateDocument, risks_of
from bugrank.documents.notes import NOTE_KINDS
from bugrank.reports import gate_sentences as say
from bugrank.reports.change_sentences import named_location
from bugrank.reports.formats.findings import Finding, Findings, Rule, Severity
from bugrank.reports.sentences import joined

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


def findings(gate: GateDocument) -> Findings:
    rule = _rule(gate)
    category = f"{rule.id}/{gate['folder']}" if gate["folder"] else rule.id
    found = [_finding(gate, row) for row in gate["blocking"]]
    return Findings(
        category,
        [rule, *([_MISSING_FIX_RULE] if any(map(say.is_fix, gate["blocking"])) else [])],
        found,
        {key: gate.get(key) for key in ("revision", "as_of", "passed")},
    )


def _finding(gate: GateDocument, row: BlockingChange) -> Finding:
    sentences = [f"Not cleared: {say.title(gate, row)}", f"{say.risk(gate, row)}: {'; '.join(risks_of(row))}"]
    if gate["policy"] == "notes" or say.is_fix(row):
        sentences[1] = row["why"]
    if row["places"]:
        sentences.append(f"Read first: {', '.join(map(named_location, row['places']))}")
    message = f"{joined([*sentences, row['todo']])} To sign off: {row['accept_command']}"
    severity: Severity = "warning" if gate["advisory"] else "error"
    properties = {key: row.get(key) for key in ("rank", "probability", "percentile", "sha")}
    # Two landings may start in one file. A branch's commit differs on every push, and must not name its alert.
    name = None if row["subject"] is None else row["sha"]
    return Finding(
        _MISSING_FIX_RULE if say.is_fix(row) else _rule(gate),
        severity,
        row["path"],
        row["line"],
        row["end_line"],
        one_line(message),
        properties,
        name,
    )
