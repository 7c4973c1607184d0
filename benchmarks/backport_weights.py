"""Train the built-in weights of backports, and write their table in bugrank/backporting/.

python -m benchmarks.backport_weights CLONES
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.backport_corpus import TRAINING, branches_of
from bugrank.backporting.branches import Branch
from bugrank.backporting.features import Features
from bugrank.backporting.ranker import WEIGHTS, labelled
from bugrank.common.weights import write_weights
from bugrank.learn.logistic import fit_logistic
from bugrank.ranking.labels import BUGGY

ALPHA = 1e-3
# A repository weighs no more than so many backports.
MOST_BACKPORTS = 300

Samples = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, whether taken, and weights


def samples_of(features: Features, branches: Sequence[Branch]) -> Samples:
    parts = [labelled(features, branch, with_recent=False) for branch in branches]
    taken = np.concatenate([part.label == BUGGY for part in parts])
    return np.vstack([part.table for part in parts]), taken, np.full(len(taken), min(1, MOST_BACKPORTS / taken.sum()))


def fit(names: Sequence[str], samples: Sequence[Samples]) -> dict[str, float]:
    """Each repository has an intercept of its own, as some take far more than others. The built-in one is the mean."""
    features, taken, weight = map(np.concatenate, zip(*samples, strict=True))
    which = np.repeat(np.eye(len(samples)), [len(each[1]) for each in samples], axis=0)
    weights, constant = fit_logistic(np.column_stack([features, 3 * which]), taken, weight, alpha=ALPHA)
    constant += 3 * weights[len(names) :].mean()
    return dict(zip(names, weights[: len(names)].tolist(), strict=True)) | {"constant": constant}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones, samples = parser.parse_args().clones, []
    for name in TRAINING:
        with branches_of(clones, name) as (_, features, branches):
            samples.append(samples_of(features, branches))
            names = list(features.table(branches[0], branches[0].holds))
        print(f"{name}: {samples[-1][1].sum():,} backports among {len(samples[-1][1]):,} commits", flush=True)
    origin = f"Written by benchmarks/backport_weights.py, from {len(samples)} repositories."
    write_weights(WEIGHTS, origin, fit(names, samples))


if __name__ == "__main__":
    main()
