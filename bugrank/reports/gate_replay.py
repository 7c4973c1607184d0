"""The report of `bugrank gate --replay`."""

from bugrank.common.wording import count
from bugrank.documents.gate import ChangeTally, ReplayDocument
from bugrank.reports.formats import Report, Screen, Sheet

_COLUMNS = ("kind", "tag", "date", "base_name", "passed", *ChangeTally.__annotations__, "blocked_commits")


def _draw(screen: Screen, replay: ReplayDocument) -> None:
    requests, summary = replay["pull_requests"], replay["summary"]
    screen.paragraph(
        f"The gate would have been red on {requests['red']:,} of {count(requests['changes'], 'pull request')} that "
        f"changed code{_share(requests['red'], requests['changes'])} since {requests['since'][:10]}.",
        style="bold",
    )
    screen.paragraph(f"Each landing counts as one. {_bugs(requests, replay)}")
    if not replay["releases"]:
        return
    screen.line()
    screen.paragraph(
        f"It would have been red on {summary['red_releases']:,} of {count(summary['releases'], 'release')}, and "
        f"blocked {summary['red']:,} of their {count(summary['changes'], 'change')}.",
        style="bold",
    )
    screen.paragraph(_bugs(summary, replay))
    screen.line()
    rows = [
        [one["tag"], one["as_of"][:10], one["base_name"], one["changes"], one["red"]]
        + ([one["buggy"], one["buggy_red"]] if one["finished"] else ["-", "-"])
        for one in replay["releases"]
    ]
    screen.table(["release", "date", "base", "changes", "blocked", "buggy", "of those,\nblocked"], rows, (0, 1, 2))


def _bugs(tally: ChangeTally, replay: ReplayDocument) -> str:
    if not tally["finished"]:
        return "None is old enough to tell whether it held a bug."
    old = f"Of the {count(tally['finished'], 'change')} old enough to tell"
    traced = f"had a fix within {count(replay['horizon_days'], 'day')} traced to them"
    if not tally["buggy"]:
        return f"{old}, none {traced}."
    return (
        f"{old}, {tally['buggy']:,} {traced}. The {tally['finished_red']:,} that blocked"
        f"{_share(tally['finished_red'], tally['finished'])} held {tally['buggy_red']:,} of those"
        f"{_share(tally['buggy_red'], tally['buggy'])}."
    )


def _share(part: int, whole: int) -> str:
    return f" ({part / whole:.0%})" if whole else ""


def _sheet(replay: ReplayDocument) -> Sheet:
    requests = replay["pull_requests"]
    dated = [("pull requests", requests["since"], requests), *(("release", r["as_of"], r) for r in replay["releases"])]
    rows = [
        {**tally, "kind": kind, "date": date[:10], "blocked_commits": [row["sha"] for row in tally["blocking"]]}
        for kind, date, tally in dated
    ]
    return Sheet(_COLUMNS, rows)


REPORT = Report(_draw, _sheet)
