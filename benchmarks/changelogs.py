"""How often a commit with a changelog entry of a plain kind is judged as that entry says, and by its message alone.

    python -m benchmarks.changelogs CLONES [--misses]

The entries are read here from git's patches, by a plain rule for each repository, apart from the reader under test.
A commit counts if it is no merge, changes product code, and adds entries of one kind only.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpus import CORPUS, clone_of
from bugrank.commands.commits import commit_rows
from bugrank.miners.history.roles import Role
from bugrank.study.study import open_study


class Rule(NamedTuple):
    """The patterns are looked for in a new fragment's patch, or in the heading over a changelog's new line."""

    convention: str
    revision: str
    path: str
    fix: str
    other: str


_TOWNCRIER = (
    r"^\+\+\+ .*\.(bugfix|false_positive|false_negative)",
    r"^\+\+\+ .*\.(feature|improvement|new_check|deprecation|doc|performance)",
)
_HEADINGS = (r"^#+ (Fixed|Fixes)$", r"^#+ (Added|Features)$")
RULES = {
    "pytest-dev/pytest": Rule("towncrier", CORPUS["pytest-dev/pytest"], "changelog", *_TOWNCRIER),
    "aio-libs/aiohttp": Rule("towncrier", CORPUS["aio-libs/aiohttp"], "CHANGES/", *_TOWNCRIER),
    "pylint-dev/pylint": Rule(
        "towncrier", "3a99b2d728d0c8ff5267e0c38ebad4f5ba228dac", "doc/whatsnew/fragments", *_TOWNCRIER
    ),
    "rubocop/rubocop": Rule("its own", CORPUS["rubocop/rubocop"], "changelog", r"^\+\+\+ .*/fix_", r"^\+\+\+ .*/new_"),
    "sqlalchemy/sqlalchemy": Rule(
        "its own",
        CORPUS["sqlalchemy/sqlalchemy"],
        "doc/build/changelog/unreleased_*",
        r":tags:.*\bbug\b",
        r":tags:.*\b(feature|usecase)\b",
    ),
    "Qiskit/rustworkx": Rule(
        "reno", "540441810f8b9f4bba1f1f5b9212ac0d293616e2", "releasenotes/notes", r"^\+fixes:", r"^\+features:"
    ),
    "dbt-labs/dbt-core": Rule(
        "changie",
        "43aa6e8a621e703984cfcb84259a81be32518878",
        ".changes/unreleased",
        r"^\+kind: Fixes",
        r"^\+kind: Features",
    ),
    "sveltejs/kit": Rule(
        "changesets",
        "aa810a04146b98b77592f7b384347140d29ff599",
        ".changeset",
        r": patch\n\+---\n\+\n\+fix",
        r": minor$|^\+feat",
    ),
    "JohnnyMorganz/StyLua": Rule("headings", "f6c04aeb815a8d39592b961a85f1583797b05fba", "CHANGELOG.md", *_HEADINGS),
    "getsentry/sentry-java": Rule("headings", "a2184a3258ecfb93b4b93fb61a5870a7bd6b561a", "CHANGELOG.md", *_HEADINGS),
}


def filed_as_fix(clone: Path, rule: Rule) -> dict[str, bool]:
    by_heading = rule.convention == "headings"
    options = ["-U100"] if by_heading else ["--diff-filter=A"]
    command = ["git", "-C", clone, "log", "--no-merges", "--full-history", "-p", "--format=%x00%H", *options]
    log = subprocess.run([*command, rule.revision, "--", rule.path], capture_output=True, check=True).stdout
    found = {}
    for record in log.decode(errors="replace").split("\0")[1:]:
        sha, _, patch = record.partition("\n")
        text = "\n".join(headings_over_new_entries(patch)) if by_heading else patch
        is_fix, is_other = (bool(re.search(pattern, text, re.M)) for pattern in (rule.fix, rule.other))
        if is_fix != is_other:
            found[sha] = is_fix
    return found


def headings_over_new_entries(patch: str) -> Iterator[str]:
    if re.search(r"^-[-*] ", patch, re.M):  # it rewords or moves entries
        return
    heading = ""
    for line in patch.splitlines():
        if line.startswith((" #", "+#", "@@")):
            heading = line[1:].strip()
        elif line.startswith(("+- ", "+* ")):
            yield heading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the commits that are judged otherwise")
    args, everything = parser.parse_args(), []
    print("| Repository | Convention | Commits | Judged as filed | By the message alone |\n|---|---|--:|--:|--:|")
    for name, rule in RULES.items():
        clone = clone_of(args.clones, name)
        truth = filed_as_fix(clone, rule)
        with open_study(clone, rev=rule.revision) as study:
            history, rows = study.history, commit_rows(study.history)[::-1]
            edits = history.log.edits
            changes_product = set(edits.commit[history.roles[edits.path] == Role.PRODUCT].tolist())
            # A second copy of a commit is never counted, whatever it says.
            counted = sorted(set(history.rows_of(truth).values()) & changes_product - history.lineage.copies.keys())
        filed = np.array([truth[rows[commit]["sha"]] for commit in counted])
        agrees = [history.verdicts.is_fix[counted] == filed, (history.log.commits.fix_chance[counted] >= 0.5) == filed]
        everything.append(agrees)
        print(f"| {name} | {rule.convention} | {len(filed):,} | {agrees[0].mean():.1%} | {agrees[1].mean():.1%} |")
        for commit in np.array(counted)[~agrees[0]] if args.misses else ():
            print(f"    {rows[commit]['sha'][:10]} {rows[commit]['subject'][:60]}: {rows[commit]['reason']}")
    ours, by_message = np.hstack(everything)
    print(f"| All | | {len(ours):,} | {ours.mean():.1%} | {by_message.mean():.1%} |")


if __name__ == "__main__":
    main()
