"""The report of `bugrank backtest`."""

from bugrank.common.settings import CHANGE_LEVEL
from bugrank.common.wording import count
from bugrank.documents.backtest import BacktestDocument, Lead
from bugrank.reports.formats import Report, Screen, Sheet
from bugrank.reports.notebook import Excerpt, View
from bugrank.reports.sentences import lead_sentence, ranker_name

_COLUMNS = {
    "hits": ("hits\n@{k}", ".1f"),
    "precision_at_k": ("precision\n@{k}", ".2f"),
    "recall_at_k": ("recall\n@{k}", ".2f"),
    "average_precision": ("AP", ".3f"),
    "recall_at_20_percent_lines": ("recall in\n20% lines", ".2f"),
    "popt": ("Popt", ".2f"),
    "clean_before_first_hit": ("clean before\nfirst hit", ".1f"),
}
_COLUMNS_OF_CHANGES = {"auc": ("AUC", ".3f")} | {key: _COLUMNS[key] for key in list(_COLUMNS)[:4]}
_BESIDE = ("bugrank", "hotspots", "bugspots", "size", "lines added", "chance")


def _draw(screen: Screen, backtest: BacktestDocument) -> None:
    cutoffs, summary, k = backtest["cutoffs"], backtest["summary"], backtest["k"]
    beside, columns = [name for name in _BESIDE if name in summary["rankers"]], _columns(backtest)
    screen.paragraph(_headline(backtest), style="bold")
    screen.line()
    screen.table(
        ["cut-off", "", "ranked", "fixed", *map(ranker_name, beside)],
        [
            [cutoff["as_of"][:10], cutoff["tag"] or cutoff["revision"][:8], cutoff["ranked"], len(cutoff["buggy"])]
            + [round(cutoff["rankers"][name]["hits"]) for name in beside]
            for cutoff in cutoffs
        ],
        left=(0, 1),
    )
    screen.line()
    screen.table(
        [f"mean of\n{count(len(cutoffs), 'cut-off')}", *(title.format(k=k) for title, _ in columns.values())],
        [
            [ranker_name(name), *(format(means.get(key), spec) for key, (_, spec) in columns.items())]
            for name, means in summary["rankers"].items()
        ],
    )
    screen.line()
    screen.paragraph(_lead(summary["lead"]), style="bold")
    screen.paragraph(lead_sentence(summary["lead_over_logistic"], "logistic regression on the same metrics"))


def _columns(backtest: BacktestDocument) -> dict[str, tuple[str, str]]:
    return _COLUMNS_OF_CHANGES if backtest["level"] == CHANGE_LEVEL else _COLUMNS


def _headline(backtest: BacktestDocument) -> str:
    k, days = backtest["k"], count(backtest["horizon_days"], "day")
    if backtest["level"] == CHANGE_LEVEL:
        return f"Of the {k} riskiest changes in the {days} after a cut-off, how many needed a fix within {days}"
    return f"Of the top {k}, how many needed a fix within {days}"


def _lead(lead: Lead) -> str:
    return lead_sentence(lead, f"the best simple ranker, {ranker_name(lead['over'])}")


def _sheet(backtest: BacktestDocument) -> Sheet:
    rows = [
        {**cutoff, **measures, "ranker": name, "k": backtest["k"], "buggy": len(cutoff["buggy"])}
        for cutoff in backtest["cutoffs"]
        for name, measures in cutoff["rankers"].items()
    ]
    return Sheet(["revision", "as_of", "tag", "ranked", "buggy", "ranker", "k", *_COLUMNS, "auc"], rows)


def view(backtest: BacktestDocument) -> View:
    summary = backtest["summary"]
    rows = [{"ranker": ranker_name(name), **means} for name, means in summary["rankers"].items()]
    headline = f"{_headline(backtest)}: the mean of {count(len(backtest['cutoffs']), 'cut-off')}"
    return View([headline, _lead(summary["lead"])], [Excerpt("summary", rows, ["ranker", *_columns(backtest)])])


REPORT = Report(_draw, _sheet)
