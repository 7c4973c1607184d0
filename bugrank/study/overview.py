"""What the HTML report shows beyond a scan: each unit's fixes and tests, the last release's ranking, the curves."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.wording import iso_time, valid_text
from bugrank.documents.backtest import LINE_SHARES, BacktestDocument
from bugrank.documents.scan import ROWS_IN_FULL, BriefBacktest, BriefCommit, Overview, OverviewRow, Since
from bugrank.evaluation.measures import mean_curves, mean_recall_curves
from bugrank.miners.history.companions import Companions
from bugrank.miners.history.log import subject_of
from bugrank.miners.releases.tags import Releases
from bugrank.ranking.levels import Level
from bugrank.ranking.ranker import Ranking
from bugrank.study.ranked_rows import describe_rows, ranked_order
from bugrank.study.study import Study

_FIXES_SHOWN, _LONGEST_SUBJECT = 6, 160
_CURVE_LENGTH = 50


def overview(
    study: Study, level_name: str, by: str, tags: Sequence[str], backtest: Callable[[], BacktestDocument]
) -> Overview:
    """Gather what the page shows. `tags` are globs for release tags; with none, those that look like versions count."""
    level = study.level(level_name)
    study.progress("Gathering the evidence")
    ranking = study.ranking(level_name)
    order = ranked_order(ranking, by)
    paths = [ranking.places[unit].path for unit in order]
    companions = Companions(level.history)
    tests = {path: companions.tests_for(path) for path in list(dict.fromkeys(paths))[:ROWS_IN_FULL]}
    described = zip(
        describe_rows(study, ranking, order), _identities(ranking, order), _fixes(ranking, order), paths, strict=True
    )
    since, earlier = _earlier_ranking(study, level, by, tags)
    rows: list[OverviewRow] = []
    index: dict[int, int] = {}  # of each commit shown, in the overview's list
    test_index: dict[str, int] = {}
    for row, identity, fixes, path in described:
        shown = fixes[: _FIXES_SHOWN if row["rank"] <= ROWS_IN_FULL else 1]
        indexes = [index.setdefault(fix, len(index)) for fix in shown]
        own_tests = None
        if path in tests:
            own_tests = [test_index.setdefault(test.path, len(test_index)) for test in tests[path]]
        old_rank, old_chance = earlier.get(identity, (None, None))
        rows.append(
            OverviewRow(
                **row,
                fix_count=len(fixes),
                fixes=indexes,
                tests=own_tests,
                earlier_rank=old_rank,
                earlier_probability=old_chance,
            )
        )
    return {
        "folder": valid_text(study.repository.folder),
        "rows": rows,
        "commits": _brief_commits(study, index),
        "tests": [valid_text(test) for test in test_index],
        "since": since,
        "backtest": _in_brief(backtest, by),
    }


def _identities(ranking: Ranking, order: list[int]) -> list[tuple[int, str | None]]:
    """Give the units keys that outlast the renaming of a file."""
    files = ranking.level.history.live_files
    return [(files[ranking.places[unit].path], ranking.places[unit].name) for unit in order]


def _fixes(ranking: Ranking, order: list[int]) -> list[list[int]]:
    """List each unit's fixes, newest first."""
    changes = ranking.level.timeline.changes
    marked = np.flatnonzero(changes.fix >= 0)[::-1]
    fixes: dict[int, list[int]] = {}
    for unit, fix in zip(changes.unit[marked].tolist(), changes.fix[marked].tolist(), strict=True):
        fixes.setdefault(unit, []).append(fix)
    return [fixes.get(unit, []) for unit in ranking.today.units[order].tolist()]


def _brief_commits(study: Study, commits: Iterable[int]) -> list[BriefCommit]:
    history = study.history
    messages, links = history.log.messages, history.links
    urls = {issue.key: issue.url for issue in study.issues.issues} if study.issues else {}
    return [
        {
            "sha": history.sha(at),
            "date": iso_time(history.worked[at])[:10],
            "subject": _subject(messages[at]),
            "issues": {key: urls[key] for key in links.keys_at(at, history.now)} if links else {},
        }
        for at in commits
    ]


def _subject(message: str) -> str:
    subject = subject_of(message)
    return subject if len(subject) <= _LONGEST_SUBJECT else subject[: _LONGEST_SUBJECT - 1] + "…"


def _earlier_ranking(
    study: Study, level: Level, by: str, tags: Sequence[str]
) -> tuple[Since | None, dict[tuple[int, str | None], tuple[int, float]]]:
    """Give each unit's rank and chance at the last release, or else one horizon ago."""
    history = level.history
    release = Releases(study.repository, study.revision, tags).before(study.revision)
    commit = history.branch_point(release.commit) if release else None
    if commit is None or history.is_boundary[commit]:
        release, commit = None, history.horizons_ago(1)
    if commit is None:
        return None, {}
    as_of = iso_time(history.clock[commit])
    name = valid_text(release.name) if release else as_of[:10]
    study.progress(f"Ranking as of {name}")
    ranking = study.ranking(level.name, commit)
    if not (order := ranking.order(by, study.repository.folder)):
        return None, {}
    since: Since = {
        "name": name,
        "tag": name if release else None,
        "revision": history.sha(commit),
        "as_of": as_of,
        "on_main_line": release is None or release.commit == history.sha(commit),
    }
    standings = enumerate(np.round(ranking.probability[order].astype(float), 4).tolist(), 1)
    return since, dict(zip(_identities(ranking, order), standings, strict=True))


def _in_brief(backtest: Callable[[], BacktestDocument], by: str) -> BriefBacktest | None:
    try:
        found = backtest()
    except BugrankError:
        return None  # too young, or no fix followed: the scan's own check says which
    cutoffs = found["cutoffs"]
    means = mean_recall_curves(cutoffs) if by == "density" else mean_curves(cutoffs)
    curves = {name: [round(value, 3) for value in curve[:_CURVE_LENGTH]] for name, curve in means.items()}
    places: list[float] = LINE_SHARES if by == "density" else [*range(1, len(curves["bugrank"]) + 1)]
    lead, leads = found["summary"]["lead"], found["summary"]["leads"]
    return {"cutoffs": len(cutoffs), "places": places, "curves": curves, "lead": lead, "leads": leads}
