"""Back-tests of classes and functions beside those of files, their calibration, and the function that a row names.

python -m benchmarks.levels CLONES [OWNER/NAME ...]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.corpus import CORPUS, HELD_OUT, clone_of
from bugrank.common.settings import DEFAULT_CUTOFFS, DEFAULT_TOP
from bugrank.evaluation.replay import Replay, replay
from bugrank.ranking.functions import worth_a_look
from bugrank.study.study import Study, open_study

# One for each of six languages.
REPOSITORIES = (
    "pytest-dev/pytest",
    "gohugoio/hugo",
    "tokio-rs/tokio",
    "vuejs/core",
    "rubocop/rubocop",
    "apache/commons-lang",
)
LEVELS = ("file", "class", "function")
RANKERS = ("bugrank", "size", "fix count", "hotspots")
CHANCES = (0, 0.03, 0.1, 0.2, 0.4, 0.6, 1)

Figures = dict[str, float]


def replays(study: Study, level_name: str) -> list[Replay]:
    level = study.level(level_name)
    commits = (level.history.horizons_ago(count) for count in range(DEFAULT_CUTOFFS, 0, -1))
    return [replay(level, commit) for commit in commits if commit is not None]


def measures(replayed: Replay) -> Figures:
    orders = replayed.orders("risk")
    return {f"AP, {name}": orders[name].average_precision() for name in RANKERS} | {
        "Recall, by risk": orders["bugrank"].recall_in_budget(),
        "Recall, by density": replayed.orders("density")["bugrank"].recall_in_budget(),
    }


def picks(study: Study, files: Replay, functions: Replay) -> Iterator[Figures]:
    """For each top file that names a function, tell whether a fix then changed the one that each rule picks."""
    paths = [files.ranking.places[unit].path for unit in files.ranking.order()[:DEFAULT_TOP]]
    places, in_file = functions.ranking.places, defaultdict(list)
    for unit in functions.ranking.order():
        in_file[places[unit].path].append(unit)
    found = worth_a_look(files.ranking.level.history, paths, study.cache)
    for path, named in found.items():
        if candidates := in_file[path]:
            fixed = {places[unit].name: float(functions.buggy[unit]) for unit in candidates}
            rank = list(fixed).index(named["name"]) + 1
            yield {
                "Fixed: named by scan": fixed[named["name"]],
                "first by --level function": fixed[places[candidates[0]].name],
                "longest": fixed[places[max(candidates, key=lambda unit: places[unit].lines)].name],
                "random": fmean(fixed.values()),
                "Named is the level's first": rank == 1,
                "among its first three": rank <= 3,
            }


def calibration(chances: np.ndarray, buggy: np.ndarray) -> dict[str, Figures]:
    bands = {f"{low:.0%} to {high:.0%}": (low < chances) & (chances <= high) for low, high in pairwise(CHANCES)}
    return {
        name: {"Units": band.sum(), "Mean chance": chances[band].mean(), "Needed a fix": buggy[band].mean()}
        for name, band in bands.items()
        if band.any()
    }


def mean_of(rows: list[Figures]) -> Figures:
    return {column: fmean(row[column] for row in rows) for column in rows[0]}


def print_table(title: str, rows: dict[str, Figures]) -> None:
    columns = next(iter(rows.values()))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for name, row in rows.items():
        cells = (f"{value:,.0f}" if column == "Units" else f"{value:.3f}" for column, value in row.items())
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, help="a folder of clones named owner+name")
    parser.add_argument("names", nargs="*", metavar="OWNER/NAME", help="other repositories of benchmarks/corpus.py")
    arguments, revisions = parser.parse_args(), CORPUS | HELD_OUT
    if unknown := set(arguments.names) - set(revisions):
        parser.error(f"{min(unknown)} is not in the corpus: choose from {', '.join(revisions)}")
    tables: dict[str, dict[str, Figures]] = defaultdict(dict)
    outcomes: dict[str, list[np.ndarray]] = defaultdict(list)
    for name in arguments.names or REPOSITORIES:
        with open_study(clone_of(arguments.clones, name), "backtest", rev=revisions[name]) as study:
            found = {level: replays(study, level) for level in LEVELS}
            for level, replayed in found.items():
                if judged := [measures(each) for each in replayed if each.buggy.any()]:
                    tables[f"--level {level}"][name] = mean_of(judged)
                outcomes[level] += [np.array([each.ranking.probability, each.buggy]) for each in replayed]
            cutoffs = list(zip(found["file"], found["function"], strict=True))
            named = [pick for files, functions in cutoffs for pick in picks(study, files, functions)]
            top_files = sum(min(DEFAULT_TOP, len(files.rows)) for files in found["file"])
            tables["Functions named"][name] = mean_of(named) | {"Files that name one": len(named) / top_files}
    for title, rows in tables.items():
        print_table(title, rows | {"Mean": mean_of(list(rows.values()))})
    for level in LEVELS[1:]:
        print_table(f"Chance of a {level}", calibration(*np.hstack(outcomes[level])))


if __name__ == "__main__":
    main()
