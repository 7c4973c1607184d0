"""The report of `bugrank explain PATH:LINE`."""

from functools import partial

from bugrank.common.wording import count, line_span
from bugrank.documents.causes import DatedCommit
from bugrank.documents.explain import FixTest, LinesDocument, LinesRow, ShapingFix
from bugrank.reports.commit_lines import draw_chain, draw_commit, draw_more, draw_whole_commit
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View

CSV_COLUMNS = ("path", "line", "end_line", "sha", "fix", "landed", "subject", "issues", "tests")
# What keeps the table to one screen.
_WRITERS_SHOWN, _FIXES_SHOWN, _TESTS_SHOWN, _STEPS_SHOWN = 2, 4, 1, 4
_FEW_FIXES, _TESTS_OF_FEW_FIXES = 2, 3


def _draw(screen: Screen, document: LinesDocument, every_row: bool = False) -> None:
    screen.line((_place(document), "bold"), f"  {document['name']}" if document["name"] else "")
    _draw_writers(screen, document, None if every_row else _WRITERS_SHOWN)
    _draw_fixes(screen, document, every_row)
    chains = document["chains"] if every_row else document["chains"][:1]
    for chain in chains:
        hidden = len(document["chains"]) - len(chains)
        screen.heading("A fix that took several tries" + (f" (--all lists {hidden:,} more)" if hidden else ""))
        draw_chain(screen, chain, None if every_row else _STEPS_SHOWN)
    if document["test_commands"]:
        screen.line()
    for command in document["test_commands"]:
        screen.line(("Run their tests: ", "bold"), command)


def _draw_writers(screen: Screen, document: LinesDocument, limit: int | None) -> None:
    """List each commit once, newest first, with its lines."""
    rows_of: dict[str | None, list[LinesRow]] = {}
    for row in sorted(document["lines"], key=lambda row: (row["uncommitted"], row["landed"] or ""), reverse=True):
        rows_of.setdefault("uncommitted" if row["uncommitted"] else row["sha"], []).append(row)
    shown = list(rows_of)[:limit]
    for rows in map(rows_of.__getitem__, shown):
        row, which = rows[0], f" ({_which_lines(rows)})" if len(rows_of) > 1 else ""
        if row["sha"]:
            commit = DatedCommit(sha=row["sha"], landed=row["landed"] or "", subject=row["subject"] or "")
            draw_commit(screen, "  written by ", commit, after=which)
        else:
            screen.line("  ", "not yet committed" if row["uncommitted"] else "older than this clone", (which, "cyan"))
    draw_more(screen, 2, len(rows_of) - len(shown))
    if (first := document["first_written"]) and first["sha"] not in shown:
        draw_commit(screen, "  dates from ", first)


def _which_lines(rows: list[LinesRow]) -> str:
    """Name lines that stand together, and only count scattered ones."""
    first, last = rows[0]["line"], rows[-1]["end_line"]
    size = sum(row["end_line"] - row["line"] + 1 for row in rows)
    if size != last - first + 1:
        return count(size, "line")
    return f"{'lines' if size > 1 else 'line'} {line_span(first, last)}"


def _draw_fixes(screen: Screen, document: LinesDocument, every_row: bool) -> None:
    fixes = document["fixes"]
    screen.heading(_headline(document) + (", newest first" if len(fixes) > 1 else ""))
    has_room = every_row or len(fixes) <= _FEW_FIXES
    shown = fixes if every_row else fixes[:_FIXES_SHOWN]
    for fix in shown:
        if has_room:
            draw_whole_commit(screen, fix, fix["issues"])
        else:
            draw_commit(screen, 2, fix, fix["issues"])
        _draw_tests(screen, fix, None if every_row else _TESTS_OF_FEW_FIXES if has_room else _TESTS_SHOWN)
    draw_more(screen, 2, len(fixes) - len(shown))


def _draw_tests(screen: Screen, fix: ShapingFix, limit: int | None) -> None:
    shown = fix["tests"][:limit]
    for test in shown:
        hidden = len(fix["tests"]) - len(shown) if test is shown[-1] else 0
        screen.line((f"    test: {_test(test)}{f', and {hidden:,} more' if hidden else ''}", "dim"))


def _test(test: FixTest) -> str:
    if test["path"] is None:
        return f"{test['name']}, which is gone"
    where = f"{test['path']}:{test['line']} {test['name']}" if test["line"] else test["path"]
    return f"{where}, which is switched off" if test["state"] == "switched off" else where


def _place(document: LinesDocument) -> str:
    return f"{document['path']}:{line_span(document['line'], document['end_line'])}"


def _headline(document: LinesDocument) -> str:
    these = "these lines" if document["end_line"] > document["line"] else "this line"
    return f"{count(len(document['fixes']), 'fix') if document['fixes'] else 'No fix'} shaped {these}"


def _sheet(document: LinesDocument) -> Sheet:
    """Give a row for each fix of each run of lines, and one for a run that no fix shaped."""
    rows: list[dict[str, object]] = []
    for run in document["lines"]:
        own = {"path": document["path"], "line": run["line"], "end_line": run["end_line"], "sha": run["sha"]}
        fixes = [{**fix, **own, "fix": fix["sha"], "tests": list(map(_test, fix["tests"]))} for fix in run["fixes"]]
        rows += fixes or [dict.fromkeys(CSV_COLUMNS) | own]
    return Sheet(CSV_COLUMNS, rows)


def view(document: LinesDocument) -> View:
    fixes = [{**fix, "tests": list(map(_test, fix["tests"]))} for fix in document["fixes"]]
    tables = [
        Excerpt("fixes", fixes, ["sha", "landed", "subject", "tests"]),
        Excerpt("lines", document["lines"], ["line", "end_line", "sha", "landed", "subject"], document["path"]),
    ]
    return View([_place(document), f"{_headline(document)}."], tables)


REPORT = Report(_draw, _sheet)
FULL_REPORT = Report(partial(_draw, every_row=True), _sheet)
