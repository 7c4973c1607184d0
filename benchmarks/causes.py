"""How often `bugrank causes` finds the cause that developers named, and how far its confidence holds.

    python -m benchmarks.causes CLONES [--cves FILE]

FILE is a table of curl's vulnerabilities, with the columns introduced_sha, fixed_sha and usable.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from benchmarks.cause_corpus import NAMING, NAMING_HELD_OUT
from benchmarks.cause_weights import stated_causes
from benchmarks.corpus import CORPUS, clone_of
from bugrank.common.tables import read_table
from bugrank.miners.lines.causes import Causes, Fixes
from bugrank.miners.lines.suspects import TIES
from bugrank.study.study import open_study

HEADER = "| Fixes of | Fixes | First answer | Most lines | In the first three | A suspect |\n|---|--:|--:|--:|--:|--:|"


def outcomes(causes: Causes, truth: dict[int, set[int]]) -> np.ndarray:
    """Give a row for each fix: the four measures of HEADER, then the first answer's confidence."""
    suspects, order = causes.suspects, causes.likeliest_first
    beside = suspects.strength[:, TIES.index("beside_added")] + suspects.strength[:, TIES.index("tidied")]
    rows = []
    for fix, named in truth.items():
        own = order[suspects.fix[order] == fix]
        right = np.isin(suspects.commit[own], list(named))
        most_lines = np.lexsort((-suspects.commit[own], -beside[own], -suspects.lines[own]))[:1]
        rows.append(
            [right[:1].any(), right[most_lines].any(), right[:3].any(), right.any(), causes.confidence[own[:1]].sum()]
        )
    return np.array(rows, float)


def line(name: str, found: np.ndarray) -> str:
    return f"| {name} | {len(found):,} | " + " | ".join(f"{share:.1%}" for share in found[:, :4].mean(axis=0)) + " |"


def of_repository(clones: Path, name: str, revision: str) -> np.ndarray:
    with open_study(clone_of(clones, name), rev=revision) as study:
        causes = Causes.of(study.authorship)
        return outcomes(causes, stated_causes(causes))


def of_vulnerabilities(clones: Path, file: Path) -> np.ndarray:
    table = read_table(file)
    columns = (table.column(table.find(name)[0]) for name in ("fixed_sha", "introduced_sha", "usable"))
    with open_study(clone_of(clones, "curl/curl"), rev=CORPUS["curl/curl"]) as study:
        commit_of = {sha.decode(): commit for commit, sha in enumerate(study.history.log.commits.sha.tolist())}
        truth: dict[int, set[int]] = {}
        for fix, cause, usable in zip(*columns, strict=True):
            if usable == "1" and fix in commit_of and cause in commit_of:
                truth.setdefault(commit_of[fix], set()).add(commit_of[cause])
        return outcomes(Causes(study.authorship, Fixes(study.history, tuple(truth))), truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--cves", type=Path)
    args = parser.parse_args()
    print(HEADER)
    held_out = {name: of_repository(args.clones, name, revision) for name, revision in NAMING_HELD_OUT.items()}
    print(*(line(name, found) for name, found in held_out.items()), sep="\n")
    print(line("Those four together", pooled := np.vstack(list(held_out.values()))))
    print(
        line(
            "The eight that were trained on", np.vstack([of_repository(args.clones, *each) for each in NAMING.items()])
        )
    )
    if args.cves:
        print(line("curl's vulnerabilities", found := of_vulnerabilities(args.clones, args.cves)))
        print(f"\nOn the vulnerabilities the mean confidence is {found[:, 4].mean():.0%}.")
    print("\n| Confidence | Fixes | Said | Right |\n|---|--:|--:|--:|")
    for fifth in range(5):
        if len(found := pooled[np.minimum(pooled[:, 4] * 5, 4).astype(int) == fifth]):
            said, right = found[:, 4].mean(), found[:, 0].mean()
            print(f"| {20 * fifth}% to {20 * fifth + 20}% | {len(found):,} | {said:.0%} | {right:.0%} |")


if __name__ == "__main__":
    main()
