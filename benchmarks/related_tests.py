"""How often the test that a fix changed was among the three that bugrank offered before the fix.

python -m benchmarks.related_tests CLONES [--fixes N] [--only NAME]...

It takes the newest fixes that changed one product file and a test that already existed. The offers come from the
history before the fix; one cut-off serves ten fixes in a row.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpus import CORPUS, HELD_OUT, clone_of
from bugrank.miners.history.companions import Companions
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role
from bugrank.miners.history.suite import PathSign, sign_of
from bugrank.study.study import open_study

OFFERED, FIXES_PER_CUTOFF = 3, 10
REPOSITORIES = [
    "aio-libs/aiohttp",
    "pytest-dev/pytest",
    "gohugoio/hugo",
    "tokio-rs/tokio",
    "vuejs/core",
    "apache/commons-lang",
]


class Fix(NamedTuple):
    landing: int
    path: str
    tests: set[str]


def newest_fixes(history: History) -> Iterator[Fix]:
    edits, paths = history.log.edits, history.log.paths
    work = history.work[edits.old_path[history.work] >= 0]
    for commit in np.flatnonzero((history.fix_of >= 0) & (history.spread == 1))[::-1].tolist():
        changed = edits.old_path[work[edits.commit[work] == commit]].tolist()
        product = [paths[path] for path in changed if history.roles[path] == Role.PRODUCT]
        tests = {paths[path] for path in changed if sign_of(paths[path]) in (PathSign.NAME, PathSign.FOLDER)}
        if len(product) == 1 and tests:
            yield Fix(int(history.landing[commit]), product[0], tests)


def measure(history: History, most: int) -> Counter[str]:
    fixes = [fix for fix, _ in zip(newest_fixes(history), range(most), strict=False)]
    tally: Counter[str] = Counter()
    for start in range(0, len(fixes), FIXES_PER_CUTOFF):
        group = fixes[start : start + FIXES_PER_CUTOFF]
        before = history.until(int(history.main_line[history.main_line < group[-1].landing][-1]))
        companions = Companions(before)
        for fix in group:
            if fix.tests.isdisjoint(before.live_files):
                continue
            offered = {test.path for test in companions.tests_for(fix.path, OFFERED)}
            tally.update(fixes=1, offered=bool(offered), found=bool(offered & fix.tests))
    return tally


def table_row(title: str, tally: Counter[str]) -> str:
    fixes = max(tally["fixes"], 1)
    return f"| {title} | {tally['fixes']} | {tally['offered'] / fixes:.0%} | {tally['found'] / fixes:.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--fixes", type=int, default=100)
    parser.add_argument("--only", action="append", choices=[*CORPUS, *HELD_OUT])
    args = parser.parse_args()
    pooled: Counter[str] = Counter()
    print("| Repository | Fixes | Some test offered | The fix's test among the three |")
    for name in args.only or REPOSITORIES:
        with open_study(clone_of(args.clones, name), rev=(CORPUS | HELD_OUT)[name]) as study:
            tally = measure(study.history, args.fixes)
        pooled += tally
        print(table_row(name, tally), flush=True)
    print(table_row("Pooled", pooled))


if __name__ == "__main__":
    main()
