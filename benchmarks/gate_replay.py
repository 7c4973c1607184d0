"""The gate replayed on the corpus.

python -m benchmarks.gate_replay CLONES [--releases N] [--only NAME]...
"""

import argparse
from pathlib import Path

from benchmarks.corpus import CORPUS, clone_of
from bugrank.commands.gate import replay_document
from bugrank.documents.gate import ReplayDocument
from bugrank.gating.replay import add_up, summarize
from bugrank.study.study import open_study


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} of {whole:,}" if whole else "-"


def table_row(title: str, replays: list[ReplayDocument]) -> str:
    requests = add_up([one["pull_requests"] for one in replays])
    releases = summarize([release for one in replays for release in one["releases"]])
    cells = [
        share(requests["red"], requests["changes"]),
        share(requests["buggy_red"], requests["buggy"]),
        share(releases["red_releases"], releases["releases"]),
        share(releases["red"], releases["changes"]),
        share(releases["buggy_red"], releases["buggy"]),
    ]
    return f"| {title} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--releases", type=int, default=10)
    parser.add_argument("--only", action="append", choices=CORPUS)
    args = parser.parse_args()
    pooled = []
    print("| Repository | Red pull requests | Buggy ones red | Red releases | Changes blocked | Buggy ones blocked |")
    for name in args.only or CORPUS:
        with open_study(clone_of(args.clones, name), "gate", rev=CORPUS[name]) as study:
            pooled.append(replay_document(study, releases=args.releases))
        print(table_row(name, pooled[-1:]), flush=True)
    print(table_row("Pooled", pooled))
    total = add_up([one["pull_requests"] for one in pooled])
    red = share(total["buggy_red"], total["finished_red"])
    green = share(total["buggy"] - total["buggy_red"], total["finished"] - total["finished_red"])
    print(f"\nBuggy: {red} red pull requests, and {green} others.")


if __name__ == "__main__":
    main()
