"""A scan's HTML page, which needs the document's overview."""

import re
from collections.abc import Iterable

from bugrank.common.settings import LIKELY, ROWS_KEY
from bugrank.common.wording import one_line
from bugrank.documents import rows_of
from bugrank.documents.scan import ROWS_IN_FULL, ROWS_WITH_FUNCTION, BriefBacktest, Check, OverviewRow, ScanDocument
from bugrank.extractors.endings import dialect_of
from bugrank.reports.formats import html
from bugrank.reports.links import Links, path_word, quoted_path
from bugrank.reports.sentences import (
    RANDOM,
    SIMPLE_RANKERS,
    SUSPECT,
    check_sentence,
    lead_sentence,
    model_sentence,
    ranker_name,
    reading_sentence,
)

LISTED = 8
_NOTICEABLE = 0.02  # a change of chance
_COLUMNS = (
    *("rank", "path", "name", "line", "end_line", "probability", "lines", "state", "suspect", "reasons"),
    *("open_bugs", "riskiest_function", "fix_count", "fixes", "tests", "earlier_rank", "earlier_probability"),
    "no_function",
)
# Why a file's evidence names no function. The page holds each sentence once, and a row holds its key.
_NO_FUNCTION = {
    "far": f"Only the first {ROWS_WITH_FUNCTION} files are searched for a function. For this one, run bugrank explain.",
    "unparsed": "No function is named, because bugrank has no parser for this kind of file.",
    "calm": "No function stands out. The file's latest changes are old, spread thinly, or outside its functions.",
}
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_MEASURES = {
    "risk": "Average precision is 1 when all the {plural} that needed a fix come first, and falls as they come later.",
    "density": "Recall in 20% of lines is the height of a curve at 20%. The simple rankers are per line too.",
}
# The table comes before the chart library, so that it works while that is still being parsed.
_SCRIPTS = ("evidence.js", "ranking.js", html.PLOTLY, "curves.js", "map_tiles.js", "tile_names.js", "treemap.js")


def render(scan: ScanDocument, links: Links) -> str:
    overview, plural, check = scan["overview"], ROWS_KEY[scan["level"]], scan["check"]
    rows, backtest, top = overview["rows"], overview["backtest"], len(rows_of(scan))
    rose, fell = movers(rows, top) if overview["since"] else ([], [])
    lead = backtest["lead"] if backtest else None
    best = lead and ranker_name(lead["over"])
    return html.render(
        "scan.html",
        links=links,
        scripts=_SCRIPTS,
        styles=["scan.css"],
        scan=scan,
        plural=plural,
        top=top,
        rows=rows,
        since=overview["since"],
        backtest=backtest,
        best=best,
        rivals=SIMPLE_RANKERS | ({best: "a random order"} if best and best not in SIMPLE_RANKERS else {}),
        lead=backtest and _lead_sentences(backtest)[str(best)],
        measure=_MEASURES[scan["by"]].format(plural=plural),
        bars=_bars(check) if check and check["buggy"] else None,
        # The page calls one ranker the best: that of all the replays, which the latest alone may contradict.
        check_sentence=check_sentence(check, scan["level"], scan["by"], name_best=backtest is None),
        reading_sentence=reading_sentence(scan["reading"]),
        model_sentence=model_sentence(scan["model"], scan["level"]),
        suspect=SUSPECT,
        suspects=[row for row in rows if row["suspect"]],
        likely=LIKELY,
        rose=rose,
        fell=fell,
        listed=LISTED,
        data=_for_scripts(scan, links),
    )


