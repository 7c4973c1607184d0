"""The report of `bugrank explain PATH`."""

from collections import Counter
from functools import partial

from bugrank.common.wording import count, first_few, one_line, percent
from bugrank.documents.explain import Expert, ExplainDocument, NotRanked, PartnerRow, PastFix, TracedFix
from bugrank.documents.scan import OpenBug
from bugrank.reports.commit_lines import draw_commit, draw_more
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View
from bugrank.reports.sentences import SUSPECT, chance_of_fix, chance_style, model_sentence

CSV_COLUMNS = ("section", "item", "value", "date", "detail")
FIXES_SHOWN, _BUGS_SHOWN, _ORIGINS_SHOWN, _YEARS_SHOWN = 8, 5, 3, 6
# A factor's effect is its pull on the score, against a typical file.
_SLIGHT, _STRONG = 0.1, 1.0


def _draw(screen: Screen, file: ExplainDocument, every_row: bool = False) -> None:
    screen.line((file["path"], "bold"))
    if file["not_ranked"]:
        _draw_not_ranked(screen, file["not_ranked"])
    else:
        _draw_standing(screen, file)
    _draw_bugs(screen, file["open_bugs"], None if every_row else _BUGS_SHOWN)
    _draw_fixes(screen, file["fixes"], None if every_row else FIXES_SHOWN)
    _draw_origins(screen, file["origins"], None if every_row else _ORIGINS_SHOWN)
    if file["functions"]:
        screen.heading("Riskiest functions")
    for function in file["functions"]:
        _entry(screen, function["name"], f"lines {function['line']}-{function['end_line']}")
        screen.facts(function["reasons"], 4, "dim")
    if file["changes_with"]:
        screen.heading("Changes with")
    for partner in file["changes_with"]:
        _entry(screen, partner["path"], _shared(partner))
    if file["tests"] or not file["not_ranked"]:
        screen.heading("Tests to run")
        for test in file["tests"]:
            _entry(screen, test["path"], test["why"])
        for command in file["test_commands"]:
            screen.line("  ", ("Run: ", "bold"), command)
        if not file["tests"]:
            screen.paragraph("None is named after it, or usually changes with it.", 2)
    if file["experts"]:
        screen.heading("Who knows it best")
    for expert in file["experts"]:
        _entry(screen, expert["name"], _record(expert))
    if file["model"]:
        screen.line()
        screen.paragraph(f"{model_sentence(file['model'])} `bugrank backtest` shows how far to trust it.")


def _entry(screen: Screen, name: str, detail: str) -> None:
    if len(one_line(name)) + len(detail) + 4 <= screen.width:
        screen.line("  ", (name, "cyan"), "  ", detail)
    else:
        screen.line("  ", (name, "cyan"))
        screen.paragraph(detail, 4)


def _draw_not_ranked(screen: Screen, reason: NotRanked) -> None:
    screen.paragraph(f"Not ranked: {reason['why']}. {reason['remedy']}")
    if reason["option"]:
        screen.line("  ", reason["option"])


def _standing_sentences(file: ExplainDocument) -> list[str]:
    chance, mean, ranked = file["probability"], file["mean_probability"], file["ranked"]
    assert chance is not None and mean is not None and ranked is not None
    return [
        f"{chance_of_fix(chance, file['horizon_days'])} of {file['revision'][:10]} ({file['as_of'][:10]}).",
        f"Rank {file['rank']:,} of {count(ranked, 'file')}, whose mean is {percent(mean)}.",
    ]


def _draw_standing(screen: Screen, file: ExplainDocument) -> None:
    chance, rank = _standing_sentences(file)
    screen.paragraph(chance, style=chance_style(file["probability"] or 0))
    screen.paragraph(rank)
    if file["suspect"]:
        screen.paragraph(f"{SUSPECT.capitalize()}.", style="magenta")
    by_verdict: dict[str, list[str]] = {}
    for factor in file["factors"]:
        by_verdict.setdefault(_verdict(factor["effect"]), []).append(factor["fact"])
    screen.heading("Why, against a typical file here")
    for verdict, facts in by_verdict.items():
        for fact in facts:
            screen.labelled(f"  {verdict:<17}", fact)


def _verdict(effect: float) -> str:
    if abs(effect) < _SLIGHT:
        return "hardly matters"
    verdict = "raises it" if effect > 0 else "lowers it"
    return f"{verdict} a lot" if abs(effect) >= _STRONG else verdict


def _draw_bugs(screen: Screen, bugs: list[OpenBug], limit: int | None) -> None:
    if bugs:
        screen.heading(count(len(bugs), "open bug that names it", "open bugs that name it"))
    for bug in bugs[:limit]:
        screen.paragraph(f"{bug['key']}: {bug['title']}", 2, "red")
    draw_more(screen, 2, len(bugs) - len(bugs[:limit]))


