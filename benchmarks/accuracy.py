"""Back-test the held-out repositories and the corpus by bugrank's own labels: accuracy, density and calibration.

python -m benchmarks.accuracy CLONES [--only held-out|corpus] [--zookeeper-export FILE]
"""

from __future__ import annotations

import argparse
import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

import bugrank
from benchmarks.corpus import CORPUS, HELD_OUT, clone_of
from bugrank.evaluation.measures import Order, measure
from bugrank.evaluation.replay import Replay, replay
from bugrank.learn import LIISPOneSided
from bugrank.ranking.builtin import builtin_weights
from bugrank.ranking.levels import Level
from bugrank.ranking.models import GAMMA, estimator_settings, linear_penalties
from bugrank.ranking.ranker import Ranking
from bugrank.study.study import open_study

CUTOFFS, TOP, MIN_BUGGY = 6, 20, 5
SHOWN = ("hits", "average_precision", "recall_at_20_percent_lines", "popt")
GROUPS = {"held-out": HELD_OUT, "corpus": CORPUS}
ZOOKEEPER = "apache/zookeeper"
# The export ends in 2018, so the back-test must too.
ZOOKEEPER_UNTIL = 1_530_403_200  # 2018-07-01


def replays(level: Level, cutoffs: int = CUTOFFS) -> Iterator[Replay]:
    for number in range(1, cutoffs + 1):
        row = level.history.horizons_ago(number)
        if row is not None and (found := replay(level, row)).buggy.sum() >= MIN_BUGGY:
            yield found


def loosely_held(ranking: Ranking) -> np.ndarray:
    """Scores of a LIISP(os) that may move far from its logistic start."""
    samples = ranking.samples
    model = LIISPOneSided(gamma=GAMMA, **estimator_settings(samples), **linear_penalties(samples) | {"alpha": 0.02})
    return model.fit(samples.features, samples.label, samples.weight).decision_function(ranking.features)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)


def accuracy_tables(clones: Path, repositories: dict[str, str]) -> None:
    means: dict[str, dict[str, list[float]]] = defaultdict(dict)
    cutoffs: Counter[str] = Counter()
    chances, outcomes = [], []
    for name, head in repositories.items():
        measured = defaultdict(list)
        with open_study(clone_of(clones, name), rev=head) as study:
            for found in replays(study.level()):
                cutoffs[name] += 1
                ranking, key = found.ranking, (found.buggy, found.lines)
                orders = found.orders("risk", with_logistic=True) | {
                    "bugrank --by density": Order.at_worst(ranking.priority("density"), *key),
                    "bugrank --model pu": Order.at_worst(ranking.refit("pu").scores, *key),
                    "LIISP(os), penalty 0.02": Order.at_worst(loosely_held(ranking), *key),
                    "built-in weights alone": Order.at_worst(ranking.features @ builtin_weights(), *key),
                }
                for ranker, order in orders.items():
                    measured[ranker].append([measure(order, *key, TOP)[shown] for shown in SHOWN])
                top = ranking.order()[:TOP]
                chances += ranking.probability[top].tolist()
                outcomes += found.buggy[top].tolist()
        for ranker, rows in measured.items():
            means[ranker][name] = np.mean(rows, axis=0).tolist()
    print_table(
        ["Ranker", *SHOWN], [[ranker, *np.mean([*by.values()], axis=0).tolist()] for ranker, by in means.items()]
    )
    beside = ["bugrank", "hotspots", "bugspots", "churn", "size", "fix count"]
    print_table(
        ["AP", "Cut-offs", *beside],
        [[name, cutoffs[name], *(means[ranker][name][1] for ranker in beside)] for name in means["bugrank"]],
    )
    fifth, said, happened = np.minimum(np.array(chances) // 0.2, 4), np.array(chances), np.array(outcomes)
    print_table(
        ["Chance", "Rows", "Said", "Happened"],
        [
            [f"{n / 5:.1f} to {(n + 1) / 5:.1f}", int(rows.sum()), fmean(said[rows]), fmean(happened[rows])]
            for n in range(5)
            if (rows := fifth == n).any()
        ],
    )


def zookeeper_table(clones: Path, export: Path) -> None:
    """Each ranking is judged by its own labels, and both by the tracker's, which alone compares them."""
    clone = clone_of(clones, ZOOKEEPER)
    with open_study(clone) as study:
        head = study.history.sha(study.history.row_at(ZOOKEEPER_UNTIL) or 0)
    plain, tracked = (bugrank.backtest(clone, rev=head, issues=issues) for issues in ([], [export]))
    keys = {cutoff["revision"]: set(cutoff["buggy"]) for cutoff in tracked.cutoffs}
    rows: list[list[object]] = []
    for name, result, issues in (("messages", plain, []), ("messages and export", tracked, [export])):
        by_tracker = []
        for revision, buggy in keys.items():
            files = bugrank.scan(clone, rev=revision, issues=issues).files
            order = Order.at_worst(-files["rank"].to_numpy(), files.path.isin(buggy).to_numpy(), files.lines.to_numpy())
            by_tracker.append(order.average_precision())
        own = result.summary.average_precision
        rows.append(
            [name, own["bugrank"], f"{own[result.lead['over']]:.3f} ({result.lead['over']})", fmean(by_tracker)]
        )
    print_table(["ZooKeeper, fixes from", "AP by its own labels", "Best baseline", "AP by the export's labels"], rows)


def zookeeper_links(clones: Path, export: Path) -> None:
    """Citations are found here by a plain search, apart from the linker under test."""
    with gzip.open(export, "rt") as rows:
        fixed = {row["key"] for row in csv.DictReader(rows) if row["resolution"] == "Fixed"}
    with open_study(clone_of(clones, ZOOKEEPER), options={"issues": [export]}) as study:
        history = study.history
        cites = [bool(fixed & set(re.findall(r"ZOOKEEPER-\d+", message))) for message in history.log.messages]
        verdicts = history.verdicts.is_fix[np.array(cites) & (history.spread > 0)]
    print(f"Of {len(verdicts)} commits that cite a fixed bug and change product code, {verdicts.sum()} count as fixes.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", choices=GROUPS)
    parser.add_argument("--zookeeper-export", type=Path)
    args = parser.parse_args()
    for group in [args.only] if args.only else GROUPS:
        print(f"## {group}\n")
        accuracy_tables(args.clones, GROUPS[group])
    if args.zookeeper_export:
        zookeeper_table(args.clones, args.zookeeper_export)
        zookeeper_links(args.clones, args.zookeeper_export)


if __name__ == "__main__":
    main()
