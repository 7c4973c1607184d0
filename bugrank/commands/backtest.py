"""The back-test: rankings at several cut-offs, measured against the fixes that followed."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from statistics import fmean
from typing import cast

import numpy as np

from bugrank.common.errors import BugrankError
from bugrank.common.settings import CHANGE_LEVEL, CHANGE_MODELS, DEFAULT_CUTOFFS, DEFAULT_TOP
from bugrank.common.wording import count, iso_time, valid_text
from bugrank.documents import plain_number
from bugrank.documents.backtest import (
    BacktestDocument,
    BacktestSummary,
    Cutoff,
    Lead,
    LeadMeasure,
    Measures,
    RankerResult,
)
from bugrank.evaluation.lead import lead
from bugrank.evaluation.measures import Order, measure
from bugrank.evaluation.replay import replay
from bugrank.extractors.days import DAY
from bugrank.miners.history.history import History
from bugrank.ranking.levels import Level, Place
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study


def backtest_document(
    study: Study,
    top: int | None = None,
    cutoffs: int | None = None,
    tags: str | None = None,
    level: str | None = None,
    by: str | None = None,
) -> BacktestDocument:
    """Run the back-test, with the options that the config fills in."""
    option = study.config.get
    if cutoffs is not None and tags is not None:
        raise BugrankError("--cutoffs and --tags contradict each other. Give one of them.")
    level_name = option("backtest.level", level, "file")
    by = str(option("backtest.by", by, "risk"))
    k = option("backtest.top", top, DEFAULT_TOP)
    tags = option("backtest.tags", tags) if cutoffs is None else None
    spaced = option("backtest.cutoffs", cutoffs, DEFAULT_CUTOFFS)
    history, horizon, of_changes = study.history, study.settings.horizon, level_name == CHANGE_LEVEL
    if of_changes and by != "risk":
        raise BugrankError("changes are ranked by their chance alone. Leave out --by.")
    warnings = _other_model_warnings(study) if of_changes else []
    units = None if of_changes else study.level(level_name)
    # Changes land during one horizon, and their fixes during the next.
    commits = _tagged_commits(history, tags) if tags else _spaced_commits(history, spaced, first=2 if of_changes else 1)
    if not commits:
        raise BugrankError(
            f"the history is shorter than {'twice ' if of_changes else ''}the horizon of {horizon} days, so "
            "no ranking can be checked yet. Pass a shorter --horizon."
        )
    results, times = [], []
    for number, commit in enumerate(sorted(commits), 1):
        study.progress(f"Replaying cut-off {number} of {len(commits)}")
        tag = commits[commit]
        if found := _of_units(units, commit, tag, by, k) if units else _of_changes(study, commit, tag, k):
            results.append(found)
            times.append(int(history.clock[commit]))
    if not results:
        raise BugrankError(
            f"no ranked {level_name} needed a fix within {horizon} days of any cut-off, so there is nothing to find. "
            "See `bugrank commits` for what counts as a fix, or pass a longer --horizon."
        )
    if len(results) < len(commits):
        warnings.append(f"left out {count(len(commits) - len(results), 'cut-off')} that no fix followed.")
    if study.issues is not None:
        from bugrank.miners.trackers import OPTIMISM_NOTE

        warnings.append(OPTIMISM_NOTE)
    independent = 1 + np.minimum(np.diff(times) / (horizon * DAY), 1).sum()
    return {
        **head(study),
        "horizon_days": horizon,
        "level": level_name,
        "by": by,
        "k": k,
        "cutoffs": results,
        "summary": _summary(results, by, independent),
        "warnings": all_warnings(study, warnings, units),
    }


def _other_model_warnings(study: Study) -> list[str]:
    """Refuse a model that cannot judge changes. The config's choice is meant for files, so it is only passed over."""
    if (model := study.settings.model) in CHANGE_MODELS:
        return []
    if study.options.get("model"):
        raise BugrankError(f"the model {model} cannot judge changes. Give --model {' or '.join(CHANGE_MODELS)}.")
    return [f"the config's model, {model}, cannot judge changes, so {CHANGE_MODELS[0]} was used."]


def _spaced_commits(history: History, cutoffs: int, first: int) -> dict[int, str | None]:
    spaced = (history.horizons_ago(horizons) for horizons in range(first, first + cutoffs))
    return dict.fromkeys(commit for commit in spaced if commit is not None)


