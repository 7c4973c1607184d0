"""Train the weights that choose a fix's cause, and write bugrank/miners/lines/cause_weights.tsv.

    python -m benchmarks.cause_weights CLONES

The labels are the causes that developers named. Reverts are left out, as they show their cause too plainly. The model
is a softmax over a fix's suspects and "none of them".
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.cause_corpus import NAMING
from benchmarks.corpus import clone_of
from bugrank.common.weights import write_weights
from bugrank.extractors.days import DAY
from bugrank.miners.lines.causes import WEIGHTS, Causes
from bugrank.miners.lines.suspects import find_suspects
from bugrank.study.study import open_study

ALPHA = 1e-3
MOST_FIXES = 250  # a repository with more weighs no more
# As a project ages its bugs do too, and users mostly ask about its newest fixes.
HALF_LIFE = 3 * 365 * DAY


def stated_causes(causes: Causes) -> dict[int, set[int]]:
    """List the causes that each fix of product source names, but for reverts."""
    named, log = causes.fixes.named, causes.authorship.history.log
    stated = {
        fix: {commit for each in named.get(fix, []) if each.how != "revert" for commit in each.commits(log)}
        for fix in causes.fixes.of_product
    }
    return {int(fix): commits for fix, commits in stated.items() if commits}


def fit(features: np.ndarray, is_cause: np.ndarray, fix: np.ndarray, weight: np.ndarray) -> np.ndarray:
    among_suspects, weight = np.bincount(fix, is_cause) > 0, weight / weight.sum()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ weights)
        total, right = 1 + np.bincount(fix, odds), np.where(among_suspects, np.bincount(fix, odds * is_cause), 1)
        slope = features.T @ (weight[fix] * odds * (1 / total[fix] - is_cause / right[fix]))
        return weight @ np.log(total / right) + ALPHA / 2 * weights @ weights, slope + ALPHA * weights

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones, parts, fixes = parser.parse_args().clones, [], 0
    for name, revision in NAMING.items():
        with open_study(clone_of(clones, name), rev=revision) as study:
            causes, history = Causes.of(study.authorship), study.history
            stated, suspects = stated_causes(causes), find_suspects(causes.authorship, causes.fixes.fix_of)
        rows = np.isin(suspects.fix, list(stated))
        pairs = zip(suspects.fix[rows].tolist(), suspects.commit[rows].tolist(), strict=True)
        features = np.column_stack([*suspects.features.values(), np.ones(len(rows))])[rows]
        distinct, fix = np.unique(suspects.fix[rows], return_inverse=True)
        weight = 0.5 ** ((history.now - history.clock[distinct]) / HALF_LIFE)
        weight *= min(1.0, MOST_FIXES / weight.sum())
        parts.append((features, np.array([commit in stated[at] for at, commit in pairs], float), fix + fixes, weight))
        fixes += len(distinct)
    weights = fit(*map(np.concatenate, zip(*parts, strict=True)))
    origin = f"Written by benchmarks/cause_weights.py, from {fixes:,} fixes in {len(NAMING)} repositories."
    write_weights(WEIGHTS, origin, dict(zip([*suspects.features, "constant"], weights, strict=True)))
    print(origin)


if __name__ == "__main__":
    main()
