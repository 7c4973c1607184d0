"""Documents cut down to what an agent should read: facts first, and each list up to a limit."""

from collections.abc import Mapping, Sequence
from typing import Any

from bugrank.common.wording import shortened
from bugrank.documents import rows_of
from bugrank.documents.backports import BackportsDocument
from bugrank.documents.causes import CausesDocument, FixRow
from bugrank.documents.explain import ExplainDocument, LinesDocument
from bugrank.documents.notes import NOTE_KINDS, Note
from bugrank.documents.review import ReviewDocument
from bugrank.documents.scan import ScanDocument

Answer = dict[str, Any]

DEFAULT_LIMIT, MAX_LIMIT = 10, 200
LONGEST_TEXT = 300
_NEVER_CUT = ("path", "test_commands", "cherry_pick")
_COMMIT = ("sha", "landed", "subject")


def of_explain(document: ExplainDocument | LinesDocument) -> Answer:
    if document["about"] == "file":
        return {
            **_only(document, "path"),
            "fixes": _rows(document["fixes"], *_COMMIT, "issues"),
            **_only(document, "open_bugs", "tests", "test_commands", "changes_with"),
            "functions": _rows(document["functions"], "name", "line", "end_line"),
            **_only(document, "rank", "ranked", "reasons", "not_ranked"),
        }
    return {
        **_only(document, "path", "name"),
        "fixes": _rows(document["fixes"], *_COMMIT, "issues", "tests"),
        **_only(document, "chains", "test_commands"),
        "lines": [
            {**_only(row, "line", "end_line", *_COMMIT, "uncommitted"), "fixes": _rows(row["fixes"], "sha")}
            for row in document["lines"]
        ],
        **_only(document, "first_written"),
    }


def of_review(document: ReviewDocument) -> Answer:
    return {
        **_only(document, "scope", "base_name"),
        "notes": list(map(_note, document["notes"])),
        **_only(document, "tests", "test_commands"),
        "places": _rows(document["places"], "path", "line", "end_line", "name", "reasons"),
        "changes": _rows(document["changes"], "sha", "subject", "blocks", "cleared_by", "probability"),
        **_only(document, "probability", "percentile"),
    }


def _note(note: Note) -> Answer:
    """A note's sentence mixes our words with the repository's. Where it has fields that say the same, it goes."""
    fields = {key: value for key, value in note.items() if key not in ("kind", "path", "line", "text")}
    kind = NOTE_KINDS[note["kind"]]
    return {**_only(note, "kind", "path", "line"), **(fields or _only(note, "text")), "advice": kind.help}


def of_causes(document: CausesDocument) -> Answer:
    summary = document["summary"]
    if summary["fixes"] == 1:
        return {"fixes": list(map(_fix, document["fixes"]))}
    return {
        "fixes": list(map(_fix, document["fixes"])),
        "chains": [
            {**_only(each, "path", "name"), "steps": _rows(each["steps"], "sha", "role")} for each in summary["chains"]
        ],
        "summary": _only(summary, "fixes", "with_cause", "median_life_days", "checked", "agreed"),
    }


def _fix(fix: FixRow) -> Answer:
    return {**_only(fix, *_COMMIT, "cause", "fixed_in", "note"), "affected_releases": len(fix["affected"])}


def of_backports(document: BackportsDocument) -> Answer:
    return {
        **_only(document, "branch", "from"),
        "missing": _rows(document["missing"], *_COMMIT, "follows", "applies", "needs", "reasons", "probability"),
        "cherry_pick": document["cherry_picks"]["command"],
        **_only(document, "missing_fixes"),
    }


def of_scan(document: ScanDocument) -> Answer:
    keys = ("rank", "path", "name", "line", "end_line", "reasons", "open_bugs", "probability")
    return {"ranking": _rows(rows_of(document), *keys), **_only(document, "ranked", "horizon_days", "check")}


def limited(answer: Answer, document: Mapping[str, Any], limit: int, totals: Mapping[str, int]) -> Answer:
    """Cut every list to the limit, and say what that left out. `totals` has the lists that came already cut."""
    left_out: dict[str, int] = {}

    def cut(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cut(f"{key}.{name}" if key else name, each) for name, each in value.items()}
        if isinstance(value, list):
            if (hidden := totals.get(key, len(value)) - len(value[:limit])) > 0:
                left_out[key] = left_out.get(key, 0) + hidden
            return [cut(key, each) for each in value[:limit]]
        return shortened(value, LONGEST_TEXT) if isinstance(value, str) and not key.endswith(_NEVER_CUT) else value

    found = {**cut("", {**answer, **_only(document, "warnings", "revision")}), "limit": limit}
    if left_out:
        how = f"Call again with a higher limit, up to {MAX_LIMIT}" if limit < MAX_LIMIT else "Ask about less at once"
        found |= {"left_out": left_out, "more": f"{how}."}
    return found


def _only(row: Mapping[str, Any], *keys: str) -> Answer:
    return {key: row[key] for key in keys if key in row}


def _rows(rows: Sequence[Mapping[str, Any]], *keys: str) -> list[Answer]:
    return [_only(row, *keys) for row in rows]
