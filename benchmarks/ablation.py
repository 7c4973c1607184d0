"""Would code metrics pay for their time in the ranker? Back-test it with each group of them added.

    python -m benchmarks.ablation CLONES WORK

WORK keeps the extracted features between runs.
"""

from __future__ import annotations

import argparse
import dataclasses
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.accuracy import CUTOFFS, print_table, replays
from benchmarks.code_features import GROUPS, CodeFeatures
from benchmarks.corpus import CORPUS, clone_of
from bugrank.evaluation.measures import Order
from bugrank.extractors.days import DAY
from bugrank.extractors.history import snapshots
from bugrank.learn import LIISPOneSided
from bugrank.ranking import labels
from bugrank.ranking.levels import Level
from bugrank.ranking.models import GAMMA, estimator_settings, linear_penalties
from bugrank.ranking.ranker import Ranking
from bugrank.study.study import open_study

HORIZON = 180 * DAY
VARIANTS = {"history": (), **{group: (group,) for group in GROUPS}, "all": GROUPS}


def extract(level: Level) -> dict[str, np.ndarray]:
    """Features by "date group", at every date that some cut-off trains on or ranks at."""
    timeline, started = level.timeline, time.process_time()
    cutoffs = [timeline.now - number * HORIZON for number in range(1, CUTOFFS + 1)]
    first = (min(cutoffs) - HORIZON) // labels.STEP - labels.DATES
    calendar = [date for date in range(first * labels.STEP, max(cutoffs), labels.STEP) if date >= timeline.start]
    features = CodeFeatures(level)
    found = {
        f"{snapshot.date} {group}": columns
        for snapshot in snapshots(timeline, sorted({*calendar, *cutoffs}))
        if len(snapshot.units)
        for group, columns in features.of(snapshot, remember=snapshot.date in calendar).items()
    }
    return found | {"cutoffs": np.array(cutoffs), "seconds": np.array(time.process_time() - started)}


def scores_with(ranking: Ranking, extra: dict[str, np.ndarray], groups: tuple[str, ...]) -> np.ndarray:
    samples, timeline = ranking.samples, ranking.level.timeline
    if not groups:
        return ranking.scores

    def columns(date: int) -> np.ndarray:
        return np.hstack([extra[f"{date} {group}"] for group in groups])

    trained = np.vstack(
        [
            columns(snapshot.date)[np.isin(snapshot.versions, samples.version[samples.date == snapshot.date])]
            for snapshot in snapshots(timeline, np.unique(samples.date).tolist())
        ]
    )
    samples = dataclasses.replace(samples, features=np.hstack([samples.features, trained], dtype=np.float32))
    penalties = linear_penalties(samples)
    penalties["shrink_towards"] = np.pad(penalties["shrink_towards"], (0, trained.shape[1]))
    model = LIISPOneSided(gamma=GAMMA, **estimator_settings(samples), **penalties)
    model.fit(samples.features, samples.label, samples.weight)
    # No commit lies between the cut-off's own time and the date for which it was chosen.
    today = min(date for date in extra["cutoffs"].tolist() if date >= timeline.now)
    return model.decision_function(np.hstack([ranking.features, columns(today)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    precision: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    seconds = []
    for name, head in CORPUS.items():
        with open_study(clone_of(args.clones, name), rev=head) as study:
            level, saved = study.level(), args.work / f"{name.replace('/', '+')}.npz"
            if not saved.exists():
                np.savez(saved, allow_pickle=False, **extract(level))
            extra = dict(np.load(saved))
            seconds.append(float(extra["seconds"]))
            for found in replays(level):
                for variant, groups in VARIANTS.items():
                    scores = scores_with(found.ranking, extra, groups)
                    precision[variant][name].append(
                        Order.at_worst(scores, found.buggy, found.lines).average_precision()
                    )
    means = {variant: np.array([fmean(found) for found in by.values()]) for variant, by in precision.items()}
    print_table(
        ["Metrics", "AP", "Repositories that gain"],
        [[variant, float(found.mean()), int((found > means["history"]).sum())] for variant, found in means.items()],
    )
    print(f"Extraction took {fmean(seconds):.0f} CPU-seconds a repository.")


if __name__ == "__main__":
    main()
