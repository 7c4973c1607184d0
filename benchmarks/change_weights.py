"""Train the built-in weights of changes and of lines, and write their tables in bugrank/ranking/.

    python -m benchmarks.change_weights CLONES

The labels are bugrank's own causes. None of the repositories is among those that changes are measured on.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from benchmarks.cause_corpus import NAMING, VARIED
from benchmarks.corpus import clone_of
from bugrank.common.weights import write_weights
from bugrank.extractors.days import DAY
from bugrank.learn.logistic import fit_logistic
from bugrank.miners.lines.causes import Causes
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.ledger import CONTEXT
from bugrank.ranking import changes, places
from bugrank.study.study import open_study

SPAN = 9 * 365 * DAY
ALPHA = 3e-4
# A larger repository weighs no more than so many samples, or so many bugs.
MOST_SAMPLES, MOST_BUGS = 5000, 250
CLEAN_LINES_KEPT = 15_000
TYPICAL_CHANGES = 20


def bugs_by_line(code: ChangedCode, causes: Causes) -> np.ndarray:
    """Share out each fix among the lines of its cause that it rewrote, or beside which it added."""
    authorship, history = code.authorship, code.history
    fix_of_place = np.where(history.spread <= 10, causes.fixes.fix_of, -1)[authorship.commit_of_place]
    removed, removed_at = (values[fix_of_place[authorship.removals[1]] >= 0] for values in authorship.removals)
    adding = np.flatnonzero((fix_of_place >= 0) & ~np.isin(fix_of_place, fix_of_place[removed_at]))
    touched = authorship.origins(
        np.concatenate([removed, authorship.context[adding, CONTEXT - 1 : CONTEXT + 1].ravel()])
    )
    fix = np.concatenate([fix_of_place[removed_at], np.repeat(fix_of_place[adding], 2)])
    line = np.minimum(np.searchsorted(code.added, touched), len(code.added) - 1)
    commit = code.added_by[line]
    counted = (code.added[line] == touched) & (commit == causes.best[0][fix]) & (history.landing[commit] < fix)
    counted &= history.clock[fix] - history.clock[commit] <= 730 * DAY
    return np.bincount(line[counted], 1 / np.bincount(fix[counted])[fix[counted]], len(code.added))


def fit_poisson(features: np.ndarray, counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Newton's method, with a slight pull towards zero. The last column is the constant."""
    weights = np.append(np.zeros(features.shape[1] - 1), np.log(weight @ counts / weight.sum()))
    pull = np.diag([1.0] * (len(weights) - 1) + [0])
    for _ in range(10):
        mean = np.exp(features @ weights)
        slope = features.T @ (weight * (counts - mean)) - pull @ weights
        weights += np.linalg.solve((features.T * (weight * mean)) @ features + pull, slope)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones, of_changes, of_lines, typical = parser.parse_args().clones, [], [], []
    for name, revision in (NAMING | VARIED).items():
        with open_study(clone_of(clones, name), rev=revision) as study:
            causes, history = Causes.of(study.authorship), study.history
            code = ChangedCode(study.authorship, int(np.searchsorted(history.clock, history.now - SPAN)))
            samples, bugs, lines = (
                changes.change_samples(code, causes),
                bugs_by_line(code, causes),
                places.line_features(code),
            )
            landings = changes.features_of(code.facts(code.each_landing(code.commits)))
        done = samples.finished
        weight = np.full(done.sum(), min(1.0, MOST_SAMPLES / done.sum()))
        of_changes.append((samples.features[done], samples.happened[done], weight))
        typical.append(landings[-500:])
        share = min(1.0, CLEAN_LINES_KEPT / len(bugs))
        kept = (bugs > 0) | (np.random.default_rng(0).random(len(bugs)) < share)
        weight = np.where(bugs > 0, 1, 1 / share) * min(1.0, MOST_BUGS / bugs.sum())
        of_lines.append((np.column_stack([*lines.values(), np.ones(len(bugs))])[kept], bugs[kept], weight[kept]))
        print(f"{name}: {done.sum():,} samples, {round(bugs.sum()):,} bugs in {len(bugs):,} lines", flush=True)
    origin = f"Written by benchmarks/change_weights.py, from {len(of_changes)} repositories."
    features, buggy, weight = map(np.concatenate, zip(*of_changes, strict=True))
    weights, constant = fit_logistic(features, buggy, weight, alpha=ALPHA)
    scores = np.quantile(np.vstack(typical) @ weights, (np.arange(TYPICAL_CHANGES) + 0.5) / TYPICAL_CHANGES)
    table = dict(zip(changes.FEATURES, weights, strict=True)) | {"constant": constant}
    write_weights(changes.WEIGHTS, origin, table | {f"typical_{at}": score for at, score in enumerate(scores)})
    weights = fit_poisson(*map(np.concatenate, zip(*of_lines, strict=True)))
    write_weights(places.WEIGHTS, origin, dict(zip([*lines, "constant"], weights, strict=True)))


if __name__ == "__main__":
    main()
