"""How well changes are judged, how far their chances hold, and how often a review's notes fire.

    python -m benchmarks.changes CLONES [--only NAME ...]

By bugrank's own causes it replays six horizons of each repository of the corpus and of the held-out list. By the causes
that developers named, it judges the commits of twenty 90-day releases, each as it landed.
"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.cause_corpus import NAMING_HELD_OUT
from benchmarks.change_weights import bugs_by_line
from benchmarks.corpus import CORPUS, HELD_OUT, clone_of
from bugrank.changes.notes import notes_on_whole
from bugrank.changes.squashing import Squash
from bugrank.evaluation.changes import replay_changes
from bugrank.evaluation.measures import Order
from bugrank.extractors.days import DAY
from bugrank.miners.history.companions import Companions
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.recent import recent_causes
from bugrank.miners.lines.undoing import undone_fixes
from bugrank.ranking.changes import change_samples, fit_changes, recent_code
from bugrank.ranking.places import expected_bugs
from bugrank.study.study import Study, open_study

CUTOFFS, COMMITS_NOTED, RELEASES, RELEASES_A_MODEL = 6, 200, 20, 4
RELEASE_PERIOD = 90 * DAY
RANKERS = ("bugrank", "logistic", "lines added")
NOTES = ("undoes_fix", "missing_companion", "tests_removed")


def measures(scores: np.ndarray, buggy: np.ndarray) -> list[float]:
    """Give the AUC, and the share of the buggy changes among the riskiest tenth."""
    order = Order.on_average(scores, buggy, np.ones(len(buggy)))
    return [order.auc(), order.hits_at_k()[len(buggy) // 10] / buggy.sum()]


def by_own_causes(study: Study) -> tuple[dict[str, np.ndarray], np.ndarray]:
    cutoffs = filter(None, map(study.history.horizons_ago, range(2, 2 + CUTOFFS)))
    replays = [replay_changes(study.causes, recent_causes(study.authorship, cutoff)) for cutoff in cutoffs]
    scores = {name: np.concatenate([each.scores[name] for each in replays]) for name in RANKERS}
    return scores, np.concatenate([each.buggy for each in replays])


def by_named_causes(study: Study) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """A commit is buggy if any fix after its release names it. The last release is a year old."""
    history, named = study.history, study.causes.fixes.named
    times = history.now - 360 * DAY - RELEASE_PERIOD * np.arange(RELEASES, -1, -1)
    ends = (np.searchsorted(history.clock, times, side="right") - 1).tolist()
    scores: dict[str, list[np.ndarray]] = {name: [] for name in RANKERS}
    buggy = []
    for release in range(0, RELEASES, RELEASES_A_MODEL):
        then = recent_causes(study.authorship, ends[release])
        samples, code = change_samples(recent_code(then), then), ChangedCode(study.authorship, ends[release] + 1)
        commits = code.commits[code.commits <= ends[release + RELEASES_A_MODEL]]
        grouping = code.each_commit(commits, history.landing[commits])
        for name, model in (("bugrank", "liisp"), ("logistic", "logistic")):
            scores[name].append(fit_changes(samples, study.settings.horizon * DAY, model).chances(code.facts(grouping)))
        scores["lines added"].append(code.all_lines_added(grouping))
        released = np.array(ends)[np.searchsorted(ends, commits)]
        last_named = {each.cause: fix for fix in sorted(named) for each in named[fix] if each.how == "trailer"}
        buggy += [last_named.get(commit, 0) > end for commit, end in zip(commits, released, strict=True)]
    return {name: np.concatenate(parts) for name, parts in scores.items()}, np.array(buggy)


def bugs_in_a_fifth(study: Study) -> float:
    """Give the share of the bugs that lie in the riskiest fifth of each period's changed lines."""
    code = recent_code(study.causes)
    bugs, expected = bugs_by_line(code, study.causes), expected_bugs(code)
    period = study.history.clock[code.added_by] // RELEASE_PERIOD
    found = 0.0
    for each in np.unique(period):
        lines = np.flatnonzero(period == each)
        found += bugs[lines[np.argsort(-expected[lines])[: len(lines) // 5]]].sum()
    return found / bugs.sum()


def note_rates(study: Study) -> list[float]:
    """Among the newest commits to product source. Companions are those known before the first of them."""
    history = study.history
    commits = np.flatnonzero(history.spread)[-COMMITS_NOTED:].tolist()
    before = int(history.main_line[history.main_line < commits[0]][-1])
    code, companions = ChangedCode(study.authorship, before + 1), Companions(history.until(before))
    companions.is_focused = np.zeros(len(history.log), bool)
    fired = Counter(
        kind
        for commit in commits
        for kind in {note["kind"] for note in notes_on_whole(Squash(code, commit), companions)}
    )
    fired["undoes_fix"] = len({undone.commit for undone in undone_fixes(code, np.array(commits))})
    return [fired[kind] / len(commits) for kind in NOTES]


def print_row(name: str, changes: int, buggy: int, figures: list[float]) -> None:
    print(
        f"| {name} | {changes:,} | {buggy:,} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True
    )


def print_calibration(chances: np.ndarray, buggy: np.ndarray) -> None:
    print("\n| Chance | Changes | Said | Happened |\n|---|--:|--:|--:|")
    edges = np.linspace(chances.min(), chances.max(), 6)
    fifth = np.searchsorted(edges[1:-1], chances)
    for at in np.unique(fifth).tolist():
        own = fifth == at
        print(
            f"| {edges[at]:.0%} to {edges[at + 1]:.0%} | {own.sum():,} | "
            f"{chances[own].mean():.1%} | {buggy[own].mean():.1%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="*", choices=["corpus", "held-out", "named"])
    args = parser.parse_args()
    for group, repositories in {"corpus": CORPUS, "held-out": HELD_OUT, "named": NAMING_HELD_OUT}.items():
        if args.only and group not in args.only:
            continue
        measured = [f"{ranker}: {measure}" for ranker in RANKERS for measure in ("AUC", "top tenth")]
        print("\n|", " | ".join([group, "changes", "buggy", *measured, *NOTES, "bugs in a fifth"]), "|")
        rows, chances, labels = [], [], []
        for name, revision in repositories.items():
            with open_study(clone_of(args.clones, name), rev=revision) as study:
                scores, buggy = by_named_causes(study) if group == "named" else by_own_causes(study)
                rows.append(
                    [figure for each in scores.values() for figure in measures(each, buggy)] + note_rates(study)
                )
                rows[-1].append(bugs_in_a_fifth(study))
            print_row(name, len(buggy), int(buggy.sum()), rows[-1])
            chances.append(scores["bugrank"])
            labels.append(buggy)
        buggy = np.concatenate(labels)
        print_row("Mean", len(buggy), int(buggy.sum()), np.mean(rows, axis=0).tolist())
        if group != "named":
            print_calibration(np.concatenate(chances), buggy)


if __name__ == "__main__":
    main()