def _draw_fixes(screen: Screen, fixes: list[PastFix], limit: int | None) -> None:
    if not fixes:
        screen.heading("No fix has changed it")
        return
    # The number is the one that the ranking, its page and `bugrank metrics` count.
    counted = [fix for fix in fixes if fix["counted"]]
    title = count(len(counted), "fix")
    if others := len(fixes) - len(counted):
        title += f", and {others:,} more that the ranking does not count"
    screen.heading(f"{title}, newest first" if len(fixes) > 1 else title)
    shown, years = fixes[:limit], Counter(int(fix["landed"][:4]) for fix in counted)
    if len(fixes) > FIXES_SHOWN and len(years) > 1:
        recent = range(max(years), min(years) - 1, -1)[:_YEARS_SHOWN]
        earlier = len(counted) - sum(years[year] for year in recent)
        facts = [f"{year}: {years[year]}" for year in recent]
        screen.facts([*facts, f"earlier: {earlier}"] if earlier else facts, 2)
    for fix in shown:
        draw_commit(screen, 2, fix, fix["issues"], "" if fix["counted"] else " *")
    draw_more(screen, 2, len(fixes) - len(shown))
    if not all(fix["counted"] for fix in shown):
        screen.paragraph("* not counted: it changed too many files, or came before this was product source", 2, "dim")


def _draw_origins(screen: Screen, origins: list[TracedFix], limit: int | None) -> None:
    if origins:
        screen.heading("Where its last bugs came from")
    for traced in origins[:limit]:
        commits, fix, cause = traced["introduced_by"], traced["fix"][:10], traced["cause"]
        changed = f"changed {count(traced['lines'], 'line')}" if traced["lines"] else "changed no line that was there"
        if cause is None or traced["confidence"] is None:
            screen.paragraph(f"Fix {fix} {changed}, and has no known cause", 2)
        else:
            sure = "as it says itself" if traced["confidence"] == 1 else f"{percent(traced['confidence'])} sure"
            screen.paragraph(f"Fix {fix} {changed}. Its cause, {sure}:", 2)
            draw_commit(screen, 4, cause)
        if others := [commit["sha"][:10] for commit in commits if not cause or commit["sha"] != cause["sha"]]:
            screen.paragraph(f"Lines of it came from {first_few(others, limit or len(others))}", 4, "dim")
        if untraced := traced["lines"] - sum(commit["lines"] for commit in commits):
            why = f", as {traced['note']}" if traced["note"] else ""
            screen.paragraph(f"{count(untraced, 'line')} not traced{why}", 4, "dim")
    draw_more(screen, 2, len(origins) - len(origins[:limit]))


def _shared(partner: PartnerRow) -> str:
    return f"in {partner['together']:,} of {partner['commits']:,} commits"


def _record(expert: Expert) -> str:
    last = "the latest " if expert["commits"] > 1 else ""
    away = "" if expert["active"] else "; away for over a year"
    return f"{count(expert['commits'], 'commit')}, {last}on {expert['last_change'][:10]}{away}"


def _sheet(file: ExplainDocument) -> Sheet:
    """Give one fact a row, as the sections have no columns in common."""
    rows: list[tuple[object, ...]]
    if reason := file["not_ranked"]:
        rows = [("not_ranked", file["path"], reason["role"], file["as_of"], reason["why"])]
    else:
        rows = [(key, file["path"], file.get(key), file["as_of"], None) for key in ("probability", "rank", "state")]
    rows += [("factor", f["topic"], f["effect"], None, f["fact"]) for f in file["factors"]]
    rows += [("open_bug", bug["key"], bug["url"], None, bug["title"]) for bug in file["open_bugs"]]
    rows += [("fix", fix["sha"], fix["issues"], fix["landed"], fix["subject"]) for fix in file["fixes"]]
    for traced in file["origins"]:
        rows += [("origin", c["sha"], traced["fix"], c["landed"], c["subject"]) for c in traced["introduced_by"]]
    rows += [("function", f["name"], f"{f['line']}-{f['end_line']}", None, f["reasons"]) for f in file["functions"]]
    rows += [("changes_with", p["path"], p["together"], None, _shared(p)) for p in file["changes_with"]]
    rows += [("test", test["path"], None, None, test["why"]) for test in file["tests"]]
    rows += [("expert", e["name"], e["commits"], e["last_change"], _record(e)) for e in file["experts"]]
    return Sheet(CSV_COLUMNS, [dict(zip(CSV_COLUMNS, row, strict=True)) for row in rows])


def view(file: ExplainDocument) -> View:
    reason = file["not_ranked"]
    standing = [f"Not ranked: {reason['why']}."] if reason else _standing_sentences(file)
    factors = [{"fact": factor["fact"], "effect": _verdict(factor["effect"])} for factor in file["factors"]]
    tables = [
        Excerpt("factors", factors, ["effect", "fact"]),
        Excerpt("open_bugs", file["open_bugs"], ["key", "title"]),
        Excerpt("fixes", file["fixes"], ["sha", "landed", "subject", "counted"]),
        Excerpt("functions", file["functions"], ["name", "line", "reasons"], file["path"]),
        Excerpt("changes_with", file["changes_with"], ["path", "together", "commits"]),
        Excerpt("tests", file["tests"], ["path", "why"]),
        Excerpt("experts", file["experts"], ["name", "commits", "last_change"]),
    ]
    return View([file["path"], *standing], tables)


REPORT = Report(_draw, _sheet)
FULL_REPORT = Report(partial(_draw, every_row=True), _sheet)