def _tagged_commits(history: History, glob: str) -> dict[int, str | None]:
    """Find the commits of the matching tags. A tag off the main line stands for its branch point."""
    tags = {name: sha for name, sha in history.repository.tags().items() if fnmatchcase(name, glob)}
    if not tags:
        raise BugrankError(f"no tag matches {glob!r}. See `git tag`, and run `git fetch --tags` if some are missing.")
    commits: dict[int, str | None] = {}
    for name, commit in zip(tags, history.branch_points(list(tags.values())), strict=True):
        if commit is not None and history.clock[commit] + history.settings.horizon * DAY <= history.now:
            commits.setdefault(commit, valid_text(name))
    if not commits:
        raise BugrankError(
            f"every tag that matches {glob!r} is less than {history.settings.horizon} days old, or off this history. "
            "Pass a shorter --horizon, or other tags."
        )
    return commits


def _of_units(level: Level, commit: int, tag: str | None, by: str, k: int) -> Cutoff | None:
    replayed = replay(level, commit)
    if not replayed.buggy.any():
        return None
    ranking = replayed.ranking
    return {
        "revision": ranking.level.history.revision,
        "as_of": iso_time(ranking.today.date),
        "tag": tag,
        "ranked": len(replayed.rows),
        "model": ranking.model_summary(),
        "buggy": sorted(_label(ranking.places[unit]) for unit in replayed.rows[replayed.buggy]),
        "rankers": _rankers(replayed.orders(by, with_logistic=True), replayed.buggy, replayed.lines, k),
    }


def _of_changes(study: Study, commit: int, tag: str | None, k: int) -> Cutoff | None:
    from bugrank.evaluation.changes import replay_changes
    from bugrank.miners.lines.recent import recent_causes

    model = study.settings.model if study.settings.model in CHANGE_MODELS else CHANGE_MODELS[0]
    then = recent_causes(study.authorship, commit, study.progress)
    history, replayed = study.history, replay_changes(study.causes, then, model=model)
    if not replayed.buggy.any():
        return None
    return {
        "revision": history.sha(commit),
        "as_of": iso_time(history.clock[commit]),
        "tag": tag,
        "ranked": len(replayed.landings),
        "model": replayed.model.summary,
        "buggy": list(map(history.sha, replayed.landings[replayed.buggy].tolist())),
        "rankers": _rankers(replayed.orders(), replayed.buggy, replayed.lines, k),
    }


def _rankers(orders: Mapping[str, Order], buggy: np.ndarray, lines: np.ndarray, k: int) -> dict[str, RankerResult]:
    return {
        name: {
            "hits_at_k": [plain_number(hits, 3) for hits in order.hits_at_k().tolist()],
            **_means([measure(order, buggy, lines, k)]),
            "recall_by_lines": [plain_number(recall) for recall in order.recall_by_lines().tolist()],
        }
        for name, order in orders.items()
    }


def _label(place: Place) -> str:
    return valid_text(place.path if place.name is None else f"{place.path}::{place.name}")


def _means(results: Sequence[Measures]) -> Measures:
    """Average each measure, and round it."""
    numbers = cast(Sequence[Mapping[str, float]], results)
    return cast(Measures, {key: plain_number(fmean(of[key] for of in numbers)) for key in Measures.__annotations__})


def _summary(cutoffs: list[Cutoff], by: str, independent: float) -> BacktestSummary:
    results = {ranker: [cutoff["rankers"][ranker] for cutoff in cutoffs] for ranker in cutoffs[0]["rankers"]}
    means = {ranker: _means(found) for ranker, found in results.items()}
    key: LeadMeasure = "average_precision" if by == "risk" else "recall_at_20_percent_lines"

    def lead_over(other: str) -> Lead:
        ours, theirs = ([result[key] for result in results[ranker]] for ranker in ("bugrank", other))
        return {"over": other, "measure": key, **lead(ours, theirs, independent)}

    baselines = [name for name in means if name not in ("bugrank", "logistic")]
    return {
        "rankers": means,
        "lead": lead_over(max(baselines, key=lambda name: means[name][key])),
        "lead_over_logistic": lead_over("logistic"),
        "leads": [lead_over(name) for name in baselines],
    }