def _for_scripts(scan: ScanDocument, links: Links) -> dict[str, object]:
    overview = scan["overview"]
    commits = [
        {"sha": commit["sha"], "date": commit["date"], "subject": links.in_subject(commit["subject"], commit["issues"])}
        for commit in overview["commits"]
    ]
    return {
        "repository": links.name,
        "revision": links.short_revision,
        "links": links.patterns(),
        "quoted": _quoted([*(row["path"] for row in overview["rows"]), *overview["tests"]]),
        "long_name": html.LONG_NAME,
        "between_words": html.BETWEEN_WORDS.pattern,
        "level": scan["level"],
        "plural": ROWS_KEY[scan["level"]],
        "horizon_days": scan["horizon_days"],
        "since": overview["since"],
        "commits": commits,
        "tests": overview["tests"],
        "chart": overview["backtest"] and _chart(scan, overview["backtest"]),
        "top": len(rows_of(scan)),
        "no_function": _NO_FUNCTION,
        "rows_with_tests": ROWS_IN_FULL,
        "columns": _COLUMNS,
        "rows": [_cells(row, links) for row in overview["rows"]],
    }


def _cells(row: OverviewRow, links: Links) -> list[object]:
    bugs = [{**bug, "url": links.issue(bug["key"], bug["url"])} for bug in row["open_bugs"]]
    linked: dict[str, object] = {**row, "open_bugs": bugs}
    if function := row.get("riskiest_function"):
        linked["riskiest_function"] = {**function, "reasons": list(map(links.in_reason, function["reasons"]))}
    elif "name" not in row:
        linked["no_function"] = _why_no_function(row)
    return [linked.get(column) for column in _COLUMNS]


def _why_no_function(row: OverviewRow) -> str:
    if not dialect_of(row["path"]).parser:
        return "unparsed"
    return "far" if row["rank"] > ROWS_WITH_FUNCTION else "calm"


def _quoted(paths: Iterable[str]) -> dict[str, dict[str, str]]:
    """Spell the paths that an address or a shell cannot take as they are. The key is the path as the page shows it."""
    odd = (path for path in paths if not _PLAIN_PATH.fullmatch(path))
    return {one_line(path): {"address": quoted_path(path), "shell": path_word(path)} for path in odd}


def _chart(scan: ScanDocument, backtest: BriefBacktest) -> dict[str, object]:
    plural = ROWS_KEY[scan["level"]]
    if scan["by"] == "density":
        scale, suffix, across, up = 100, "%", "Lines read, from the top", f"Fixed {plural} found"
    else:
        scale, suffix, across, up = 1, "", f"{plural.capitalize()} read, from the top", "Of those, needed a fix"
    curves = {ranker_name(key): [round(scale * y, 2) for y in curve] for key, curve in backtest["curves"].items()}
    places = [round(scale * place) for place in backtest["places"]]
    leads = _lead_sentences(backtest)
    return {"places": places, "curves": curves, "leads": leads, "across": across, "up": up, "suffix": suffix}


def _lead_sentences(backtest: BriefBacktest) -> dict[str, str]:
    """Word our lead over each ranker that the chart can be compared with."""
    sentences = {}
    for lead in backtest["leads"]:
        name = ranker_name(lead["over"])
        is_best = lead["over"] == backtest["lead"]["over"]
        sentences[name] = lead_sentence(lead, f"{name}, the best simple ranker here" if is_best else name)
    return sentences


def _bars(check: Check) -> list[dict[str, object]]:
    meanings = SIMPLE_RANKERS | {RANDOM: "a random order"}
    return [
        {"name": ranker_name(key), "hits": f"{hits:g}", "share": hits / check["k"], "meaning": meanings.get(key, "")}
        for key, hits in sorted(({"bugrank": check["hits"]} | check["baselines"]).items(), key=lambda pair: -pair[1])
    ]


def movers(rows: list[OverviewRow], top: int) -> tuple[list[OverviewRow], list[OverviewRow]]:
    """List what rose and what fell. Rank and chance must agree: every chance drifts with the rate of fixes."""

    def change(row: OverviewRow) -> float:
        return row["probability"] - (row["earlier_probability"] or 0)

    def climbed(row: OverviewRow) -> int:
        return row["earlier_rank"] - row["rank"] if row["earlier_rank"] else row["rank"] <= top

    rose = [row for row in rows if change(row) >= _NOTICEABLE and climbed(row) > 0]
    fell = [row for row in rows if change(row) <= -_NOTICEABLE and climbed(row) < 0]
    return sorted(rose, key=change, reverse=True)[:LISTED], sorted(fell, key=change)[:LISTED]
