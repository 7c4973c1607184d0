"""Measure `bugrank backports` on the branches of benchmarks/backport_corpus.py.

python -m benchmarks.backports CLONES [--only NAME]...

Each branch is rewound to when it had a third of its backports, and ranked for the commits that upstream gained
afterwards. "Bug here" hides the message, and asks whether the cause that it names is on the branch.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.backport_corpus import HELD_OUT, TRAINING, branches_of
from bugrank.backporting.branches import Branch
from bugrank.backporting.check import SMALL_FIXES, rewind
from bugrank.backporting.comparison import LEAST_CHANCE_OF_BUG
from bugrank.backporting.features import Features
from bugrank.backporting.ties import Ties

RANKERS = ("bugrank", "logistic", SMALL_FIXES, "chance")


def bug_here(ties: Ties, features: Features, branch: Branch) -> np.ndarray:
    """Give the truth and the answer for each fix that names its cause. Reverts would be too easy."""
    truth, chance = ties.named_causes.share_held(branch.holds), ties.chance_of_bug(branch.holds)
    fixes = [fix for fix in features.commits.tolist() if fix in ties.named and not branch.inherited[fix]]
    fixes = [fix for fix in fixes if ties.named[fix][0].how != "revert"]
    return np.array([truth[fixes] > 0, chance[fixes] >= LEAST_CHANCE_OF_BUG])


def row(title: str, precisions: np.ndarray, answers: np.ndarray) -> str:
    truth, answer = answers
    right = f"{(truth == answer).mean():.0%} of {len(truth):,}" if len(truth) >= 50 else "-"
    always = f"{truth.mean():.0%}" if len(truth) >= 50 else "-"
    return f"| {title} | {' | '.join(f'{each:.2f}' for each in precisions)} | {right} | {always} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", action="append", choices=TRAINING | HELD_OUT)
    args, precisions, answers = parser.parse_args(), [], []
    print(f"| Repository | {' | '.join(RANKERS)} | Bug here | Always yes |")
    for name in args.only or HELD_OUT:
        with branches_of(args.clones, name) as (ties, features, branches):
            rewound = (
                rewind(features, each, branches[at + 1 :], share_known=1 / 3) for at, each in enumerate(branches)
            )
            orders = [each.orders() for each in rewound if each]
            precisions.append(np.mean([[each[ranker].average_precision() for ranker in RANKERS] for each in orders], 0))
            answers.append(np.hstack([bug_here(ties, features, branch) for branch in branches]))
        print(row(name, precisions[-1], answers[-1]), flush=True)
    print(row("All", np.mean(precisions, 0), np.hstack(answers)))


if __name__ == "__main__":
    main()
