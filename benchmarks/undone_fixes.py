"""How often `undoes_fix` names a fix whose check is deleted, and how often it fires on real commits.

    python -m benchmarks.undone_fixes CLONES [--only OWNER/NAME ...] [--seed N] [--skip COMMITS] [--list]

--list prints each deletion that was missed and each note on a real commit, so that they can be read against their
diffs. --skip passes over the newest commits, for a sample that nobody has read yet.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from benchmarks.corpus import CORPUS, clone_of
from benchmarks.deleted_checks import Deletion, draw_deletions
from bugrank.changes.squashing import Squasher
from bugrank.miners.git.scratch import scratch_on
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.changes import ChangedCode
from bugrank.miners.lines.undoing import Undone, undone_fixes
from bugrank.study.study import Study, open_study

REPOSITORIES = ("pytest-dev/pytest", "curl/curl", "gohugoio/hugo", "vuejs/core", "apache/commons-lang")
DELETIONS, REAL_COMMITS = 40, 600


def missed_deletions(study: Study, deletions: list[Deletion]) -> list[Deletion]:
    """Make each deletion a commit on top of the revision. Merges without effect put them all in one history."""
    revision, time = study.revision, study.history.now
    with scratch_on(study.repository, revision) as scratch:
        head, (head_tree,), commits = revision, scratch.trees_of([revision]), []
        for deletion in deletions:
            tree = scratch.tree_with(revision, {deletion.path: scratch.write("blob", deletion.content)})
            commits.append(scratch.commit(tree, [revision], time))
            head = scratch.commit(head_tree, [head, commits[-1]], time)
        squasher = Squasher(study, scratch, revision, revision, revision, reads_all=True)
        authorship = squasher.line(head, [], []).code.authorship
        history, row_of = authorship.history, authorship.history.rows_of(commits)
        undone = undone_fixes(ChangedCode(authorship, len(study.history.log)), np.array(sorted(row_of.values())))
        named = {(history.sha(each.commit), history.sha(each.fix)) for each in undone}
    return [each for each, commit in zip(deletions, commits, strict=True) if (commit, each.fix) not in named]


def notes_on_real_commits(study: Study, skip: int) -> tuple[list[Undone], int]:
    """Give the notes on the newest commits to product source, and the number of those commits."""
    commits = np.flatnonzero(study.history.spread)[::-1][skip : skip + REAL_COMMITS][::-1]
    return undone_fixes(ChangedCode(study.authorship, int(commits[0])), commits), len(commits)


def print_listing(study: Study, missed: list[Deletion], notes: list[Undone]) -> None:
    history = study.history
    for each in missed:
        print(f"  missed {each.fix[:10]}: {each.kind} at {each.path}:{each.line}")
    for note in notes:
        edit = study.authorship.edit_of_place[note.place]
        path, line = (
            history.log.paths[history.log.edits.path[edit]],
            study.authorship.ledger.places.position[note.place],
        )
        print(f"  {history.sha(note.commit)[:10]} {subject_of(history.log.messages[note.commit])}")
        print(f"    undoes {history.sha(note.fix)[:10]} {subject_of(history.log.messages[note.fix])}")
        print(f"    at {path}:{line + 1}, {note.how}: {note.check.text.decode(errors='replace') if note.check else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="*", choices=list(CORPUS), default=REPOSITORIES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--list", action="store_true")
    args = parser.parse_args()
    print("| Repository | Deleted checks | Named | Real commits | With a note |\n|---|--:|--:|--:|--:|")
    totals = np.zeros(4, int)
    for name in args.only:
        with open_study(clone_of(args.clones, name), rev=CORPUS[name]) as study:
            deletions = draw_deletions(study.authorship, DELETIONS, args.seed)
            missed = missed_deletions(study, deletions)
            notes, commits = notes_on_real_commits(study, args.skip)
            row = [len(deletions), len(deletions) - len(missed), commits, len({note.commit for note in notes})]
            totals += row
            print(f"| {name} | {' | '.join(map(str, row))} |", flush=True)
            if args.list:
                print_listing(study, missed, notes)
    print(f"| All | {' | '.join(map(str, totals))} |")


if __name__ == "__main__":
    main()
