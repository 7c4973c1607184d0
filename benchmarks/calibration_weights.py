"""Learn how far a scan's chances are off in the period after its samples, and write bugrank/ranking/calibration.tsv.

    python -m benchmarks.calibration_weights CLONES

Each repository is ranked at ten cut-offs, and held against the horizon after each. Like the built-in weights, this
reads nothing after their last day. None of these repositories is held out.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy import TOP, replays
from benchmarks.builtin_weights import LAST_DAY
from benchmarks.cause_corpus import NAMING, VARIED
from benchmarks.corpus import CORPUS, clone_of
from bugrank.common.settings import BUILT_IN_MODEL
from bugrank.common.weights import write_weights
from bugrank.learn.logistic import fit_logistic
from bugrank.ranking.calibration import CORRECTION, correction_terms, own_logits
from bugrank.study.study import open_study

CUTOFFS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones, parts, repositories = parser.parse_args().clones, [], CORPUS | NAMING | VARIED
    for name, revision in repositories.items():
        with open_study(clone_of(clones, name), rev=revision) as study:
            last_commit = study.history.row_at(int(LAST_DAY.timestamp()))
            for found in replays(study.level().until(last_commit), CUTOFFS):
                if (ranking := found.ranking).model.name == BUILT_IN_MODEL:
                    continue
                logits = own_logits(ranking.scores, ranking.model, ranking.samples, ranking.horizon, "file")
                terms = correction_terms(logits)
                del terms["constant"]
                # The rows that a report shows weigh as much as the whole ranking.
                weight, top = np.full(len(logits), 1 / len(logits)), ranking.order()[:TOP]
                weight[top] += 1 / len(top)
                parts.append((np.column_stack(list(terms.values())), found.buggy, weight))
    weights, constant = fit_logistic(*map(np.concatenate, zip(*parts, strict=True)), alpha=1e-6)
    origin = f"Written by benchmarks/calibration_weights.py, from {len(repositories)} repositories up to {LAST_DAY:%F}."
    write_weights(CORRECTION, origin, dict(zip(terms, weights.tolist(), strict=True)) | {"constant": constant})
    print(CORRECTION.read_text())


if __name__ == "__main__":
    main()
