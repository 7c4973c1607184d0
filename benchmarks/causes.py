"""How often `bugrank causes` finds the cause that developers named, and how far its confidence holds.

    python -m benchmarks.causes CLONES [--cves FILE]
    python -m benchmarks.causes CLONES --beside-blame OWNER/NAME [--fixes N]

The second form takes one repository of cause_corpus.py, and runs git blame itself on its newest fixes.
FILE is a table of curl's vulnerabilities, with the columns introduced_sha, fixed_sha and usable.
"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.cause_corpus import FRESH, NAMING, NAMING_HELD_OUT
from benchmarks.cause_weights import stated_causes
from benchmarks.corpus import CORPUS, clone_of
from bugrank.common.tables import read_table
from bugrank.miners.git.hunks import diff_blobs
from bugrank.miners.history.history import History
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


def blamed(history: History, fix: int) -> list[str]:
    """List who wrote the lines that a fix changed, or else those beside what it added, by `git blame -w`.

    The commit with the most lines comes first.
    """
    log, work, repository = history.log, history.product_work, history.repository
    changed, beside = Counter[str](), Counter[str]()
    for edit in work[(log.edits.commit[work] == fix) & (log.edits.old_path[work] >= 0)].tolist():
        path = log.paths[log.edits.old_path[edit]]
        listed = repository.objects.run("blame", "-w", "-l", "-s", "--root", f"{history.sha(fix)}^", "--", path)
        authors = [line.split()[0].decode() for line in listed.split(b"\n")[:-1]]
        for hunk in diff_blobs(repository, *log.blobs(edit)):
            changed.update(authors[hunk.start : hunk.end])
            beside.update(authors[max(hunk.start - 1, 0) : hunk.start + 1])
    return [sha for sha, _ in (changed or beside).most_common()]


def print_beside_blame(clones: Path, name: str, fixes: int) -> None:
    with open_study(clone_of(clones, name), rev=(NAMING | NAMING_HELD_OUT | FRESH)[name]) as study:
        causes, history = study.causes, study.history
        stated = stated_causes(causes)
        newest = [fix for fix in sorted(stated) if not history.log.commits.is_merge[fix]][-fixes:]
        found, by_blame = outcomes(causes, {fix: stated[fix] for fix in newest}), []
        for fix in newest:
            right = [sha in map(history.sha, stated[fix]) for sha in blamed(history, fix)]
            by_blame.append([any(right[:1]), any(right[:3])])
    print(f"The newest {len(newest):,} of the {len(stated):,} fixes of {name} that name their cause.\n")
    print("| | First answer | In the first three | Mean confidence |\n|---|--:|--:|--:|")
    print("| bugrank | {:.1%} | {:.1%} | {:.1%} |".format(*found[:, [0, 2, 4]].mean(axis=0)))
    print("| git blame | {:.1%} | {:.1%} | |".format(*np.mean(by_blame, axis=0)))
    print_confidence(found)


def print_confidence(outcome: np.ndarray) -> None:
    print("\n| Confidence | Fixes | Said | Right |\n|---|--:|--:|--:|")
    for fifth in range(5):
        if len(found := outcome[np.minimum(outcome[:, 4] * 5, 4).astype(int) == fifth]):
            said, right = found[:, 4].mean(), found[:, 0].mean()
            print(f"| {20 * fifth}% to {20 * fifth + 20}% | {len(found):,} | {said:.0%} | {right:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--cves", type=Path)
    parser.add_argument("--beside-blame", choices=[*FRESH, *NAMING_HELD_OUT, *NAMING], metavar="OWNER/NAME")
    parser.add_argument("--fixes", type=int, default=400, help="how many, with --beside-blame")
    args = parser.parse_args()
    if args.beside_blame:
        print_beside_blame(args.clones, args.beside_blame, args.fixes)
        return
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
    print_confidence(pooled)


if __name__ == "__main__":
    main()
